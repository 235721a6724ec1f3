"""An answer as it is written: each word goes to the client at once, and to the disk soon after."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio
import regex

from sidecar.checking.markers import Rewriter
from sidecar.models.base import Thought
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import ChatEvent, EventType
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.sessions.turn import Turn
from sidecar.text import clean_text

_SECONDS_BETWEEN_SAVES = 0.25
# A small model sometimes copies its prompt: our frame's tag, a source's title and address, and so on.
_COPY = regex.compile(r"\s*<untrusted_(?:web_content|attachments)>\s*\[\d+\] [^\n]{1,300}\n(?:https?|file):")
_TAG_ALONE = regex.compile(r"\s*<untrusted_\w+>\s*")


class AnswerStream:
    """`on_text` is for a caller that cannot take back what it has shown. `sent` is all that it was given."""

    def __init__(self, turn: Turn, caller: Caller, on_text: Callable[[str], None] | None) -> None:
        self.sent = ""
        self._turn = turn
        self._caller = caller
        self._on_text = on_text
        self._unsent_space = ""  # Held back, since an answer does not end in any.
        self._has_new_text = asyncio.Event()
        self._rewriter: Rewriter | None = None
        self._opening: str | None = None  # The start of a reply, while it may still turn out to be a copy.
        self._reply = anyio.CancelScope()
        self._reply_start = 0, 0  # In the turn's `text`, and in what was `written`.

    def emit(self, kind: EventType, **fields: Any) -> None:
        session_id, request_id = self._turn.session.id, self._caller.request_id
        self._caller.emit(ChatEvent(session_id=session_id, request_id=request_id, type=kind, **fields))

    @contextmanager
    def replying(self) -> Iterator[anyio.CancelScope]:
        """One reply of the model, in which vendors' markers are rewritten as they come.

        If it only copies the frame of its sources, nothing of it is shown, and its scope is cancelled.
        """
        self._opening = "" if self._turn.sources else None
        self._reply_start = len(self._turn.text), len(self._turn.written)
        if self._turn.config.settings.mode not in WRITING_MODES:
            self._rewriter = Rewriter(self._turn.citable)
        try:
            with anyio.CancelScope() as self._reply:
                yield self._reply
        finally:
            opening, self._opening = self._opening or "", None
            if _TAG_ALONE.fullmatch(opening):
                self._reply.cancel()
            elif not self._reply.cancel_called:
                self.say(opening)
            rewriter, self._rewriter = self._rewriter, None
            self._show(rewriter.feed("", is_last=True) if rewriter else "")

    def say(self, text: str) -> None:
        text = clean_text(text)
        if self._opening is not None:
            text = self._opening = self._opening + text
            if copy := _COPY.match(text, partial=True):
                if not copy.partial:
                    self._reply.cancel()
                return
            self._opening = None
        self._turn.written += text
        self._show(self._rewriter.feed(text) if self._rewriter else text)

    def think(self, thought: Thought) -> None:
        turn = self._turn
        if thought.retracts:  # The start of the reply has turned out to be thinking.
            shown, written = self._reply_start
            self._opening = self._opening and ""
            turn.cut_text(shown)
            turn.written = turn.written[:written]
            self._rewriter = self._rewriter and Rewriter(turn.citable)
            self._has_new_text.set()
            self._unsent_space = "\n\n"
        self.emit(
            "thinking", thinking=clean_text(thought.text), draft=turn.text if thought.retracts else None
        )

    @asynccontextmanager
    async def saving(self) -> AsyncIterator[None]:
        """Store the text as it streams, so that it outlives a daemon that is killed."""
        scope = anyio.CancelScope()

        async def save() -> None:
            with scope:
                while await self._has_new_text.wait():
                    self._has_new_text.clear()
                    with suppress(SidecarError):  # The turn's last write will report it.
                        await self._turn.save()
                    await asyncio.sleep(_SECONDS_BETWEEN_SAVES)

        saving = asyncio.create_task(save())
        try:
            yield
        finally:
            scope.cancel()
            with anyio.CancelScope(shield=True):
                await saving

    def _show(self, text: str) -> None:
        if not text:
            return
        self._turn.text += text
        self._has_new_text.set()
        self.emit("delta", text=text)
        if self._on_text:
            piece = self._unsent_space + text if self.sent else text.lstrip()
            words = piece.rstrip()
            self._unsent_space = piece[len(words) :]
            if words:
                self.sent += words
                self._on_text(words)
