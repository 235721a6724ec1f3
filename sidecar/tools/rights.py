"""What a call may do right now. A running turn can lose a right, but never gain one."""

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
from sidecar.protocol.permissions import Action
from sidecar.protocol.sessions import Settings
from sidecar.protocol.tools import TOOL_SEARCH
from sidecar.sessions.records import SessionRecord
from sidecar.sessions.settings import effective_settings
from sidecar.sessions.turn import Turn, turn_over
from sidecar.storage.database import Database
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
        self, files: ConfigFiles, database: Database, workspace: Workspace, session_id: str, turn: Turn | None
    ) -> None:
        self._files = files
        self._database = database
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

        settings = effective_settings(session.settings, config)
        toolset = resolve_tools(settings, config.user.file)
        tools = [*toolset.listed, *toolset.deferred]
        if tool in toolset.withheld:
            raise SidecarError("tool_unavailable", toolset.withheld[tool], "Change this chat's settings.")
        if tool not in tools and not (tool == TOOL_SEARCH and tools):
            raise SidecarError("tool_unavailable", f'This chat has no tool named "{clean_line(tool, 64)}".')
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
            settings = replace(
                frozen.settings,
                sandbox=frozen.settings.sandbox or settings.sandbox,
                read=min(frozen.settings.read, settings.read, key=("off", None, "on").index),
            )
        return Rights(config, session, settings, tools, policy, bool(self._turn and self._turn.replaces))
