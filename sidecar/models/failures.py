"""What can go wrong with a model, in words for a person."""

from sidecar.models.base import SILENCE_SECONDS, Reply
from sidecar.protocol.base import Notice
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.text import clean_line

SET_A_MODEL = Remedy("set_model")


def naming_model(model_id: str | None, error: SidecarError) -> SidecarError:
    """Most of these are raised where the model's id is not known. Without it, a remedy is for the default."""
    if remedy := error.remedy and error.remedy.for_model(model_id):
        return SidecarError(error.reason, error.message, remedy=remedy)
    return error


def warning_naming_model(model_id: str | None, warning: Notice) -> Notice:
    remedy = warning.remedy and warning.remedy.for_model(model_id)
    return Notice(code=warning.code, message=warning.message, remedy=remedy) if remedy else warning


def no_model() -> SidecarError:
    return SidecarError("no_model", "No model is set.", remedy=SET_A_MODEL)


def model_is_gone(model_id: str) -> SidecarError:
    return SidecarError(
        "no_model",
        f'This chat is set to use the model "{clean_line(model_id)}", and there is none by that name.',
        remedy=Remedy("choose_model"),
    )


def no_model_file(path: str) -> SidecarError:
    return SidecarError("no_model", f"There is no model file at {path}.", remedy=SET_A_MODEL)


def missing_extra() -> SidecarError:
    return SidecarError(
        "no_model",
        "Running a GGUF file needs Sidecar's `local` extra, which is not installed.",
        "In a clone of Sidecar, run `uv tool install --force '.[local]'`. That compiles llama.cpp, so it "
        "needs a C++ compiler and takes five to ten minutes. A server, such as Ollama, needs no extra.",
    )


def bad_model_file(path: str, cause: str) -> SidecarError:
    return SidecarError(
        "model_failed",
        f"The model in {path} cannot be loaded: {cause.removesuffix(f': {path}').rstrip('.')}.",
        remedy=SET_A_MODEL,
    )


def built_for_another_processor() -> SidecarError:
    return SidecarError(
        "model_failed",
        "llama.cpp crashed on an instruction that this processor does not accept.",
        "Build it for any processor: in a clone of Sidecar, run "
        "`CMAKE_ARGS=-DGGML_NATIVE=OFF uv tool install --force --no-cache '.[local]'`.",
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
        remedy=Remedy("raise_limits"),
    )


def prompt_too_long() -> SidecarError:
    return SidecarError(
        "context_full",
        "The message does not fit in the model's context.",
        remedy=Remedy("set_context"),
    )
