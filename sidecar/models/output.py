"""Separating what a model writes into its answer, its thinking and its tool calls, as it arrives."""

import re
from collections.abc import Collection, Iterable

from sidecar.models.base import OnText, OnThinking, Thought, ToolCall
from sidecar.models.calls import CALL_MARKERS, bare_openings, opens_call, read_calls

THINKING_TAGS = {"<think>": "</think>", "[THINK]": "[/THINK]"}
_MID_SENTENCE = re.compile(r"""[\w,:] \Z|["'(]\Z""")


class Output:
    """Passes text on at once, and holds back only what may yet turn out to be a tag or a call.

    `tools` names the tools that may be called. `thinking_until` is the closing tag to wait for, if the
    prompt has already opened the thinking.
    """

    def __init__(
        self,
        on_text: OnText | None = None,
        on_thinking: OnThinking | None = None,
        *,
        tools: Collection[str] = (),
        thinking_until: str = "",
    ) -> None:
        self.prose = ""
        self.has_thought = False
        self.has_retracted = False
        self._on_text = on_text
        self._on_thinking = on_thinking
        self._tools = tools
        self._call_markers = CALL_MARKERS if tools else ()
        self._bare_openings = bare_openings(tools)
        self._thinking_until = thinking_until
        self._held = ""
        self._in_call = False

    def add(self, text: str) -> None:
        self._held += text
        while self._held and not self._in_call and self._advance():
            pass

    def think(self, text: str) -> None:
        """Report thinking, such as what a server has already separated from the answer."""
        if text.strip():
            self.has_thought = True
        if text and self.has_thought and self._on_thinking:
            self._on_thinking(Thought(text))

    def finish(self) -> tuple[str, tuple[ToolCall, ...]]:
        if self._thinking_until:
            return "", ()
        if self._in_call:
            calls = tuple(read_calls(self._held))
            # After prose, a call of a tool that does not exist is more likely an example than a mistake.
            if not self.prose or any(call.name in self._tools for call in calls):
                return self.prose, calls
        self._release(len(self._held))
        return self.prose, ()

    def _advance(self) -> bool:
        """Consume some of the held text. False if nothing more can be decided until more arrives."""
        if self._thinking_until:
            return self._advance_in_thinking()
        if not self.prose:
            self._held = self._held.lstrip()
            for opening, closing in THINKING_TAGS.items():
                if self._held.startswith(opening):
                    self._held, self._thinking_until = self._held.removeprefix(opening), closing
                    return True
            compact = "".join(self._held.split())
            self._in_call = compact.startswith(self._bare_openings)
            if self._in_call or any(o.startswith(compact) for o in (*THINKING_TAGS, *self._bare_openings)):
                return False
        return self._advance_in_prose()

    def _advance_in_thinking(self) -> bool:
        thought, closed, rest = self._held.partition(self._thinking_until)
        if closed:
            self._held, self._thinking_until = rest, ""
        else:
            safe = len(thought) - _overlap(thought, [self._thinking_until])
            thought, self._held = thought[:safe], thought[safe:]
        self.think(thought)
        return bool(closed)

    def _advance_in_prose(self) -> bool:
        markers = (*THINKING_TAGS.values(), *self._call_markers)
        found = [(at, marker) for marker in markers if (at := self._held.find(marker)) >= 0]
        if not found:
            self._release(len(self._held) - _overlap(self._held, markers))
            return False
        at, marker = min(found)
        self._release(at)
        rest = self._held.removeprefix(marker)
        if marker in self._call_markers:
            if not rest.strip():
                return False
            self._in_call = opens_call(marker, rest) and not _ends_in_code(self.prose)
            if self._in_call:
                return False
        elif self._closes_untagged_thinking():
            self._retract()
            self._held = rest
            return True
        self._release(len(marker))
        return True

    def _closes_untagged_thinking(self) -> bool:
        """Some chat templates write the opening tag themselves, so the reply has only the closing one."""
        is_mention = (
            _MID_SENTENCE.search(self.prose[-2:])
            or _ends_in_code(self.prose)
            or any(opening in self.prose for opening in THINKING_TAGS)
        )
        return not self.prose or not (self.has_thought or is_mention)

    def _retract(self) -> None:
        thought, self.prose = self.prose, ""
        if thought:
            self.has_thought = self.has_retracted = True
            if self._on_thinking:
                self._on_thinking(Thought(thought, retracts=True))

    def _release(self, size: int) -> None:
        text, self._held = self._held[:size], self._held[size:]
        if text:
            self.prose += text
            if self._on_text:
                self._on_text(text)


def _overlap(text: str, markers: Iterable[str]) -> int:
    """The length of the end of `text` that could be the start of a marker."""
    for marker in markers:
        at = text.rfind(marker[0], -len(marker))
        if at >= 0 and marker.startswith(text[at:]):
            return len(text) - at
    return 0


def _ends_in_code(text: str) -> bool:
    fences = len(re.findall(r"^ *```", text, re.MULTILINE))
    return fences % 2 == 1 or text.rpartition("\n")[2].count("`") % 2 == 1
