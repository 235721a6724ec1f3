"""Serving one MCP host on stdin and stdout."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

import anyio
from mcp.server.request_state import RequestStateBoundary, RequestStateSecurity
from mcp.server.stdio import stdio_server

from sidecar.mcp.bridge import Bridge
from sidecar.mcp.tools import new_server
from sidecar.protocol.errors import SidecarError

_CLEAN_UP_SECONDS = 10
_ANSWER_SECONDS = 12 * 3600  # A form may be left open over lunch.


async def serve(workspace: Path) -> None:
    """Until the host closes stdin, or sends a signal."""
    bridge = Bridge(workspace)
    server = new_server(bridge.list_tools, bridge.call_tool)
    # `requestState` carries the user's answers through the host. This seals it, and ties it to its call.
    sealing = RequestStateSecurity.ephemeral(ttl=_ANSWER_SECONDS)
    server.middleware.append(RequestStateBoundary(sealing, default_audience=server.name))
    async with anyio.create_task_group() as group:
        group.start_soon(_end_on_signal, bridge)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
        await _clean_up(bridge)
        group.cancel_scope.cancel()


async def _end_on_signal(bridge: Bridge) -> None:
    if sys.platform == "win32":  # Its event loop takes no signals, and hosts end a server by closing stdin.
        return
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        received = await anext(signals)
        await _clean_up(bridge)
    # The SDK reads stdin in a thread that cannot be cancelled, so the signal itself must end the process.
    signal.signal(received, signal.SIG_DFL)
    signal.raise_signal(received)


async def _clean_up(bridge: Bridge) -> None:
    # A grant left behind is harmless: no other client has its session's id.
    with anyio.move_on_after(_CLEAN_UP_SECONDS), suppress(SidecarError):
        await bridge.delete_session()
