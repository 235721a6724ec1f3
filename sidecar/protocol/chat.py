"""Turns, their messages, and the receipt of what was really done."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.attachments import Attachments
from sidecar.protocol.base import Notice, Params, RequestId, Timestamp, Value
from sidecar.protocol.claims import CheckedBy, Claim
from sidecar.protocol.reasons import Reason
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Filters, Outcome, Result, SessionId
from sidecar.protocol.sessions import IfRevision, Settings
from sidecar.protocol.tools import OpenedPage, Tool

TurnStatus = Literal["answered", "sources", "empty", "refused", "failed", "interrupted"]
EventType = Literal["accepted", "call", "reading", "sources", "thinking", "delta"]


class TurnConfig(Value, frozen=True, kw_only=True):
    """The settings and tools of a turn, fixed when its message was accepted."""

    settings: Annotated[Settings, Meta(description="The session's effective settings.")]
    tools: list[str]
    deferred: list[str]


class Call(Value, frozen=True, kw_only=True):
    """One use of a tool. `reason` says why it failed, and `message` says it in words."""

    tool: str
    query: str | None = None
    url: str | None = None
    filters: Annotated[Filters, Meta(description="The filters that the model asked for.")] | None = None
    reason: Reason | None = None
    message: str | None = None
    outcomes: list[Outcome] | None = None
    pages: list[OpenedPage] | None = None
    earlier: Annotated[
        bool, Meta(description="It was made for another attempt, which `chat/retry` replaced or discarded.")
    ] = False


class Source(Result, frozen=True, kw_only=True):
    """A result as the model was given it, with the number that cites it.

    An attachment keeps its number for the whole chat, so a receipt's numbers may have gaps.
    """

    n: int
    attached_to: (
        Annotated[str, Meta(description="For an attachment of an earlier turn: its user message's `id`.")]
        | None
    ) = None


class ModelUsed(Value, frozen=True, kw_only=True):
    """The model that a turn was sent to. A local model file has no `origin`."""

    id: str
    name: str | None = None
    origin: str | None = None


class Receipt(Value, frozen=True, kw_only=True):
    """What really happened in a turn. Sidecar records it, and takes nothing from the model's claims."""

    searched: Annotated[bool, Meta(description="True when a provider answered.")]
    via: list[str]
    calls: list[Call]
    sources: list[Source]
    cited: Annotated[
        list[int],
        Meta(description="The sources quoted for claims that are supported, or have a mark and no flag."),
    ]
    unsupported: Annotated[
        list[str], Meta(description="The text of each claim that is `unsupported` or `contradicted`.")
    ]
    warnings: list[Notice]
    model: ModelUsed | None = None
    claims: Annotated[list[Claim], Meta(description="In the order of the text.")] | None = None
    checked_by: (
        Annotated[
            CheckedBy,
            Meta(description="`model` if the inference model took part. Absent if nothing was checked."),
        ]
        | None
    ) = None


class Message(Value, frozen=True, kw_only=True):
    id: str
    role: Literal["user", "assistant"]
    created: Timestamp
    text: str
    status: TurnStatus | None = None
    reason: Reason | None = None
    fix: str | None = None
    remedy: Remedy | None = None
    config: TurnConfig | None = None
    receipt: Receipt | None = None
    original: (
        Annotated[str, Meta(description="The model's own text, if a marker or a tag was rewritten.")] | None
    ) = None
    partial: (
        Annotated[
            str,
            Meta(description="The start of `text` that the model wrote before the turn failed."),
        ]
        | None
    ) = None
    attachments: Attachments = ()
    discarded: Annotated[
        bool, Meta(description="From `chat/retry`: the chat keeps its earlier answer, and not this one.")
    ] = False


class HistoryParams(Params, frozen=True, kw_only=True):
    session_id: SessionId
    cursor: str | None = None


class History(Value, frozen=True, kw_only=True):
    """The latest messages, oldest first. `next` leads to the page before them."""

    messages: list[Message]
    next: str | None = None


class Export(Value, frozen=True, kw_only=True):
    """A page of `History` as Markdown. `next` leads to the text that goes directly before it."""

    markdown: str
    next: str | None = None


class SendParams(Params, frozen=True, kw_only=True):
    session_id: SessionId
    text: str
    attachments: Attachments = ()
    if_revision: IfRevision | None = None


class RetryParams(Params, frozen=True):
    session_id: SessionId
    if_revision: IfRevision | None = None


class TurnStart(Value, frozen=True, kw_only=True):
    turn_id: str
    config: TurnConfig
    tools: list[Tool]
    deferred: list[Tool]
    must_search: Annotated[bool, Meta(description="Call `web_search` before the model answers.")]
    first_number: Annotated[
        int, Meta(description="The `n` of the turn's first source. Earlier attachments keep the lower ones.")
    ] = 1
    attached: (
        Annotated[str, Meta(description="The attachments as numbered sources, for the model to read.")] | None
    ) = None
    query: (
        Annotated[str, Meta(description="With attachments: a query with their private parts removed.")] | None
    ) = None


class EndTurnParams(Params, frozen=True, kw_only=True):
    """`attachments` are what the host's own tools found. They become the turn's last sources."""

    session_id: SessionId
    turn_id: str
    text: str
    attachments: Attachments = ()


class ChatEvent(Value, frozen=True, kw_only=True):
    """`accepted` has `turnId` and `config`; `call` has `tool`, and `query` or `url`; `reading` has the
    `urls` that are being opened; `sources` has all the turn's `sources` so far; `thinking` has `thinking`;
    `delta` has `text`. The final message replaces the deltas."""

    session_id: str
    request_id: RequestId
    type: EventType
    turn_id: str | None = None
    config: TurnConfig | None = None
    tool: str | None = None
    query: str | None = None
    url: str | None = None
    urls: list[str] | None = None
    sources: list[Source] | None = None
    text: str | None = None
    thinking: (
        Annotated[str, Meta(description="The next piece of the model's thinking. It is not stored.")] | None
    ) = None
    draft: (
        Annotated[
            str, Meta(description="With `thinking`: replaces the deltas so far, since some were thinking.")
        ]
        | None
    ) = None
