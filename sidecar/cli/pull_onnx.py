"""Fetching the two small models that help a chat's own: the checker and the embedder."""

from sidecar.cli.frame import open_client, show
from sidecar.cli.terminal import confirm, err, out, print_problem
from sidecar.client.rpc import Client
from sidecar.embedding.encoder import check_installed
from sidecar.models.hub import CHECKER, EMBEDDER, OnnxModel, download_onnx
from sidecar.offload import Threads
from sidecar.paths import Paths
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import CheckerStatus, EmbedderStatus, SaveCheckerParams, SaveEmbedderParams
from sidecar.text import clean_line


async def pull_checker(repository: str | None, file: str | None, *, as_json: bool) -> None:
    folder = await _pull(CHECKER, repository, file)
    async with open_client() as client:
        status = await client.call(methods.CHECKER_SAVE, SaveCheckerParams(path=folder))
    show(status, as_json, _print_status)


async def pull_embedder(repository: str | None, file: str | None, *, as_json: bool) -> None:
    folder = await _pull(EMBEDDER, repository, file)
    async with open_client() as client:
        status = await client.call(methods.EMBEDDER_SAVE, SaveEmbedderParams(path=folder))
    show(status, as_json, _print_status)


async def offer_embedder(client: Client) -> None:
    status = await client.call(methods.EMBEDDER_STATUS)
    if status.ok or not status.offer:
        return
    out.print(status.offer)
    if not await confirm("Download it, and search by meaning as well as by words?", default=True):
        return
    try:
        folder = await _download(EMBEDDER)
    except SidecarError as error:  # The rest of set-up does not need it.
        print_problem(
            error.message, "Later, run `sidecar model pull --embedder`.", label="warning", style="yellow"
        )
    else:
        _print_status(await client.call(methods.EMBEDDER_SAVE, SaveEmbedderParams(path=folder)))


async def _pull(suggested: OnnxModel, repository: str | None, file: str | None) -> str:
    check_installed(suggested.role)
    if repository is None:
        err.print(suggested.about)
    files = {**suggested.files, "model.onnx": file or suggested.files["model.onnx"]}
    return await _download(suggested._replace(repository=repository or suggested.repository, files=files))


async def _download(model: OnnxModel) -> str:
    """In a thread that Ctrl-C need not wait for."""
    return await Threads("download", 1).run(download_onnx, model, Paths.from_environment().data)


def _print_status(status: CheckerStatus | EmbedderStatus) -> None:
    if not status.ok:
        message = f"Saved, but it does not work yet. {status.message}"
        print_problem(message, status.fix, label="warning", style="yellow")
    elif isinstance(status, CheckerStatus):
        out.print(clean_line(f"Citations will also be checked by the model in {status.path}."))
    else:
        out.print(clean_line(f"Passages will also be ranked by meaning, with the model in {status.path}."))
        out.print(
            "Folders are prepared while Sidecar runs. To do one now, run `sidecar providers test NAME`."
        )
