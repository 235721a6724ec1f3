"""Showing an answer as it is written, and then as it was checked."""

from rich.live import Live
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text

from sidecar.cli.proof import marked_text, print_doubts, print_quotes_of
from sidecar.cli.terminal import err, out, print_problem
from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import ChatEvent, Message, Receipt
from sidecar.protocol.tools import OpenedPage
from sidecar.text import clean_line, clean_text

_THINKING_CHARS = 60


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
            print_problem(answer.text.removeprefix(answer.partial or "").strip(), answer.fix)
        else:
            out.print(marked_text(answer), soft_wrap=not out.is_terminal)
        if answer.receipt:
            _print_receipt(answer.receipt, with_snippets=answer.status != "answered")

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


def _print_receipt(receipt: Receipt, *, with_snippets: bool) -> None:
    if receipt.sources:
        out.print()
    for source in receipt.sources:
        is_aside = bool(receipt.cited) and source.n not in receipt.cited
        link = (clean_line(source.url), Style(color="blue", link=source.url))
        where = "(attached)" if is_attachment(source.url) else link
        line = Text.assemble(f"[{source.n}] {clean_line(source.title)} ", where)
        out.print(line, style="dim" if is_aside else None)
        if with_snippets and source.snippet:
            out.print(f"    {clean_line(source.snippet, 400)}")
        print_quotes_of(source.n, receipt)
    if receipt.searched:
        queries = ", ".join(
            f'"{call.query}"' for call in receipt.calls if call.query and call.outcomes and not call.earlier
        )
        out.print(clean_line(f"via Search ({', '.join(receipt.via)}) for {queries}"), style="dim")
    _print_pages([page for call in receipt.calls if not call.earlier for page in call.pages or ()])
    print_doubts(receipt)
    for warning in receipt.warnings:
        print_problem(warning.message, warning.fix, label="note", style="yellow")


def _print_pages(pages: list[OpenedPage]) -> None:
    for page in pages:
        if page.status == "read":
            out.print(clean_line(f"read {page.url}"), style="dim")
        else:
            print_problem(
                f"{page.url}: {page.message or page.reason}", page.fix, label="not read", style="yellow"
            )
