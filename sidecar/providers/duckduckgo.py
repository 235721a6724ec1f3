"""DuckDuckGo's HTML page. It has no API and no contract, so this is a scraper."""

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote

from sidecar.documents.markup import parse_html
from sidecar.net.message import HttpReply, HttpRequest
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Filters
from sidecar.providers import failures
from sidecar.providers.base import Account, Hit, PreparedSearch, Query, Vendor
from sidecar.providers.filters import as_words, ignored, present, with_sites
from sidecar.providers.locales import country_of, language_of
from sidecar.providers.replies import MAX_ROWS, hit

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

LABEL = "DuckDuckGo"

_MAX_CHARS = 499
# Deep nesting, and a tag with many attributes, take quadratic time to parse, and would hold up every other
# search. Each tag and each attribute comes after a break. A real page has about 3,000 breaks.
_BREAK = re.compile(rb"""<|[\s/"']+""")
_MAX_BREAKS = 12_000
# Browsers send these, and they are true of this request too: it asks for a whole page, and no site began it.
# A Referer would be false, so none is sent.
_HEADERS = {
    "Accept": "text/html",
    "Sec-Fetch-Dest": "document",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Site": "none",
}
_COMMANDS = re.compile(r"![^\s=]\S*")  # A `!bang` would redirect to another site.
_WRAPPED_LINK = re.compile(r"(?:(?:https?:)?//(?:\w+\.)?duckduckgo\.com)?/l/\?(?:[^#]*&)?uddg=([^&#]*)")
# Country, then language. The first with a language, or with a country, stands for it.
_LOCALES = """
    us-en de-de fr-fr es-es nl-nl br-pt tw-tzh ar-es au-en at-de be-fr be-nl bg-bg ca-en ca-fr cl-es cn-zh
    co-es hr-hr cz-cs dk-da ee-et fi-fi gr-el hk-tzh hu-hu is-is in-en id-en ie-en il-en it-it jp-jp kr-kr
    lv-lv lt-lt my-en mx-es nz-en no-no pk-en pe-es ph-en pl-pl pt-pt ro-ro ru-ru xa-ar sg-en sk-sk sl-sl
    za-en es-ca se-sv ch-de ch-fr th-en tr-tr us-es ua-uk uk-en vn-en
"""
_OWN_COUNTRY_CODES = {"gb": "uk", "sa": "xa", "si": "sl", "sl": None}  # Its `sl` is Slovenia.
_OWN_LANGUAGE_CODES = {"ja": "jp", "ko": "kr", "nb": "no", "nn": "no"}


def build(query: Query, account: Account) -> PreparedSearch:
    filters = query.filters
    text = as_words(query.text, _COMMANDS)
    if len(text) > _MAX_CHARS:
        raise failures.too_long(LABEL, _MAX_CHARS, len(text), "characters")
    narrowed = with_sites(text, filters.include_domains, filters.exclude_domains)
    sites_fit = len(narrowed) <= _MAX_CHARS
    locale, has_language, has_region = _locale(filters)
    form = present(
        q=narrowed if sites_fit else text, b="", kl=locale, df=filters.recency[0] if filters.recency else None
    )
    missed = ignored(filters, language=has_language, region=has_region, safe_search=False, domains=sites_fit)
    return PreparedSearch(HttpRequest(url=f"{account.base_url}/html/", form=form, headers=_HEADERS), missed)


def _locale(filters: Filters) -> tuple[str | None, bool, bool]:
    """The nearest `kl`, and whether it has the wanted language and region. The region weighs most."""
    region, language = country_of(filters), language_of(filters)
    code = language and _OWN_LANGUAGE_CODES.get(language.code, language.code)
    if language and code == "zh" and language.country != "cn":
        code = "tzh"

    def is_in(locale: str, country: str | None) -> bool:
        return country is not None and locale[:2] == _OWN_COUNTRY_CODES.get(country, country)

    def fit(locale: str) -> tuple[bool, bool, bool]:
        return is_in(locale, region), locale[3:] == code, bool(language and is_in(locale, language.country))

    best = max(_LOCALES.split(), key=fit)
    has_region, has_language, _ = fit(best)
    return best if has_region or has_language else None, has_language, has_region


def read(reply: HttpReply, account: Account) -> list[Hit]:
    if reply.status == 403:
        raise _blocked()
    page = _parse(reply.body)
    # Elements are tested, never words: the page repeats the query, and a snippet can mention anything.
    if page.css_first("form#challenge-form, [class*='anomaly-modal']"):
        raise _blocked()
    if reply.status not in (200, 202):
        raise failures.of_reply(LABEL, reply, account)
    blocks = page.css(".result:not(.result--ad):not(.result--no-result)")
    if hits := [_read_block(block) for block in blocks[:MAX_ROWS] if block.css_first(".result__a")]:
        return hits
    if page.css_first(".result--no-result, .no-results"):
        return []
    if reply.status == 202:
        raise _blocked()
    raise SidecarError(
        "bad_reply",
        "DuckDuckGo's page was not understood: it has neither results nor a note that there are none.",
        "Its layout may have changed. Update Sidecar, or use another provider.",
    )


def _parse(body: bytes) -> "LexborHTMLParser":
    is_too_intricate = len(_BREAK.split(body, _MAX_BREAKS)) > _MAX_BREAKS
    return parse_html("" if is_too_intricate else body.decode(errors="replace"))


def _read_block(block: "LexborNode") -> Hit:
    def text_of(selector: str) -> str:
        node = block.css_first(selector)
        return node.text().strip() if node else ""

    link = block.css_first(".result__a")
    url = (link and link.attributes.get("href")) or ""
    if wrapped := _WRAPPED_LINK.match(url):
        url = unquote(wrapped[1])
    date = text_of(".result__extras__url > span:not([class])")
    return hit(text_of(".result__a"), url, text_of(".result__snippet"), date)


def _blocked() -> SidecarError:
    return SidecarError(
        "blocked",
        "DuckDuckGo blocked this search as automated traffic. Such a block can last an hour, so steady use "
        "needs SearXNG or an API.",
        remedy=Remedy("add_provider"),
    )


VENDOR = Vendor(
    kind="scrape",
    name="duckduckgo",
    label=LABEL,
    base_url="https://html.duckduckgo.com",
    help_url="https://duckduckgo.com/terms",
    build=build,
    read=read,
)
