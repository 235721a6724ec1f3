"""The Jina search API, without the page text that it crawls by default."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from sidecar.net.message import HttpReply, HttpRequest
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Filters
from sidecar.providers import failures
from sidecar.providers.base import Account, Hit, PreparedSearch, Query, Vendor
from sidecar.providers.filters import ignored, present, with_sites
from sidecar.providers.locales import codes, country_of, language_of
from sidecar.providers.replies import hit, hits_of, parse_json

LABEL = "Jina"

_LANGUAGES = codes("""
    af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu hi hr hu hy id is it iw ja
    ka kk km kn ko lt lv mk ml mn mr ms mt ne nl no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr uk
    ur uz vi zu
""")


def build(query: Query, account: Account) -> PreparedSearch:
    filters = query.filters
    body: dict[str, object] = present(
        q=with_sites(query.text, (), filters.exclude_domains),
        num=query.count,
        hl=_language(filters),
        gl=country_of(filters),
        site=list(filters.include_domains) or None,
    )
    headers = {
        "Authorization": f"Bearer {account.key}",
        "Accept": "application/json",  # Exactly this: if plain text is acceptable too, Jina sends that.
        "X-Respond-With": "no-content",
    }
    missed = ignored(filters, recency=False, language="hl" in body, region="gl" in body, safe_search=False)
    return PreparedSearch(HttpRequest(url=f"{account.base_url}/", json=body, headers=headers), missed)


def _language(filters: Filters) -> str | None:
    if not (language := language_of(filters)):
        return None
    if language.code == "zh":
        return "zh-cn" if language.country == "cn" else "zh-tw"
    code = {"he": "iw", "nb": "no", "nn": "no"}.get(language.code, language.code)
    return code if code in _LANGUAGES else None


def read(reply: HttpReply, account: Account) -> list[Hit]:
    body = parse_json(reply.body)
    match body:
        case {"code": int(code)} if reply.status == 200 and 400 <= code < 600:
            reply = replace(reply, status=code)  # An error's envelope has been seen under HTTP 200.
    match reply.status, body:
        case 200, {"data": list(rows)}:
            return hits_of(rows, _read_row)
        case 422, {"message": str(said)} if said.startswith("No search results available"):
            return []
        case 402, {"name": "TierFeatureConstraintError"}:
            raise SidecarError(
                "bad_key",
                "This Jina key is for a plan without this search.",
                remedy=failures.new_key(account),
            )
        case _, {"message": said}:
            raise failures.of_reply(LABEL, reply, account, said)
    raise failures.of_reply(LABEL, reply, account)


def _read_row(row: Mapping[str, Any]) -> Hit:
    return hit(row.get("title"), row.get("url"), row.get("description"), row.get("date"))


VENDOR = Vendor(
    kind="api",
    name="jina",
    label=LABEL,
    base_url="https://s.jina.ai",
    help_url="https://jina.ai/api-dashboard",
    build=build,
    read=read,
)
