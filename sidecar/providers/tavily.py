"""The Tavily search API."""

from collections.abc import Mapping
from typing import Any

from sidecar.net.message import HttpReply, HttpRequest
from sidecar.protocol.errors import SidecarError
from sidecar.providers import failures
from sidecar.providers.base import Account, Hit, PreparedSearch, Query, Vendor
from sidecar.providers.filters import ignored, present
from sidecar.providers.locales import country_of, language_of
from sidecar.providers.replies import hit, hits_of, parse_json

LABEL = "Tavily"

_MAX_CHARS = 1500
# Tavily takes a country's name, not its code.
_COUNTRIES: dict[str | None, str] = {
    "ae": "united arab emirates", "ar": "argentina", "at": "austria", "au": "australia", "bd": "bangladesh",
    "be": "belgium", "bg": "bulgaria", "br": "brazil", "ca": "canada", "ch": "switzerland", "cl": "chile",
    "cn": "china", "co": "colombia", "cz": "czech republic", "de": "germany", "dk": "denmark",
    "ee": "estonia", "eg": "egypt", "es": "spain", "fi": "finland", "fr": "france", "gb": "united kingdom",
    "gr": "greece", "hr": "croatia", "hu": "hungary", "id": "indonesia", "ie": "ireland", "il": "israel",
    "in": "india", "ir": "iran", "is": "iceland", "it": "italy", "jp": "japan", "ke": "kenya",
    "kr": "south korea", "lt": "lithuania", "lu": "luxembourg", "lv": "latvia", "ma": "morocco",
    "mx": "mexico", "my": "malaysia", "ng": "nigeria", "nl": "netherlands", "no": "norway",
    "nz": "new zealand", "pe": "peru", "ph": "philippines", "pk": "pakistan", "pl": "poland",
    "pt": "portugal", "ro": "romania", "rs": "serbia", "ru": "russia", "sa": "saudi arabia", "se": "sweden",
    "sg": "singapore", "si": "slovenia", "sk": "slovakia", "th": "thailand", "tr": "turkey", "tw": "taiwan",
    "ua": "ukraine", "us": "united states", "ve": "venezuela", "vn": "vietnam", "za": "south africa",
}  # fmt: skip


def build(query: Query, account: Account) -> PreparedSearch:
    if len(query.text) > _MAX_CHARS:
        raise failures.too_long(LABEL, _MAX_CHARS, len(query.text), "characters")
    filters = query.filters
    body: dict[str, object] = present(
        query=query.text,
        max_results=query.count,
        search_depth="basic",
        include_answer=False,
        include_raw_content=False,
        include_published_date=True,
        time_range=filters.recency,
        country=_COUNTRIES.get(country_of(filters)),
        include_domains=list(filters.include_domains) or None,
        exclude_domains=list(filters.exclude_domains) or None,
    )
    if (language := language_of(filters)) and len(language.code) == 2:
        body |= {"language": language.code, "filter_by_language": True}
    request = HttpRequest(
        url=f"{account.base_url}/search", json=body, headers={"Authorization": f"Bearer {account.key}"}
    )
    missed = ignored(filters, language="language" in body, region="country" in body, safe_search=False)
    return PreparedSearch(request, missed)


def read(reply: HttpReply, account: Account) -> list[Hit]:
    match reply.status, parse_json(reply.body):
        case 200, {"results": list(rows)}:
            return hits_of(rows, _read_row)
        case 432 | 433, _:
            raise failures.out_of_credit(LABEL)
        case 400, {"detail": {"error": str(said)}} if said.startswith("Query is too long"):
            message = f"Tavily says: {failures.quote(said, account)}"
            raise SidecarError("query_too_long", message, "Shorten the query.")
        case _, {"detail": {"error": said} | [{"msg": said}, *_]}:
            raise failures.of_reply(LABEL, reply, account, said)
    raise failures.of_reply(LABEL, reply, account)


def _read_row(row: Mapping[str, Any]) -> Hit:
    return hit(row.get("title"), row.get("url"), row.get("content"), row.get("published_date"))


VENDOR = Vendor(
    kind="api",
    name="tavily",
    label=LABEL,
    base_url="https://api.tavily.com",
    help_url="https://app.tavily.com",
    build=build,
    read=read,
)
