"""What can go wrong with a model, in words for a person."""

import re

from sidecar.models.base import SILENCE_SECONDS, Reply
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import DEFAULT_MODEL
from sidecar.text import clean_line

CHOOSE_A_MODEL = (
    "Run `sidecar model pull` to download one, or `sidecar model use` to name a file or a server."
)


def fix_for(model_id: str, fix: str | None) -> str | None:
    """A command in a fix would change the default model, unless it names this one."""
    if fix is None or model_id == DEFAULT_MODEL:
        return fix
    return re.sub(
        r"`sidecar model (?:use|pull)(?! --id)", lambda command: f"{command[0]} --id {model_id}", fix
    )


def no_model() -> SidecarError:
    return SidecarError("no_model", "No model is set.", CHOOSE_A_MODEL)


def model_is_gone(model_id: str) -> SidecarError:
    return SidecarError(
        "no_model",
        f'This chat is set to use the model "{clean_line(model_id)}", and there is none by that name.',
        "Choose another for this chat. `sidecar model list` shows them.",
    )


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
        f"The model sent nothing for {SILENCE_SECONDS:.0f} seconds.",
        "Try again, or use a smaller model.",
    )


def require_substance(reply: Reply) -> Reply:
    """Raise the cause, if a reply was stopped before it had any text or call."""
    if reply.text or reply.calls or not reply.cut_short:
        return reply
    if reply.stop == "filtered":
        raise SidecarError(
            "model_failed",
            "The model's server withheld the answer: its content filter stopped it.",
            "Reword the message, or use another model.",
        )
    if reply.stop == "repetition":
        raise SidecarError(
            "model_failed",
            "The model kept repeating itself, and never began its answer.",
            "Try again, or use another model.",
        )
    # Hosted models think without showing it, so an empty reply is the only sign.
    cause = "on thinking" if reply.has_thought else "(probably on thinking that its server does not show)"
    raise SidecarError(
        "model_failed",
        f"The model used up its token limit {cause}, and never began its answer.",
        "Give it more room with `sidecar model use --max-tokens N` or `--context N`, "
        "or use a model that thinks less.",
    )


def prompt_too_long() -> SidecarError:
    return SidecarError(
        "context_full",
        "The message does not fit in the model's context.",
        "Shorten it, or set the model's real context size with `sidecar model use --context TOKENS`.",
    )
