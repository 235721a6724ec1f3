"""`web_search`. Its schema never varies: a model neither sees nor picks the provider."""

from msgspec.structs import replace

from sidecar.config.provider import Provider
from sidecar.permissions.consent import Proposal
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.search.plan import Plan, check_query
from sidecar.search.service import check_provider_may_be_asked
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


def describe(arguments: Arguments) -> Call:
    return Call(tool=WEB_SEARCH, query=recorded(arguments, "query"))


async def run(invocation: Invocation) -> SearchFindings:
    caller, arguments, rights, services, record = invocation

    async def propose() -> Proposal[Plan]:
        now = await rights.to_use(WEB_SEARCH, "web.search")
        query = check_query(text_argument(arguments, "query"))
        plan = await services.searcher.plan(query, now.settings, now.config, now.policy)
        return now.propose(plan, plan.origins, query=query)

    async def judge(provider: Provider) -> None:
        now = await rights.to_use(WEB_SEARCH, "web.search")
        check_provider_may_be_asked(provider, now.settings, now.config, now.policy)
        if obstacle := now.policy.obstacle(provider.origin, agreed.once):
            raise obstacle

    agreed = await services.consent.obtain(caller, propose)
    await record(replace(describe(arguments), outcomes=agreed.plan.if_cut_short()))
    found = await services.searcher.run(agreed.plan, judge)
    return SearchFindings(found.results, found.outcomes)


def failure(error: SidecarError) -> Failure:
    broke = any(outcome.status == "failed" for outcome in error.outcomes or ())
    heading = "SEARCH FAILED." if broke or error.reason == "cancelled" else "NOT SEARCHED."
    return Failure(heading, error, "This says nothing about what is on the web. Tell the user so.")


TOOL = ModelTool(
    schema=schema_of(
        WEB_SEARCH,
        "Search the web for current or specific facts. Returns numbered results with title, URL and snippet.",
        query={"type": "string", "description": "What to search for, in words that stand alone."},
    ),
    describe=describe,
    run=run,
    failure=failure,
)
