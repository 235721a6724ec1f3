"""The loopback WebSocket, for browsers and other front ends. Its port also serves the web page."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import ExitStack, aclosing, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.http11 import Request, Response

from sidecar.net.addresses import origin_of
from sidecar.paths import make_private_folder
from sidecar.protocol.base import MAX_MESSAGE_BYTES
from sidecar.protocol.errors import SidecarError
from sidecar.server.admission import Admission
from sidecar.server.connection import Connection
from sidecar.server.daemon import Daemon
from sidecar.server.frames import WebSocketChannel
from sidecar.server.page import PageFiles
from sidecar.storage.files import replace_file, storage_errors

# Until it has shown a token, a client may be anyone on the machine, and must not keep the daemon awake.
ADMISSION_SECONDS = 10

_LOOPBACK = "127.0.0.1"
# The library can only hang up on a long message. Up to this size it is read, so that it gets an error.
_MAX_FRAME_BYTES = 2 * MAX_MESSAGE_BYTES


class WebListener:
    def __init__(self, daemon: Daemon) -> None:
        self.url: str | None = None
        self.token_file: Path | None = None
        self._daemon = daemon
        self._admission = Admission(daemon.app.paths.data / "passes.json")
        self._starting = asyncio.Lock()
        self._server: Server | None = None
        self._port = 0
        self._hosts: set[str] = set()
        self._origins: set[str] = set()
        self._peers: WeakSet[ServerConnection] = WeakSet()

    async def start(self, port: int | None, allowed_origins: Sequence[str] = ()) -> None:
        """Listen, unless that has begun. Port 0 is any free one; None prefers the one that browsers know."""
        async with self._starting:
            if self._server is None:
                await self._listen(port, {_origin(url) for url in allowed_origins})
            elif port and port != self._port:
                raise SidecarError(
                    "conflict",
                    f"The daemon is listening on port {self._port} already.",
                    "Leave the port out, or run `sidecar stop` first.",
                )

    def invitation(self) -> str:
        """The page's address. Its code is in the fragment, which a browser sends to no server."""
        return f"http://{_LOOPBACK}:{self._port}/#code={self._admission.issue_code()}"

    async def issue_pass(self) -> str:
        if self._server is None:
            raise SidecarError("not_found", "The daemon is serving no page.", "Call `page/open` first.")
        return await self._admission.issue_pass(self._port)

    async def aclose(self) -> None:
        """Waits for the connections, which the daemon has told to end."""
        if self._server is None or self.token_file is None:
            return
        with suppress(OSError):
            self.token_file.unlink()
        self._server.close(close_connections=False)
        # Browsers open spare connections and leave them silent, which would hold up the end.
        for peer in self._peers:
            if peer.request is None and hasattr(peer, "transport"):
                peer.transport.abort()
        await self._server.wait_closed()

    async def _listen(self, port: int | None, allowed_origins: set[str]) -> None:
        self._page = await asyncio.to_thread(PageFiles)
        with ExitStack() as on_failure:
            listener = on_failure.enter_context(await self._bind(port))
            self._port = listener.getsockname()[1]
            self._hosts = {f"{name}:{self._port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")}
            self._origins = allowed_origins | {f"http://{host}" for host in self._hosts}
            self.token_file = await self._write_token()
            self._server = await serve(
                self._serve,
                sock=listener,
                create_connection=self._track,  # type: ignore[arg-type]
                process_request=self._route,
                server_header=None,
                compression=None,
                max_size=_MAX_FRAME_BYTES,
                max_queue=1,
            )
            self.url = f"ws://{_LOOPBACK}:{self._port}/"
            on_failure.pop_all()

    async def _bind(self, port: int | None) -> socket.socket:
        if port is None and (last_port := await self._admission.last_port()):
            with suppress(OSError):
                return socket.create_server((_LOOPBACK, last_port))
        try:
            return socket.create_server((_LOOPBACK, port or 0))
        except OSError as error:
            why = "this user may not" if isinstance(error, PermissionError) else "it is in use"
            raise SidecarError(
                "conflict", f"Could not listen on port {port}: {why}.", "Name another, or 0 for any free one."
            ) from None

    async def _write_token(self) -> Path:
        file = self._daemon.app.paths.runtime / f"ws-{self._port}.token"
        with storage_errors(file):
            make_private_folder(file.parent)
            file.unlink(missing_ok=True)  # One left by a crash would pass its mode on.
        await replace_file(file, self._admission.token.encode())
        return file

    def _track(self, *args: Any, **options: Any) -> ServerConnection:
        peer = ServerConnection(*args, **options)
        self._peers.add(peer)
        return peer

    def _route(self, peer: ServerConnection, request: Request) -> Response | None:
        """A refusal or a file, or None to go on with the WebSocket's handshake."""
        hosts = request.headers.get_all("Host")
        # A foreign site can point its own name at loopback, but a browser then sends that name.
        if len(hosts) != 1 or hosts[0].lower() not in self._hosts:
            return peer.respond(HTTPStatus.FORBIDDEN, f"Use http://{_LOOPBACK}:{self._port}/.\n")
        if "Upgrade" not in request.headers:
            found = self._page.response(request.path, hosts[0])
            return found or peer.respond(HTTPStatus.NOT_FOUND, "There is no such file.\n")
        if not self._origins.issuperset(request.headers.get_all("Origin")):
            return peer.respond(HTTPStatus.FORBIDDEN, "This origin is not one named by --allow-origin.\n")
        return None

    async def _serve(self, websocket: ServerConnection) -> None:
        async def authorize(token: str | None) -> None:
            await self._admission.check(token, self._port)
            deadline.cancel()

        async with aclosing(WebSocketChannel(websocket)) as channel:
            connection = Connection(self._daemon, channel, authorize)
            deadline = asyncio.get_running_loop().call_later(ADMISSION_SECONDS, connection.close)
            await connection.serve(on_hangup=deadline.cancel)


def _origin(url: str) -> str:
    """As a browser would send it. An extension's page has a scheme of its own."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https"):
            return origin_of(url)
        if parts.scheme and parts.hostname and "*" not in parts.netloc:
            return f"{parts.scheme}://{parts.netloc}"
    raise SidecarError(
        "invalid_params", f"--allow-origin {url} names no origin.", "Write it like http://localhost:5173."
    )
