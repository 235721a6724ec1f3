"""Answering one request of MCP's streamable HTTP. It shows no forms, since a token must grant nothing."""

from collections.abc import Awaitable, Callable, Mapping

from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from sidecar.mcp import tools
from sidecar.mcp.questions import Context
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import ToolList, ToolResult


async def answer_request(
    list_tools: Callable[[], Awaitable[ToolList]],
    call_tool: Callable[[str, Mapping[str, object]], Awaitable[ToolResult]],
    scope: Scope,
    receive: Receive,
    send: Send,
) -> None:
    async def on_list(context: Context, params: object) -> types.ListToolsResult:
        return await tools.as_listing(list_tools())

    async def on_call(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        tools.check_name(params.name)
        try:
            return tools.as_result(await call_tool(params.name, params.arguments or {}))
        except SidecarError as error:
            return tools.as_failure(params.name, error)

    # A manager of its own, so that all of a request's tasks end with it.
    manager = StreamableHTTPSessionManager(
        tools.new_server(on_list, on_call), json_response=True, stateless=True
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)
