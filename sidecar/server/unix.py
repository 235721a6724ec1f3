"""The Unix socket, which serves many clients at once."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from pathlib import Path

from sidecar.protocol.errors import SidecarError
from sidecar.server.connection import Connection
from sidecar.server.daemon import Daemon
from sidecar.server.streams import StreamChannel

_BACKLOG = 512
_HANDOVER_SECONDS = 5


@contextmanager
def claim_socket(path: Path) -> Iterator[socket.socket]:
    """Binding would silently take the path from a live daemon, so a lock decides who may."""
    if sys.platform == "win32":
        raise NotImplementedError
    from filelock import FileLock, Timeout

    lock = FileLock(f"{path}.lock", mode=0o600, thread_local=False)
    try:
        # A daemon that is stopping takes no client, but holds the lock for a moment more.
        lock.acquire(0 if _is_served(path) else _HANDOVER_SECONDS, poll_interval=0.02)
        if path.is_socket():
            path.unlink()
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(path))
        path.chmod(0o600)  # Nobody can connect before `listen`.
        listener.listen(_BACKLOG)
    except Timeout:
        raise SidecarError(
            "conflict", f"A daemon is serving {path} already.", "Use it, or run `sidecar stop`."
        ) from None
    except OSError as error:
        raise SidecarError(
            "storage",
            f"Could not listen on {path}: {error.strerror or error}.",
            "Use a short path that does not exist yet, in a folder that you own.",
        ) from None
    try:
        yield listener
    finally:
        with suppress(OSError):
            path.unlink()
        lock.release()


def _is_served(path: Path) -> bool:
    if sys.platform == "win32":
        raise NotImplementedError
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(_HANDOVER_SECONDS)
        return probe.connect_ex(str(path)) == 0


@asynccontextmanager
async def accepting(daemon: Daemon, listener: socket.socket) -> AsyncIterator[None]:
    """The block's end waits for every connection to end."""
    if sys.platform == "win32":
        raise NotImplementedError
    clients: set[asyncio.Task[None]] = set()

    async def serve(channel: StreamChannel) -> None:
        async with aclosing(channel):
            await Connection(daemon, channel).serve()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = asyncio.create_task(serve(StreamChannel(reader, writer)))
        clients.add(client)
        client.add_done_callback(clients.discard)

    server = await asyncio.start_unix_server(accept, sock=listener, backlog=_BACKLOG)
    try:
        yield
    finally:
        server.close()
        await asyncio.gather(*clients)
