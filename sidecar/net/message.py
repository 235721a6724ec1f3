"""Requests and replies as plain values, so that providers need no HTTP library."""

from collections.abc import Mapping

from msgspec import Struct


class HttpRequest(Struct, frozen=True, kw_only=True):
    """A GET, or with `json` or `form` a POST."""

    url: str
    params: Mapping[str, str] | None = None
    headers: Mapping[str, str] | None = None
    json: Mapping[str, object] | None = None
    form: Mapping[str, str] | None = None


class HttpReply(Struct, frozen=True, kw_only=True):
    """Header names are in lower case, and the body is decompressed."""

    status: int
    headers: Mapping[str, str]
    body: bytes
