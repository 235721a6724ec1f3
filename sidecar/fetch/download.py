"""One hop of a fetch, on the network loop. Whether a redirect may be followed is not decided here."""

import socket
from contextlib import suppress
from urllib.parse import urlsplit

import aiohttp
import anyio

from sidecar.documents.formats import is_worth_downloading
from sidecar.fetch.address import redirect_target
from sidecar.fetch.hop import Download, Reach, Redirect
from sidecar.fetch.sandbox import check_proxied_host, dialable_addresses
from sidecar.net.addresses import host_of, origin_of
from sidecar.net.body import read_body
from sidecar.net.errors import CONNECT_SECONDS, NotSentError, connect_failure
from sidecar.net.http import USER_AGENT, BeforeSending, Http, proxy_for
from sidecar.net.message import Dial, HttpRequest, Stream
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

_MAX_PAGE_BYTES = 5 * 2**20
_MAX_PDF_BYTES = 20 * 2**20
_SECONDS_PER_ADDRESS = 4
# A site that offers Markdown may have nothing but a script in its HTML.
_ACCEPT = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, text/*;q=0.8, */*;q=0.5"


class Chain:
    """The hops of one fetch. They share their cookies, since some sites redirect until one is sent back."""

    def __init__(self, http: Http) -> None:
        self._http = http
        self._cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)  # "Unsafe": for IP hosts too.

    async def download(self, url: str, reach: Reach, before_sending: BeforeSending) -> Download | Redirect:
        *earlier, last = await _routes(url, reach)
        for dial in earlier:
            with suppress(NotSentError):
                return await self._get(url, reach, dial, before_sending)
        return await self._get(url, reach, last, before_sending)

    async def _get(
        self, url: str, reach: Reach, dial: Dial | None, before_sending: BeforeSending
    ) -> Download | Redirect:
        headers = {"Accept": _ACCEPT}
        if reach.network.contact:
            headers["User-Agent"] = f"{USER_AGENT} ({reach.network.contact})"
        async with self._http.stream(
            HttpRequest(url=url, headers=headers),
            accept_encoding="gzip",
            dial=dial,
            before_sending=before_sending,
            cookies=self._cookies,
        ) as reply:
            if 300 <= reply.status < 400 and "location" in reply.headers:
                return Redirect(redirect_target(url, reply.headers["location"]))
            return await _body_of(url, reply)


async def _routes(url: str, reach: Reach) -> list[Dial | None]:
    """The checked addresses to try in turn. None leaves the name to the proxy."""
    origin, host, ranges = origin_of(url), host_of(url), reach.network.public_ranges
    if proxy_for(origin):
        if not reach.network.pages_through_proxy:
            raise SidecarError(
                "not_permitted",
                f"{origin} is behind a proxy, so Sidecar cannot check which IP address it leads to.",
                "To read pages through the proxy anyway, set `pages_through_proxy = true` under "
                "[network], if your organisation allows it. Or add the host to NO_PROXY.",
            )
        check_proxied_host(host, sandbox=reach.sandbox, public_ranges=ranges)
        return [None]
    try:
        *earlier, last = await dialable_addresses(
            host, sandbox=reach.sandbox, resolve=_resolve, public_ranges=ranges
        )
    except (OSError, UnicodeError) as error:
        raise connect_failure(error, origin, proxied=False) from None
    return [*(Dial(address, _SECONDS_PER_ADDRESS) for address in earlier), Dial(last, CONNECT_SECONDS)]


async def _resolve(host: str) -> list[str]:
    return [str(info[4][0]) for info in await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


async def _body_of(url: str, reply: Stream) -> Download:
    origin, name = origin_of(url), urlsplit(url).path
    if not 200 <= reply.status < 300:
        is_turned_away = reply.status in (401, 403, 429)
        raise SidecarError(
            "http_error",
            f"{origin} answered with status {reply.status}.",
            "The site may need a login, or may block bots. Some sites require a `contact` under [network]."
            if is_turned_away
            else "Check the address.",
        )
    content_type = reply.headers.get("content-type", "")
    if not is_worth_downloading(content_type):
        raise SidecarError(
            "bad_reply",
            f"The address leads to {clean_line(content_type.partition(';')[0], 60)}, which is not text.",
            "Sidecar reads web pages, PDFs, Word documents, e-books and text files.",
        )
    is_pdf = "pdf" in content_type.lower() or name.lower().endswith(".pdf")
    coding = reply.headers.get("content-encoding", "")
    body = await read_body(reply.chunks, coding, _MAX_PDF_BYTES if is_pdf else _MAX_PAGE_BYTES, origin)
    return Download(content_type, body, may_keep="no-store" not in reply.headers.get("cache-control", ""))
