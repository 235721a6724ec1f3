"""Running a plan. All of this lives on the network loop: a plan comes in, and a report goes out."""

import time
from collections.abc import Callable
from functools import lru_cache

import anyio

from sidecar.permissions.gate import Gate, Withheld
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Outcome, Result, SearchResult
from sidecar.search.attempt import Attempt, Found, SearchCache
from sidecar.search.folder_source import FolderSource
from sidecar.search.fusion import fuse
from sidecar.search.pacing import Pacer
from sidecar.search.plan import Plan, Target, search_failure
from sidecar.search.runner import run_staggered
from sidecar.search.web_source import WebSource

_MAX_ACCOUNTS = 256


class SearchEngine:
    def __init__(self, folders: FolderSource) -> None:
        self._web = WebSource()
        self._folders = folders
        self._cache = SearchCache(0)
        # Limits belong to an account, whatever its entry is called. A new key starts afresh.
        self._pacer_of: Callable[[str | None, str | None], Pacer] = lru_cache(_MAX_ACCOUNTS)(
            lambda base_url, secret: Pacer()
        )

    async def search(self, plan: Plan, gate: Gate[Target]) -> SearchResult:
        lineup = [Attempt(entry) if isinstance(entry, Target) else entry for entry in plan.lineup]
        attempts = [entry for entry in lineup if isinstance(entry, Attempt)]
        if plan.cache_seconds not in (0, self._cache.ttl):
            self._cache = SearchCache(plan.cache_seconds)
        if plan.skips_cache:
            self._cache.forget(plan.query.text)
        answered = await self._run(plan, attempts, gate)
        outcomes = [entry if isinstance(entry, Outcome) else entry.outcome() for entry in lineup]
        if not answered:
            raise search_failure(outcomes)
        return SearchResult(results=_results(plan, attempts, answered), outcomes=outcomes)

    async def aclose(self) -> None:
        await self._web.aclose()
        await self._folders.aclose()

    async def _run(self, plan: Plan, attempts: list[Attempt], gate: Gate[Target]) -> list[Found]:
        """The successes, in order of arrival."""
        answered: list[Found] = []
        deadline = anyio.current_time() + plan.deadline

        async def run(attempt: Attempt) -> bool:
            await self._try(attempt, plan, deadline, gate)
            if attempt.found is None:
                return False
            answered.append(attempt.found)
            return plan.strategy != "rrf" and bool(attempt.found.results)

        ready, resting = self._split_off_resting(attempts)
        stagger = plan.hedge_after if plan.strategy == "fallback" else 0
        with anyio.CancelScope(deadline=deadline) as clock:
            await run_staggered(ready, run, stagger)
            if resting and not answered:
                await run_staggered(resting, run, stagger)
        if clock.cancelled_caught:
            for attempt in attempts:
                if attempt.status == "cancelled":
                    attempt.error = _timeout(attempt, plan)
        return answered

    def _split_off_resting(self, attempts: list[Attempt]) -> tuple[list[Attempt], list[Attempt]]:
        """A provider that is out of credit or blocked is asked only when no other can serve."""
        ready: list[Attempt] = []
        resting: list[Attempt] = []
        for attempt in attempts:
            if cause := self._pacer(attempt.target).resting_from():
                attempt.error = cause.restated(f"Skipped for now, after an earlier failure: {cause.message}")
            (resting if cause else ready).append(attempt)
        return ready, resting

    async def _try(self, attempt: Attempt, plan: Plan, deadline: float, gate: Gate[Target]) -> None:
        attempt.started, attempt.error = time.monotonic(), None
        provider = attempt.target.provider
        try:
            await gate.check(attempt.target)
            if provider.path is not None:
                attempt.found = await self._folders.ask(attempt, provider.path, plan.query, plan.embedder)
            else:
                attempt.found = await self._ask_web(attempt, plan, deadline, gate)
        except SidecarError as error:
            # A copy, since the traceback would keep the reply and the whole search alive.
            attempt.error = error.restated()
            if error.reason in ("out_of_credit", "blocked"):
                self._pacer(attempt.target).rest(attempt.error)
            if isinstance(error, Withheld) and not attempt.sent:
                attempt.started = None
        attempt.ended = time.monotonic()

    async def _ask_web(self, attempt: Attempt, plan: Plan, deadline: float, gate: Gate[Target]) -> Found:
        target, query = attempt.target, plan.query
        if plan.cache_seconds and (found := self._cache.get((target, query))):
            attempt.cached = True
            return found
        pacer = self._pacer(target)
        found = await self._web.ask(attempt, query, pacer, deadline, gate)
        pacer.rest(None)
        if plan.cache_seconds:
            self._cache[target, query] = found
        return found

    def _pacer(self, target: Target) -> Pacer:
        return self._pacer_of(target.provider.base_url, target.secret)


def _results(plan: Plan, attempts: list[Attempt], answered: list[Found]) -> list[Result]:
    if plan.strategy == "rrf":
        fused = fuse([attempt.found.results for attempt in attempts if attempt.found])
        files = [result for result in fused[plan.query.count :] if result.url.startswith("file:")]
        return fused[: plan.query.count] + files[: plan.spare_files]
    return next((found.results for found in answered if found.results), [])


def _timeout(attempt: Attempt, plan: Plan) -> SidecarError:
    provider = attempt.target.provider
    if provider.kind == "folder":
        fix = "Check that the disk which holds the folder responds, and search again."
    else:
        fix = "Try again, or raise `deadline` under [search] in your config file."
    return SidecarError("timeout", f'"{provider.name}" had not answered after {plan.deadline:g} s.', fix)
