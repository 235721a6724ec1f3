"""Reaching a daemon: the shared one, or a private one of our own."""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import Literal

from sidecar.client import launch
from sidecar.client.rpc import Asker, Client
from sidecar.paths import Paths, active_environment, has_unix_sockets
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import InitializationOptions, InitializeParams

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Which = Literal["any", "shared", "running", "private"]

_DAEMON_PATIENCE = 15
_PRIVATE_PATIENCE = 45  # It has yet to start.
_END_SECONDS = 5


@asynccontextmanager
async def connect(
    daemon: Which | Path = "any",
    *,
    workspace: Path | None = None,
    trusted: bool = False,
    ask: Asker | None = None,
    env: Mapping[str, str] | None = None,
    patience: float | None = None,
) -> AsyncIterator[Client]:
    """An initialized client.

    `daemon` is a socket's path, or: "running" for the shared daemon if it is up; "shared" to start it if it
    is not; "private" for a server that ends with this block, with the environment `env` if that is given;
    "any" for the running one, or else a private one. `ask` answers permission questions, and is cancelled if
    one is withdrawn. A call may take any time, but fails once the server has shown no sign of life for
    `patience` seconds. Where there are no Unix sockets, "shared" means "private".
    """
    if daemon == "shared" and not has_unix_sockets():
        daemon = "private"
    async with AsyncExitStack() as stack:
        if found := await _find(daemon):
            pid, usual_patience = launch.peer_pid(found), _DAEMON_PATIENCE
            streams = await asyncio.open_connection(sock=found)
        elif daemon in ("any", "private"):
            streams, pid = await stack.enter_async_context(_private_server(env))
            usual_patience = _PRIVATE_PATIENCE
        else:
            raise no_daemon()
        client = Client(*streams, ask, pid=pid, patience=patience or usual_patience)
        await stack.enter_async_context(aclosing(client))
        options = InitializationOptions(
            trusted=trusted, can_ask=ask is not None, python_environment=active_environment(env or os.environ)
        )
        root_uri = workspace.absolute().as_uri() if workspace else None
        await client.call(
            methods.INITIALIZE, InitializeParams(root_uri=root_uri, initialization_options=options)
        )
        yield client


def no_daemon() -> SidecarError:
    fix = "`sidecar serve` starts one."
    if not has_unix_sockets():
        fix = "None is needed: this system has no Unix sockets, so each client runs a private server."
    return SidecarError("not_found", "No daemon is running.", fix)


async def _find(daemon: Which | Path) -> socket.socket | None:
    try:
        if isinstance(daemon, Path):
            return launch.dial(daemon)
        if daemon == "shared":
            return await asyncio.to_thread(launch.shared_daemon, Paths.from_environment())
        return None if daemon == "private" else launch.running_daemon(Paths.from_environment())
    except OSError as error:
        if daemon == "any":  # A private server needs no socket, and so works in a read-only home.
            return None
        raise SidecarError(
            "unreachable", f"Could not reach the daemon: {error}", "Try `sidecar serve`."
        ) from None


@asynccontextmanager
async def _private_server(env: Mapping[str, str] | None) -> AsyncIterator[tuple[Streams, int]]:
    # A session or group of its own: Ctrl-C is for the client, which cancels its request and closes the pipe.
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
    server = await asyncio.create_subprocess_exec(
        *launch.SERVE_COMMAND, "--stdio",
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, start_new_session=True, creationflags=flags,
    )  # fmt: skip
    assert server.stdin and server.stdout
    try:
        yield (server.stdout, server.stdin), server.pid
    finally:
        server.stdin.close()
        try:
            async with asyncio.timeout(_END_SECONDS):
                await server.stdout.read()
                await server.wait()
        except TimeoutError:
            with suppress(ProcessLookupError, TimeoutError):
                server.kill()
                await asyncio.wait_for(server.wait(), _END_SECONDS)
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                server.terminate()
            raise
