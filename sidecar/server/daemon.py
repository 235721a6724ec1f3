"""The process: its connections, what they are told, and when it ends."""

import asyncio
import logging
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

import anyio

from sidecar import __version__
from sidecar.app import App
from sidecar.paths import installation
from sidecar.protocol import methods
from sidecar.protocol.base import Empty, Notice
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import DaemonStatus
from sidecar.server.handshake import as_message
from sidecar.server.peer import Peer
from sidecar.sessions.records import SessionRecord

log = logging.getLogger(__name__)

_CHECK_SECONDS = 2
_RETIREMENT_SECONDS = 120
RETIRED = Notice(
    code="retired",
    message="Sidecar was upgraded or moved, so its old process is stopping.",
    fix="Connect again, if your editor does not do so by itself.",
)


class Web(Protocol):
    """The HTTP listener. It makes connections, so it lies above this module and is handed in."""

    url: str | None
    token_file: Path | None

    @property
    def is_busy(self) -> bool: ...
    @property
    def is_relied_on(self) -> bool: ...
    async def start(self, port: int | None, allowed_origins: Sequence[str] = ()) -> None: ...
    def invitation(self) -> str: ...
    async def issue_pass(self) -> str: ...
    async def aclose(self) -> None: ...


class Daemon:
    def __init__(
        self,
        app: App,
        socket: Path | None,
        make_web: Callable[["Daemon"], Web],
        on_stop: Callable[[], object],
    ) -> None:
        self.app = app
        self._socket = socket
        self._on_stop = on_stop
        self._connections: set[Peer] = set()
        self._make_web = make_web
        self._web: Web | None = None
        self._installation = installation()
        self._stopping = asyncio.Event()
        self._idle_since = time.monotonic()
        app.sessions.listeners.append(self._on_session_change)
        app.sessions.activity_listeners.append(lambda record: self._on_session_change(record, again=True))
        app.watcher.listeners.append(self._on_config_change)

    @property
    def is_outdated(self) -> bool:
        return installation() != self._installation

    def web(self) -> Web:
        if self._web is None:
            self._web = self._make_web(self)
        return self._web

    def status(self) -> DaemonStatus:
        token_file = self._web.token_file if self._web else None
        return DaemonStatus(
            version=__version__,
            pid=os.getpid(),
            clients=len(self._connections),
            socket=str(self._socket) if self._socket else None,
            ws=self._web.url if self._web else None,
            token_file=str(token_file) if token_file else None,
        )

    @contextmanager
    def attached(self, connection: Peer) -> Iterator[None]:
        self._connections.add(connection)
        if self._stopping.is_set():
            connection.close()
        try:
            yield
        finally:
            self._connections.remove(connection)
            self.note_activity()

    def note_activity(self) -> None:
        self._idle_since = time.monotonic()

    def stop(self) -> None:
        if not self._stopping.is_set():
            self._on_stop()
        self._stopping.set()
        for connection in self._connections:
            connection.close()

    async def wait_for_stop(self, idle_seconds: float = math.inf) -> None:
        """Returns after `stop`, which comes by itself after `idle_seconds` with no client, or an upgrade."""
        while not self._stopping.is_set():
            is_needed = self._has_users() or self.app.services.searcher.is_making_vectors
            idle = 0 if is_needed else time.monotonic() - self._idle_since
            if idle >= idle_seconds:
                self.stop()
            elif self.is_outdated:
                await self._retire()
            with anyio.move_on_after(min(idle_seconds - idle, _CHECK_SECONDS)):
                await self._stopping.wait()

    async def _retire(self) -> None:
        """Modules load on first use, so this process would now miss some, or mix two versions.

        New clients look for another socket already. Work that has begun gets time to finish.
        """
        with anyio.move_on_after(_RETIREMENT_SECONDS):
            while self._has_api_calls() or any(
                len(peer.requests) or peer.turns for peer in self._connections
            ):
                await asyncio.sleep(0.1)
        log.info(RETIRED.message)
        for peer in self._connections:
            if peer.state == "ready":
                peer.endpoint.notify(methods.SHOW_MESSAGE, as_message(RETIRED))
        self.stop()

    async def aclose(self) -> None:
        if self._web is not None:
            await self._web.aclose()

    def _has_users(self) -> bool:
        return bool(self._connections or self._has_api_calls() or (self._web and self._web.is_relied_on))

    def _has_api_calls(self) -> bool:
        return self._web is not None and self._web.is_busy

    def _on_session_change(self, record: SessionRecord, *, again: bool = False) -> None:
        """`again` also tells the clients that have heard of this revision."""
        news_below = record.revision + 1 if again else record.revision
        behind = [
            connection
            for connection in self._connections
            if connection.watched.get(record.id, news_below) < news_below
        ]
        if not behind:
            return
        with suppress(SidecarError):  # They will be told to read again once the config file is mended.
            session = self.app.sessions.describe(record, self.app.files.load())
            for connection in behind:
                connection.watched[record.id] = record.revision
                connection.endpoint.notify(methods.SESSION_DID_CHANGE, session)

    def _on_config_change(self) -> None:
        for connection in self._connections:
            if connection.state == "ready":
                connection.endpoint.notify(methods.CONFIG_DID_CHANGE, Empty())
