"""The tools that a model is offered."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from sidecar.protocol.base import Notice, Params, Value
from sidecar.protocol.reasons import Reason
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Outcome, Result, SessionId

DEFAULT_MAX_CHARS = 6000

WEB_SEARCH = "web_search"
FETCH_URL = "fetch_url"
SEARCH_DOCS = "search_docs"
TOOL_SEARCH = "tool_search"
# The tools that a config file may name. `tool_search` only loads these.
TOOL_NAMES = (WEB_SEARCH, FETCH_URL, SEARCH_DOCS)


class Tool(Value, frozen=True, kw_only=True):
    name: str
    description: str
    input_schema: dict[str, Any]


class ToolList(Value, frozen=True, kw_only=True):
    """Send `tools` to the model. It learns of `deferred` ones by name, and loads them with `tool_search`."""

    tools: list[Tool]
    deferred: list[Tool]
    warnings: list[Notice] | None = None


class CallToolParams(Params, frozen=True, kw_only=True):
    session_id: SessionId
    turn_id: str | None = None
    name: str
    arguments: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    max_chars: Annotated[int, Meta(ge=1, description="The most characters that `text` may have.")] = (
        DEFAULT_MAX_CHARS
    )


class OpenedPage(Value, frozen=True, kw_only=True):
    """A result that was to be read after a search. One that `failed` or was `skipped` has a `reason`."""

    url: str
    status: Annotated[
        Literal["read", "failed", "skipped"], Meta(description="`skipped`: it was not requested.")
    ]
    reason: Reason | None = None
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None


class ToolResult(Value, frozen=True, kw_only=True):
    text: Annotated[str, Meta(description="What the model should read.")]
    is_error: bool
    reason: Reason | None = None
    message: Annotated[str, Meta(description="What went wrong, for a person.")] | None = None
    fix: str | None = None
    remedy: Remedy | None = None
    truncated: bool | None = None
    results: Annotated[list[Result], Meta(description="The results that are in `text`.")] | None = None
    outcomes: list[Outcome] | None = None
    pages: list[OpenedPage] | None = None


class ReadParams(Params, frozen=True, kw_only=True):
    """A web page, or a `file:` URL inside a folder provider. With `#anchor`, the text starts there."""

    url: str
    query: (
        Annotated[str, Meta(description="Gives the passages that match it best, in page order.")] | None
    ) = None
    page: Annotated[int, Meta(ge=1, description="Which part of a long page to return.")] = 1


class ReadResult(Value, frozen=True, kw_only=True):
    """One part of a page, as Markdown. It is untrusted text."""

    title: str
    url: Annotated[str, Meta(description="After any redirects.")]
    text: str
    page: int
    pages: Annotated[int, Meta(description="How many parts there are.")]
    warnings: list[Notice]
    outline: Annotated[str, Meta(description="In part 1 of many: the others' headings.")] | None = None
