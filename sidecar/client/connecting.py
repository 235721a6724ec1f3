"""Reaching a daemon: the shared one, or a private one of our own."""

import asyncio
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import Literal

from sidecar.client import launch
from sidecar.client.rpc import Asker, Client
from sidecar.paths import Paths
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import InitializationOptions, InitializeParams

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Which = Literal["any", "shared", "running", "private"]


@asynccontextmanager
async def connect(
    daemon: Which | Path = "any",
    *,
    workspace: Path | None = None,
    trusted: bool = False,
    ask: Asker | None = None,
    env: Mapping[str, str] | None = None,
) -> AsyncIterator[Client]:
    """An initialized client.

    `daemon` is a socket's path, or: "running" for the shared daemon if it is up; "shared" to start it if it
    is not; "private" for a server that ends with this block, with the environment `env` if that is given;
    "any" for the running one, or else a private one. `ask` answers permission questions, and is cancelled if
    one is withdrawn.
    """
    async with AsyncExitStack() as stack:
        if found := await _find(daemon):
            streams = await asyncio.open_connection(sock=found)
        elif daemon in ("any", "private"):
            streams = await stack.enter_async_context(_private_server(env))
        else:
            raise SidecarError("not_found", "No daemon is running.", "`sidecar serve` starts one.")
        client = await stack.enter_async_context(aclosing(Client(*streams, ask)))
        options = InitializationOptions(trusted=trusted, can_ask=ask is not None)
        root_uri = workspace.absolute().as_uri() if workspace else None
        await client.call(
            methods.INITIALIZE, InitializeParams(root_uri=root_uri, initialization_options=options)
        )
        yield client


async def _find(daemon: Which | Path) -> socket.socket | None:
    try:
        if isinstance(daemon, Path):
            return launch.dial(daemon)
        if daemon == "shared":
            return await asyncio.to_thread(launch.shared_daemon, Paths.from_environment())
        return None if daemon == "private" else launch.running_daemon(Paths.from_environment())
    except OSError as error:
        raise SidecarError(
            "unreachable", f"Could not reach the daemon: {error}", "Try `sidecar serve`."
        ) from None


@asynccontextmanager
async def _private_server(env: Mapping[str, str] | None) -> AsyncIterator[Streams]:
    # A session of its own: Ctrl-C is for the client, which then cancels its request and closes the pipe.
    pipe = asyncio.subprocess.PIPE
    server = await asyncio.create_subprocess_exec(
        *launch.SERVE_COMMAND, "--stdio", stdin=pipe, stdout=pipe, env=env, start_new_session=True
    )
    assert server.stdin and server.stdout
    try:
        yield server.stdout, server.stdin
    finally:
        server.stdin.close()
        try:
            await server.stdout.read()
            await server.wait()
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                server.terminate()
            raise
