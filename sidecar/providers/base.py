"""What a web provider is: two pure functions, to build a request and to read a reply."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from sidecar.net.message import HttpReply, HttpRequest
from sidecar.protocol.search import FilterName, Filters, Kind


class Query(Struct, frozen=True, kw_only=True):
    text: str
    count: int
    filters: Filters


class Account(Struct, frozen=True, kw_only=True):
    """One of the user's entries. `base_url` has no last slash; `name` is for the fixes in errors."""

    name: str
    base_url: str
    key: str = ""


class PreparedSearch(Struct, frozen=True):
    request: HttpRequest
    ignored_filters: tuple[FilterName, ...] = ()


class Hit(Struct, frozen=True, kw_only=True):
    """A result as plain text, not yet cleaned. `published` is ISO 8601, in UTC."""

    title: str
    url: str
    snippet: str
    published: str | None = None


class RateLimit(Struct, frozen=True, kw_only=True):
    """What a reply says of the provider's short-term limit: `limit` requests in `window` seconds."""

    limit: int
    window: float


@dataclass(frozen=True, kw_only=True)
class Vendor:
    """`build` and `read` raise SidecarError; `read` gives an empty list only for a true "nothing found"."""

    kind: Kind
    name: str | None
    label: str
    base_url: str | None
    help_url: str
    build: Callable[[Query, Account], PreparedSearch]
    read: Callable[[HttpReply, Account], list[Hit]]
    rate_limit: Callable[[HttpReply], RateLimit | None] = lambda reply: None
