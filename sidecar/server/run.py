"""Running a daemon, from its start to its end."""

import asyncio
import logging
import math
import os
import signal
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sidecar.app import open_app
from sidecar.paths import Paths, has_unix_sockets, make_private_folder
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.parent import watch_process, watch_sender
from sidecar.server.connection import Connection
from sidecar.server.daemon import Daemon, Web
from sidecar.server.stdio import stdio_channel
from sidecar.server.unix import accepting, claim_socket
from sidecar.storage.files import storage_errors

log = logging.getLogger(__name__)

# How long a write may hold up the end. Each is atomic, so cutting one short breaks nothing.
_GRACE_SECONDS = 3


class Options(NamedTuple):
    stdio: bool = False
    socket: Path | None = None
    http_port: int | None = None
    allowed_origins: Sequence[str] = ()
    idle_seconds: float = math.inf
    client_pid: int | None = None


async def serve(options: Options) -> int:
    """Returns the exit status."""
    _log_only_our_own()
    # The network loop shares the interpreter, and must not keep it from the main loop for the default 5 ms.
    sys.setswitchinterval(0.001)
    paths = Paths.from_environment()
    if options.stdio:
        return await _serve_stdio(paths, options)
    if has_unix_sockets():
        await _serve_socket(paths, options)
    elif options.socket:
        raise SidecarError("invalid_params", "This system has no Unix sockets.", "Use --stdio or --http.")
    elif options.http_port is None:
        log.info("This system has no Unix sockets. Serving one client on stdin and stdout.")
        return await _serve_stdio(paths, options)
    else:
        async with _running(paths, None, options) as daemon:
            log.info("Listening on %s, with the token in %s", _addresses(daemon), daemon.status().token_file)
            await daemon.wait_for_stop(options.idle_seconds)
    return 0


def web_listener(daemon: Daemon) -> Web:
    """Imported on first use, because most daemons never serve HTTP."""
    from sidecar.server.http.listener import WebListener

    return WebListener(daemon)


async def _serve_stdio(paths: Paths, options: Options) -> int:
    async with _running(paths, None, options) as daemon, stdio_channel() as channel:
        connection = Connection(daemon, channel)
        leave = partial(asyncio.get_running_loop().call_soon_threadsafe, connection.exit)
        connection.on_process_id = lambda pid: watch_sender(pid, leave)
        watch_process(options.client_pid, leave)
        await asyncio.gather(connection.serve(on_hangup=daemon.stop), daemon.wait_for_stop())
    return connection.exit_status


async def _serve_socket(paths: Paths, options: Options) -> None:
    socket = options.socket or paths.socket
    if options.socket is None or not socket.parent.exists():
        with storage_errors(socket.parent):
            make_private_folder(socket.parent)
    with claim_socket(socket) as listener:
        async with _running(paths, socket, options) as daemon, accepting(daemon, listener):
            log.info("Listening on %s", _addresses(daemon))
            await daemon.wait_for_stop(options.idle_seconds)


@asynccontextmanager
async def _running(paths: Paths, socket: Path | None, options: Options) -> AsyncIterator[Daemon]:
    loop = asyncio.get_running_loop()
    give_up = partial(loop.call_later, _GRACE_SECONDS, os._exit, 0)
    async with open_app(paths) as app, aclosing(Daemon(app, socket, web_listener, on_stop=give_up)) as daemon:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(daemon.stop))
        if options.http_port is not None:
            await daemon.web().start(options.http_port, options.allowed_origins)
        yield daemon


def _addresses(daemon: Daemon) -> str:
    status = daemon.status()
    return " and ".join(
        filter(None, (status.socket, status.ws and status.ws.replace("ws:", "http:", 1), status.ws))
    )


def _log_only_our_own() -> None:
    """pygls and aiohttp log whole messages, URLs and headers."""
    logging.captureWarnings(True)
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger().setLevel(logging.CRITICAL + 1)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    for name, level in (("sidecar", logging.INFO), ("asyncio", logging.ERROR)):
        logging.getLogger(name).setLevel(level)
        logging.getLogger(name).addHandler(handler)
