"""Sidecar's own model. Its code is imported on first use, since most daemons only ever search."""

from typing import TYPE_CHECKING

from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.chat import Message, SendParams
from sidecar.protocol.models import (
    ModelList,
    ModelParams,
    ModelProbeParams,
    ModelProbeResult,
    ModelStatus,
    SaveModelParams,
)
from sidecar.server.context import Context, handles

if TYPE_CHECKING:
    from sidecar.admin.model import ModelSettings


@handles(methods.CHAT_SEND)
async def send(context: Context, params: SendParams) -> Message:
    from sidecar.chat.service import Chat

    app = context.app
    context.connection.watch(params.session_id)
    chat = Chat(app.services, app.keys, app.turns, app.models)
    return await chat.send(context, params.session_id, params.text)


@handles(methods.MODEL_LIST)
async def list_models(context: Context, params: Empty) -> ModelList:
    return _settings(context).list()


@handles(methods.MODEL_STATUS)
async def model_status(context: Context, params: ModelParams) -> ModelStatus:
    return _settings(context).status(params)


@handles(methods.MODEL_REMOVE, writes=True)
async def remove_model(context: Context, params: ModelParams) -> ModelList:
    return await _settings(context).remove(params)


@handles(methods.MODEL_SAVE, writes=True)
async def save_model(context: Context, params: SaveModelParams) -> ModelStatus:
    return await _settings(context).save(params)


@handles(methods.MODEL_TEST)
async def probe_model(context: Context, params: ModelProbeParams) -> ModelProbeResult:
    return await _settings(context).test(params)


def _settings(context: Context) -> "ModelSettings":
    from sidecar.admin.model import ModelSettings

    return ModelSettings(context.app.files, context.app.keys, context.app.models)
