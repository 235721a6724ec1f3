"""Standard input and output as a channel."""

import asyncio
import os
import socket
import stat
import threading
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress

from sidecar.server.streams import StreamChannel

_CHUNK_BYTES = 2**16
_FLUSH_SECONDS = 1


@asynccontextmanager
async def stdio_channel() -> AsyncIterator[StreamChannel]:
    # From here on, a stray print or a child process cannot write into the protocol, or read from it.
    source, sink = os.dup(0), os.dup(1)
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    pipes = _is_pipe(source) and _is_pipe(sink) and not os.path.sameopenfile(source, sink)
    async with (_polled if pipes else _pumped)(source, sink) as channel:
        yield channel


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return os.name == "posix" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


@asynccontextmanager
async def _polled(source: int, sink: int) -> AsyncIterator[StreamChannel]:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(source, "rb", 0))
    transport, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), os.fdopen(sink, "wb", 0)
    )
    async with aclosing(
        StreamChannel(reader, asyncio.StreamWriter(transport, protocol, None, loop))
    ) as channel:
        yield channel


@asynccontextmanager
async def _pumped(source: int, sink: int) -> AsyncIterator[StreamChannel]:
    """The event loop cannot poll a file, a terminal or a Windows pipe, so threads carry the bytes."""
    ours, theirs = socket.socketpair()

    def pump_in() -> None:
        with suppress(OSError):
            while data := os.read(source, _CHUNK_BYTES):
                theirs.sendall(data)
            theirs.shutdown(socket.SHUT_WR)

    def pump_out() -> None:
        with suppress(OSError), os.fdopen(sink, "wb") as output:
            while data := theirs.recv(_CHUNK_BYTES):
                output.write(data)
                output.flush()

    writing = threading.Thread(target=pump_out, name="sidecar-stdout", daemon=True)
    writing.start()
    threading.Thread(target=pump_in, name="sidecar-stdin", daemon=True).start()
    async with aclosing(StreamChannel(*await asyncio.open_connection(sock=ours))) as channel:
        yield channel
    await asyncio.to_thread(writing.join, _FLUSH_SECONDS)
