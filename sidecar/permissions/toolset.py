"""From a session's intent to its tools, as a pure function. The steps are those of docs/chat.md."""

from collections.abc import Collection

from msgspec import Struct

from sidecar.config.schema import AgentTable, UserFile
from sidecar.protocol.base import Notice
from sidecar.protocol.sessions import MODE_LABELS, WRITING_MODES, Settings
from sidecar.protocol.tools import SEARCH_DOCS, TOOL_NAMES, WEB_SEARCH

_AUTOMATIC = AgentTable()


class Toolset(Struct, frozen=True, kw_only=True):
    """`withheld` says, for each tool that the session lacks, why."""

    listed: tuple[str, ...]
    deferred: tuple[str, ...]
    withheld: dict[str, str]
    warnings: tuple[Notice, ...]


def resolve_tools(settings: Settings, file: UserFile, loaded: Collection[str] = ()) -> Toolset:
    """`settings` are the effective ones, and `loaded` are the deferred tools that the model has loaded."""
    warnings = _vanished(settings, file)
    withheld = {
        name: why
        for name in TOOL_NAMES
        if (why := warnings[0].message if warnings else _objection(name, settings, file))
    }
    promoted = {*loaded, WEB_SEARCH} if _wants_search(settings) else loaded
    offered = [name for name in TOOL_NAMES if name not in withheld]
    deferred = tuple(name for name in offered if name in file.tools.deferred and name not in promoted)
    listed = tuple(name for name in offered if name not in deferred)
    return Toolset(listed=listed, deferred=deferred, withheld=withheld, warnings=warnings)


def _objection(tool: str, settings: Settings, file: UserFile) -> str | None:
    agent = file.agents[settings.agent] if settings.agent else _AUTOMATIC
    if settings.mode in WRITING_MODES:
        return f"{MODE_LABELS[settings.mode]} mode uses no tools."
    if (
        agent.mode == "none"
        or tool in agent.exclude
        or (agent.mode == "selected" and tool not in agent.tools)
    ):
        return f'The agent "{settings.agent}" may not use {tool}.'
    if tool == SEARCH_DOCS and not (file.docs.packages or file.docs.folders):
        return f"{tool} is not set up: the config file has no `packages = true` under [docs]."
    if tool == WEB_SEARCH and settings.search == "off":
        return "Search is switched off for this chat."
    if tool == WEB_SEARCH and _wants_search(settings):
        return None
    if settings.tools is False:
        return "Tools are switched off for this chat."
    if settings.profile and tool not in file.profiles[settings.profile]:
        return f'The profile "{settings.profile}" does not include {tool}.'
    return None


def _wants_search(settings: Settings) -> bool:
    return settings.search == "on" or settings.mode == "search"


def _vanished(settings: Settings, file: UserFile) -> tuple[Notice, ...]:
    choices = (("agent", settings.agent, file.agents), ("profile", settings.profile, file.profiles))
    return tuple(
        Notice(
            code=f"unknown_{kind}",
            message=f'The {kind} "{name}" is not in the config file, so this chat has no tools.',
            fix=f"Choose another {kind}, or none.",
        )
        for kind, name, known in choices
        if name is not None and name not in known
    )
