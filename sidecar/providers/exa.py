"""The Exa search API, for highlights only: no page text, summary or research mode."""

from collections.abc import Mapping
from typing import Any

from sidecar.net.message import HttpReply, HttpRequest
from sidecar.providers import failures
from sidecar.providers.base import Account, Hit, PreparedSearch, Query, Vendor
from sidecar.providers.filters import ignored, present, start_of
from sidecar.providers.locales import country_of
from sidecar.providers.replies import hit, hits_of, parse_json

LABEL = "Exa"

_HIGHLIGHT_CHARS = 400


def build(query: Query, account: Account) -> PreparedSearch:
    filters = query.filters
    country = country_of(filters)
    body: dict[str, object] = present(
        query=query.text,
        numResults=query.count,
        type="auto",
        contents={"highlights": {"maxCharacters": _HIGHLIGHT_CHARS}},
        startPublishedDate=f"{start_of(filters.recency):%Y-%m-%dT%H:%M:%S}.000Z" if filters.recency else None,
        userLocation=country and country.upper(),
        moderation=filters.safe_search,
        includeDomains=list(filters.include_domains) or None,
        excludeDomains=list(filters.exclude_domains) or None,
    )
    request = HttpRequest(url=f"{account.base_url}/search", json=body, headers={"x-api-key": account.key})
    return PreparedSearch(request, ignored(filters, language=False, region=bool(country)))


def read(reply: HttpReply, account: Account) -> list[Hit]:
    match reply.status, parse_json(reply.body):
        case 200, {"results": list(rows)}:
            return hits_of(rows, _read_row)
        case _, {"error": said}:
            raise failures.of_reply(LABEL, reply, account, said)
    raise failures.of_reply(LABEL, reply, account)


def _read_row(row: Mapping[str, Any]) -> Hit:
    highlights = row.get("highlights")
    if isinstance(highlights, list):
        highlights = " … ".join(part for part in highlights if isinstance(part, str))
    return hit(row.get("title"), row.get("url"), highlights, row.get("publishedDate"))


VENDOR = Vendor(
    kind="api",
    name="exa",
    label=LABEL,
    base_url="https://api.exa.ai",
    help_url="https://dashboard.exa.ai/api-keys",
    build=build,
    read=read,
)
