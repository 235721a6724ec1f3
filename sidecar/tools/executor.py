"""Running a model's call: check it, record it, get consent, act, and word the result."""

from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from sidecar.config.files import ConfigFiles
from sidecar.config.provider import Provider
from sidecar.fetch.address import page_url
from sidecar.fetch.sandbox import check_literal_host
from sidecar.fetch.service import Fetcher
from sidecar.net.addresses import host_of, origin_of
from sidecar.permissions.consent import Consent, Proposal
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Result
from sidecar.protocol.tools import FETCH_URL, TOOL_SEARCH, WEB_SEARCH, ToolResult
from sidecar.search.plan import Plan, check_query
from sidecar.search.service import Searcher, check_provider_may_be_asked
from sidecar.sessions.store import SessionStore
from sidecar.sessions.turn import Turn
from sidecar.text import clean_line
from sidecar.tools import wording
from sidecar.tools.budget import Fits, most_that_fits
from sidecar.tools.registry import TOOLS, matching_tools
from sidecar.tools.rights import RightsCheck

_MAX_RECORDED_CHARS = 2048


# Told of a search that is about to leave.
_BeforeSending = Callable[[Plan], Awaitable[None]]


class _Elsewhere(SidecarError):
    """A redirect that was not followed. Its address is a stranger's text, so it is in no sentence of ours."""

    def __init__(self, url: str) -> None:
        super().__init__(
            "redirected",
            f"The page redirects to {origin_of(url)}, which the user has not agreed to.",
            f"To have the user asked, call {FETCH_URL} with the new address.",
        )
        self.url = url


class Invocation(NamedTuple):
    caller: Caller
    session_id: str
    tool: str
    arguments: Mapping[str, object]
    fits: Fits
    turn: Turn | None = None

    @property
    def argument(self) -> str:
        """Each tool takes one. Small models send a number where they mean its digits."""
        value = self.arguments.get("url" if self.tool == FETCH_URL else "query")
        return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else ""

    @property
    def next_source_number(self) -> int:
        return len(self.turn.sources) + 1 if self.turn else 1

    def as_call(self) -> Call:
        tool, argument = clean_line(self.tool, 64), clean_line(self.argument, _MAX_RECORDED_CHARS) or None
        return Call(tool=tool, url=argument) if tool == FETCH_URL else Call(tool=tool, query=argument)


