"""The only way that the layers below the server reach a client."""

from collections.abc import Hashable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from sidecar.protocol.base import RequestId
from sidecar.protocol.chat import ChatEvent
from sidecar.protocol.permissions import Choice, Question


class Workspace(Struct, frozen=True):
    roots: tuple[Path, ...] = ()
    trusted: bool = False
    python_environment: Path | None = None


class Caller(Protocol):
    """The client behind one request."""

    @property
    def request_id(self) -> RequestId: ...

    @property
    def workspace(self) -> Workspace: ...

    @property
    def can_ask(self) -> bool: ...

    @property
    def client(self) -> Hashable:
        """The same for all requests of one connection, so that slow work can be shared out fairly."""

    @property
    def is_cancelled(self) -> bool:
        """True from the moment the request is cancelled, even while its work is still winding down."""

    async def ask(self, question: Question) -> Choice | None:
        """The user's choice, or None if the client gave none. Cancelling withdraws the question."""

    def emit(self, event: ChatEvent) -> None: ...
