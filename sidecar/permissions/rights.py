"""What a call may do right now. A running turn can lose a right, but never gain one."""

import sqlite3
from collections.abc import Awaitable, Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from sidecar.config.files import ConfigFiles
from sidecar.config.snapshot import Config
from sidecar.permissions.consent import Proposal
from sidecar.permissions.grants import GRANTS_TOPIC, grants_for
from sidecar.permissions.policy import Policy, rule_sets
from sidecar.permissions.toolset import resolve_tools
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Action, Grant, SetPermissionParams
from sidecar.protocol.sessions import Settings
from sidecar.protocol.tools import TOOL_SEARCH
from sidecar.sessions.records import SessionRecord, read_session, session_topic
from sidecar.sessions.settings import effective_settings, updated
from sidecar.sessions.store import SessionStore
from sidecar.sessions.turn import Turn, turn_over
from sidecar.storage.database import Database
from sidecar.text import clean_line

T = TypeVar("T")


class Rights(NamedTuple):
    """All that decides whether something may be sent. `tools` are a model's: a person needs none."""

    config: Config
    session: SessionRecord
    settings: Settings
    policy: Policy
    tools: Sequence[str] = ()
    skips_cache: bool = False

    @property
    def cache_seconds(self) -> float:
        return 0 if self.skips_cache else self.config.user.file.search.cache_seconds

    def propose(
        self,
        plan: T,
        origins: list[str],
        *,
        query: str | None = None,
        url: str | None = None,
        urls: list[str] | None = None,
        warning: str | None = None,
    ) -> Proposal[T]:
        return Proposal(
            plan=plan,
            policy=self.policy,
            origins=origins,
            session_id=self.session.id,
            session_deletions=self.session.deletions,
            query=query,
            url=url,
            urls=urls,
            warning=warning,
        )


# Reads them afresh, and raises if the call itself is no longer allowed.
ReadRights = Callable[[], Awaitable[Rights]]


async def read_rights(
    files: ConfigFiles, database: Database, workspace: Workspace, action: Action, session_id: str | None
) -> Rights:
    """As the session, its grants and the three files have them."""

    def read(db: sqlite3.Connection) -> tuple[SessionRecord, list[Grant]]:
        session = read_session(db, session_id) if session_id else SessionRecord("")
        # The two ways of opening a page bear on each other.
        actions: tuple[Action, ...] = (action,) if action == "web.search" else ("net.fetch", "web.read")
        return session, [grant for each in actions for grant in grants_for(db, each, session_id)]

    about = session_topic(session_id or ""), GRANTS_TOPIC
    session, grants = await database.read(read, about=about)
    if (loaded := files.if_settled(workspace.roots)) is None:
        loaded = await files.settled(workspace.roots)
        # Something may have been denied during that wait.
        session, grants = await database.read(read, about=about)
    config, projects = loaded
    policy = Policy(action, rule_sets(config, projects, workspace), grants)
    return Rights(config, session, effective_settings(session.settings, config), policy)


class RightsCheck:
    """A model's rights. It is asked at a call's start, and again whenever something may have changed."""

    def __init__(
        self,
        files: ConfigFiles,
        sessions: SessionStore,
        workspace: Workspace,
        session_id: str,
        turn: Turn | None,
    ) -> None:
        self._files = files
        self._database = sessions.database
        self._unsaved = turn.unsaved_choices if turn else sessions.changes.follow()
        self._workspace = workspace
        self._session_id = session_id
        self._turn = turn
        self._deletions = turn.session.deletions if turn else None

    async def to_use(self, tool: str, action: Action) -> Rights:
        stored = await read_rights(self._files, self._database, self._workspace, action, self._session_id)
        session = self._turn.history.session_now(stored.session) if self._turn else stored.session
        config, policy = stored.config, stored.policy
        if self._deletions not in (None, session.deletions):
            raise turn_over()
        self._deletions = session.deletions

        # What is stored must permit the call, and so must each choice that is not stored yet.
        chosen = accumulate(self._unsaved.settings_of(session.id), updated, initial=session.settings)
        limits = [effective_settings(each, config) for each in chosen]
        permitted = [_tools_with(tool, each, config) for each in limits]
        tools = [name for name in permitted[0] if all(name in each for each in permitted)]
        if self._turn:
            frozen = self._turn.config
            tools = [name for name in tools if name in frozen.tools or name in frozen.deferred]
            if tool not in tools and tool not in frozen.tools:
                why = resolve_tools(frozen.settings, config.user.file).withheld.get(tool, "")
                raise SidecarError(
                    "tool_unavailable",
                    f"This turn began without {tool}. {why}".strip(),
                    "Send a new message.",
                )
            limits.insert(0, frozen.settings)
        if action == "web.search" and any(each.provider not in (None, limits[0].provider) for each in limits):
            raise SidecarError(
                "tool_unavailable",
                "Another search engine was chosen for this chat meanwhile.",
                "Retry, or send a new message.",
            )
        settings = replace(
            limits[0],
            sandbox=any(each.sandbox for each in limits),
            read=min((each.read for each in limits), key=("off", None, "on").index),
        )
        policy = replace(policy, grants=_restricted(policy.grants, self._unsaved.grants(), session.id))
        return Rights(config, session, settings, policy, tools, bool(self._turn and self._turn.replaces))


def _tools_with(tool: str, settings: Settings, config: Config) -> list[str]:
    """The tools that these settings permit. Raises unless `tool` is one of them."""
    toolset = resolve_tools(settings, config.user.file)
    tools = [*toolset.listed, *toolset.deferred]
    if tool in toolset.withheld:
        raise SidecarError("tool_unavailable", toolset.withheld[tool], "Change this chat's settings.")
    if tool not in tools and not (tool == TOOL_SEARCH and tools):
        raise SidecarError("tool_unavailable", f'This chat has no tool named "{clean_line(tool, 64)}".')
    return tools


def _restricted(
    grants: Sequence[Grant], unsaved: Iterable[SetPermissionParams], session_id: str
) -> Sequence[Grant]:
    """A denial, or the removal of a grant, holds before it is stored. A new grant does not."""
    for change in unsaved:
        if change.state != "granted" and change.session_id in (None, session_id):
            granted = Grant(
                action=change.action, origin=change.origin, state="granted", session_id=change.session_id
            )
            grants = [grant for grant in grants if grant != granted]
            if change.state == "denied":
                grants.append(replace(granted, state="denied"))
    return grants