class Executor:
    def __init__(
        self,
        files: ConfigFiles,
        sessions: SessionStore,
        consent: Consent,
        searcher: Searcher,
        fetcher: Fetcher,
    ) -> None:
        self._files = files
        self._sessions = sessions
        self._consent = consent
        self._searcher = searcher
        self._fetcher = fetcher

    async def call(self, invocation: Invocation) -> ToolResult:
        """A refusal or a failure is a result. Only a broken config file or database raises."""
        if (turn := invocation.turn) is None:
            return await self._run(invocation, None)
        call = invocation.as_call()
        index = await turn.open_call(call)

        async def record_recipients(plan: Plan) -> None:
            await turn.update_call(index, replace(turn.calls[index], outcomes=plan.if_cut_short()), [])

        try:
            with turn.working():
                result = await self._run(invocation, record_recipients)
        except SidecarError as error:
            await turn.update_call(index, replace(turn.calls[index], reason=error.reason), [])
            if error.reason != "cancelled":
                raise
            return _failure(invocation.tool, error)
        call = replace(call, reason=result.reason, outcomes=result.outcomes)
        await turn.update_call(index, call, result.results or [])
        return result

    async def _run(self, invocation: Invocation, before_sending: _BeforeSending | None) -> ToolResult:
        caller, turn = invocation.caller, invocation.turn
        rights = RightsCheck(
            self._files, self._sessions.database, caller.workspace, invocation.session_id, turn
        )
        try:
            if invocation.tool == WEB_SEARCH:
                return await self._search(invocation, rights, before_sending)
            if invocation.tool == FETCH_URL:
                return await self._fetch(invocation, rights)
            return await self._load_tools(invocation, rights)
        except SidecarError as error:
            if error.reason in ("invalid_config", "storage") and not error.outcomes:
                raise
            return _failure(invocation.tool, error)

    async def _search(
        self, invocation: Invocation, rights: RightsCheck, before_sending: _BeforeSending | None
    ) -> ToolResult:
        async def propose() -> Proposal[Plan]:
            now = await rights.to_use(WEB_SEARCH)
            query = check_query(invocation.argument)
            plan = await self._searcher.plan(query, now.settings, now.config, now.policy)
            return now.propose(plan, plan.origins, query=query)

        async def judge(provider: Provider) -> None:
            now = await rights.to_use(WEB_SEARCH)
            check_provider_may_be_asked(provider, now.settings, now.config, now.policy)
            if obstacle := now.policy.obstacle(provider.origin, agreed.once):
                raise obstacle

        agreed = await self._consent.obtain(invocation.caller, propose)
        if before_sending:
            await before_sending(agreed.plan)
        found = await self._searcher.run(agreed.plan, judge)
        results, outcomes = found.results, found.outcomes
        if not results:
            return ToolResult(
                text=wording.nothing_found_text(outcomes), is_error=False, results=[], outcomes=outcomes
            )

        def render(count: int) -> str:
            return wording.search_text(results[:count], outcomes, invocation.next_source_number)

        fitted = await most_that_fits(len(results), render, invocation.fits)
        count, text = fitted or (0, wording.no_room_text("The search found something"))
        truncated = count < len(results) or None
        return ToolResult(
            text=text, is_error=False, truncated=truncated, results=results[:count], outcomes=outcomes
        )

    async def _fetch(self, invocation: Invocation, rights: RightsCheck) -> ToolResult:
        async def propose() -> Proposal[tuple[str, bool]]:
            now = await rights.to_use(FETCH_URL)
            url, sandbox = page_url(invocation.argument), now.settings.sandbox is not False
            if refusal := now.policy.refusal(origin_of(url)):
                raise refusal
            check_literal_host(host_of(url), sandbox=sandbox)
            return now.propose((url, sandbox), [origin_of(url)], url=url)

        async def check_hop(next_url: str) -> bool:
            now, origin = await rights.to_use(FETCH_URL), origin_of(next_url)
            if refusal := now.policy.refusal(origin):
                raise refusal
            if origin != origin_of(url) and now.policy.standing(origin) != "allowed":
                raise _Elsewhere(next_url)
            return now.settings.sandbox is not False

        url, sandbox = (await self._consent.obtain(invocation.caller, propose)).plan
        last_url, article = await self._fetcher.fetch(url, sandbox=sandbox, check_hop=check_hop)

        def excerpt(length: int) -> Result:
            return Result(
                title=article.title or last_url, url=last_url, snippet=article.text[:length], providers=[]
            )

        def render(length: int) -> str:
            truncated = length < len(article.text)
            return wording.page_text(excerpt(length), invocation.next_source_number, truncated=truncated)

        fitted = await most_that_fits(len(article.text), render, invocation.fits)
        length, text = fitted or (0, wording.no_room_text("The page was read"))
        results = [excerpt(length)] if length else []
        return ToolResult(
            text=text, is_error=False, truncated=length < len(article.text) or None, results=results
        )

    async def _load_tools(self, invocation: Invocation, rights: RightsCheck) -> ToolResult:
        now = await rights.to_use(invocation.tool)
        assert invocation.tool == TOOL_SEARCH
        tools = [TOOLS[name] for name in matching_tools(invocation.argument, now.tools)]
        await self._sessions.load_tools(now.session, frozenset(tool.name for tool in tools))
        return ToolResult(text=f"You can now call: {msgspec.json.encode(tools).decode()}", is_error=False)


def _failure(tool: str, error: SidecarError) -> ToolResult:
    address = wording.address_text(error.url) if isinstance(error, _Elsewhere) else ""
    return ToolResult(
        text=wording.failure_text(tool, error) + address,
        is_error=True,
        reason=error.reason,
        message=error.message,
        fix=error.fix,
        outcomes=error.outcomes,
    )
