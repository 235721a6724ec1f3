"""The table of tools, and `tool_search`, which loads the schemas of those that are deferred."""

from collections.abc import Iterable
from functools import partial

import msgspec
from msgspec.structs import replace

from sidecar.permissions.toolset import Toolset, resolve_tools
from sidecar.protocol.caller import Workspace
from sidecar.protocol.chat import Call
from sidecar.protocol.tools import TOOL_SEARCH, Tool, ToolList
from sidecar.sessions.settings import effective_settings
from sidecar.text import clean_line
from sidecar.tools import fetch_url, search_docs, web_search
from sidecar.tools.base import (
    Failure,
    Invocation,
    ModelTool,
    Note,
    Services,
    recorded,
    schema_of,
    text_argument,
)

TOOLS = {tool.schema.name: tool for tool in (web_search.TOOL, fetch_url.TOOL, search_docs.TOOL)}


def tool_named(name: str) -> ModelTool:
    """Any other name gets the loader's behaviour, whose check of rights refuses all names but its own."""
    return TOOLS.get(name) or _loader(name, ())


def offer(toolset: Toolset) -> ToolList:
    loader = [_loader(TOOL_SEARCH, toolset.deferred).schema] if toolset.deferred else []
    return ToolList(
        tools=[TOOLS[name].schema for name in toolset.listed] + loader,
        deferred=[TOOLS[name].schema for name in toolset.deferred],
        warnings=list(toolset.warnings) or None,
    )


async def tools_of(session_id: str, services: Services, workspace: Workspace) -> ToolList:
    session, config = await services.sessions.get(session_id), services.files.load()
    settings = effective_settings(session.settings, config)
    offered = offer(resolve_tools(settings, config.user.file, session.loaded_tools))
    described = partial(search_docs.described, docs=config.user.file.docs, workspace=workspace)
    return replace(offered, tools=await described(offered.tools), deferred=await described(offered.deferred))


def _loader(name: str, deferred: Iterable[str]) -> ModelTool:
    async def run(invocation: Invocation) -> Note:
        now = await invocation.rights.to_use(name, "net.fetch")
        schemas = _matching(text_argument(invocation.arguments, "query"), now.tools)
        await invocation.services.sessions.load_tools(now.session, frozenset(each.name for each in schemas))
        schemas = await search_docs.described(schemas, now.config.user.file.docs, invocation.caller.workspace)
        return Note(f"You can now call: {msgspec.json.encode(schemas).decode()}")

    return ModelTool(
        schema=schema_of(
            TOOL_SEARCH,
            f"Load the schema of a tool before you call it. These can be loaded: {', '.join(deferred)}.",
            query={"type": "string", "description": "A tool's name, or words for what it does."},
        ),
        describe=lambda arguments: Call(tool=clean_line(name, 64), query=recorded(arguments, "query")),
        run=run,
        failure=lambda error: Failure("NOT RUN.", error),
    )


def _matching(query: str, names: Iterable[str]) -> list[Tool]:
    """Those that the query names, or else describes. With so few tools, a miss gives them all."""
    query, schemas = query.lower(), [TOOLS[name].schema for name in names]
    words = [word for word in query.split() if len(word) > 3]
    named = [each for each in schemas if each.name in query]
    described = [
        each for each in schemas if any(word in f"{each.name} {each.description}".lower() for word in words)
    ]
    return named or described or schemas
