"""One hop of a fetch, on the network loop. Whether a redirect may be followed is not decided here."""

import socket
from contextlib import aclosing, suppress
from typing import NamedTuple
from urllib.parse import urljoin

import anyio

from sidecar.fetch.address import page_url
from sidecar.fetch.sandbox import dialable_addresses
from sidecar.net.addresses import host_of, origin_of
from sidecar.net.body import read_body
from sidecar.net.errors import CONNECT_SECONDS, NotSentError, connect_failure
from sidecar.net.http import Http
from sidecar.net.message import Dial, HttpRequest
from sidecar.net.proxies import proxy_for
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

_MAX_PAGE_BYTES = 5 * 2**20
_SECONDS_PER_ADDRESS = 4
_HEADERS = {"Accept": "text/html, application/xhtml+xml, text/*;q=0.9, application/json;q=0.8, */*;q=0.1"}


class Download(NamedTuple):
    content_type: str
    body: bytes


class Redirect(NamedTuple):
    url: str


async def download(url: str, *, sandbox: bool) -> Download | Redirect:
    origin = origin_of(url)
    if proxy_for(origin):
        raise SidecarError(
            "not_permitted",
            f"{origin} is behind a proxy, where Sidecar cannot check the address that is dialled.",
            "If this machine can reach it directly, add the host to NO_PROXY.",
        )
    try:
        *earlier, last = await dialable_addresses(host_of(url), sandbox=sandbox, resolve=_resolve)
    except (OSError, UnicodeError) as error:
        raise connect_failure(error, origin, proxied=False) from None
    for address in earlier:
        with suppress(NotSentError):
            return await _get(url, address, _SECONDS_PER_ADDRESS)
    return await _get(url, last, CONNECT_SECONDS)


async def _resolve(host: str) -> list[str]:
    return [str(info[4][0]) for info in await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


async def _get(url: str, address: str, connect_seconds: float) -> Download | Redirect:
    origin = origin_of(url)
    request = HttpRequest(url=url, headers=_HEADERS)
    # A client of its own: a pool knows connections by address, and would share one between two hosts.
    async with (
        aclosing(Http()) as http,
        http.stream(request, accept_encoding="gzip", dial=Dial(address, connect_seconds)) as reply,
    ):
        if 300 <= reply.status < 400 and "location" in reply.headers:
            return _redirect(url, reply.headers["location"])
        if not 200 <= reply.status < 300:
            raise SidecarError(
                "http_error", f"{origin} answered with status {reply.status}.", "Check the address."
            )
        content_type = reply.headers.get("content-type", "text/html")
        _check_is_text(content_type)
        coding = reply.headers.get("content-encoding", "")
        return Download(content_type, await read_body(reply.chunks, coding, _MAX_PAGE_BYTES, origin))


def _redirect(url: str, location: str) -> Redirect:
    try:
        return Redirect(page_url(urljoin(url, location)))
    except (SidecarError, ValueError):
        raise SidecarError(
            "redirected",
            f"{origin_of(url)} redirects to something that is not a plain http or https address.",
        ) from None


def _check_is_text(content_type: str) -> None:
    media_type = content_type.partition(";")[0].strip().lower()
    if not (media_type.startswith("text/") or media_type.endswith(("json", "xml"))):
        raise SidecarError(
            "bad_reply",
            f"The address leads to {clean_line(media_type, 60)}, not to text.",
            "Try an HTML page.",
        )
