"""The Kagi search API, version 1."""

import re
from collections.abc import Mapping
from typing import Any

from sidecar.net.message import HttpReply, HttpRequest
from sidecar.protocol.errors import SidecarError
from sidecar.providers import failures
from sidecar.providers.base import Account, Hit, PreparedSearch, Query, Vendor
from sidecar.providers.filters import as_words, ignored, present, start_of
from sidecar.providers.locales import country_of
from sidecar.providers.replies import hit, hits_of, parse_json

LABEL = "Kagi"

_COMMANDS = re.compile(r"@\w\S*")  # `@name` would restrict the search to one site.


def build(query: Query, account: Account) -> PreparedSearch:
    filters = query.filters
    region = country_of(filters)
    after = start_of(filters.recency).date().isoformat() if filters.recency else None
    lens = present(
        sites_included=list(filters.include_domains) or None,
        sites_excluded=list(filters.exclude_domains) or None,
    )
    body: dict[str, object] = present(
        query=as_words(query.text, _COMMANDS),
        limit=query.count,
        filters=present(region=region, after=after) or None,
        lens=lens or None,
        safe_search=filters.safe_search,
    )
    request = HttpRequest(
        url=f"{account.base_url}/api/v1/search", json=body, headers={"Authorization": f"Bearer {account.key}"}
    )
    return PreparedSearch(request, ignored(filters, language=False, region=bool(region)))


def read(reply: HttpReply, account: Account) -> list[Hit]:
    match reply.status, parse_json(reply.body):
        case 200, {"data": {"search": list(rows)}}:
            return hits_of(rows, _read_row)
        # Kagi's specification calls the list `error`, and its servers `errors`.
        case _, {"error": [dict(error), *_]} | {"errors": [dict(error), *_]}:
            raise _failure(error, reply, account)
        case 200, {"meta": dict(), "data": dict() | None as data} if (data or {}).get("search") is None:
            return []
    raise _failure({}, reply, account)


def _read_row(row: Mapping[str, Any]) -> Hit:
    return hit(row.get("title"), row.get("url"), row.get("snippet"), row.get("time"), _plain)


def _plain(text: str) -> str:
    return text.replace("<strong>", "").replace("</strong>", "")


def _failure(error: Mapping[str, Any], reply: HttpReply, account: Account) -> SidecarError:
    if reply.status == 401 or error.get("code") == "general.invalid_token":
        return SidecarError(
            "bad_key",
            "Kagi refused the key. Sidecar sends it as `Bearer`, as version 1 of the API specifies, "
            "though Kagi's help pages say `Bot`.",
            remedy=failures.new_key(account),
        )
    if reply.status == 403 and error:
        return SidecarError(
            "bad_key",
            "Kagi does not allow this key from your IP address.",
            "Allow the address in Kagi's API settings, or use another key.",
        )
    if reply.status == 429:
        return SidecarError(
            "rate_limited",
            "Kagi reports either a rate limit or an empty balance. It does not say which.",
            "Wait a moment. If it goes on, check the balance and usage limit of your Kagi account.",
        )
    return failures.of_reply(LABEL, reply, account, error.get("message"))


VENDOR = Vendor(
    kind="api",
    name="kagi",
    label=LABEL,
    base_url="https://kagi.com",
    help_url="https://help.kagi.com/kagi/api/search.html",
    build=build,
    read=read,
)
