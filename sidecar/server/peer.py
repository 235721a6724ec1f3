"""What the daemon and the handlers know of one connected client."""

from collections.abc import Callable
from typing import Literal

import anyio

from sidecar.protocol.caller import Workspace
from sidecar.server.endpoint import Endpoint
from sidecar.server.requests import RequestTable
from sidecar.sessions.turn import Turn


class Peer:
    def __init__(self, send: Callable[[bytes], None]) -> None:
        self.endpoint = Endpoint(send)
        self.requests = RequestTable()
        self.reading = anyio.CancelScope()
        self.state: Literal["new", "ready", "shut_down"] = "new"
        self.workspace = Workspace()
        self.can_ask = False
        # The sessions that this client hears of, each with the last revision that it was told.
        self.watched: dict[str, int] = {}
        # The turns that its own model is running, which end with it.
        self.turns: set[Turn] = set()

    def close(self) -> None:
        self.reading.cancel()

    def watch(self, session_id: str) -> None:
        self.watched.setdefault(session_id, 0)
