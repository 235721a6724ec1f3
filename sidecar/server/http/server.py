"""aiohttp's server, with what it lacks: a limit on connections, and a deadline for the first request."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from typing import cast

import anyio
from aiohttp import web

from sidecar.server.http import limits

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

_FULL = b"HTTP/1.1 503 Server Full\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class HttpServer:
    """A caller that hangs up cancels its handler through an anyio scope, so shielded clean-up still runs."""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._silent: dict[web.RequestHandler, asyncio.TimerHandle] = {}
        self._working: set[asyncio.Task[web.StreamResponse]] = set()
        self._server = web.Server(
            self._handle,
            handler_cancellation=True,
            access_log=None,
            auto_decompress=False,
            keepalive_timeout=limits.PATIENCE_SECONDS,
            max_line_size=limits.MAX_REQUEST_LINE_BYTES,
            max_field_size=limits.MAX_HEADER_BYTES,
            max_headers=limits.MAX_HEADERS,
        )

    async def start(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        self._listening = await loop.create_server(
            self._accept, sock=listener, backlog=limits.MAX_CONNECTIONS
        )

    async def aclose(self) -> None:
        """Waits for the handlers, which the daemon has told to end."""
        self._listening.close()
        if self._working:
            await asyncio.wait(self._working)
        for deadline in self._silent.values():
            deadline.cancel()
        self._server.pre_shutdown()
        await self._server.shutdown(timeout=0.5)

    def _accept(self) -> asyncio.Protocol:
        if len(self._server.connections) >= limits.MAX_CONNECTIONS:
            return _Refusal()
        connection = self._server()

        def give_up() -> None:
            del self._silent[connection]
            connection.force_close()

        self._silent[connection] = asyncio.get_running_loop().call_later(limits.PATIENCE_SECONDS, give_up)
        return connection

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if deadline := self._silent.pop(request.protocol, None):
            deadline.cancel()
        scope = anyio.CancelScope()

        async def handle() -> web.StreamResponse:
            with scope:
                return await self._handler(request)
            return web.Response(status=499)  # Nobody is left to read it.

        work = asyncio.create_task(handle())
        self._working.add(work)
        work.add_done_callback(self._working.discard)
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            scope.cancel()
            await asyncio.wait([work])
            raise


class _Refusal(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        cast(asyncio.Transport, transport).write(_FULL)
        transport.close()
