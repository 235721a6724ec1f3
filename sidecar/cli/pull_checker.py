"""`sidecar model pull --checker`: fetching the inference model that checks citations."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from sidecar.checking.checker import INSTALL_FIX
from sidecar.checking.inference import is_installed
from sidecar.cli.frame import open_client, show
from sidecar.cli.pull import hub_errors
from sidecar.cli.terminal import err, out, print_problem
from sidecar.offload import Threads
from sidecar.paths import Paths
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import CheckerStatus, SaveCheckerParams
from sidecar.text import clean_line

_SUGGESTED = "Xenova/DeBERTa-v3-base-mnli-fever-anli"
_ABOUT_SUGGESTED = f"{_SUGGESTED} (about 750 MB, MIT) checks answers in English, on this computer."
_BY_HAND = (
    "Try again, or put model.onnx, tokenizer.json and config.json in a folder, and set `path` under [check]."
)


async def pull_checker(repository: str | None, file: str | None, *, as_json: bool) -> None:
    if not (is_installed() and find_spec("huggingface_hub")):
        message = "The checker needs Sidecar's `check` extra, which is not installed."
        raise SidecarError("no_model", message, INSTALL_FIX)
    if repository is None:
        err.print(_ABOUT_SUGGESTED)
    # In a thread that Ctrl-C need not wait for.
    folder = await Threads("download", 1).run(
        lambda: _download(repository or _SUGGESTED, file or "onnx/model.onnx")
    )
    async with open_client() as client:
        status = await client.call(methods.CHECKER_SAVE, SaveCheckerParams(path=str(folder)))
    show(status, as_json, _print_status)


def _download(repository: str, model_file: str) -> Path:
    """The files are moved into place only once all of them have come."""
    import huggingface_hub as hub

    checkers = Paths.from_environment().data / "checkers"
    wanted = {"config.json": "config.json", "tokenizer.json": "tokenizer.json", "model.onnx": model_file}
    with hub_errors(repository, _SUGGESTED, _BY_HAND):
        checkers.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        checkers.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=checkers) as scratch:
            files = {
                name: hub.hf_hub_download(repository, at, local_dir=scratch) for name, at in wanted.items()
            }
            folder = checkers / repository.replace("/", "--")
            folder.mkdir(exist_ok=True)
            for name, file in files.items():
                Path(file).replace(folder / name)
    return folder


def _print_status(status: CheckerStatus) -> None:
    if status.ok:
        out.print(clean_line(f"Citations will also be checked by the model in {status.path}."))
    else:
        print_problem(
            f"Saved, but it does not work yet. {status.message}", status.fix, label="warning", style="yellow"
        )
