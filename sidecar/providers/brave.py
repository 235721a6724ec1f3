"""The Brave Search API."""

import html
import re
from collections.abc import Mapping
from typing import Any

from sidecar.net.message import HttpReply, HttpRequest
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Filters
from sidecar.providers import failures
from sidecar.providers.base import Account, Hit, PreparedSearch, Query, RateLimit, Vendor
from sidecar.providers.filters import ignored, present, with_sites
from sidecar.providers.locales import codes, country_of, language_of
from sidecar.providers.replies import hit, hits_of, parse_json

LABEL = "Brave"

_MAX_CHARS = 600
_MAX_WORDS = 75
_FRESHNESS = {"day": "pd", "week": "pw", "month": "pm", "year": "py", None: None}
_COUNTRIES = codes("""
    ar au at be br ca cl dk fi fr de hk in id it jp kr my mx nl nz no cn pl pt ph ru sa za es se ch tw tr
    gb us
""")
_LANGUAGES = codes("""
    ar eu bn bg ca hr cs da nl en et fi fr gl de gu he hi hu is it jp kn ko lv lt ms ml mr nb pl pa ro ru
    sr sk sl es sv ta te th tr uk vi
""")
# Elements are named, so that the `<int>` of a `vector<int>` which came unescaped stays in the text.
_TAGS = re.compile(r"</?(?:strong|b|em|i|u|mark|span|a|p|br|div|code|su[bp]|img|script)(?:[\s/][^<>]*)?>")
_FIRST_LIMIT = re.compile(r"\s*([1-9]\d{0,8})(?:;w=([1-9]\d{0,8}))?\s*(?:,|$)")


def build(query: Query, account: Account) -> PreparedSearch:
    if error := _too_long(query.text):
        raise error
    filters = query.filters
    narrowed = with_sites(query.text, filters.include_domains, filters.exclude_domains)
    sites_fit = not _too_long(narrowed)
    language, country = _language(filters), country_of(filters)
    params = present(
        q=narrowed if sites_fit else query.text,
        count=str(query.count),
        result_filter="web",
        text_decorations="false",
        freshness=_FRESHNESS[filters.recency],
        search_lang=language,
        country=country.upper() if country in _COUNTRIES else None,
        safesearch={True: filters.safe_search_level or "strict", False: "off", None: None}[
            filters.safe_search
        ],
    )
    request = HttpRequest(
        url=f"{account.base_url}/res/v1/web/search",
        params=params,
        headers={"X-Subscription-Token": account.key, "Accept": "application/json"},
    )
    missed = ignored(filters, language=bool(language), region="country" in params, domains=sites_fit)
    return PreparedSearch(request, missed)


def _too_long(text: str) -> SidecarError | None:
    if len(text) > _MAX_CHARS:
        return failures.too_long(LABEL, _MAX_CHARS, len(text), "characters")
    if (words := len(text.split())) > _MAX_WORDS:
        return failures.too_long(LABEL, _MAX_WORDS, words, "words")
    return None


def _language(filters: Filters) -> str | None:
    if not (language := language_of(filters)):
        return None
    match language.code, language.country or country_of(filters):
        case "zh", country:
            return "zh-hans" if country == "cn" else "zh-hant"
        case "pt", country:
            return "pt-pt" if country == "pt" else "pt-br"
        case "en", "gb":
            return "en-gb"
    code = {"ja": "jp", "no": "nb", "nn": "nb"}.get(language.code, language.code)
    return code if code in _LANGUAGES else None


def read(reply: HttpReply, account: Account) -> list[Hit]:
    match reply.status, parse_json(reply.body):
        case 200, {"web": {"results": list(rows)}}:
            return hits_of(rows, _read_row)
        case 200, {"type": "search", **rest} if rest.get("web") is None:
            return []
        case _, {"error": dict(error)}:
            raise _failure(error, reply, account)
    raise failures.of_reply(LABEL, reply, account)


def _read_row(row: Mapping[str, Any]) -> Hit:
    return hit(row.get("title"), row.get("url"), row.get("description"), row.get("page_age"), _plain)


def _plain(markup: str) -> str:
    return html.unescape(_TAGS.sub("", markup))


def _failure(error: Mapping[str, Any], reply: HttpReply, account: Account) -> SidecarError:
    match error:
        case {"code": "SUBSCRIPTION_TOKEN_INVALID"} | {"meta": {"errors": [{"loc": ["header", *_]}, *_]}}:
            return failures.bad_key(LABEL, account)
        case {"code": "OPTION_NOT_IN_PLAN"}:
            return SidecarError(
                "bad_key",
                "This Brave key is for a plan without web search.",
                remedy=failures.new_key(account),
            )
        case {"code": "QUOTA_LIMITED" | "USAGE_LIMIT_EXCEEDED"}:
            return failures.out_of_credit(LABEL)
        case {"meta": {"errors": [{"loc": [*_, str(field)], "msg": str(why)}, *_]}}:
            return failures.of_reply(LABEL, reply, account, f"{field}: {why}")
    return failures.of_reply(LABEL, reply, account, error.get("detail"))


def rate_limit(reply: HttpReply) -> RateLimit | None:
    """Each header lists the short-term limit first, and then the monthly one."""
    for header in ("x-ratelimit-policy", "x-ratelimit-limit"):
        if found := _FIRST_LIMIT.match(reply.headers.get(header, "")):
            return RateLimit(limit=int(found[1]), window=float(found[2] or 1))
    return None


VENDOR = Vendor(
    kind="api",
    name="brave",
    label=LABEL,
    base_url="https://api.search.brave.com",
    help_url="https://api-dashboard.search.brave.com/app/keys",
    build=build,
    read=read,
    rate_limit=rate_limit,
)
