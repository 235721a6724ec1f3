"""The transport for pages, models and anything behind a proxy, on httpx."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from sidecar.net.errors import CONNECT_SECONDS, NotSentError, broken_exchange, connect_failure, unwritable
from sidecar.net.message import Dial, Outgoing, Stream
from sidecar.net.proxies import proxy_for

_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=60)


class GeneralTransport:
    def __init__(self) -> None:
        self._pools: dict[tuple[str | None, ssl.SSLContext], httpx.AsyncHTTPTransport] = {}

    @asynccontextmanager
    async def open(self, request: Outgoing, tls: ssl.SSLContext, dial: Dial | None) -> AsyncIterator[Stream]:
        origin = request.origin
        proxy = proxy_for(origin)
        try:
            response = await self._pool(proxy, tls).handle_async_request(_build(request, dial))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise connect_failure(error, origin, proxied=proxy is not None) from None
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
            raise unwritable(origin) from None
        except (httpx.TransportError, OSError):
            raise broken_exchange(origin) from None
        try:
            yield Stream(response.status_code, dict(response.headers.items()), _chunks(response, origin))
        finally:
            await response.aclose()

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    def _pool(self, proxy: str | None, tls: ssl.SSLContext) -> httpx.AsyncHTTPTransport:
        if (proxy, tls) not in self._pools:
            try:
                self._pools[proxy, tls] = httpx.AsyncHTTPTransport(verify=tls, proxy=proxy, limits=_POOL)
            except (ValueError, httpx.InvalidURL):
                raise NotSentError(
                    "unreachable",
                    "The proxy that the environment names is not an http, https or socks5 address.",
                    "Correct or unset HTTPS_PROXY and ALL_PROXY.",
                ) from None
        return self._pools[proxy, tls]


def _build(request: Outgoing, dial: Dial | None) -> httpx.Request:
    built = httpx.Request(request.method, request.url, headers=request.headers, content=request.body)
    built.extensions["timeout"] = {"connect": dial.seconds if dial else CONNECT_SECONDS}
    if dial:
        built.extensions["sni_hostname"] = built.url.raw_host.decode()
        built.url = built.url.copy_with(host=dial.address)
    return built


async def _chunks(response: httpx.Response, origin: str) -> AsyncIterator[bytes]:
    assert isinstance(response.stream, httpx.AsyncByteStream)
    try:
        async for chunk in response.stream:
            yield chunk
    except (httpx.TransportError, OSError):
        raise broken_exchange(origin) from None
