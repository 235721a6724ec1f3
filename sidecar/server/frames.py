"""A channel over a WebSocket, with one text frame for each message."""

import asyncio
from contextlib import suppress

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from sidecar.protocol.base import MAX_MESSAGE_BYTES, MAX_UNREAD_BYTES
from sidecar.protocol.errors import SidecarError

_FLUSH_SECONDS = 1


class WebSocketChannel:
    def __init__(self, websocket: ServerConnection) -> None:
        self._websocket = websocket
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._unsent_bytes = 0
        self._writing = asyncio.create_task(self._write())

    async def receive(self) -> bytes | None:
        try:
            body = await self._websocket.recv(decode=False)
        except ConnectionClosed:
            return None
        if len(body) > MAX_MESSAGE_BYTES:
            raise SidecarError(
                "invalid_request",
                f"A message of {len(body):,} bytes is over the limit of {MAX_MESSAGE_BYTES:,}.",
                "Connect again, and send less in one message.",
            )
        return body

    def send(self, body: bytes) -> None:
        if self._websocket.transport.is_closing():
            return
        self._unsent_bytes += len(body)
        if self._unsent_bytes > MAX_UNREAD_BYTES:
            self._websocket.transport.abort()
        else:
            self._outbox.put_nowait(body)

    async def aclose(self) -> None:
        """The last replies get a moment to leave."""
        self._outbox.put_nowait(None)
        await asyncio.wait([self._writing], timeout=_FLUSH_SECONDS)
        if not self._writing.done():
            self._websocket.transport.abort()
        await self._writing

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while (body := await self._outbox.get()) is not None:
                await self._websocket.send(body, text=True)
                self._unsent_bytes -= len(body)
            await self._websocket.close()
