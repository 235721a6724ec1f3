"""A channel over a pair of byte streams, with LSP's framing."""

import asyncio
from contextlib import suppress

from sidecar.protocol.base import MAX_UNREAD_BYTES
from sidecar.protocol.framing import FrameReader, frame

_READ_BYTES = 2**16
_FLUSH_SECONDS = 1
# An editor sends the whole text of any file that its user opens.
_MAX_SKIPPED_BYTES = 2**30


class StreamChannel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._frames = FrameReader(max_skipped_bytes=_MAX_SKIPPED_BYTES)

    async def receive(self) -> bytes | None:
        while not self._writer.is_closing():
            if (body := self._frames.take()) is not None:
                return body
            try:
                data = await self._reader.read(_READ_BYTES)
            except OSError:
                break
            if not data:
                break
            self._frames.feed(data)
        return None

    def send(self, body: bytes) -> None:
        transport = self._writer.transport
        if transport.is_closing():
            return
        transport.write(frame(body))
        if transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            transport.abort()
            self._reader.set_exception(ConnectionAbortedError())

    async def aclose(self) -> None:
        """The last replies get a moment to leave."""
        transport = self._writer.transport
        transport.close()
        with suppress(OSError):
            async with asyncio.timeout(_FLUSH_SECONDS):
                await self._writer.wait_closed()
        if transport.get_write_buffer_size():
            transport.abort()
