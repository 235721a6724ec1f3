"""Consent: the question, the grants that answers leave, and the rules in the three files."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import Params, RequestId, Value
from sidecar.protocol.search import SessionId

Action = Literal["web.search", "net.fetch", "web.read"]
Decision = Literal["allow", "ask", "deny"]
Choice = Literal["once", "session", "always", "deny", "never"]
GrantState = Literal["granted", "denied"]
RuleFile = Literal["user", "project", "org"]
Origin = Annotated[str, Meta(description="`scheme://host[:port]`, or for `web.read` also `*`: every site.")]

EVERY_SITE = "*"


class Question(Value, frozen=True, kw_only=True):
    request_id: Annotated[RequestId, Meta(description="The client's request that is waiting for the answer.")]
    session_id: str
    action: Action
    query: str | None = None
    url: str | None = None
    urls: Annotated[list[str], Meta(description="For `web.read`: the pages that would be opened.")] | None = (
        None
    )
    origins: Annotated[list[str], Meta(description="Every origin that the query or request may be sent to.")]
    choices: list[Choice]
    warning: (
        Annotated[str, Meta(description="Set if private data would be sent. Grants then do not apply.")]
        | None
    ) = None


class Answer(Value, frozen=True):
    """`deny` refuses this call; `never` stores a denial."""

    choice: Choice


class Grant(Value, frozen=True, kw_only=True):
    action: Action
    origin: Origin
    state: GrantState
    session_id: str | None = None


class RuleInfo(Value, frozen=True, kw_only=True):
    action: Action
    host: str | None = None
    decision: Decision
    file: RuleFile
    ignored: (
        Annotated[bool, Meta(description="True for an `allow` rule in an untrusted workspace.")] | None
    ) = None


class PermissionList(Value, frozen=True, kw_only=True):
    grants: list[Grant]
    rules: list[RuleInfo]


class SetPermissionParams(Params, frozen=True, kw_only=True):
    action: Action
    origin: Origin = EVERY_SITE
    state: Annotated[Literal["granted", "denied", "ask"], Meta(description="`ask` forgets what is stored.")]
    session_id: SessionId | None = None


class TrustParams(Params, frozen=True, kw_only=True):
    path: str
    trusted: bool = True
