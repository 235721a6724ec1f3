"""Sessions and their history."""

import asyncio

from sidecar.permissions.grants import forget_session
from sidecar.protocol import methods
from sidecar.protocol.chat import Export, History, HistoryParams
from sidecar.protocol.sessions import (
    GetSessionParams,
    ListSessionsParams,
    Session,
    SessionList,
    SessionParams,
    UpdateSessionParams,
)
from sidecar.server.context import Context, handles


@handles(methods.SESSION_GET)
async def get(context: Context, params: GetSessionParams) -> Session:
    context.connection.watch(params.session_id)
    sessions = context.app.sessions
    return sessions.describe(await sessions.get(params.session_id), context.app.files.load())


@handles(methods.SESSION_UPDATE, writes=True)
async def update(context: Context, params: UpdateSessionParams) -> Session:
    config = context.app.files.load()
    context.connection.watch(params.session_id)
    sessions = context.app.sessions
    return sessions.describe(await sessions.update(params, config), config)


@handles(methods.SESSION_DELETE, writes=True)
async def delete(context: Context, params: SessionParams) -> Session:
    config = context.app.files.load()
    context.connection.watch(params.session_id)
    from sidecar.server.lsp.results import erase_deleted_chats

    context.app.turns.halt(params.session_id)
    sessions = context.app.sessions
    record = await sessions.delete(params.session_id, erase_also=forget_session)
    await erase_deleted_chats(context.app.paths.results, sessions)
    return sessions.describe(record, config)


@handles(methods.SESSION_LIST)
async def list_sessions(context: Context, params: ListSessionsParams) -> SessionList:
    return await context.app.sessions.list(params.cursor, params.query or "")


@handles(methods.SESSION_HISTORY)
async def history(context: Context, params: HistoryParams) -> History:
    context.connection.watch(params.session_id)
    return await context.app.sessions.history(params.session_id, params.cursor)


@handles(methods.SESSION_EXPORT)
async def export(context: Context, params: HistoryParams) -> Export:
    sessions = context.app.sessions
    page = await sessions.history(params.session_id, params.cursor)
    title = None if page.next else (await sessions.get(params.session_id)).title or params.session_id

    def write() -> str:
        from sidecar.export import as_markdown  # It loads a Markdown parser, which would slow the start.

        return as_markdown(title, page.messages)

    return Export(markdown=await asyncio.to_thread(write), next=page.next)
