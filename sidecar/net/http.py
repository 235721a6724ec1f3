"""The one HTTP client. It follows no redirect and sets no deadline, and only a caller keeps cookies."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib import request
from urllib.parse import quote, urlencode, urlsplit, urlunsplit

import aiohttp
import msgspec
import truststore
from aiohttp.http import HttpProcessingError
from yarl import URL

from sidecar import __version__
from sidecar.net.addresses import host_of, is_loopback, origin_of
from sidecar.net.body import read_body
from sidecar.net.errors import (
    CONNECT_SECONDS,
    NotSentError,
    broken_exchange,
    connect_failure,
    unusable_proxy,
    unwritable,
)
from sidecar.net.message import Dial, HttpReply, HttpRequest, Stream
from sidecar.protocol.errors import SidecarError

USER_AGENT = f"Sidecar/{__version__}"

# Runs just before a request is written, each time that it is. It raises to keep the request from leaving.
BeforeSending = Callable[[], Awaitable[None]]

_MAX_KEPT_ALIVE = 32
_KEEP_ALIVE_SECONDS = 60
_MAX_HEADER_BYTES = 2**16
_URL_SIGNS = "/%:@!$&'()*+,;=?[]"


class _Failed(Exception):
    """Stands in for a failure, which aiohttp would otherwise answer by sending the request again."""


_FAILURES = (_Failed, aiohttp.ClientError, HttpProcessingError, OSError)


@dataclass
class _Progress:
    """How far a request got. `before_sending` runs once there is a connection, and can still stop it."""

    before_sending: BeforeSending | None
    reused_connection: bool = False
    sent: bool = False


class Http:
    """Keeps connections alive between requests. Use each instance from one event loop."""

    def __init__(self) -> None:
        self._pools: dict[tuple[str | None, ssl.SSLContext, bool], aiohttp.ClientSession] = {}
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
        cookies: aiohttp.CookieJar | None = None,
    ) -> AsyncIterator[Stream]:
        origin = origin_of(request.url)
        url = _url_of(request, origin)
        options = _options(request, url, accept_encoding, dial)
        if due := cookies and cookies.filter_cookies(url).values():
            options["headers"]["cookie"] = "; ".join(f"{each.key}={each.coded_value}" for each in due)
        # A pool knows connections by address, so two names dialled at one address would share one.
        # And it has no limit on idle connections, so it would keep every one that a burst opened.
        keep_alive = dial is None and self._in_flight < _MAX_KEPT_ALIVE
        proxy = None if dial and dial.skips_proxy else proxy_for(origin)
        self._in_flight += 1
        try:
            reply = await self._open(options, origin, proxy, tls_context(ca_file), before_sending, keep_alive)
            async with reply:
                if cookies is not None:
                    cookies.update_cookies(reply.cookies, url)
                yield Stream(reply.status, reply.headers, _chunks(reply, origin))
        finally:
            self._in_flight -= 1

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].close()

    async def _open(
        self,
        options: dict[str, Any],
        origin: str,
        proxy: str | None,
        tls: ssl.SSLContext,
        before_sending: BeforeSending | None,
        keep_alive: bool,
    ) -> aiohttp.ClientResponse:
        progress = _Progress(before_sending)
        if (proxy, tls, keep_alive) not in self._pools:
            self._pools[proxy, tls, keep_alive] = _new_pool(proxy, tls, keep_alive=keep_alive)
        try:
            return await self._pools[proxy, tls, keep_alive].request(**options, trace_request_ctx=progress)
        except _FAILURES as error:
            # A reset, unlike an orderly close, shows that the other end did not read the request.
            was_reset = isinstance(error.__cause__, aiohttp.ClientOSError | ConnectionError)
            if not (progress.reused_connection and was_reset):
                if progress.sent:
                    raise broken_exchange(origin) from None
                raise connect_failure(error, origin, proxied=proxy is not None) from None
        # The server had given up on an idle connection, as after sleep. Nothing else is ever sent twice,
        # because a search is billed each time.
        return await self._open(options, origin, proxy, tls, before_sending, keep_alive=False)


def _url_of(request: HttpRequest, origin: str) -> URL:
    """Marked as encoded, or aiohttp would undo some escapes, and so break a signed address."""
    parts = urlsplit(request.url)
    try:
        path = quote(parts.path or "/", safe=_URL_SIGNS)
        query = urlencode(request.params) if request.params else quote(parts.query, safe=_URL_SIGNS)
    except UnicodeError:
        raise unwritable(origin) from None
    return URL(origin + path + urlunsplit(("", "", "", query, "")), encoded=True)


def _options(request: HttpRequest, url: URL, accept_encoding: str, dial: Dial | None) -> dict[str, Any]:
    headers = {"user-agent": USER_AGENT, "accept-encoding": accept_encoding}
    body = None
    if request.json is not None:
        body, headers["content-type"] = msgspec.json.encode(request.json), "application/json"
    elif request.form is not None:
        body, headers["content-type"] = urlencode(request.form).encode(), "application/x-www-form-urlencoded"
    headers |= {name.lower(): value for name, value in (request.headers or {}).items()}
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise unwritable(str(url.origin()))
    method = "GET" if body is None else "POST"
    options = {"method": method, "url": url, "headers": headers, "data": body, "allow_redirects": False}
    if dial is None:
        return options
    return options | {
        "url": url.with_host(dial.address),
        "headers": {"host": url.raw_authority, **headers},
        "server_hostname": url.raw_host if url.scheme == "https" else None,
        "timeout": aiohttp.ClientTimeout(connect=dial.seconds),
    }


async def _chunks(reply: aiohttp.ClientResponse, origin: str) -> AsyncIterator[bytes]:
    try:
        while chunk := await reply.content.readany():
            yield chunk
    except _FAILURES:
        raise broken_exchange(origin) from None


def _new_pool(proxy: str | None, tls: ssl.SSLContext, *, keep_alive: bool) -> aiohttp.ClientSession:
    address = _proxy_address(proxy) if proxy else None
    idle_seconds = _KEEP_ALIVE_SECONDS if keep_alive else None
    pooling: dict[str, Any] = {"limit": 0, "keepalive_timeout": idle_seconds, "force_close": not keep_alive}
    if address and address.scheme.startswith("socks"):
        from aiohttp_socks import ProxyConnector

        login: dict[str, Any] = {"username": address.user, "password": address.password}
        host, port, address = address.host or "", address.port or 1080, None
        connector: aiohttp.TCPConnector = ProxyConnector(host, port, rdns=True, ssl=tls, **login, **pooling)
    else:
        connector = aiohttp.TCPConnector(ssl=tls, **pooling)
    hooks = aiohttp.TraceConfig()
    hooks.on_connection_reuseconn.append(_note_reuse)
    hooks.on_request_headers_sent.append(_before_headers)  # Despite its name, it runs before the write.
    return aiohttp.ClientSession(
        connector=connector,
        proxy=address,
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,  # See `read_body`.
        timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
        max_field_size=_MAX_HEADER_BYTES,
        middlewares=[_send_once],
        trace_configs=[hooks],
    )


def _proxy_address(proxy: str) -> URL:
    try:
        address = URL(proxy)
    except ValueError:
        raise unusable_proxy() from None
    if not address.host or address.scheme not in ("http", "https", "socks5", "socks5h"):
        raise unusable_proxy()
    return address


async def _note_reuse(_session: object, trace: SimpleNamespace, _event: object) -> None:
    trace.trace_request_ctx.reused_connection = True


async def _before_headers(_session: object, trace: SimpleNamespace, _event: object) -> None:
    progress: _Progress = trace.trace_request_ctx
    if progress.before_sending:
        await progress.before_sending()
    progress.sent = True


async def _send_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    try:
        return await send(request)
    except SidecarError:
        raise
    except Exception as error:  # aiohttp, the SOCKS library and the system each have their own kinds.
        raise _Failed from error


def proxy_for(origin: str) -> str | None:
    """Loopback always goes direct: a proxy's loopback is another machine's."""
    if is_loopback(host_of(origin)):
        return None
    proxies = request.getproxies_environment()
    address = urlsplit(origin)
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or request.proxy_bypass_environment(address.netloc, proxies):  # type: ignore[attr-defined]
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """The same object for as long as the file is unchanged."""
    try:
        return _context(ca_file, ca_file.stat().st_mtime_ns if ca_file else 0)
    except OSError as error:
        why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise NotSentError(
            "invalid_config",
            f"The CA file {ca_file} cannot be used: {why}.",
            "Name a PEM file with the certificate of the server's CA.",
        ) from None


@lru_cache(maxsize=16)
def _context(ca_file: Path | None, modified: int) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if ca_file:
        context.load_verify_locations(ca_file)
    return context
