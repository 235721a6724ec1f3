"""A person's own searches and probes. They ask nothing, but denials hold."""

import sqlite3
import time

from msgspec.structs import replace

from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys
from sidecar.config.snapshot import Config
from sidecar.permissions.grants import grants_for
from sidecar.permissions.policy import Policy
from sidecar.permissions.rules import rule_sets
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Grant
from sidecar.protocol.providers import ProbeParams, ProbeResult, Stage
from sidecar.protocol.reasons import Reason
from sidecar.protocol.search import Draft, SearchParams, SearchResult
from sidecar.protocol.sessions import Settings
from sidecar.search.lineup import draft_target, not_configured
from sidecar.search.plan import Target, check_query
from sidecar.search.service import Searcher
from sidecar.sessions.records import read_session
from sidecar.sessions.settings import effective_settings, overlay, without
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
        config = self._files.load()
        stored, policy = await self._read(config, workspace, params.session_id)
        inherited = effective_settings(stored, config)
        if params.strategy:  # A strategy asked for now outranks a lone provider chosen earlier.
            inherited = without(inherited, ["provider"])
        asked = Settings(provider=params.provider, strategy=params.strategy, filters=params.filters)
        settings = overlay(inherited, asked)
        plan = await self._searcher.plan(text, settings, config, policy, count=params.count, draft=draft)
        return await self._searcher.run(plan)

    async def probe(self, params: ProbeParams, workspace: Workspace) -> ProbeResult:
        """The same code as a search, uncached. Its failure is its result."""
        started = time.monotonic()
        try:
            await self._probe(params, workspace)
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
                http_status=error.outcomes[0].http_status if error.outcomes else None,
            )
        return ProbeResult(ok=True, ms=round((time.monotonic() - started) * 1000))

    async def _probe(self, params: ProbeParams, workspace: Workspace) -> None:
        config = self._files.load()
        draft = await self._draft(params.draft, params.name, config) if params.draft else None
        name = config.user.default if params.name is None else params.name
        if draft is None:
            if name is None:
                raise not_configured(config)
            config.user.provider(name)
        _, policy = await self._read(config, workspace, None)
        settings = Settings(provider=name, strategy="single")
        plan = await self._searcher.plan(_PROBE_QUERY, settings, config, policy, count=1, draft=draft)
        await self._searcher.run(replace(plan, cache_seconds=0))

    async def _draft(self, draft: Draft, name: str | None, config: Config) -> Target:
        """A draft of a saved provider keeps that one's secret while its origin stays the same."""
        saved = config.user.providers.get(name or "")
        if saved is None or draft.key is not None or draft.basic_auth is not None:
            return draft_target(draft, name)
        provider = draft_target(draft, name, saved_secret="").provider
        if (provider.kind, provider.origin) != (saved.kind, saved.origin):
            return draft_target(draft, name)
        return draft_target(draft, name, await self._keys.reader(config).of(saved))

    async def _read(
        self, config: Config, workspace: Workspace, session_id: str | None
    ) -> tuple[Settings, Policy]:
        def read(db: sqlite3.Connection) -> tuple[Settings, list[Grant]]:
            settings = read_session(db, session_id).settings if session_id else Settings()
            return settings, grants_for(db, "web.search", session_id)

        settings, grants = await self._database.read(read)
        return settings, Policy("web.search", rule_sets(config, workspace), grants)


def _stage_of(error: SidecarError) -> Stage:
    if error.outcomes and error.outcomes[0].origin is None:  # A folder has no later stage.
        return "config"
    return next((stage for stage, reasons in _STAGES.items() if error.reason in reasons), "reply")
