"""A typed client over a pair of streams."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec

from sidecar.client import launch, tolerant
from sidecar.protocol import methods
from sidecar.protocol.base import MAX_UNREAD_BYTES, RequestId
from sidecar.protocol.errors import Error, SidecarError
from sidecar.protocol.framing import FrameReader, frame
from sidecar.protocol.lifecycle import CancelParams
from sidecar.protocol.methods import Notification, P, R, Request
from sidecar.protocol.permissions import Answer, Choice, Question

Asker = Callable[[Question], Awaitable[Choice]]

_READ_BYTES = 2**16
_PINGS = 5


class _Incoming(msgspec.Struct):
    id: RequestId | None = None
    method: str | None = None
    params: Any = None
    result: Any = None
    error: Any = None


class Client:
    """Made by `connect`. Every failure, a lost connection included, is a SidecarError."""

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        ask: Asker | None,
        *,
        pid: int | None = None,
        patience: float = 15,
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._ask = ask
        self._ids = itertools.count(1)
        self._waiting: dict[RequestId | None, asyncio.Future[_Incoming]] = {}
        self._listeners: defaultdict[str, list[Callable[[Any], None]]] = defaultdict(list)
        self._questions: dict[RequestId, asyncio.Task[None]] = {}
        self._lost: SidecarError | None = None
        self._silent_checks = 0
        self._reading = asyncio.create_task(self._read())
        self._checking = asyncio.create_task(self._check_liveness(pid, patience))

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
        if reply.error is not None:
            raise _failure(reply.error)
        return tolerant.read(reply.result, request.result)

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
        tasks = [self._reading, self._checking, *self._questions.values()]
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

    async def _check_liveness(self, pid: int | None, patience: float) -> None:
        """Checks are counted, not timed, so that a pause of this process is not blamed on the daemon."""
        while self._silent_checks <= _PINGS:
            await asyncio.sleep(patience / (_PINGS + 1))
            self._silent_checks = self._silent_checks + 1 if self._waiting else 0
            if self._silent_checks > 1 and not self._writer.is_closing():
                self._writer.write(frame(launch.PING))
        self._lost = SidecarError("timeout", *launch.describe_silence(pid))
        self._reading.cancel()

    async def _read(self) -> None:
        frames = FrameReader(MAX_UNREAD_BYTES)
        try:
            with suppress(OSError):
                while data := await self._reader.read(_READ_BYTES):
                    self._silent_checks = 0
                    frames.feed(data)
                    while (body := frames.take()) is not None:
                        # A message that cannot be read is skipped, and spoils no other.
                        with suppress(msgspec.DecodeError, SidecarError):
                            self._receive(msgspec.json.decode(body, type=_Incoming))
        except SidecarError as error:
            self._lost = error
        finally:
            self._lost = self._lost or SidecarError(
                "unreachable",
                "The connection to Sidecar has closed.",
                "Run it again; `sidecar doctor` may say why.",
            )
            for reply in self._waiting.values():
                if not reply.done():
                    reply.set_result(_Incoming(error=msgspec.to_builtins(self._lost.to_wire())))
            for question in self._questions.values():
                question.cancel()

    def _receive(self, message: _Incoming) -> None:
        if message.method is None:
            if (reply := self._waiting.get(message.id)) and not reply.done():
                reply.set_result(message)
            elif message.id is None and message.error:  # Why the daemon is about to hang up.
                self._lost = _failure(message.error)
        elif message.id is not None:
            self._on_request(message.id, message.method, message.params)
        elif message.method == methods.CANCEL_REQUEST.name:
            if withdrawn := self._questions.get(tolerant.read(message.params, CancelParams).id):
                withdrawn.cancel()
        elif listeners := self._listeners.get(message.method):
            params = tolerant.read(message.params or {}, methods.NOTIFICATIONS[message.method].params)
            for listener in listeners:
                # Through the loop, so that a listener's fault is reported there and ends nothing.
                asyncio.get_running_loop().call_soon(listener, params)

    def _on_request(self, request_id: RequestId, method: str, params: object) -> None:
        try:
            if method != methods.PERMISSION_REQUEST.name:
                raise SidecarError("unknown_method", "This client has no such method.")
            question = tolerant.read(params, Question)
        except SidecarError as error:
            self._send(id=request_id, error=error.to_wire())
        else:
            self._questions[request_id] = asyncio.create_task(self._answer(request_id, question))

    async def _answer(self, question_id: RequestId, question: Question) -> None:
        reply: dict[str, object] = {"result": Answer("deny")}
        try:
            if self._ask:
                reply = {"result": Answer(await self._ask(question))}
        except SidecarError as error:  # The user could not be asked, which is not their refusal.
            reply = {"error": error.to_wire()}
        finally:
            del self._questions[question_id]
            self._send(id=question_id, **reply)


def _failure(error: object) -> SidecarError:
    try:
        return SidecarError.from_wire(tolerant.read(error, Error))
    except SidecarError as unreadable:
        match error:
            case {"message": str(message)}:  # JSON-RPC does not require `data`.
                return SidecarError("internal", message)
        return unreadable
