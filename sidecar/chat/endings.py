"""Turns that end with a fixed message. A model never answers in place of a search that did not happen."""

from msgspec.structs import replace

from sidecar.models.base import Stop
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Message, TurnStatus
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.reasons import Reason
from sidecar.protocol.search import nothing_found
from sidecar.protocol.tools import ToolResult
from sidecar.sessions.messages import as_unchecked
from sidecar.sessions.turn import Turn

_REFUSALS: frozenset[Reason] = frozenset({"not_permitted", "forbidden_by_org", "tool_unavailable"})
_OWN_REASONS: frozenset[Reason] = frozenset(
    {
        "no_model",
        "model_failed",
        "no_key",
        "keyring_unavailable",
        "invalid_config",
        "forbidden_by_org",
        "context_full",
        "invalid_params",
        "storage",
    }
)

# The warning on an answer that a model did not finish.
CUTS: dict[Stop, Notice] = {
    "length": Notice(
        code="cut_short",
        message="The answer was cut short: it reached its token limit.",
        fix="Ask for the rest, or raise the limit with `sidecar model use --context N` or `--max-tokens N`.",
    ),
    "repetition": Notice(
        code="cut_short",
        message="The answer was cut short: it began to repeat itself.",
        fix="Retry, or raise the temperature with `sidecar model use --temperature 0.6`.",
    ),
    "filtered": Notice(
        code="cut_short",
        message="The answer was cut short by the content filter of the model's server.",
        fix="Reword the message, or use another model.",
    ),
}


class Ending(Exception):
    def __init__(self, status: TurnStatus, text: str, cause: SidecarError | None = None) -> None:
        self.status: TurnStatus = status
        self.text = text
        self.cause = cause


def closing_message(turn: Turn, status: TurnStatus, text: str, cause: SidecarError | None) -> Message:
    """`text` comes after whatever the model had already written."""
    partial = turn.text.strip()
    return replace(
        turn.interrupted_answer(),
        text=f"{partial}\n\n{text}" if partial else text,
        partial=partial or None,
        status=status,
        reason=cause.reason if cause else None,
        fix=cause.fix if cause else None,
        receipt=as_unchecked(turn.receipt(), partial),
    )


def fruitless_search(result: ToolResult) -> Ending | None:
    """None if the search gave the model something to read."""
    if result.reason:
        cause = SidecarError(result.reason, result.message or result.text, result.fix)
        broke = any(outcome.status == "failed" for outcome in result.outcomes or ())
        heading = "The search failed." if broke else "Nothing was searched."
        return Ending(
            "refused" if result.reason in _REFUSALS else "failed", f"{heading} {cause.message}", cause
        )
    if result.results:
        return None
    if result.truncated:
        message = "The search found something, but no result fits in the model's context beside this message."
        fix = "Shorten the message, or raise the context with `sidecar model use --context TOKENS`."
        return Ending("failed", message, SidecarError("context_full", message, fix))
    missing = ", ".join(outcome.provider for outcome in result.outcomes or () if outcome.reason)
    gaps = f" This may be incomplete: {missing} failed or could not be used." if missing else ""
    return Ending("empty", nothing_found(result.outcomes or ()) + gaps)


def sources_alone(count: int) -> Ending:
    found = "1 source" if count == 1 else f"{count} sources"
    return Ending("sources", f"The search found {found}. No model is set, so there is no written answer.")


def failure(error: SidecarError) -> Ending:
    """In a turn, reasons such as `bad_key` mean a search provider, so a model's become `model_failed`."""
    if error.reason in _OWN_REASONS:
        return Ending("refused" if error.reason in _REFUSALS else "failed", error.message, error)
    cause = SidecarError("model_failed", error.message, error.fix)
    return Ending("failed", f"The model failed. {error.message}", cause)
