"""The whole protocol over a WebSocket, with one text frame for each message."""

import asyncio
from contextlib import aclosing, suppress
from typing import Literal

import anyio
from aiohttp import WSMsgType, web

from sidecar.protocol.base import MAX_MESSAGE_BYTES, MAX_UNREAD_BYTES
from sidecar.protocol.framing import Oversized
from sidecar.server.connection import Authorize, Connection
from sidecar.server.daemon import Daemon
from sidecar.server.http import limits

_FLUSH_SECONDS = 1
_PING_SECONDS = 40
# The library can only hang up on a long message. Up to this size it is read, so that it gets an error.
_MAX_FRAME_BYTES = 2 * MAX_MESSAGE_BYTES


async def serve_websocket(
    request: web.BaseRequest, daemon: Daemon, check_token: Authorize
) -> web.StreamResponse:
    async def authorize(token: str | None) -> None:
        await check_token(token)
        deadline.cancel()

    websocket: web.WebSocketResponse[Literal[False]] = web.WebSocketResponse(
        compress=False, max_msg_size=_MAX_FRAME_BYTES, heartbeat=_PING_SECONDS, decode_text=False
    )
    await websocket.prepare(request)
    assert request.transport
    async with aclosing(_Channel(websocket, request.transport)) as channel:
        connection = Connection(daemon, channel, authorize)
        # Until it has shown a token, a client may be anyone, and must not keep the daemon awake.
        deadline = asyncio.get_running_loop().call_later(limits.PATIENCE_SECONDS, connection.close)
        await connection.serve(on_hangup=deadline.cancel)
    return websocket


class _Channel:
    def __init__(
        self, websocket: "web.WebSocketResponse[Literal[False]]", transport: asyncio.Transport
    ) -> None:
        self._websocket = websocket
        self._transport = transport
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._unsent_bytes = 0
        self._writing = asyncio.create_task(self._write())

    async def receive(self) -> bytes | None:
        message = await self._websocket.receive()
        if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            return None
        body: bytes = message.data
        if len(body) > MAX_MESSAGE_BYTES:
            raise Oversized(len(body), MAX_MESSAGE_BYTES)
        return body

    def send(self, body: bytes) -> None:
        if self._transport.is_closing():
            return
        self._unsent_bytes += len(body)
        if self._unsent_bytes > MAX_UNREAD_BYTES:
            self._transport.abort()
        else:
            self._outbox.put_nowait(body)

    async def aclose(self) -> None:
        """The last replies get a moment to leave."""
        self._outbox.put_nowait(None)
        with anyio.CancelScope(shield=True):
            await asyncio.wait([self._writing], timeout=_FLUSH_SECONDS)
            if self._writing.cancel():
                self._transport.abort()
                await asyncio.wait([self._writing])

    async def _write(self) -> None:
        with suppress(ConnectionError):
            while (body := await self._outbox.get()) is not None:
                await self._websocket.send_frame(body, WSMsgType.TEXT)
                self._unsent_bytes -= len(body)
            await self._websocket.close()
