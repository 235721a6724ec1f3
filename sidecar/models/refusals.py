"""An endpoint's error replies, in words for a person."""

import re

import msgspec

from sidecar.models.limits import is_about_size, total_in
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.text import clean_line

_TOO_LONG = r"(?i)context[ _](size|length|window)|prompt is too long"
_BAD_KEY = r"(?i)api[ _]key (is )?(not valid|invalid|expired)|(valid|incorrect) api[ _]key"
_NO_TOOLS = (
    r"(?i)not support (tool|function)|support tool use"
    r"|tools? (param|choice).{0,20}requires|tools? .{0,20}not supported"
)


def words_of(body: bytes, key: str | None) -> str:
    """What the server says went wrong. Some repeat the key that they were sent."""
    try:
        text = clean_line(_message_in(msgspec.json.decode(body)))
    except (ValueError, RecursionError):
        return ""
    return clean_line(text.replace(key, "[key]") if key else text, 300)


def _message_in(said: object) -> str:
    """Gemini wraps its error in a list, and servers built on Pydantic list each field that they refuse."""
    match said:
        case str():
            return said
        case list():
            return " ".join(filter(None, map(_message_in, said)))
        case {"loc": [*_, field], "msg": str(message)}:
            return f"{field}: {message}."
        case dict():
            return next(
                filter(None, (_message_in(said.get(at)) for at in ("error", "detail", "message"))), ""
            )
    return ""


def may_be_about_a_field(status: int, words: str) -> bool:
    return status in (400, 422) and not re.search(_BAD_KEY, words) and not re.search(_TOO_LONG, words)


def refuses_tools(words: str) -> bool:
    return bool(re.search(_NO_TOOLS, words))


def refusal(origin: str, status: int | None, words: str) -> SidecarError:
    """With no `status`, the reply had already begun. A lower token limit has been tried, if it could help."""
    what = f"The model's server at {origin} " + (
        f"answered HTTP {status}" if status else "stopped with an error"
    )
    quoted = f"{what}: {words.rstrip('.')}." if words else f"{what}."
    if status == 401 or re.search(_BAD_KEY, words) or (status == 403 and not _is_explained(words)):
        return SidecarError("bad_key", f"{what}: it needs a valid key.", remedy=Remedy("enter_model_key"))
    if status == 402:
        return SidecarError("out_of_credit", quoted, "Add credit, or choose another model.")
    if total := total_in(words):
        message = f"The model's server takes {total:,} tokens in a request, and this message needs more."
        return SidecarError("context_full", message, "Shorten the message, or use another model.")
    if is_about_size(status, words) or re.search(_TOO_LONG, words):
        return SidecarError("context_full", quoted, remedy=Remedy("set_context"))
    if status == 429:
        return SidecarError("rate_limited", quoted, "Wait a little, and check your plan's limits.")
    if status and 300 <= status < 400:
        return SidecarError("redirected", f"{what}, a redirect.", "Give the address that it leads to.")
    if status == 404:
        return SidecarError(
            "model_failed", quoted, "Check the model's name, and the address: it usually ends in /v1."
        )
    if status and status < 500 and status != 408:
        fix = "The same request would be refused again. Mend what the server names, or use another model."
        return SidecarError("model_failed", quoted, fix)
    return SidecarError("model_failed", quoted, "Try again. If it goes on, use another model.")


def _is_explained(words: str) -> bool:
    """A server also forbids a region, a model or a flagged message, which no key would mend."""
    return len(words.split()) > 3 and not re.search(r"(?i)\bkey\b|auth|credential|token", words)
