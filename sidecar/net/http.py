"""The one HTTP client. It follows no redirect, keeps no cookie and sets no deadline: callers do."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlencode

import httpx
import msgspec

from sidecar import __version__
from sidecar.net.addresses import origin_of
from sidecar.net.body import read_body
from sidecar.net.errors import CONNECT_SECONDS, broken_exchange, connect_failure, unwritable
from sidecar.net.message import Dial, HttpReply, HttpRequest, Stream
from sidecar.net.proxies import proxy_for
from sidecar.net.tls import tls_context
from sidecar.net.transport import FAILURES, Progress, Transport, was_reset

USER_AGENT = f"Sidecar/{__version__}"

# Runs just before a request is written, each time that it is. It raises to keep the request from leaving.
BeforeSending = Callable[[], Awaitable[None]]

_MAX_KEPT_ALIVE = 32


class Http:
    """Keeps connections alive between requests. Use each instance from one event loop."""

    def __init__(self) -> None:
        self._transports: dict[tuple[str | None, ssl.SSLContext, bool], Transport] = {}
        self._in_flight = 0

    async def send(
        self,
        request: HttpRequest,
        *,
        max_bytes: int,
        ca_file: Path | None = None,
        dial: Dial | None = None,
        before_sending: BeforeSending | None = None,
    ) -> HttpReply:
        async with self.stream(
            request, ca_file=ca_file, accept_encoding="gzip", dial=dial, before_sending=before_sending
        ) as stream:
            coding = stream.headers.get("content-encoding", "")
            body = await read_body(stream.chunks, coding, max_bytes, origin_of(request.url))
        return HttpReply(status=stream.status, headers=stream.headers, body=body)

    @asynccontextmanager
    async def stream(
        self,
        request: HttpRequest,
        *,
        ca_file: Path | None = None,
        accept_encoding: str = "identity",
        dial: Dial | None = None,
        before_sending: BeforeSending | None = None,
    ) -> AsyncIterator[Stream]:
        origin = origin_of(request.url)
        built = _build(request, accept_encoding, dial)
        # A pool knows connections by address, so two names dialled at one address would share one.
        # And it has no limit on idle connections, so it would keep every one that a burst opened.
        keep_alive = dial is None and self._in_flight < _MAX_KEPT_ALIVE
        proxy = None if dial and dial.skips_proxy else proxy_for(origin)
        self._in_flight += 1
        try:
            response = await self._open(
                built, origin, proxy, tls_context(ca_file), before_sending, keep_alive
            )
            try:
                yield Stream(response.status_code, response.headers, _chunks(response, origin))
            finally:
                await response.aclose()
        finally:
            self._in_flight -= 1

    async def aclose(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    async def _open(
        self,
        request: httpx.Request,
        origin: str,
        proxy: str | None,
        tls: ssl.SSLContext,
        before_sending: BeforeSending | None,
        keep_alive: bool,
    ) -> httpx.Response:
        progress = Progress(before_sending)
        if (proxy, tls, keep_alive) not in self._transports:
            self._transports[proxy, tls, keep_alive] = Transport(proxy, tls, keep_alive=keep_alive)
        try:
            return await self._transports[proxy, tls, keep_alive].send(request, progress)
        except FAILURES as error:
            if not (progress.reused_connection and was_reset(error)):
                if progress.sent:
                    raise broken_exchange(origin) from None
                raise connect_failure(error, origin, proxied=proxy is not None) from None
        # The server had given up on an idle connection, as after sleep. Nothing else is ever sent twice,
        # because a search is billed each time.
        return await self._open(request, origin, proxy, tls, before_sending, keep_alive=False)


def _build(request: HttpRequest, accept_encoding: str, dial: Dial | None) -> httpx.Request:
    headers = {"user-agent": USER_AGENT, "accept": "*/*", "accept-encoding": accept_encoding}
    body = None
    if request.json is not None:
        body, headers["content-type"] = msgspec.json.encode(request.json), "application/json"
    elif request.form is not None:
        body, headers["content-type"] = urlencode(request.form).encode(), "application/x-www-form-urlencoded"
    headers |= {name.lower(): value for name, value in (request.headers or {}).items()}
    url = f"{request.url}?{urlencode(request.params)}" if request.params else request.url
    try:
        built = httpx.Request("GET" if body is None else "POST", url, headers=headers, content=body)
    except (httpx.InvalidURL, UnicodeError):
        raise unwritable(origin_of(request.url)) from None
    built.extensions["timeout"] = {"connect": dial.seconds if dial else CONNECT_SECONDS}
    if dial:
        built.extensions["sni_hostname"] = (
            built.url.raw_host.decode() if built.url.scheme == "https" else None
        )
        built.url = built.url.copy_with(host=dial.address)
    return built


async def _chunks(response: httpx.Response, origin: str) -> AsyncIterator[bytes]:
    assert isinstance(response.stream, httpx.AsyncByteStream)
    try:
        async for chunk in response.stream:
            yield chunk
    except FAILURES:
        raise broken_exchange(origin) from None
