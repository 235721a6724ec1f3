"""A typed client over a pair of streams."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec

from sidecar.protocol import methods
from sidecar.protocol.base import MAX_UNREAD_BYTES, RequestId
from sidecar.protocol.errors import Error, SidecarError
from sidecar.protocol.framing import FrameReader, frame
from sidecar.protocol.lifecycle import CancelParams
from sidecar.protocol.methods import Notification, P, R, Request
from sidecar.protocol.permissions import Answer, Choice, Question

Asker = Callable[[Question], Awaitable[Choice]]

_READ_BYTES = 2**16


class _Incoming(msgspec.Struct):
    id: RequestId | None = None
    method: str | None = None
    params: Any = None
    result: Any = None
    error: Error | None = None


class Client:
    """Made by `connect`. Every failure, a lost connection included, is a SidecarError."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, ask: Asker | None) -> None:
        self._reader = reader
        self._writer = writer
        self._ask = ask
        self._ids = itertools.count(1)
        self._waiting: dict[RequestId | None, asyncio.Future[_Incoming]] = {}
        self._listeners: defaultdict[str, list[Callable[[Any], None]]] = defaultdict(list)
        self._questions: dict[RequestId, asyncio.Task[None]] = {}
        self._lost: SidecarError | None = None
        self._reading = asyncio.create_task(self._read())

    async def call(self, request: Request[P, R], params: P | None = None) -> R:
        """Send a request and wait for its result. Cancelling the wait cancels the request."""
        if self._lost:
            raise self._lost
        request_id = next(self._ids)
        self._send(id=request_id, method=request.name, params=params or {})
        self._waiting[request_id] = asyncio.get_running_loop().create_future()
        try:
            reply = await self._waiting[request_id]
        except asyncio.CancelledError:
            self.notify(methods.CANCEL_REQUEST, CancelParams(request_id))
            raise
        finally:
            del self._waiting[request_id]
        if reply.error:
            raise SidecarError.from_wire(reply.error)
        return msgspec.convert(reply.result, request.result)

    def notify(self, notification: Notification[P], params: P | None = None) -> None:
        self._send(method=notification.name, params=params or {})

    def on(self, notification: Notification[P], listener: Callable[[P], None]) -> Callable[[], None]:
        """Listen for a notification. The function returned stops that."""
        self._listeners[notification.name].append(listener)
        return lambda: self._listeners[notification.name].remove(listener)

    async def wait_closed(self) -> None:
        """Wait until the daemon has closed the connection."""
        await asyncio.wait([self._reading])

    async def aclose(self) -> None:
        self._writer.close()
        tasks = [self._reading, *self._questions.values()]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    def _send(self, **message: object) -> None:
        try:
            body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        except UnicodeEncodeError:
            raise SidecarError(
                "invalid_params", "The text is not valid Unicode.", "Give it in UTF-8."
            ) from None
        if not self._writer.is_closing():
            self._writer.write(frame(body))

    async def _read(self) -> None:
        frames = FrameReader(MAX_UNREAD_BYTES)
        try:
            with suppress(OSError):
                while data := await self._reader.read(_READ_BYTES):
                    frames.feed(data)
                    while (body := frames.take()) is not None:
                        self._receive(msgspec.json.decode(body, type=_Incoming))
        finally:
            self._lost = self._lost or SidecarError(
                "unreachable",
                "The connection to Sidecar has closed.",
                "Run it again; `sidecar doctor` may say why.",
            )
            for reply in self._waiting.values():
                if not reply.done():
                    reply.set_result(_Incoming(error=self._lost.to_wire()))
            for question in self._questions.values():
                question.cancel()

    def _receive(self, message: _Incoming) -> None:
        if message.method is None:
            if (reply := self._waiting.get(message.id)) and not reply.done():
                reply.set_result(message)
            elif message.id is None and message.error:  # Why the daemon is about to hang up.
                self._lost = SidecarError.from_wire(message.error)
        elif message.id is not None:
            question = msgspec.convert(message.params, Question)
            self._questions[message.id] = asyncio.create_task(self._answer(message.id, question))
        elif message.method == methods.CANCEL_REQUEST.name:
            if withdrawn := self._questions.get(message.params["id"]):
                withdrawn.cancel()
        elif listeners := self._listeners.get(message.method):
            params = msgspec.convert(message.params, methods.NOTIFICATIONS[message.method].params)
            for listener in listeners:
                # Through the loop, so that a listener's fault is reported there and ends nothing.
                asyncio.get_running_loop().call_soon(listener, params)

    async def _answer(self, question_id: RequestId, question: Question) -> None:
        choice: Choice = "deny"
        try:
            if self._ask:
                choice = await self._ask(question)
        finally:
            del self._questions[question_id]
            self._send(id=question_id, result=Answer(choice))
