"""Reading an OpenAI-compatible reply: server-sent events, or one whole JSON body."""

from collections.abc import AsyncIterator
from typing import Any

import msgspec
from msgspec import Struct

from sidecar.models.base import OnText, Reply, ToolCall
from sidecar.models.output import Output, new_call_id, read_arguments
from sidecar.protocol.errors import SidecarError

_MAX_EVENT_BYTES = 2 * 2**20
_MAX_REPLY_CHARS = 2**18


class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallPiece(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(Struct):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_CallPiece] | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None


class _Event(Struct):
    choices: list[_Choice] | None = None
    error: Any = None


class _Call(Struct):
    index: int | None
    id: str | None
    name: str = ""
    arguments: str = ""


class ErrorEvent(Exception):
    """The server gave up midway. Its argument is the event, in the server's words."""


async def events(chunks: AsyncIterator[bytes], *, whole: bool) -> AsyncIterator[bytes]:
    rest = b""
    async for chunk in chunks:
        rest += chunk
        if not whole:
            *lines, rest = rest.split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and (data := line[5:].strip()):
                    yield data
        if len(rest) > _MAX_EVENT_BYTES:
            raise not_a_model()
    if whole:
        yield rest


class Completion:
    """A reply, put together from its events."""

    def __init__(self, on_text: OnText | None, *, expect_calls: bool) -> None:
        self.finish_reason: str | None = None
        self.is_over = False
        self._output = Output(on_text, expect_calls=expect_calls)
        self._calls: list[_Call] = []
        self._size = 0

    def add(self, data: bytes) -> bool:
        """True if the event shows the model at work, which a server's keep-alive does not."""
        if data == b"[DONE]":
            self.is_over = True
            return True
        try:
            event = msgspec.json.decode(data, type=_Event)
        except (ValueError, RecursionError):
            raise not_a_model() from None
        if event.error:
            raise ErrorEvent(data)
        before = self._size
        for choice in (event.choices or [])[:1]:
            self._add(choice.delta or choice.message or _Delta())
            self.finish_reason = choice.finish_reason or ("stop" if choice.message else self.finish_reason)
        if self._size > _MAX_REPLY_CHARS:
            self.finish_reason, self.is_over = "length", True
        return self._size > before

    def reply(self) -> Reply:
        text, written_calls = self._output.finish()
        calls = [
            ToolCall(call.id or new_call_id(), call.name, read_arguments(call.arguments))
            for call in self._calls
        ]
        return Reply(text, tuple(calls) or written_calls, cut_short=self.finish_reason == "length")

    def _add(self, delta: _Delta) -> None:
        self._size += len(delta.content or "") + len(delta.reasoning or delta.reasoning_content or "")
        self._output.add(delta.content or "")
        for piece in delta.tool_calls or ():
            function = piece.function or _Function()
            arguments = function.arguments or ""
            if not isinstance(arguments, str):
                arguments = msgspec.json.encode(arguments).decode()
            call = self._call_for(piece)
            call.name = call.name or function.name or ""
            call.arguments += arguments
            self._size += len(arguments) + 16

    def _call_for(self, piece: _CallPiece) -> _Call:
        # Some servers give every call the index 0, and tell them apart by id alone.
        for call in reversed(self._calls[-16:]):
            if piece.index in (None, call.index) and (not piece.id or piece.id == call.id):
                return call
        self._calls.append(_Call(piece.index, piece.id))
        return self._calls[-1]


def not_a_model() -> SidecarError:
    return SidecarError(
        "bad_reply",
        "The model's server sent something that is not an OpenAI-style chat reply.",
        "Check its address, which usually ends in /v1.",
    )
