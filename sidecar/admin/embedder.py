"""Downloading, setting, describing and removing the embedding model that ranks passages by meaning."""

from contextlib import aclosing
from pathlib import Path

from sidecar.config.editor import editing
from sidecar.config.files import ConfigFiles
from sidecar.config.problem import blaming_request
from sidecar.config.values import check_path
from sidecar.embedding.embedder import check_runnable
from sidecar.embedding.encoder import check_installed, is_installed
from sidecar.models.hub import EMBEDDER, download_onnx
from sidecar.paths import Paths
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import EmbedderStatus, PulledEmbedder
from sidecar.search.service import Searcher
from sidecar.workers.pool import Workers

_DOWNLOAD_SECONDS = 1800
_DOWNLOAD_MEMORY_MIB = 4096


async def pull_embedder(paths: Paths) -> PulledEmbedder:
    """In a process of its own, since Hugging Face's client cannot be cancelled."""
    check_installed("embedder")
    async with aclosing(Workers(memory_mib=_DOWNLOAD_MEMORY_MIB)) as workers:
        folder = await workers.run(None, download_onnx, EMBEDDER, paths.data, seconds=_DOWNLOAD_SECONDS)
    return PulledEmbedder(path=folder)


async def save_embedder(path: str, files: ConfigFiles, searcher: Searcher) -> EmbedderStatus:
    """A folder that does not work yet is saved too, since what it lacks may be a library."""
    with blaming_request():
        folder = check_path("path", path, None)
    async with editing(files) as edit:
        edit.update("embedder", values={"path": path})
        await edit.commit()
    try:
        await searcher.try_embedder(folder)
    except SidecarError as error:
        return _status(folder, error)
    return _status(folder)


def embedder_status(files: ConfigFiles) -> EmbedderStatus:
    if folder := files.load().user.embedder:
        try:
            check_runnable(folder)
        except SidecarError as error:
            return _status(folder, error)
    return _status(folder)


async def remove_embedder(files: ConfigFiles) -> EmbedderStatus:
    async with editing(files) as edit:
        edit.remove_table("embedder")
        await edit.commit()
    return _status(None)


def _status(folder: Path | None, error: SidecarError | None = None) -> EmbedderStatus:
    return EmbedderStatus(
        path=str(folder) if folder else None,
        ok=bool(folder) and not error,
        message=error.message if error else None,
        fix=error.fix if error else None,
        remedy=error.remedy if error else None,
        offer=EMBEDDER.about if is_installed() else None,
    )
