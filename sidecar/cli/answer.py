"""Showing an answer as it is written, and then as it was checked."""

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from sidecar.cli.proof import marked_text, print_flags, print_sources
from sidecar.cli.terminal import err, out, print_problem
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import ChatEvent, Message
from sidecar.protocol.remedies import RemedyKind
from sidecar.rendering.receipt import shortfalls
from sidecar.text import clean_line, clean_text

_THINKING_CHARS = 60
# The remedies that are a setting of one chat, which a terminal gives as an option.
_CHAT_OPTIONS: dict[RemedyKind, str] = {
    "choose_model": "Choose another with `sidecar ask --model ID`. `sidecar model list` shows them.",
    "turn_reading_on": "For better answers, add `--read`. `sidecar setup` turns it on for every chat.",
}


class AnswerView:
    """Citations are known only at the end. So the draft is drawn on the terminal alone, and then erased."""

    def __init__(self) -> None:
        self._draft = ""
        self._thinking = ""
        self._live: Live | None = None

    def follow(self, event: ChatEvent) -> None:
        if not err.is_interactive:
            return
        if event.type == "delta":
            self._draft += event.text or ""
            self._show(self._last_screenful())
        elif event.type == "thinking":
            self._draft = self._draft if event.draft is None else event.draft
            self._thinking = (self._thinking + (event.thinking or ""))[-_THINKING_CHARS:]
            self._wait(f"Thinking: {self._thinking}")
        elif event.type == "call":
            self._wait(f"Reading {event.url}" if event.url else f'Searching for "{event.query}"')
        elif event.type == "reading":
            self._wait(f"Opening {', '.join(event.urls or ())}")
        elif event.type == "sources":
            self._wait(f"Reading {len(event.sources or ())} sources")
        else:
            self._wait("Thinking")

    def pause(self) -> None:
        """Give the terminal back, until the next event."""
        if self._live:
            self._live.stop()
            self._live = None

    def abandon(self) -> None:
        """The turn ended with no answer to replace the draft, so the draft stays."""
        self.pause()
        if self._draft:
            err.print(clean_text(self._draft))

    def finish(self, answer: Message) -> None:
        if answer.reason:
            if answer.partial:
                out.print(clean_text(answer.partial))
            print_problem(answer.text.removeprefix(answer.partial or "").strip(), _fix_of(answer))
        else:
            out.print(marked_text(answer), soft_wrap=not out.is_terminal)
        print_receipt(answer, with_snippets=answer.status != "answered")

    def _wait(self, doing: str) -> None:
        self._show(Spinner("dots", Text(clean_line(doing, 200), "dim")))

    def _last_screenful(self) -> Text:
        """What has scrolled off the screen cannot be erased."""
        lines = Text(clean_text(self._draft[-err.width * err.height :])).wrap(err, err.width)
        return Text("\n").join(lines[-max(err.height - 2, 1) :])

    def _show(self, content: Text | Spinner) -> None:
        if self._live:
            self._live.update(content)
        else:
            self._live = Live(content, console=err, transient=True, refresh_per_second=12)
            self._live.start(refresh=True)


def _fix_of(problem: Message | Notice) -> str | None:
    return _CHAT_OPTIONS.get(problem.remedy.kind, problem.fix) if problem.remedy else problem.fix


def print_receipt(
    answer: Message, *, with_snippets: bool = False, in_full: bool = False, notes: Console = err
) -> None:
    if (receipt := answer.receipt) is None:
        return
    print_flags(answer, in_full=in_full)
    print_sources(receipt, with_snippets=with_snippets, in_full=in_full)
    calls = [call for call in receipt.calls if not call.earlier]
    if receipt.searched:
        queries = ", ".join(f'"{call.query}"' for call in calls if call.query and call.outcomes)
        out.print(clean_line(f"via Search ({', '.join(receipt.via)}) for {queries}"), style="dim")
    for page in (page for call in calls for page in call.pages or () if page.status == "read"):
        out.print(clean_line(f"read {page.url}"), style="dim")
    for label, message, fix in shortfalls(answer):
        print_problem(message, fix, label=label.lower(), style="yellow", console=notes)
    for warning in receipt.warnings:
        print_problem(warning.message, _fix_of(warning), label="note", style="yellow", console=notes)
