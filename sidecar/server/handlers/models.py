"""The models that answer and check. Their code is imported on first use, since most daemons only search."""

from typing import TYPE_CHECKING

from sidecar.admin.checker import checker_status, remove_checker, save_checker
from sidecar.admin.embedder import embedder_status, pull_embedder, remove_embedder, save_embedder
from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.models import (
    CheckerStatus,
    ConfigureModelsParams,
    EmbedderStatus,
    ModelList,
    ModelParams,
    ModelProbeParams,
    ModelProbeResult,
    ModelStatus,
    PulledEmbedder,
    SaveCheckerParams,
    SaveEmbedderParams,
    SaveModelParams,
)
from sidecar.server.context import Context, handles

if TYPE_CHECKING:
    from sidecar.admin.model import ModelSettings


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


@handles(methods.MODEL_CONFIGURE, writes=True)
async def configure_models(context: Context, params: ConfigureModelsParams) -> ModelList:
    return await _settings(context).configure(params)


@handles(methods.MODEL_TEST)
async def probe_model(context: Context, params: ModelProbeParams) -> ModelProbeResult:
    return await _settings(context).test(params)


@handles(methods.CHECKER_SAVE, writes=True)
async def set_checker(context: Context, params: SaveCheckerParams) -> CheckerStatus:
    return await save_checker(params, context.app.files, context.app.checker)


@handles(methods.CHECKER_STATUS)
async def describe_checker(context: Context, params: Empty) -> CheckerStatus:
    return checker_status(context.app.files)


@handles(methods.CHECKER_REMOVE, writes=True)
async def unset_checker(context: Context, params: Empty) -> CheckerStatus:
    return await remove_checker(context.app.files, context.app.checker)


def _settings(context: Context) -> "ModelSettings":
    from sidecar.admin.model import ModelSettings

    return ModelSettings(context.app.files, context.app.keys, context.app.models)


@handles(methods.EMBEDDER_PULL)
async def download_embedder(context: Context, params: Empty) -> PulledEmbedder:
    return await pull_embedder(context.app.paths)


@handles(methods.EMBEDDER_SAVE, writes=True)
async def set_embedder(context: Context, params: SaveEmbedderParams) -> EmbedderStatus:
    return await save_embedder(params.path, context.app.files, context.app.services.searcher)


@handles(methods.EMBEDDER_STATUS)
async def describe_embedder(context: Context, params: Empty) -> EmbedderStatus:
    return embedder_status(context.app.files)


@handles(methods.EMBEDDER_REMOVE, writes=True)
async def unset_embedder(context: Context, params: Empty) -> EmbedderStatus:
    return await remove_embedder(context.app.files)
