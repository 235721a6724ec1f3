"""Sidecar's tools and their results, in MCP's types."""

from collections.abc import Awaitable
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server

from sidecar import __version__
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import FETCH_URL, SEARCH_DOCS, WEB_SEARCH, Tool, ToolList, ToolResult

_TITLES = {
    WEB_SEARCH: "Search the web",
    FETCH_URL: "Read a web page",
    SEARCH_DOCS: "Search local documentation",
}
_NOT_RUN = {WEB_SEARCH: "NOT SEARCHED.", FETCH_URL: "PAGE NOT READ.", SEARCH_DOCS: "NOT SEARCHED."}


def new_server(list_tools: Any, call_tool: Any) -> Server[Any]:
    return Server(
        "sidecar", title="Sidecar", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
    )


async def as_listing(asking: Awaitable[ToolList]) -> types.ListToolsResult:
    try:
        listing = await asking
    except SidecarError as error:
        raise MCPError(types.INTERNAL_ERROR, _with_fix(error)) from None
    # Hosts have their own ways of deferring a tool.
    offered = {tool.name: tool for tool in (*listing.tools, *listing.deferred)}
    return types.ListToolsResult(tools=[_describe(offered[name]) for name in _TITLES if name in offered])


def check_name(name: str) -> None:
    if name not in _TITLES:
        message = f"Sidecar's tools are {WEB_SEARCH} and {FETCH_URL}, and {SEARCH_DOCS} if it is set up."
        raise MCPError(types.INVALID_PARAMS, message)


def as_result(result: ToolResult) -> types.CallToolResult:
    """Text alone: as structured content, a stranger's words would reach the model outside their frame."""
    return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=result.is_error)


def as_failure(name: str, error: SidecarError) -> types.CallToolResult:
    return as_result(ToolResult(text=f"{_NOT_RUN[name]} {_with_fix(error)}", is_error=True))


def _describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=_TITLES[tool.name],
        description=tool.description,
        input_schema=tool.input_schema,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=tool.name != SEARCH_DOCS),
    )


def _with_fix(error: SidecarError) -> str:
    return f"{error.message} Fix: {error.fix}" if error.fix else error.message
