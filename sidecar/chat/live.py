"""A turn that tells its client of each call and each word as it happens."""

from typing import Any, Literal

from sidecar.chat.calls import Calls
from sidecar.chat.selection import Selection, Selector
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import ChatEvent
from sidecar.protocol.tools import ToolResult
from sidecar.sessions.turn import Turn
from sidecar.text import clean_text
from sidecar.tools.base import Arguments
from sidecar.tools.registry import tool_named


class LiveTurn:
    def __init__(self, turn: Turn, caller: Caller, calls: Calls) -> None:
        self.turn = turn
        self._caller = caller
        self._calls = calls

    def offers(self, tool: str) -> bool:
        return tool in self.turn.config.tools or tool in self.turn.config.deferred

    def accept(self) -> None:
        self._emit("accepted", turn_id=self.turn.id, config=self.turn.config)

    def say(self, text: str) -> None:
        if text := clean_text(text):
            self.turn.text += text
            self._emit("delta", text=text)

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

    def _emit(self, kind: Literal["accepted", "call", "sources", "delta"], **fields: Any) -> None:
        self._caller.emit(
            ChatEvent(
                session_id=self.turn.session.id, request_id=self._caller.request_id, type=kind, **fields
            )
        )
