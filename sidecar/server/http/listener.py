"""The daemon's one port on loopback, and which part answers each request."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from aiohttp import web

from sidecar.paths import make_private_folder
from sidecar.protocol.errors import SidecarError
from sidecar.server.daemon import Daemon
from sidecar.server.http.admission import Admission
from sidecar.server.http.api import Api, is_api
from sidecar.server.http.errors import error_response
from sidecar.server.http.origins import LOOPBACK, Origins, as_origin
from sidecar.server.http.page import PageFiles
from sidecar.server.http.server import HttpServer
from sidecar.server.http.websocket import serve_websocket
from sidecar.storage.files import replace_file, storage_errors


class WebListener:
    def __init__(self, daemon: Daemon) -> None:
        self.url: str | None = None
        self.token_file: Path | None = None
        self._daemon = daemon
        self._admission = Admission(daemon.app.paths.data / "passes.json")
        self._api = Api(daemon)
        self._starting = asyncio.Lock()
        self._server: HttpServer | None = None
        self._port = 0

    @property
    def is_busy(self) -> bool:
        return self._api.is_busy

    @property
    def is_relied_on(self) -> bool:
        """A program with a token may call at any time, and cannot start the daemon as an editor does."""
        with suppress(SidecarError):  # If the file cannot be read, no token is valid.
            return self._server is not None and bool(self._daemon.app.tokens.listing().tokens)
        return False

    async def start(self, port: int | None, allowed_origins: Sequence[str] = ()) -> None:
        """Listen, unless that has begun. Port 0 is any free one; None prefers the one that browsers know."""
        async with self._starting:
            if self._server is None:
                await self._listen(port, [as_origin(url) for url in allowed_origins])
            elif port and port != self._port:
                raise SidecarError(
                    "conflict",
                    f"The daemon is listening on port {self._port} already.",
                    "Leave the port out, or run `sidecar stop` first.",
                )

    def invitation(self) -> str:
        """The page's address. Its code is in the fragment, which a browser sends to no server."""
        return f"http://{LOOPBACK}:{self._port}/#code={self._admission.issue_code()}"

    async def issue_pass(self) -> str:
        if self._server is None:
            raise SidecarError("not_found", "The daemon is serving no page.", "Call `page/open` first.")
        return await self._admission.issue_pass(self._port)

    async def aclose(self) -> None:
        if self._server is None or self.token_file is None:
            return
        with suppress(OSError):
            self.token_file.unlink()
        self._api.stop()
        await self._server.aclose()

    async def _listen(self, port: int | None, allowed_origins: Sequence[str]) -> None:
        self._page = await asyncio.to_thread(PageFiles)
        with ExitStack() as on_failure:
            listener = on_failure.enter_context(await self._bind(port))
            self._port = listener.getsockname()[1]
            self._origins = Origins(self._port, allowed_origins)
            self.token_file = await self._write_token()
            server = HttpServer(self._route)
            await server.start(listener)
            self._server, self.url = server, f"ws://{LOOPBACK}:{self._port}/"
            on_failure.pop_all()

    async def _bind(self, port: int | None) -> socket.socket:
        if port is None and (last_port := await self._admission.last_port()):
            with suppress(OSError):
                return socket.create_server((LOOPBACK, last_port))
        try:
            return socket.create_server((LOOPBACK, port or 0))
        except OSError as error:
            why = "permission is denied" if isinstance(error, PermissionError) else "it is in use"
            raise SidecarError(
                "conflict",
                f"Could not listen on port {port}: {why}.",
                "Use another port, or 0 for any free one.",
            ) from None

    async def _write_token(self) -> Path:
        file = self._daemon.app.paths.runtime / f"ws-{self._port}.token"
        with storage_errors(file):
            make_private_folder(file.parent)
            file.unlink(missing_ok=True)  # One left by a crash would pass its mode on.
        await replace_file(file, self._admission.token.encode())
        return file

    async def _route(self, request: web.BaseRequest) -> web.StreamResponse:
        is_websocket = request.headers.get("Upgrade", "").lower() == "websocket"
        is_call = is_api(request) and not is_websocket
        if refusal := self._origins.refusal(request, is_api=is_call):
            return error_response(refusal, request.path)
        if is_call:
            return await self._api.handle(request)
        if is_websocket:
            return await serve_websocket(
                request, self._daemon, partial(self._admission.check, port=self._port)
            )
        if request.method not in ("GET", "HEAD"):
            return web.Response(status=404, text="The APIs are at /v1, /search and /mcp.\n")
        return self._page.response(request)
