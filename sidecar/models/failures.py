"""What can go wrong with a model, in words for a person."""

from sidecar.models.base import SILENCE_SECONDS
from sidecar.protocol.errors import SidecarError

CHOOSE_A_MODEL = (
    "Run `sidecar model pull` to download one, or `sidecar model use` to name a file or a server."
)


def no_model() -> SidecarError:
    return SidecarError("no_model", "No model is set.", CHOOSE_A_MODEL)


def no_model_file(path: str) -> SidecarError:
    return SidecarError("no_model", f"There is no model file at {path}.", CHOOSE_A_MODEL)


def missing_extra() -> SidecarError:
    return SidecarError(
        "no_model",
        "Running a GGUF file needs Sidecar's `local` extra, which is not installed.",
        "In a clone of Sidecar, run `uv tool install --force '.[local]'`. That compiles llama.cpp, so it "
        "needs a C++ compiler and takes five to ten minutes. A server, such as Ollama, needs no extra: "
        "`sidecar model use URL`.",
    )


def bad_model_file(path: str, cause: str) -> SidecarError:
    return SidecarError(
        "model_failed",
        f"The model in {path} cannot be loaded: {cause.removesuffix(f': {path}').rstrip('.')}.",
        "Download it again, or choose another with `sidecar model use`.",
    )


def went_silent() -> SidecarError:
    return SidecarError(
        "model_failed",
        f"The model was silent for {SILENCE_SECONDS:.0f} seconds.",
        "Try again, or use a smaller model.",
    )


def prompt_too_long() -> SidecarError:
    return SidecarError(
        "context_full",
        "The message does not fit in the model's context.",
        "Shorten it, or set the model's true limit with `sidecar model use --context TOKENS`.",
    )
