"""The one HTTP client. It follows no redirect, keeps no cookie and sets no deadline: callers do."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import msgspec

from sidecar import __version__
from sidecar.net.addresses import origin_of
from sidecar.net.body import read_body
from sidecar.net.message import Dial, HttpReply, HttpRequest, Outgoing, Stream
from sidecar.net.proxies import proxy_for
from sidecar.net.tls import tls_context

if TYPE_CHECKING:
    from sidecar.net.direct import DirectTransport
    from sidecar.net.general import GeneralTransport

USER_AGENT = f"Sidecar/{__version__}"


class Http:
    """Keeps connections alive between requests. Use each instance from one event loop.

    Each transport is loaded on first use, as most processes need only one.
    """

    def __init__(self) -> None:
        self._direct: DirectTransport | None = None
        self._general: GeneralTransport | None = None

    async def search(self, request: HttpRequest, *, max_bytes: int, ca_file: Path | None) -> HttpReply:
        """As `send`, for a fraction of the CPU where no proxy is in the way."""
        if proxy_for(origin_of(request.url)):
            return await self.send(request, max_bytes=max_bytes, ca_file=ca_file)
        if self._direct is None:
            from sidecar.net.direct import DirectTransport

            self._direct = DirectTransport()
        outgoing = _write(request, "gzip")
        return await _whole(self._direct.open(outgoing, tls_context(ca_file)), max_bytes, outgoing.origin)

    async def send(self, request: HttpRequest, *, max_bytes: int, ca_file: Path | None = None) -> HttpReply:
        opening = self.stream(request, ca_file=ca_file, accept_encoding="gzip")
        return await _whole(opening, max_bytes, origin_of(request.url))

    def stream(
        self,
        request: HttpRequest,
        *,
        ca_file: Path | None = None,
        accept_encoding: str = "identity",
        dial: Dial | None = None,
    ) -> AbstractAsyncContextManager[Stream]:
        if self._general is None:
            from sidecar.net.general import GeneralTransport

            self._general = GeneralTransport()
        return self._general.open(_write(request, accept_encoding), tls_context(ca_file), dial)

    async def aclose(self) -> None:
        for transport in (self._direct, self._general):
            if transport is not None:
                await transport.aclose()


def _write(request: HttpRequest, accept_encoding: str) -> Outgoing:
    headers = {"user-agent": USER_AGENT, "accept": "*/*", "accept-encoding": accept_encoding}
    body = None
    if request.json is not None:
        body, headers["content-type"] = msgspec.json.encode(request.json), "application/json"
    elif request.form is not None:
        body, headers["content-type"] = urlencode(request.form).encode(), "application/x-www-form-urlencoded"
    for name, value in (request.headers or {}).items():
        headers[name.lower()] = value
    url = f"{request.url}?{urlencode(request.params)}" if request.params else request.url
    return Outgoing("GET" if body is None else "POST", url, headers, body, origin_of(request.url))


async def _whole(opening: AbstractAsyncContextManager[Stream], max_bytes: int, origin: str) -> HttpReply:
    async with opening as stream:
        body = await read_body(stream.chunks, stream.headers.get("content-encoding", ""), max_bytes, origin)
    return HttpReply(status=stream.status, headers=stream.headers, body=body)
