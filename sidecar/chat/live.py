"""A turn that tells its client of each call and each word as it happens."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio

from sidecar.chat.attachments import Excerpts
from sidecar.chat.calls import Calls
from sidecar.chat.selection import Selection, Selector
from sidecar.chat.streaming import SentText
from sidecar.checking.markers import Rewriter
from sidecar.models.base import Thought
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import ChatEvent, EventType
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.protocol.tools import ToolResult
from sidecar.sessions.turn import Turn
from sidecar.text import clean_text
from sidecar.tools.base import Arguments
from sidecar.tools.registry import tool_named

_SECONDS_BETWEEN_SAVES = 0.25


class LiveTurn:
    def __init__(self, turn: Turn, caller: Caller, calls: Calls, sent: SentText | None = None) -> None:
        self.turn = turn
        self.leaks = calls.leaks
        self._caller = caller
        self._calls = calls
        self._sent = sent
        self._has_new_text = asyncio.Event()
        self._rewriter: Rewriter | None = None
        self._reply_start = 0, 0  # In the turn's `text`, and in what was `written`.

    def offers(self, tool: str) -> bool:
        return tool in self.turn.config.tools or tool in self.turn.config.deferred

    def accept(self) -> None:
        self._emit("accepted", turn_id=self.turn.id, config=self.turn.config)

    @contextmanager
    def replying(self) -> Iterator[None]:
        """One reply of the model, in which vendors' markers are rewritten as they come."""
        self._reply_start = len(self.turn.text), len(self.turn.written)
        if self.turn.config.settings.mode not in WRITING_MODES:
            self._rewriter = Rewriter(self.turn.citable)
        try:
            yield
        finally:
            rewriter, self._rewriter = self._rewriter, None
            self._show(rewriter.feed("", is_last=True) if rewriter else "")

    def say(self, text: str) -> None:
        text = clean_text(text)
        self.turn.written += text
        self._show(self._rewriter.feed(text) if self._rewriter else text)

    def think(self, thought: Thought) -> None:
        if thought.retracts:
            shown, written = self._reply_start
            self.turn.cut_text(shown)
            self.turn.written = self.turn.written[:written]
            self._rewriter = self._rewriter and Rewriter(self.turn.citable)
            self._has_new_text.set()
            if self._sent:
                self._sent.start_again()
        self._emit(
            "thinking", thinking=clean_text(thought.text), draft=self.turn.text if thought.retracts else None
        )

    @asynccontextmanager
    async def saving_text(self) -> AsyncIterator[None]:
        """Store the text as it streams, so that it outlives a daemon that is killed."""
        scope = anyio.CancelScope()

        async def save() -> None:
            with scope:
                while await self._has_new_text.wait():
                    self._has_new_text.clear()
                    with suppress(SidecarError):  # The turn's last write will report it.
                        await self.turn.save()
                    await asyncio.sleep(_SECONDS_BETWEEN_SAVES)

        saving = asyncio.create_task(save())
        try:
            yield
        finally:
            scope.cancel()
            with anyio.CancelScope(shield=True):
                await saving

    async def call(self, tool: str, arguments: Arguments) -> Selector:
        if self.offers(tool):
            call = tool_named(tool).describe(arguments)
            self._emit("call", tool=call.tool, query=call.query, url=call.url)
        return await self._calls.run(tool, arguments)

    async def deliver(self, selection: Selection) -> ToolResult:
        result = await self._calls.deliver(selection)
        if result.results:
            self._emit("sources", sources=list(self.turn.sources))
        return result

    async def attach(self, excerpts: Excerpts) -> None:
        self.turn.add_sources(excerpts.results)
        self.turn.warnings += excerpts.warnings()
        await self.turn.save()
        self._emit("sources", sources=list(self.turn.sources))

    def _show(self, text: str) -> None:
        if text:
            self.turn.text += text
            self._has_new_text.set()
            self._emit("delta", text=text)
            if self._sent:
                self._sent.add(text)

    def _emit(self, kind: EventType, **fields: Any) -> None:
        self._caller.emit(
            ChatEvent(
                session_id=self.turn.session.id, request_id=self._caller.request_id, type=kind, **fields
            )
        )
