"""The tests' bare JSON-RPC client, over a WebSocket."""

import asyncio
import json
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from tests.support.wire import Wire


class WebWire(Wire):
    """It fails on a binary frame, which a browser would hand over as a Blob."""

    def __init__(self, peer):
        self.peer = peer
        super().__init__(None, None)

    def write(self, message):
        self.peer.protocol.send_text(message if isinstance(message, bytes) else json.dumps(message).encode())
        self.peer.send_data()

    async def aclose(self):
        await self.peer.close()
        await asyncio.wait([self._reading])

    async def _read(self):
        try:
            with suppress(ConnectionClosed):
                async for frame in self.peer:
                    assert isinstance(frame, str)
                    message = json.loads(frame)
                    self.received.append(message)
                    self._inboxes[message.get("method") or ("reply", message["id"])].put_nowait(message)
        finally:
            for inbox in self._inboxes.values():
                inbox.put_nowait(None)
