"""Requests and replies as plain values, so that providers need no HTTP library."""

from collections.abc import AsyncIterator, Mapping
from typing import NamedTuple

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


class Stream(NamedTuple):
    """A reply whose body is still arriving, as it was sent. Header names are in lower case."""

    status: int
    headers: Mapping[str, str]
    chunks: AsyncIterator[bytes]


class Dial(NamedTuple):
    """An IP address to connect to in place of the host's name, and how long to try it."""

    address: str
    seconds: float
    skips_proxy: bool = False
