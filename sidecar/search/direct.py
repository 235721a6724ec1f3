"""A person's own searches and probes. No permission prompt is shown, but deny rules still apply."""

import asyncio
import time

from msgspec.structs import replace

from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys
from sidecar.config.snapshot import Config
from sidecar.permissions.rights import Rights, read_rights
from sidecar.privacy.keys import may_hold_a_key
from sidecar.privacy.sensitive import described, sensitive_in
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import ProbeParams, ProbeResult, Stage
from sidecar.protocol.reasons import Reason
from sidecar.protocol.search import Draft, Outcome, SearchParams, SearchResult
from sidecar.protocol.sessions import Settings
from sidecar.search.lineup import draft_target, not_configured
from sidecar.search.plan import Target, check_query
from sidecar.search.service import Searcher
from sidecar.sessions.settings import overlay, without
from sidecar.storage.database import Database

_PROBE_QUERY = "wikipedia"
_STAGES: dict[Stage, tuple[Reason, ...]] = {
    "config": ("not_configured", "invalid_config", "invalid_params", "forbidden_by_org", "not_permitted"),
    "key": ("no_key", "keyring_unavailable", "storage"),
    "connect": ("unreachable",),
    "tls": ("tls",),
    "auth": ("bad_key", "blocked"),
    "quota": ("out_of_credit", "rate_limited"),
}


class DirectSearch:
    def __init__(self, files: ConfigFiles, keys: Keys, database: Database, searcher: Searcher) -> None:
        self._files = files
        self._keys = keys
        self._database = database
        self._searcher = searcher

    async def query(self, params: SearchParams, workspace: Workspace) -> SearchResult:
        text = check_query(params.query)
        if params.draft and params.provider is not None:
            raise SidecarError(
                "invalid_params", "Both `provider` and `draft` are given.", "Send one of them."
            )
        draft = draft_target(params.draft) if params.draft else None
        asked = Settings(provider=params.provider, strategy=params.strategy, filters=params.filters)

        async def rights() -> Rights:
            now = await read_rights(self._files, self._database, workspace, "web.search", params.session_id)
            # A strategy asked for now outranks a lone provider chosen earlier.
            inherited = without(now.settings, ["provider"]) if params.strategy else now.settings
            return now._replace(settings=overlay(inherited, asked))

        plan = await self._searcher.plan(text, await rights(), count=params.count, draft=draft)
        if plan.origins:
            await _check_may_leave(text)
        return await self._searcher.run(plan, rights, agreed=plan.origins)

    async def probe(self, params: ProbeParams, workspace: Workspace) -> ProbeResult:
        """The same code as a search, uncached. Its failure is its result."""
        started = time.monotonic()
        try:
            outcome = await self._probe(params, workspace)
        except SidecarError as error:
            if error.reason == "not_found" and not error.outcomes:
                raise
            return ProbeResult(
                ok=False,
                ms=round((time.monotonic() - started) * 1000),
                stage=_stage_of(error),
                reason=error.reason,
                message=error.message,
                fix=error.fix,
                remedy=error.remedy,
                http_status=error.outcomes[0].http_status if error.outcomes else None,
            )
        return ProbeResult(
            ok=True,
            ms=round((time.monotonic() - started) * 1000),
            message=outcome.message,
            fix=outcome.fix,
            remedy=outcome.remedy,
            vectors=outcome.vectors,
            indexing=outcome.indexing,
            skipped=outcome.skipped,
        )

    async def _probe(self, params: ProbeParams, workspace: Workspace) -> Outcome:
        config, _ = await self._files.settled()
        draft = await self._draft(params.draft, params.name, config) if params.draft else None
        name = config.user.default if params.name is None else params.name
        if draft is None:
            if name is None:
                raise not_configured(config)
            config.user.provider(name)

        async def rights() -> Rights:
            now = await read_rights(self._files, self._database, workspace, "web.search", None)
            return now._replace(settings=Settings(provider=name, strategy="single"))

        plan = await self._searcher.plan(_PROBE_QUERY, await rights(), count=1, draft=draft)
        found = await self._searcher.run(replace(plan, cache_seconds=0), rights, agreed=plan.origins)
        return found.outcomes[0]

    async def _draft(self, draft: Draft, name: str | None, config: Config) -> Target:
        """A draft of a saved provider keeps that one's secret while its origin stays the same."""
        saved = config.user.providers.get(name or "")
        if saved is None or draft.key is not None or draft.basic_auth is not None:
            return draft_target(draft, name)
        provider = draft_target(draft, name, saved_secret="").provider
        if (provider.kind, provider.origin) != (saved.kind, saved.origin):
            return draft_target(draft, name)
        return draft_target(draft, name, await self._keys.reader(config).of(saved))


async def _check_may_leave(query: str) -> None:
    """A person's query is sent exactly as typed, or not at all."""
    found = sensitive_in(query)
    if leaks := await asyncio.to_thread(list, found) if may_hold_a_key(query) else list(found):
        raise SidecarError(
            "not_permitted",
            f"The query contains {described(query, leaks)}, so it was not sent.",
            "Leave that out, and search again.",
        )


def _stage_of(error: SidecarError) -> Stage:
    if error.outcomes and error.outcomes[0].origin is None:  # A folder has no later stage.
        return "config"
    return next((stage for stage, reasons in _STAGES.items() if error.reason in reasons), "reply")
