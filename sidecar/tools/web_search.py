"""`web_search`. Its schema never varies: a model neither sees nor picks the provider."""

from contextlib import suppress
from functools import partial
from typing import get_args
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from sidecar.net.addresses import ascii_host
from sidecar.permissions.consent import Proposal
from sidecar.permissions.rights import Rights
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Domain, Filters, Recency
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.providers.filters import with_sites
from sidecar.search.lineup import without_asking
from sidecar.search.plan import Plan, check_query
from sidecar.text import clean_text
from sidecar.tools.base import (
    Arguments,
    Failure,
    Invocation,
    ModelTool,
    SearchFindings,
    optional_argument,
    recorded,
    schema_of,
    text_argument,
)
from sidecar.tools.reading import read_top_results

RECENCIES: tuple[Recency, ...] = get_args(Recency)
# Among several sources, each folder has only a few of the results, and its best passage may be in another.
_SPARE_FILES = 16


def describe(arguments: Arguments) -> Call:
    call = Call(tool=WEB_SEARCH, query=recorded(arguments, "query"))
    with suppress(SidecarError):  # The call will be refused for it.
        return replace(call, filters=_asked_filters(arguments))
    return call


async def run(invocation: Invocation) -> SearchFindings:
    caller, arguments, rights, services, record, leaks = invocation
    read_rights = partial(rights.to_use, WEB_SEARCH, "web.search")

    async def propose() -> Proposal[tuple[Plan, Rights]]:
        now = await read_rights()
        written = text_argument(arguments, "query")
        shown = query = check_query(written)
        settings = now.settings
        if asked := _asked_filters(arguments):
            settings = replace(settings, filters=_narrowed(settings.filters or Filters(), asked))
            # The engine gets the site too, and the model wrote it, so the user is asked about both.
            shown = with_sites(query, asked.include_domains, ())
        warning = await leaks.query_warning(clean_text(written) + shown.removeprefix(query), now.session)
        plan = await services.searcher.plan(query, now._replace(settings=settings))
        if settings.read != "off":
            plan = replace(plan, spare_files=_SPARE_FILES)
        if not caller.can_ask:
            plan = without_asking(plan, now.policy)
        return now.propose((plan, now), plan.origins, query=shown, warning=warning)

    agreed = await services.consent.obtain(caller, propose)
    (plan, then), call = agreed.plan, describe(arguments)
    await record(replace(call, outcomes=plan.if_cut_short()))
    found = await services.searcher.run(plan, read_rights, agreed.once)
    services.returned.add(then.session, found.results)
    findings = SearchFindings(query=plan.query.text, results=found.results, outcomes=found.outcomes)
    return await read_top_results(invocation, findings, then, replace(call, outcomes=found.outcomes))


def failure(error: SidecarError) -> Failure:
    broke = any(outcome.status == "failed" for outcome in error.outcomes or ())
    heading = "SEARCH FAILED." if broke or error.reason == "cancelled" else "NOT SEARCHED."
    return Failure(heading, error, "This says nothing about what is on the web. Tell the user so.")


def _asked_filters(arguments: Arguments) -> Filters | None:
    recency = optional_argument(arguments, "recency", Recency, f"one of {', '.join(RECENCIES)}")
    site = optional_argument(arguments, "site", str, "a domain")
    return (
        Filters(recency=recency, include_domains=(_domain(site),) if site else ())
        if recency or site
        else None
    )


def _narrowed(own: Filters, asked: Filters) -> Filters:
    """A model can only narrow the chat's own filters."""
    recency = min(filter(None, (own.recency, asked.recency)), key=RECENCIES.index, default=None)
    if not asked.include_domains:
        return replace(own, recency=recency)
    (site,) = asked.include_domains
    if not own.include_domains or any(_is_within(site, domain) for domain in own.include_domains):
        sites: tuple[str, ...] = (site,)
    else:
        sites = tuple(domain for domain in own.include_domains if _is_within(domain, site))
    if not sites or any(_is_within(site, domain) for domain in own.exclude_domains):
        raise SidecarError("invalid_params", f"This chat's filters exclude {site}.", "Leave `site` out.")
    return replace(own, recency=recency, include_domains=sites)


def _domain(site: str) -> str:
    """Models also write an address, or the `site:` operator."""
    site = site.strip().removeprefix("site:")
    with suppress(ValueError, msgspec.ValidationError):
        host = ascii_host(urlsplit(site if "//" in site else f"//{site}").hostname or "")
        return str(msgspec.convert(host, Domain))
    raise SidecarError("invalid_params", "`site` must be one domain.", "Write it like docs.python.org.")


def _is_within(host: str, domain: str) -> bool:
    return f".{host.lower()}".endswith(f".{domain.lower()}")


TOOL = ModelTool(
    schema=schema_of(
        WEB_SEARCH,
        "Search the web for current or specific facts. Returns numbered results with title, URL and text.",
        query={"type": "string", "description": "What to search for, in words that stand alone."},
        recency={"type": "string", "enum": list(RECENCIES), "description": "Only pages this recent."},
        site={"type": "string", "description": "Only this domain."},
    ),
    describe=describe,
    run=run,
    failure=failure,
)
