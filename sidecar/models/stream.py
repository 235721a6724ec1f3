"""Reading an OpenAI-compatible reply: server-sent events, or one whole JSON body."""

from collections.abc import AsyncIterator
from typing import Any

import msgspec
from msgspec import Struct

from sidecar.models.base import Json, Reply, Stop, ToolCall
from sidecar.models.calls import new_call_id, read_arguments
from sidecar.models.echo import gather
from sidecar.models.output import Output
from sidecar.protocol.errors import SidecarError

_MAX_EVENT_BYTES = 2 * 2**20
_MAX_REPLY_CHARS = 2**20
# A reply is in a loop when this much of its end is one passage, written over and over. Real answers
# repeat themselves too, as a table of zeros does, so the bar is high.
_LOOP_CHARS = 16_000
_STOPS: dict[str, Stop] = {
    "length": "length",
    "model_length": "length",
    "content_filter": "filtered",
}
_FAILURES = ("error", "insufficient_system_resource")


class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallPiece(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Part(Struct):
    """Mistral sends `content` as a list of these."""

    text: str = ""
    thinking: "str | list[_Part]" = ""


class _Delta(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_CallPiece] | None = None


class _Choice(Struct):
    delta: Json | None = None
    message: Json | None = None
    finish_reason: str | None = None


class _Event(Struct):
    choices: list[_Choice] | None = None
    error: Any = None


class _Call(Struct):
    index: int | None
    id: str | None
    name: str = ""
    arguments: str = ""
    echo: Json = {}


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

    def __init__(self, output: Output) -> None:
        self.stop: Stop | None = None
        self.is_over = False
        self._output = output
        self._calls: list[_Call] = []
        self._echo: Json = {}
        self._tail = ""
        self._size = 0

    def add(self, data: bytes) -> bool:
        """True if the event shows the model at work, which a server's keep-alive does not."""
        if data == b"[DONE]":
            self.is_over = True
            return True
        before = self._size
        try:
            event = msgspec.json.decode(data, type=_Event)
            for choice in (event.choices or [])[:1]:
                self._add(choice.delta or choice.message or {})
                if choice.finish_reason or choice.message:
                    self.stop = _STOPS.get(choice.finish_reason or "", "complete")
        except (ValueError, RecursionError):
            raise not_a_model() from None
        if event.error or any(choice.finish_reason in _FAILURES for choice in event.choices or ()):
            raise ErrorEvent(data)
        if self._size > _MAX_REPLY_CHARS:
            self.stop, self.is_over = "length", True
        elif not self.stop and _is_a_loop(self._tail):
            self.stop, self.is_over = "repetition", True
        return self._size > before

    def reply(self) -> Reply:
        text, written_calls = self._output.finish()
        calls = tuple(
            ToolCall(call.id or new_call_id(), call.name, read_arguments(call.arguments), call.echo)
            for call in self._calls
        )
        return Reply(
            text,
            calls or written_calls,
            self.stop or "complete",
            has_thought=self._output.has_thought,
            echo=self._echo,
        )

    def _add(self, fields: Json) -> None:
        delta = msgspec.convert(fields, _Delta)
        self._keep(self._echo, fields, known=("role", "content", "refusal", "tool_calls"))
        self._write(thinking=delta.reasoning or delta.reasoning_content or "", text=delta.refusal or "")
        for part in [_Part(delta.content)] if isinstance(delta.content, str) else delta.content or ():
            thinking = part.thinking
            self._write(
                thinking=thinking if isinstance(thinking, str) else "".join(each.text for each in thinking),
                text=part.text,
            )
        for piece, piece_fields in zip(delta.tool_calls or (), fields.get("tool_calls") or (), strict=True):
            function = piece.function or _Function()
            arguments = function.arguments or ""
            if not isinstance(arguments, str):
                arguments = msgspec.json.encode(arguments).decode()
            call = self._call_for(piece)
            call.name = call.name or function.name or ""
            call.arguments += arguments
            self._size += len(arguments) + 16
            self._keep(call.echo, piece_fields, known=("index", "id", "type", "function"))

    def _write(self, *, thinking: str, text: str) -> None:
        self._size += len(thinking) + len(text)
        self._tail = (self._tail + thinking + text)[-_LOOP_CHARS:]
        self._output.think(thinking)
        self._output.add(text)

    def _keep(self, echo: Json, fields: Json, known: tuple[str, ...]) -> None:
        self._size += sum(len(str(value)) for name, value in fields.items() if value and name not in known)
        gather(echo, fields, known)

    def _call_for(self, piece: _CallPiece) -> _Call:
        # Some servers give every call the index 0, and tell them apart by id alone.
        for call in reversed(self._calls[-16:]):
            if piece.index in (None, call.index) and (not piece.id or piece.id == call.id):
                return call
        self._calls.append(_Call(piece.index, piece.id))
        return self._calls[-1]


def _is_a_loop(tail: str) -> bool:
    if len(tail) < _LOOP_CHARS:
        return False
    period = tail.find(tail[: _LOOP_CHARS // 4], 1, _LOOP_CHARS // 2)
    return period > 0 and tail[period:] == tail[:-period]


def not_a_model() -> SidecarError:
    return SidecarError(
        "bad_reply",
        "The model's server sent something that is not an OpenAI-style chat reply.",
        "Check its address, which usually ends in /v1.",
    )
