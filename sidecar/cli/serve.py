"""Becoming the server. This is the one part of the command line that imports it."""

import gc
import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from sidecar.paths import has_unix_sockets


def run_connect(client_pid: int | None = None) -> NoReturn:
    """Where there can be no daemon to share, this process serves the editor itself."""
    if has_unix_sockets():
        from sidecar.client.bridge import bridge

        bridge(client_pid)
    run_server(stdio=True, client_pid=client_pid)


def run_server(
    *,
    stdio: bool = False,
    socket: Path | None = None,
    http_port: int | None = None,
    allowed_origins: Sequence[str] = (),
    idle_seconds: float = math.inf,
    client_pid: int | None = None,
) -> NoReturn:
    # Importing makes many objects that live for ever, so the collector need not look at them.
    gc.disable()
    from sidecar.offload import new_event_loop
    from sidecar.protocol.errors import SidecarError
    from sidecar.server.run import Options, serve

    gc.freeze()
    gc.enable()
    try:
        status = new_event_loop().run_until_complete(
            serve(Options(stdio, socket, http_port, allowed_origins, idle_seconds, client_pid))
        )
    except SidecarError as error:
        print(f"sidecar: {error.message} {error.fix or ''}", file=sys.stderr, flush=True)
        status = 1
    # All of Sidecar's own is closed by now. A thread stuck in a name look-up must not hold the exit.
    os._exit(status)
