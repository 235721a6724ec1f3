"""What a call may do right now. A running turn can lose a right, but never gain one."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from sidecar.config.files import ConfigFiles
from sidecar.config.snapshot import Config
from sidecar.fetch.hop import Reach
from sidecar.permissions.consent import Proposal
from sidecar.permissions.current import read_permissions
from sidecar.permissions.policy import Policy
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Action, Grant, SetPermissionParams
from sidecar.protocol.sessions import Settings
from sidecar.protocol.tools import TOOL_SEARCH
from sidecar.sessions.records import SessionRecord
from sidecar.sessions.settings import effective_settings, updated
from sidecar.sessions.store import SessionStore
from sidecar.sessions.turn import Turn, turn_over
from sidecar.text import clean_line
from sidecar.tools.resolver import resolve_tools

T = TypeVar("T")


class Rights(NamedTuple):
    config: Config
    session: SessionRecord
    settings: Settings
    tools: list[str]
    policy: Policy
    skips_cache: bool = False

    @property
    def cache_seconds(self) -> float:
        return 0 if self.skips_cache else self.config.user.file.search.cache_seconds

    @property
    def reach(self) -> Reach:
        return Reach(self.settings.sandbox is not False, self.config.network)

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


class RightsCheck:
    """Asked at a call's start, and again whenever something may have changed."""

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
        self._unsaved = (turn and turn.unsaved_choices) or sessions.changes.follow()
        self._workspace = workspace
        self._session_id = session_id
        self._turn = turn
        self._deletions = turn.session.deletions if turn else None

    async def to_use(self, tool: str, action: Action) -> Rights:
        session, config, policy = await read_permissions(
            self._files, self._database, self._workspace, action, self._session_id
        )
        if self._turn and self._turn.given:
            session = self._turn.session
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
        return Rights(config, session, settings, tools, policy, bool(self._turn and self._turn.replaces))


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
