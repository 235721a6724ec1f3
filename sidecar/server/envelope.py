"""Reading JSON-RPC messages and their params: strict about mistakes, tolerant of stock LSP clients."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from sidecar.config.shape import suggest
from sidecar.protocol.base import RequestId
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

T = TypeVar("T")

_IGNORED_PARAMS = frozenset({"workDoneToken", "partialResultToken", "_meta"})
# Inside a string a quotation mark is escaped, so these match only real fields.
_TEXT_FIELD = re.compile(rb'"(method|uri|languageId)"\s*:\s*("(?:[^"\\]|\\.)*+")')
_BRING_TEXT = ("textDocument/didOpen", "textDocument/didChange")

# The result of a reply that is an error, since null is a result too.
FAILED = object()


class IncomingCall(NamedTuple):
    """A request, or with no id a notification."""

    id: RequestId | None
    method: str
    params: object


class IncomingReply(NamedTuple):
    """A client's answer to the daemon. An error's result is `FAILED`."""

    id: RequestId | None
    result: object


class Malformed(NamedTuple):
    id: RequestId | None
    error: SidecarError


def read_message(body: bytes) -> IncomingCall | IncomingReply | Malformed:
    try:
        message = msgspec.json.decode(body)
    except (ValueError, RecursionError, msgspec.DecodeError):
        error = SidecarError("parse_error", "The message is not valid JSON in UTF-8.", "Check its encoding.")
        return Malformed(_salvaged_id(body), error)
    if not isinstance(message, dict):
        return _invalid(None, "A message must be one JSON object: batches are not supported.")
    message_id = _id_of(message)
    if "method" not in message and ("result" in message or "error" in message):
        return IncomingReply(message_id, FAILED if message.get("error") else message.get("result"))
    if message.get("jsonrpc") != "2.0":
        return _invalid(message_id, '`jsonrpc` must be "2.0".')
    if not isinstance(message.get("method"), str):
        return _invalid(message_id, "`method` must be a string.")
    if "id" in message and message_id is None:
        return _invalid(None, "`id` must be a string or a whole number.")
    return IncomingCall(message_id, message["method"], message.get("params"))


def skipped_document(ends: bytes) -> tuple[str, str | None] | None:
    """The URI and language, if these are the two ends of a notification with a document's text."""
    try:
        fields = {name: msgspec.json.decode(value, type=str) for name, value in _TEXT_FIELD.findall(ends)}
    except (ValueError, msgspec.DecodeError):
        return None
    if fields.get(b"method") not in _BRING_TEXT or b"uri" not in fields:
        return None
    return fields[b"uri"], fields.get(b"languageId")


def read_params(params: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(params, shape)
    except msgspec.ValidationError:
        pass
    if isinstance(params, dict):
        params = {name: value for name, value in params.items() if name not in _IGNORED_PARAMS}
    try:
        return msgspec.convert(_as_meant({} if params is None else params, inspect.type_info(shape)), shape)
    except msgspec.ValidationError as error:
        message = f"Bad params: {clean_line(str(error), 300)}."
        raise SidecarError(
            "invalid_params", message, "`sidecar schema` prints what each method takes."
        ) from None


def _as_meant(value: object, shape: inspect.Type) -> object:
    """Lua has no empty object, so Neovim sends `[]`; and many clients send null for what is absent."""
    if isinstance(shape, inspect.Metadata):
        return _as_meant(value, shape.type)
    if isinstance(shape, inspect.UnionType):
        return _as_meant(
            value, next(option for option in shape.types if not isinstance(option, inspect.NoneType))
        )
    if value == [] and isinstance(shape, inspect.StructType | inspect.DictType):
        return {}
    if not (isinstance(value, dict) and isinstance(shape, inspect.StructType)):
        return value
    fields = {field.encode_name: field for field in shape.fields}
    if shape.forbid_unknown_fields and (
        unknown := next((name for name in value if name not in fields), None)
    ):
        name = clean_line(unknown, 64)
        raise SidecarError(
            "invalid_params", f"Bad params: there is no field `{name}`.", suggest(name, fields)
        )
    return {
        name: _as_meant(item, fields[name].type) if name in fields else item
        for name, item in value.items()
        if item is not None
    }


def _id_of(message: dict[str, Any]) -> RequestId | None:
    message_id = message.get("id")
    return message_id if type(message_id) in (int, str) else None


def _salvaged_id(body: bytes) -> RequestId | None:
    """JavaScript sends half an emoji as a lone surrogate. Its caller must not be left waiting."""
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(body.decode(errors="replace")), dict):
            return _id_of(message)
    return None


def _invalid(message_id: RequestId | None, why: str) -> Malformed:
    return Malformed(message_id, SidecarError("invalid_request", why, "Follow JSON-RPC 2.0."))
