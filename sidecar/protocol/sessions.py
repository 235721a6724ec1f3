"""Sessions: what the user chose for one chat."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import MAX_QUERY_CHARS, Params, Slot, Timestamp, Value
from sidecar.protocol.search import Filters, SessionId, Strategy

Mode = Literal["chat", "search", "brainstorm", "grammar", "tone"]
SettingName = Literal[
    "search",
    "tools",
    "profile",
    "agent",
    "mode",
    "sandbox",
    "provider",
    "strategy",
    "filters",
    "read",
    "model",
]
Name = Annotated[str, Meta(min_length=1, max_length=128)]
IfRevision = Annotated[
    int, Meta(description="Unless the session is at this revision, nothing is done: the error is `conflict`.")
]

MODE_LABELS: dict[Mode, str] = {
    "chat": "Chat",
    "search": "Search",
    "brainstorm": "Brainstorm",
    "grammar": "Grammar",
    "tone": "Tone",
}
WRITING_MODES: frozenset[Mode] = frozenset({"brainstorm", "grammar", "tone"})


class Settings(Params, frozen=True, kw_only=True):
    """A chat's choices. With `search` left out, the agent and the profile decide."""

    search: Literal["on", "off"] | None = None
    tools: bool | None = None
    profile: Name | None = None
    agent: Name | None = None
    mode: Mode | None = None
    sandbox: bool | None = None
    provider: Name | None = None
    strategy: Strategy | None = None
    filters: Filters | None = None
    read: (
        Annotated[
            Literal["on", "off"],
            Meta(description="Whether the top results are read. By default, only local files are."),
        ]
        | None
    ) = None
    model: (
        Annotated[Name, Meta(description="An `id` from `model/list`. Omit for the default model.")] | None
    ) = None


class Session(Value, frozen=True, kw_only=True):
    session_id: str
    revision: Annotated[int, Meta(description="Increases with each write; 0 for an id never written.")]
    provisional: Annotated[bool, Meta(description="True until the first message.")]
    settings: Annotated[Settings, Meta(description="The settings that were set explicitly.")]
    effective: Annotated[
        Settings,
        Meta(
            description="With defaults and the organisation's policy applied. Can change within a revision."
        ),
    ]
    title: str | None = None
    answering: Annotated[bool, Meta(description="True while a turn runs, in any client.")] = False
    asking: Annotated[
        bool, Meta(description="True while a client of this daemon has a permission question open for it.")
    ] = False
    deleted: Annotated[
        bool, Meta(description="It was deleted. Any write would begin a new session under its id.")
    ] = False


class SessionParams(Params, frozen=True):
    session_id: SessionId


class GetSessionParams(Params, frozen=True, kw_only=True):
    session_id: SessionId
    slot: Slot | None = None


class UpdateSessionParams(Params, frozen=True, kw_only=True):
    session_id: SessionId
    set: Settings | None = None
    unset: tuple[SettingName, ...] = ()
    if_revision: IfRevision | None = None
    title: str | None = None


class ListSessionsParams(Params, frozen=True, kw_only=True):
    cursor: str | None = None
    query: (
        Annotated[
            str,
            Meta(
                max_length=MAX_QUERY_CHARS,
                description="Words in the title, messages or attachments. Case and accents are ignored.",
            ),
        ]
        | None
    ) = None


class SessionSummary(Value, frozen=True, kw_only=True):
    session_id: str
    title: str | None = None
    updated: Timestamp
    provisional: bool
    match: (
        Annotated[str, Meta(description="With `query`: the id of the message that matches best.")] | None
    ) = None


class SessionList(Value, frozen=True, kw_only=True):
    """The chat with the latest message comes first."""

    sessions: list[SessionSummary]
    next: str | None = None
