"""Tools, permission, and the turns of a host that has its own model."""

from sidecar.chat.calls import Calls
from sidecar.chat.direct import look_up_for_person, read_for_person
from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.chat import EndTurnParams, Message, SendParams, TurnStart
from sidecar.protocol.docs import DocsParams, DocsResult
from sidecar.protocol.permissions import PermissionList, SetPermissionParams, TrustParams
from sidecar.protocol.sessions import SessionParams
from sidecar.protocol.tools import CallToolParams, ReadParams, ReadResult, ToolList, ToolResult
from sidecar.server.context import Context, handles
from sidecar.tools.registry import tools_of


@handles(methods.TOOLS_LIST)
async def list_tools(context: Context, params: SessionParams) -> ToolList:
    return await tools_of(params.session_id, context.app.services, context.workspace)


@handles(methods.TOOLS_CALL)
async def call_tool(context: Context, params: CallToolParams) -> ToolResult:
    turn = None if params.turn_id is None else context.app.turns.find(params.session_id, params.turn_id)
    calls = Calls(context.app.services, context, params.session_id, turn)
    return await calls.run_for_host(params.name, params.arguments, params.max_chars)


@handles(methods.DOCS_SEARCH)
async def search_docs(context: Context, params: DocsParams) -> DocsResult:
    return await look_up_for_person(params, context.workspace, context.app.services)


@handles(methods.URL_READ)
async def read_url(context: Context, params: ReadParams) -> ReadResult:
    return await read_for_person(params, context, context.app.services)


@handles(methods.TURN_BEGIN, writes=True)
async def begin_turn(context: Context, params: SendParams) -> TurnStart:
    connection = context.connection
    connection.watch(params.session_id)
    turn, start = await context.app.turns.begin(
        params.session_id, params.text, params.attachments, params.if_revision
    )
    connection.turns = {turn, *(earlier for earlier in connection.turns if earlier.is_open)}
    return await context.app.turns.start_for_host(turn, start, context.workspace)


@handles(methods.TURN_END, writes=True)
async def end_turn(context: Context, params: EndTurnParams) -> Message:
    turns = context.app.turns
    return await turns.answer(turns.find(params.session_id, params.turn_id), params.text, params.attachments)


@handles(methods.PERMISSION_LIST)
async def list_permissions(context: Context, params: Empty) -> PermissionList:
    return await context.app.permission_settings.list(context.workspace)


@handles(methods.PERMISSION_SET, writes=True)
async def set_permission(context: Context, params: SetPermissionParams) -> PermissionList:
    return await context.app.permission_settings.set(params, context.workspace)


@handles(methods.WORKSPACE_TRUST, writes=True)
async def trust(context: Context, params: TrustParams) -> PermissionList:
    return await context.app.permission_settings.trust(params, context.workspace)
