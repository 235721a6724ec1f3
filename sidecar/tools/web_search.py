"""`web_search`. Its schema never varies: a model neither sees nor picks the provider."""

from contextlib import suppress

from msgspec.structs import replace

from sidecar.config.provider import Provider
from sidecar.permissions.consent import Proposal
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Filters
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.providers.filters import with_sites
from sidecar.search.plan import Plan, check_query
from sidecar.search.service import check_provider_may_be_asked
from sidecar.text import clean_text
from sidecar.tools.base import (
    Arguments,
    Failure,
    Invocation,
    ModelTool,
    SearchFindings,
    recorded,
    schema_of,
    text_argument,
)
from sidecar.tools.narrowing import RECENCIES, asked_filters, narrowed
from sidecar.tools.reading import read_top_results
from sidecar.tools.rights import Rights


def describe(arguments: Arguments) -> Call:
    call = Call(tool=WEB_SEARCH, query=recorded(arguments, "query"))
    with suppress(SidecarError):  # The call will be refused for it.
        return replace(call, filters=asked_filters(arguments))
    return call


async def run(invocation: Invocation) -> SearchFindings:
    caller, arguments, rights, services, record, leaks = invocation

    async def propose() -> Proposal[tuple[Plan, Rights]]:
        now = await rights.to_use(WEB_SEARCH, "web.search")
        written = text_argument(arguments, "query")
        shown = query = check_query(written)
        settings = now.settings
        if asked := asked_filters(arguments):
            settings = replace(settings, filters=narrowed(settings.filters or Filters(), asked))
            # The engine gets the site too, and the model wrote it, so the user is asked about both.
            shown = with_sites(query, asked.include_domains, ())
        warning = await leaks.query_warning(clean_text(written) + shown.removeprefix(query), now.session)
        plan = await services.searcher.plan(query, settings, now.config, now.policy)
        plan = replace(plan, skips_cache=now.skips_cache)
        return now.propose((plan, now), plan.origins, query=shown, warning=warning)

    async def judge(provider: Provider) -> None:
        now = await rights.to_use(WEB_SEARCH, "web.search")
        check_provider_may_be_asked(provider, now.settings, now.config, now.policy)
        if obstacle := now.policy.obstacle(provider.origin, agreed.once):
            raise obstacle

    agreed = await services.consent.obtain(caller, propose)
    (plan, then), call = agreed.plan, describe(arguments)
    await record(replace(call, outcomes=plan.if_cut_short()))
    found = await services.searcher.run(plan, judge)
    services.returned.add(then.session, found.results)
    findings = SearchFindings(query=plan.query.text, results=found.results, outcomes=found.outcomes)
    return await read_top_results(invocation, findings, then, replace(call, outcomes=found.outcomes))


def failure(error: SidecarError) -> Failure:
    broke = any(outcome.status == "failed" for outcome in error.outcomes or ())
    heading = "SEARCH FAILED." if broke or error.reason == "cancelled" else "NOT SEARCHED."
    return Failure(heading, error, "This says nothing about what is on the web. Tell the user so.")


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
