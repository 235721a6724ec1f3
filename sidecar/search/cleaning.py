"""From a provider's hits to results that are safe to show, as pure functions."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from sidecar.config.provider import Provider
from sidecar.net.addresses import ascii_host
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Result
from sidecar.providers.base import Hit, Query
from sidecar.text import MAX_SNIPPET_CHARS, MAX_TITLE_CHARS, clean_line, shorten

_MAX_URL_CHARS = 2048

# A backslash ends the host, as it does in browsers, so the host judged is the one a click would reach.
_WEB_URL = re.compile(
    r"https?://(?:[^/\\?#]*@)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{0,5}))?"
    r"(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.IGNORECASE,
)
_TRACKING = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|srsltid|mc_[ce]id|_hs(?:enc|mi))(?:=|$)",
    re.IGNORECASE,
)


class Page(NamedTuple):
    """What two spellings of one page have in common."""

    host: str
    rest: str


def page_of(url: str) -> Page | None:
    """None for a URL that is not usable."""
    if len(url) > _MAX_URL_CHARS or not (url.isprintable() or url == clean_line(url)):
        return None
    if url.startswith("file:///"):
        return Page("", url.partition("#")[0])
    if not (parts := _WEB_URL.fullmatch(url)):
        return None
    host, port, path, query, fragment = parts.groups("")
    rest = ("" if port in ("80", "443") else port) + unquote(path).rstrip("/")
    if query and (kept := sorted(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))):
        rest += "?" + "&".join(kept)
    if fragment.startswith(("/", "!")):  # A route in a single-page app, not a place in a page.
        rest += "#" + fragment
    return Page(_host_spelling(host).removeprefix("www."), rest)


def clean_hits(hits: Sequence[Hit], provider: Provider, query: Query) -> list[Result]:
    results: dict[Page, Result] = {}
    any_usable = False
    from_folder = provider.kind == "folder"
    for hit in hits:
        url = hit.url.strip().replace(" ", "%20")
        page = page_of(url)
        if page is None or (page.host == "") != from_folder:
            continue
        any_usable = True
        if page not in results and (from_folder or _passes_domain_filters(page.host, query)):
            results[page] = Result(
                title=clean_line(hit.title, MAX_TITLE_CHARS) or shorten(url, MAX_TITLE_CHARS),
                url=url,
                snippet=clean_line(hit.snippet, MAX_SNIPPET_CHARS),
                published=hit.published,
                providers=[provider.name],
            )
            if len(results) == query.count:
                break
    if hits and not any_usable:
        raise SidecarError(
            "bad_reply",
            f'None of the results from "{provider.name}" has an http or https address.',
            "Check that its address is that of the search engine itself.",
        )
    return list(results.values())


def _passes_domain_filters(host: str, query: Query) -> bool:
    include, exclude = query.filters.include_domains, query.filters.exclude_domains
    return (not include or _is_within(host, include)) and not (exclude and _is_within(host, exclude))


def _is_within(host: str, domains: Iterable[str]) -> bool:
    return any(f".{host}".endswith("." + _host_spelling(domain).removeprefix("www.")) for domain in domains)


def _host_spelling(host: str) -> str:
    if not host.isascii():
        with suppress(ValueError):
            return ascii_host(host)
    return host.lower().removesuffix(".") or host
