"""What a handler is given, and how it is registered."""

import logging
import traceback
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import msgspec

from sidecar.protocol import methods
from sidecar.protocol.chat import ChatEvent
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.methods import P, R, Request
from sidecar.protocol.permissions import Answer, Choice, Question
from sidecar.server.daemon import RETIRED, Daemon
from sidecar.server.peer import Peer
from sidecar.server.requests import Pending

T = TypeVar("T")

log = logging.getLogger(__name__)


class Context:
    """One request's view of the daemon. It is also the `Caller` that lower layers are handed."""

    def __init__(self, daemon: Daemon, connection: Peer, pending: Pending) -> None:
        self._pending = pending
        self.connection = self.client = connection
        self.daemon = daemon
        self.app = daemon.app
        self.request_id = pending.id
        self.workspace = connection.workspace
        self.can_ask = connection.can_ask

    @property
    def is_cancelled(self) -> bool:
        return self._pending.stopped is not None

    async def ask(self, question: Question) -> Choice | None:
        async with self.app.sessions.asking(question.session_id):
            reply = await self.connection.endpoint.ask(methods.PERMISSION_REQUEST.name, question)
        try:
            return msgspec.convert(reply, Answer).choice
        except msgspec.ValidationError:
            return None

    def emit(self, event: ChatEvent) -> None:
        self.connection.endpoint.notify(methods.CHAT_EVENT, event)

    async def perform(self, name: str, work: Callable[[], Awaitable[T]]) -> T:
        """Run the request's work in its cancel scope. Whatever goes wrong comes out as a SidecarError."""
        pending = self._pending
        try:
            with pending.scope:
                if pending.stopped is None:
                    result = await work()
                    if pending.stopped != "superseded":
                        return result
        except SidecarError:
            if pending.stopped != "superseded":
                raise
        except Exception as error:
            if self.daemon.is_outdated:  # A module that it had yet to load has changed or gone.
                raise SidecarError("unreachable", RETIRED.message, RETIRED.fix) from None
            raise internal_error(name, error) from None
        finally:
            self.connection.requests.remove(pending)
        raise pending.stop_error()


class Handler(NamedTuple):
    request: Request[Any, Any]
    run: Callable[[Context, Any], Awaitable[Any]]
    writes: bool


HANDLERS: dict[str, Handler] = {}


def handles(
    request: Request[P, R], *, writes: bool = False
) -> Callable[[Callable[[Context, P], Awaitable[R]]], Callable[[Context, P], Awaitable[R]]]:
    """A handler that `writes` runs to its end, whatever happens to its request or its connection.

    Handlers start in the order that their requests came. One that must keep that order, as all do that
    touch a session, has to queue its work on the database before it first waits.
    """

    def register(run: Callable[[Context, P], Awaitable[R]]) -> Callable[[Context, P], Awaitable[R]]:
        HANDLERS[request.name] = Handler(request, run, writes)
        return run

    return register


def internal_error(what: str, error: BaseException) -> SidecarError:
    """The exception's own text could hold a key or a query, so only its place is logged."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s failed with %s:\n%s", what, type(error).__name__, frames)
    return SidecarError(
        "internal", "Sidecar had an internal error.", "Please report it, with the daemon's log."
    )
