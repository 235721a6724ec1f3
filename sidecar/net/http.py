"""The one HTTP client. It follows no redirect, keeps no cookie and sets no deadline: callers do."""

import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import httpx
import msgspec

from sidecar import __version__
from sidecar.net.addresses import origin_of
from sidecar.net.body import read_body
from sidecar.net.errors import NotSentError, broken_exchange, connect_failure
from sidecar.net.message import HttpReply, HttpRequest
from sidecar.net.proxies import proxy_for
from sidecar.net.tls import tls_context

USER_AGENT = f"Sidecar/{__version__}"

_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=60)


class Stream(NamedTuple):
    """A reply whose body is still arriving. Header names are in lower case."""

    status: int
    headers: Mapping[str, str]
    chunks: AsyncIterator[bytes]


class Dial(NamedTuple):
    """An IP address to connect to in place of the host's name, and how long to try it."""

    address: str
    seconds: float | None


class Http:
    """Keeps connections alive between requests. Use each instance from one event loop."""

    def __init__(self) -> None:
        self._transports: dict[tuple[str | None, ssl.SSLContext], httpx.AsyncBaseTransport] = {}

    async def send(self, request: HttpRequest, *, max_bytes: int, ca_file: Path | None = None) -> HttpReply:
        async with self.stream(request, ca_file=ca_file, accept_encoding="gzip") as stream:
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
    ) -> AsyncIterator[Stream]:
        """The body comes as it was sent."""
        origin = origin_of(request.url)
        proxy = proxy_for(origin)
        transport = self._transport(proxy, tls_context(ca_file))
        try:
            response = await transport.handle_async_request(_build(request, accept_encoding, dial))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise connect_failure(error, origin, proxied=proxy is not None) from None
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
            raise NotSentError(
                "invalid_params",
                f"The request to {origin} cannot be written as HTTP.",
                "Shorten the address, or remove its unusual characters.",
            ) from None
        except (httpx.TransportError, OSError):
            raise broken_exchange(origin) from None
        try:
            yield Stream(response.status_code, dict(response.headers.items()), _chunks(response, origin))
        finally:
            await response.aclose()

    async def aclose(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    def _transport(self, proxy: str | None, tls: ssl.SSLContext) -> httpx.AsyncBaseTransport:
        if (proxy, tls) not in self._transports:
            try:
                self._transports[proxy, tls] = httpx.AsyncHTTPTransport(verify=tls, proxy=proxy, limits=_POOL)
            except (ValueError, httpx.InvalidURL):
                raise NotSentError(
                    "unreachable",
                    "The proxy that the environment names is not an http, https or socks5 address.",
                    "Correct or unset HTTPS_PROXY and ALL_PROXY.",
                ) from None
        return self._transports[proxy, tls]


def _build(request: HttpRequest, accept_encoding: str, dial: Dial | None) -> httpx.Request:
    headers = {"user-agent": USER_AGENT, "accept": "*/*", "accept-encoding": accept_encoding}
    body = None
    if request.json is not None:
        body, headers["content-type"] = msgspec.json.encode(request.json), "application/json"
    elif request.form is not None:
        body, headers["content-type"] = urlencode(request.form).encode(), "application/x-www-form-urlencoded"
    headers.update((name.lower(), value) for name, value in (request.headers or {}).items())
    url = f"{request.url}?{urlencode(request.params)}" if request.params else request.url
    built = httpx.Request("GET" if body is None else "POST", url, headers=headers, content=body)
    if dial:
        built.extensions["sni_hostname"] = built.url.raw_host.decode()
        built.extensions["timeout"] = {"connect": dial.seconds}
        built.url = built.url.copy_with(host=dial.address)
    return built


async def _chunks(response: httpx.Response, origin: str) -> AsyncIterator[bytes]:
    assert isinstance(response.stream, httpx.AsyncByteStream)
    try:
        async for chunk in response.stream:
            yield chunk
    except (httpx.TransportError, OSError):
        raise broken_exchange(origin) from None
