"""The commands about the daemon itself."""

import math
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.frame import Json, command, open_client, print_json, show
from sidecar.cli.terminal import out
from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import DaemonStatus


def serve(
    stdio: Annotated[bool, typer.Option("--stdio", help="Serve one client, on stdin and stdout.")] = False,
    socket: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Listen here, not on the shared socket.")
    ] = None,
    ws: Annotated[
        int | None,
        typer.Option(metavar="PORT", min=0, max=65535, help="Also listen on a loopback WebSocket."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Let a page from this origin use the WebSocket.")
    ] = None,
    idle_exit: Annotated[float, typer.Option(hidden=True)] = math.inf,
) -> None:
    """Run the daemon."""
    from sidecar.cli.serve import run_server

    if stdio and socket:
        raise typer.BadParameter("--stdio and --socket cannot be combined.")
    if allow_origin and ws is None:
        raise typer.BadParameter("--allow-origin needs --ws.")
    run_server(
        stdio=stdio,
        socket=socket.absolute() if socket else None,
        ws_port=ws,
        allowed_origins=allow_origin or (),
        idle_seconds=idle_exit,
    )


def connect(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False,  # LSP clients add it unasked.
) -> None:
    """Bridge stdin and stdout to the shared daemon, and start it if need be. For editors."""
    from sidecar.client.bridge import bridge

    raise typer.Exit(bridge())


@command
async def status(as_json: Json = False) -> None:
    """Show the shared daemon. Exits with 1 if none is running."""
    async with open_client("running") as client:
        show(await client.call(methods.DAEMON_STATUS), as_json, _print_status)


@command
async def stop(as_json: Json = False) -> None:
    """Stop the shared daemon."""
    words = "Stopped."
    try:
        async with open_client("running") as client:
            await client.call(methods.DAEMON_STOP)
            await client.wait_closed()
    except SidecarError as error:
        if error.reason != "not_found":
            raise
        words = error.message
    show(Empty(), as_json, lambda _: out.print(words))


@command
async def schema() -> None:
    """Print the protocol as JSON Schema."""
    from sidecar.protocol.schema import json_schema

    print_json(json_schema())


def _print_status(status: DaemonStatus) -> None:
    out.print(f"Sidecar {status.version} is running as process {status.pid}.")
    out.print(f"Other clients: {status.clients - 1}")
    for label, value in (
        ("Socket", status.socket),
        ("WebSocket", status.ws),
        ("Token file", status.token_file),
    ):
        if value:
            out.print(f"{label}: {value}")
