"""What the API routes share: the token, the limit on calls, and how a call ends early."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

import anyio
from aiohttp import web

from sidecar.admin.tokens import digest_of
from sidecar.protocol.errors import SidecarError
from sidecar.server.context import internal_error
from sidecar.server.daemon import Daemon
from sidecar.server.http import completions, limits, mcp, searxng
from sidecar.server.http.call import ApiCall
from sidecar.server.http.errors import error_response
from sidecar.server.http.origins import cross_origin_headers
from sidecar.text import clean_line

# A token that this process revokes ends its calls at once. This is for one that another process revokes.
_SECONDS_BETWEEN_TOKEN_CHECKS = 1


class _Route(NamedTuple):
    methods: tuple[str, ...]
    handle: Callable[[ApiCall], Awaitable[web.StreamResponse]]


_ROUTES = {
    "/v1/models": _Route(("GET",), completions.list_models),
    "/v1/chat/completions": _Route(("POST",), completions.complete),
    "/search": _Route(("GET", "POST"), searxng.search),
    "/mcp": _Route(("POST",), mcp.serve),
}


def is_api(request: web.BaseRequest) -> bool:
    path = _path_of(request)
    return path in _ROUTES or f"{path}/".startswith("/v1/")


class Api:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._tokens = daemon.app.tokens
        self._running: dict[ApiCall, tuple[anyio.CancelScope, str]] = {}
        self._is_stopping = False
        self._next_check: asyncio.TimerHandle | None = None
        daemon.app.watcher.listeners.append(self._end_revoked_calls)

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def stop(self) -> None:
        self._is_stopping = True
        for scope, _ in self._running.values():
            scope.cancel()

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        token = _token_of(request)
        call = ApiCall(request, self._daemon.app, digest_of(token), self._running)
        try:
            # A browser asks with OPTIONS whether it may send the token.
            response = (
                web.Response(status=204) if request.method == "OPTIONS" else await self._run(call, token)
            )
        except Exception as raised:
            error = raised if isinstance(raised, SidecarError) else internal_error("An HTTP call", raised)
            if call.stream is not None:
                await completions.fail_stream(call, error)
                return call.stream
            response = error_response(error, _path_of(request))
        if not response.prepared:
            response.headers.update(cross_origin_headers(request))
        return response

    async def _run(self, call: ApiCall, token: str) -> web.StreamResponse:
        self._check(token)
        route = _route_of(call.request)
        if len(self._running) >= limits.MAX_CALLS:
            message = f"{limits.MAX_CALLS} calls are in flight already."
            raise SidecarError("overloaded", message, "Wait for some to end, and try again.")
        with anyio.CancelScope() as scope:
            self._running[call] = scope, token
            self._check_again_soon()
            try:
                if not self._is_stopping:
                    return await route.handle(call)
            finally:
                del self._running[call]
                self._daemon.note_activity()
        self._check(token)
        raise SidecarError(
            "cancelled", "Sidecar is stopping.", "Start it again with `sidecar serve --http PORT`."
        )

    def _check(self, token: str) -> None:
        if not self._tokens.is_valid(token):
            raise SidecarError(
                "unauthorized",
                "The token is missing, wrong or revoked.",
                "Make one with `sidecar token create NAME`. Send it as the API key, or as a basic password.",
            )

    def _check_again_soon(self) -> None:
        def check() -> None:
            self._next_check = None
            self._end_revoked_calls()
            self._check_again_soon()

        if self._running and self._next_check is None:
            self._next_check = asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_TOKEN_CHECKS, check)

    def _end_revoked_calls(self) -> None:
        valid: set[str] = set()
        with suppress(SidecarError):  # If the file cannot be read, no token is valid.
            valid = set(filter(self._tokens.is_valid, {token for _, token in self._running.values()}))
        for scope, token in self._running.values():
            if token not in valid:
                scope.cancel()


def _path_of(request: web.BaseRequest) -> str:
    """SearXNG also searches at its root, so some clients are given only a host. The page has no query."""
    if request.path == "/" and ("q" in request.query or request.method == "POST"):
        return "/search"
    return request.path.rstrip("/")


def _route_of(request: web.BaseRequest) -> _Route:
    if (route := _ROUTES.get(_path_of(request))) is None:
        message = f"Sidecar has no route {clean_line(request.path, 80)}."
        raise SidecarError("not_found", message, f"Its routes are {', '.join(_ROUTES)}.")
    if request.method not in route.methods:
        raise SidecarError("unknown_method", f"This route takes only {' or '.join(route.methods)}.")
    return route


def _token_of(request: web.BaseRequest) -> str:
    """Never from the URL's query, which ends up in logs."""
    scheme, _, value = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).decode().partition(":")[2]
    return value.strip() if scheme.lower() == "bearer" else request.headers.get("X-API-Key", "").strip()
