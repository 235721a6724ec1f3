"""The commands about the daemon itself."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from sidecar.cli.frame import Json, command, print_json, show
from sidecar.cli.terminal import out, print_problem
from sidecar.client import connecting, launch
from sidecar.client.rpc import Client
from sidecar.paths import Paths
from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import DaemonStatus

_PATIENCE = 5

ClientPid = Annotated[
    int | None, typer.Option("--clientProcessId", metavar="PID", help="Exit when this process exits.")
]


def serve(
    stdio: Annotated[bool, typer.Option("--stdio", help="Serve one client, on stdin and stdout.")] = False,
    socket: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Listen on this Unix socket, not the default one.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            "--http",
            "--ws",
            metavar="PORT",
            min=0,
            max=65535,
            help="Also serve the web page, the WebSocket and the HTTP APIs on 127.0.0.1.",
        ),
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Allow browser requests from this origin (CORS).")
    ] = None,
    idle_exit: Annotated[float, typer.Option(hidden=True)] = math.inf,
    client_pid: ClientPid = None,
) -> None:
    """Run the daemon."""
    from sidecar.cli.serve import run_server

    if stdio and socket:
        raise typer.BadParameter("--stdio and --socket cannot be combined.")
    if client_pid is not None and not stdio:
        raise typer.BadParameter("--clientProcessId needs --stdio.")
    if allow_origin and port is None:
        raise typer.BadParameter("--allow-origin needs --http.")
    run_server(
        stdio=stdio,
        socket=socket.absolute() if socket else None,
        http_port=port,
        allowed_origins=allow_origin or (),
        idle_seconds=idle_exit,
        client_pid=client_pid,
    )


def connect(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False,  # LSP clients add it unasked.
    client_pid: ClientPid = None,
) -> None:
    """Bridge stdin and stdout to the shared daemon, and start it if need be. For editors."""
    from sidecar.cli.serve import run_connect

    run_connect(client_pid)


@command
async def status(as_json: Json = False) -> None:
    """Show the running daemons. Exits with 1 if there is none, or if one does not respond."""
    found, failures = await _with_each_daemon(lambda client: client.call(methods.DAEMON_STATUS))
    if not found:
        raise _as_one(failures) if failures else connecting.no_daemon()
    if as_json:
        print_json(msgspec.to_builtins(found[0]) | ({"others": found[1:]} if found[1:] else {}))
    else:
        for each in found:
            _print_status(each)
    for failure in failures:
        print_problem(failure.message, failure.fix)
    if failures:
        raise typer.Exit(1)


@command
async def stop(as_json: Json = False) -> None:
    """Stop all daemons that use your config and data."""
    stopped, failures = await _with_each_daemon(_stop)
    if failures:
        raise _as_one(failures)
    words = {0: "No daemon is running.", 1: "Stopped."}.get(len(stopped), f"Stopped {len(stopped)} daemons.")
    show(Empty(), as_json, lambda _: out.print(words))


@command
async def schema() -> None:
    """Print the protocol as JSON Schema."""
    from sidecar.protocol.schema import json_schema

    print_json(json_schema())


async def _with_each_daemon(
    act: Callable[[Client], Awaitable[DaemonStatus]],
) -> tuple[list[DaemonStatus], list[SidecarError]]:
    """All at once, so that one that is stuck holds up no other."""

    async def visit(socket: Path) -> DaemonStatus | SidecarError:
        try:
            async with connecting.connect(socket, patience=_PATIENCE) as client:
                return await act(client)
        except SidecarError as error:
            return error

    results = await asyncio.gather(*map(visit, launch.daemon_sockets(Paths.from_environment())))
    return (
        [each for each in results if isinstance(each, DaemonStatus)],
        [each for each in results if isinstance(each, SidecarError) and each.reason != "not_found"],
    )


async def _stop(client: Client) -> DaemonStatus:
    status = await client.call(methods.DAEMON_STATUS)
    await client.call(methods.DAEMON_STOP)
    try:
        await asyncio.wait_for(client.wait_closed(), _PATIENCE)
    except TimeoutError:
        raise SidecarError("timeout", *launch.describe_silence(status.pid)) from None
    return status


def _as_one(failures: list[SidecarError]) -> SidecarError:
    fixes = " ".join(failure.fix for failure in failures if failure.fix)
    return SidecarError(failures[0].reason, " ".join(failure.message for failure in failures), fixes or None)


def _print_status(status: DaemonStatus) -> None:
    out.print(f"Sidecar {status.version} is running as process {status.pid}.")
    out.print(f"Other clients: {status.clients - 1}")
    for label, value in (
        ("Socket", status.socket),
        ("HTTP", status.ws and status.ws.replace("ws:", "http:", 1)),
        ("WebSocket", status.ws),
        ("Token file", status.token_file),
    ):
        if value:
            out.print(f"{label}: {value}")
