"""The transport under httpx: aiohttp, because the default one costs more CPU than the rest of a search."""

import ssl
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass

import aiohttp
import httpx
from aiohttp.http import HttpProcessingError
from httpx_aiohttp import AiohttpTransport

from sidecar.net.errors import NotSentError
from sidecar.protocol.errors import SidecarError

FAILURES = (httpx.TransportError, aiohttp.ClientError, HttpProcessingError, OSError)

_MAX_HEADER_BYTES = 2**16
_KEEP_ALIVE_SECONDS = 60


@dataclass
class Progress:
    """How far a request got. `before_sending` runs once there is a connection, and can still stop it."""

    before_sending: Callable[[], Awaitable[None]] | None
    reused_connection: bool = False
    sent: bool = False


# The transport passes nothing of a request on to aiohttp's hooks, so they find it here.
_progress: ContextVar[Progress] = ContextVar("progress")


class Transport:
    """It must be used from one event loop. With `keep_alive`, it pools its connections."""

    def __init__(self, proxy: str | None, tls: ssl.SSLContext, *, keep_alive: bool) -> None:
        try:
            address = httpx.Proxy(proxy) if proxy else None
            is_socks = address is not None and address.url.scheme.startswith("socks")
            connector = _connector(address if is_socks else None, tls, keep_alive)
        except (ValueError, httpx.InvalidURL):
            raise NotSentError(
                "unreachable",
                "The proxy in the environment variables is not an http, https or socks5 address.",
                "Correct or unset HTTPS_PROXY and ALL_PROXY.",
            ) from None
        hooks = aiohttp.TraceConfig()
        hooks.on_connection_reuseconn.append(_note_reuse)
        hooks.on_request_headers_sent.append(_before_headers)  # Despite its name, it runs before the write.
        session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=_MAX_HEADER_BYTES,
            middlewares=[_send_once],
            trace_configs=[hooks],
        )
        self._transport = AiohttpTransport(verify=tls, proxy=None if is_socks else address, client=session)

    async def send(self, request: httpx.Request, progress: Progress) -> httpx.Response:
        token = _progress.set(progress)
        try:
            return await self._transport.handle_async_request(request)
        finally:
            _progress.reset(token)

    async def aclose(self) -> None:
        await self._transport.aclose()


def was_reset(failure: BaseException) -> bool:
    """A reset, unlike an orderly close, shows that the other end did not read the request."""
    return isinstance(failure.__cause__, aiohttp.ClientOSError | ConnectionError)


def _connector(socks: httpx.Proxy | None, tls: ssl.SSLContext, keep_alive: bool) -> aiohttp.TCPConnector:
    idle_seconds = _KEEP_ALIVE_SECONDS if keep_alive else None
    if socks is None:
        return aiohttp.TCPConnector(
            ssl=tls, limit=0, keepalive_timeout=idle_seconds, force_close=not keep_alive
        )
    from aiohttp_socks import ProxyConnector

    username, password = socks.auth or (None, None)
    return ProxyConnector(
        socks.url.host,
        socks.url.port or 1080,
        username=username,
        password=password,
        rdns=True,
        ssl=tls,
        limit=0,
        keepalive_timeout=idle_seconds,
        force_close=not keep_alive,
    )


async def _note_reuse(*_: object) -> None:
    _progress.get().reused_connection = True


async def _before_headers(*_: object) -> None:
    progress = _progress.get()
    if progress.before_sending:
        await progress.before_sending()
    progress.sent = True


async def _send_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """Hides the kind of failure from aiohttp, which would otherwise repeat the request by itself."""
    try:
        return await send(request)
    except SidecarError:
        raise
    except Exception as error:  # aiohttp, the SOCKS library and the system each have their own kinds.
        raise httpx.TransportError("") from error
