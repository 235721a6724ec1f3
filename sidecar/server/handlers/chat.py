"""Turns that Sidecar's own model answers."""

from sidecar.protocol import methods
from sidecar.protocol.attachments import Attachments
from sidecar.protocol.chat import Message, RetryParams, SendParams
from sidecar.protocol.sessions import Session, SessionParams
from sidecar.server.context import Context, handles


@handles(methods.CHAT_SEND)
async def send(context: Context, params: SendParams) -> Message:
    return await _answer(context, params.session_id, params.text, params.attachments, params.if_revision)


@handles(methods.CHAT_RETRY)
async def retry(context: Context, params: RetryParams) -> Message:
    return await _answer(context, params.session_id, None, (), params.if_revision)


@handles(methods.CHAT_STOP, writes=True)
async def stop(context: Context, params: SessionParams) -> Session:
    app, config = context.app, context.app.files.load()
    context.connection.watch(params.session_id)
    return app.sessions.describe(await app.turns.stop(params.session_id), config)


async def _answer(
    context: Context, session_id: str, text: str | None, attachments: Attachments, if_revision: int | None
) -> Message:
    context.connection.watch(session_id)
    return await context.app.turns.send(context, session_id, text, attachments, if_revision)
