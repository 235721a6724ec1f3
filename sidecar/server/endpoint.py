"""One pygls protocol instance for one connection: dispatch, replies, and requests to the client.

Its listeners and its parser are not used: they serve one client, and leave bad requests unanswered.
"""

import asyncio
import json
import uuid
from collections.abc import Awaitable, Callable

import cattrs
import msgspec
from lsprotocol.types import ResponseErrorMessage
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCProtocol, JsonRPCRequestMessage, JsonRPCResponseMessage
from pygls.server import JsonRPCServer

from sidecar.protocol import methods
from sidecar.protocol.base import RequestId
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import CancelParams
from sidecar.protocol.methods import Notification, P

Work = Callable[[], Awaitable[object]]


def _error_to_json(message: ResponseErrorMessage) -> dict[str, object]:
    assert message.error is not None
    error = {"code": message.error.code, "message": message.error.message, "data": message.error.data}
    return {"jsonrpc": "2.0", "id": message.id, "error": msgspec.to_builtins(error)}


# msgspec turns a whole message into plain values at once, where cattrs would visit each of them.
_CONVERTER = cattrs.BaseConverter()
_CONVERTER.register_unstructure_hook(ResponseErrorMessage, _error_to_json)
for _envelope in (JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage):
    _CONVERTER.register_unstructure_hook(_envelope, msgspec.to_builtins)


# The connection has chosen the handler already, so pygls knows every request by this one name.
_PERFORM = "perform"


class Endpoint:
    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send
        server = JsonRPCServer(JsonRPCProtocol, lambda: _CONVERTER)  # type: ignore[arg-type,return-value]
        server.feature(_PERFORM)(_perform)
        self._protocol = server.protocol
        self._protocol.set_writer(self, include_headers=False)
        self._questions: set[RequestId] = set()

    def dispatch(self, request_id: RequestId, work: Work) -> None:
        """Run `work` in a task, and answer with its result or its SidecarError."""
        self._protocol.handle_message(JsonRPCRequestMessage(request_id, _PERFORM, "2.0", work))

    def answer(self, request_id: RequestId, result: object) -> None:
        self._write_json({"jsonrpc": "2.0", "id": request_id, "result": result})

    def refuse(self, request_id: RequestId | None, error: SidecarError) -> None:
        self._write_json({"jsonrpc": "2.0", "id": request_id, "error": error.to_wire()})

    def notify(self, notification: Notification[P], params: P) -> None:
        self.tell(notification.name, params)

    def tell(self, method: str, params: object) -> None:
        """A notification that is not in Sidecar's method table, because it is LSP's."""
        self._protocol.notify(method, params)

    async def ask(self, method: str, params: object) -> object:
        """The client's result, or `FAILED` for an error. Cancelling withdraws the request."""
        question_id = str(uuid.uuid4())
        self._questions.add(question_id)
        try:
            return await self._protocol.send_request_async(method, params, question_id)
        except asyncio.CancelledError:
            if question_id in self._questions:
                self.notify(methods.CANCEL_REQUEST, CancelParams(question_id))
            raise
        finally:
            self._questions.discard(question_id)

    def deliver(self, reply_id: RequestId | None, result: object) -> None:
        # pygls keeps both sides' ids in one table, so a stray reply could settle the client's own request.
        if reply_id in self._questions:
            self._questions.remove(reply_id)
            self._protocol.handle_message(JsonRPCResponseMessage(reply_id, "2.0", result))

    def write(self, data: bytes) -> None:
        self._send(data)

    def close(self) -> None:
        """Part of pygls's writer interface. The channel is closed by whoever opened it."""

    def _write_json(self, message: dict[str, object]) -> None:
        self._send(json.dumps(msgspec.to_builtins(message)).encode())


async def _perform(work: Work) -> object:
    try:
        return await work()
    except SidecarError as error:
        wire = error.to_wire()
        raise JsonRpcException(wire.message, wire.code, wire.data) from None
