"""SearXNG, and its ancestor searx: the user's own instance, through its JSON API."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from sidecar.net.message import HttpReply, HttpRequest
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Filters
from sidecar.providers import failures
from sidecar.providers.base import Account, Hit, PreparedSearch, Query, Vendor
from sidecar.providers.filters import as_words, ignored, present, with_sites
from sidecar.providers.locales import country_of, language_of
from sidecar.providers.replies import MAX_ROWS, hit, hits_of, parse_json

LABEL = "SearXNG"

# `!!x` redirects to another site, `!x` and `?x` pick an engine, `:x` a language and `<3` a timeout.
_COMMANDS = re.compile(r"!!\S*|[!?:]\w\S*|<\w+")
# An instance's limiter refuses a client that would not take HTML, or that sends no Accept-Language.
_HEADERS = {"Accept": "application/json, text/html;q=0.1", "Accept-Language": "*"}
_MAX_INSTANT = 8


def build(query: Query, account: Account) -> PreparedSearch:
    filters = query.filters
    language, has_region = _locale(filters)
    safe_level = "1" if filters.safe_search_level == "moderate" else "2"
    params = present(
        q=with_sites(as_words(query.text, _COMMANDS), filters.include_domains, filters.exclude_domains),
        format="json",
        time_range=filters.recency,
        language=language,
        safesearch={True: safe_level, False: "0", None: None}[filters.safe_search],
    )
    request = HttpRequest(url=f"{account.base_url}/search", params=params, headers=_HEADERS)
    return PreparedSearch(request, ignored(filters, region=has_region))


def _locale(filters: Filters) -> tuple[str | None, bool]:
    """The `language` value, and whether it carries the region: SearXNG has no field for that alone."""
    if not (language := language_of(filters)):
        return None, False
    region = country_of(filters)
    if country := language.country or region:
        return f"{language.code}-{country.upper()}", country == region
    return language.code, False


def read(reply: HttpReply, account: Account) -> list[Hit]:
    match reply.status, parse_json(reply.body):
        case 200, {"results": list(rows), **rest} if instant := _instant_hits(rest, bool(rows), account):
            return instant + hits_of(rows, _read_row)
        case 200, {"results": [], "unresponsive_engines": list(engines)} if engines:
            raise _engines_down(engines, account)
        case 200, {"results": list(rows)}:
            return hits_of(rows, _read_row)
        case (200, None) | (403, _):
            raise SidecarError(
                "json_disabled",
                "SearXNG did not answer with JSON, which is off in its default settings.",
                "Add `json` to `search.formats` in the instance's settings.yml, and restart it.",
            )
        case 401, _:
            raise SidecarError(
                "bad_key",
                "SearXNG wants a user name and password, or refused the ones that were sent.",
                f'Set basic_auth = "{account.name}" under [providers.{account.name}], '
                f"then run `sidecar login {account.name}` and enter user:password.",
                remedy=Remedy("enter_login", account.name),
            )
        case 429, _:
            raise SidecarError(
                "rate_limited",
                "SearXNG's limiter refused the search. It allows few JSON requests an hour.",
                "Add your address to `pass_ip` in the instance's limiter.toml, or turn `server.limiter` off.",
            )
        case status, _ if 300 <= status < 400:
            limiter = (
                "SearXNG's limiter also redirects a client that it distrusts, unless `pass_ip` names it."
            )
            raise failures.redirected(LABEL, reply, account, limiter)
        case _, {"error": said}:
            raise failures.of_reply(LABEL, reply, account, said)
    raise failures.of_reply(LABEL, reply, account)


def _read_row(row: Mapping[str, Any]) -> Hit:
    return hit(row.get("title"), row.get("url"), row.get("content"), row.get("publishedDate"))


def _instant_hits(page: Mapping[Any, Any], has_results: bool, account: Account) -> list[Hit]:
    """An instance's direct answers. Infoboxes mostly repeat results, so they only stand in for them."""
    own_page = results_page(account.base_url) + urlencode({"q": page.get("query", "")}, errors="replace")
    texts: dict[tuple[str, str], list[str]] = {}
    for item in [*_items(page.get("answers")), *([] if has_results else _items(page.get("infoboxes")))]:
        match item:
            case str(text) | {"answer": str(text)}:
                title = "SearXNG's answer"
            case {"infobox": str(title)}:
                facts = [
                    f"{row.get('label')}: {row.get('value')}."
                    for row in _items(item.get("attributes"))
                    if isinstance(row, dict)
                ]
                text = " ".join([str(item.get("content") or ""), *facts])
            case _:
                continue
        url = str(item.get("url") or item.get("id")) if isinstance(item, dict) else ""
        texts.setdefault((title, url if url.startswith("http") else own_page), []).append(text)
    return [hit(title, url, " ".join(parts), None) for (title, url), parts in texts.items()]


def _items(value: object) -> list[Any]:
    return value[:_MAX_INSTANT] if isinstance(value, list) else []


def results_page(base_url: str) -> str:
    """How the address of an answer starts that has no page of its own."""
    return f"{base_url}/search?"


def _engines_down(engines: list[object], account: Account) -> SidecarError:
    def describe(engine: object) -> str:
        match engine:
            case [str(name), str(why), *_]:
                return f"{name} ({why})"
        return engine if isinstance(engine, str) else "an engine"

    names = failures.quote(", ".join(map(describe, engines[:MAX_ROWS])), account)
    return SidecarError(
        "engines_down",
        f"SearXNG found nothing while some of its engines failed: {names}",
        "Try again in a few minutes, or enable more engines in the instance's settings.yml.",
    )


VENDOR = Vendor(
    kind="self_hosted",
    name=None,
    label=LABEL,
    base_url=None,
    help_url="https://docs.searxng.org/admin/installation.html",
    build=build,
    read=read,
)
