"""Downloading from Hugging Face, through its own client."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sidecar.protocol.errors import SidecarError


class OnnxModel(NamedTuple):
    """`files` says where the repository has each file that the model's folder needs."""

    repository: str
    files: Mapping[str, str]
    about: str
    role: str
    table: str  # In the config file.


CHECKER = OnnxModel(
    "Xenova/DeBERTa-v3-base-mnli-fever-anli",
    {"config.json": "config.json", "tokenizer.json": "tokenizer.json", "model.onnx": "onnx/model.onnx"},
    "Xenova/DeBERTa-v3-base-mnli-fever-anli (about 750 MB, MIT) checks answers in English, on this computer.",
    "checker",
    "check",
)
EMBEDDER = OnnxModel(
    "Xenova/all-MiniLM-L6-v2",
    {"tokenizer.json": "tokenizer.json", "model.onnx": "onnx/model_quantized.onnx"},
    "Xenova/all-MiniLM-L6-v2 (24 MB, Apache-2.0) is downloaded once, from huggingface.co. It runs on this "
    "computer, and finds English passages that answer a question in other words.",
    "embedder",
    "embedder",
)


def download_onnx(model: OnnxModel, data: Path) -> str:
    """Gives its folder, into which the files are moved only once all of them have come. This blocks."""
    import huggingface_hub as hub

    by_hand = f"Try again, or put {', '.join(model.files)} in a folder, and set `path` under [{model.table}]."
    with hub_errors(model.repository, EMBEDDER.repository, by_hand):
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        parent = data / f"{model.role}s"
        parent.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=parent) as scratch:
            files = {
                name: hub.hf_hub_download(model.repository, at, local_dir=scratch)
                for name, at in model.files.items()
            }
            folder = parent / model.repository.replace("/", "--")
            folder.mkdir(exist_ok=True)
            for name, file in files.items():
                Path(file).replace(folder / name)
    return str(folder)


@contextmanager
def hub_errors(repository: str, example: str, fix: str) -> Iterator[None]:
    from huggingface_hub import errors

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        yield
    except SidecarError:
        raise
    except errors.HFValidationError:
        raise SidecarError(
            "invalid_params", f'"{repository}" is not a repository\'s name.', f"Write it like {example}."
        ) from None
    except errors.RepositoryNotFoundError:
        raise SidecarError(
            "not_found",
            f"Hugging Face has no repository {repository} that you can access.",
            "Check its name. For a gated model, accept its terms and set HF_TOKEN.",
        ) from None
    except Exception as error:  # The client lets through those of the disk and of two HTTP libraries.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SidecarError(
            "unreachable",
            f"{repository} could not be downloaded: {cause}",
            fix,
        ) from None
