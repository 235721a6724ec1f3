"""`/mcp`: the official SDK's streamable HTTP, with no state between requests."""

import asyncio
from collections.abc import MutableMapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import anyio
from aiohttp import web

from sidecar.chat.calls import Calls
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import DEFAULT_MAX_CHARS, ToolList, ToolResult
from sidecar.server.http.call import ApiCall
from sidecar.tools.base import Arguments
from sidecar.tools.registry import tools_of

_Event = MutableMapping[str, Any]


async def serve(call: ApiCall) -> web.StreamResponse:
    if find_spec("mcp") is None:
        fix = "Install Sidecar again with its `mcp` extra."
        raise SidecarError("not_configured", "This installation has no MCP support.", fix)
    body = await call.body()
    await asyncio.to_thread(import_module, "sidecar.mcp.http")  # The first time, this takes about a second.
    from sidecar.mcp.http import answer_request

    # Nothing is ever stored under this id. It lets a grant to read cover what this token's searches found.
    session_id, services = f"mcp-{call.client[:32]}", call.app.services

    async def list_tools() -> ToolList:
        return await tools_of(session_id, services, call.workspace)

    async def call_tool(name: str, arguments: Arguments) -> ToolResult:
        return await Calls(services, call, session_id, None).run_for_host(name, arguments, DEFAULT_MAX_CHARS)

    exchange = _Asgi(call, body)
    await answer_request(list_tools, call_tool, exchange.scope, exchange.receive, exchange.send)
    assert call.stream is not None
    return call.stream


class _Asgi:
    """The SDK speaks ASGI, which aiohttp does not."""

    def __init__(self, call: ApiCall, body: bytes) -> None:
        self._call = call
        self._unread = [{"type": "http.request", "body": body}]
        self.scope: _Event = {
            "type": "http",
            "method": call.request.method,
            "path": call.request.path,
            "query_string": b"",
            "headers": [(name.lower(), value) for name, value in call.request.raw_headers],
        }

    async def receive(self) -> _Event:
        if not self._unread:
            await anyio.sleep_forever()  # A caller that hangs up cancels the whole call.
        return self._unread.pop()

    async def send(self, event: _Event) -> None:
        if event["type"] == "http.response.start":
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in event["headers"]}
            await self._call.begin_stream(event["status"], headers)
        elif body := event.get("body"):
            await self._call.write(body)
