"""The process: its connections, what they are told, and when it ends."""

import asyncio
import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from sidecar import __version__
from sidecar.app import App
from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import DaemonStatus
from sidecar.server.connection import Connection
from sidecar.sessions.records import SessionRecord
from sidecar.sessions.settings import describe

if TYPE_CHECKING:
    from sidecar.server.websocket import WebListener


class Daemon:
    def __init__(self, app: App, socket: Path | None, on_stop: Callable[[], object]) -> None:
        self.app = app
        self._socket = socket
        self._on_stop = on_stop
        self._connections: set[Connection] = set()
        self._web: WebListener | None = None
        self._stopping = asyncio.Event()
        self._idle_since = time.monotonic()
        app.sessions.listeners.append(self._on_session_change)
        app.watcher.listeners.append(self._on_config_change)

    def web(self) -> "WebListener":
        if self._web is None:
            from sidecar.server.websocket import WebListener

            self._web = WebListener(self)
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
    def attached(self, connection: Connection) -> Iterator[None]:
        self._connections.add(connection)
        if self._stopping.is_set():
            connection.close()
        try:
            yield
        finally:
            self._connections.remove(connection)
            self._idle_since = time.monotonic()

    def stop(self) -> None:
        if not self._stopping.is_set():
            self._on_stop()
        self._stopping.set()
        for connection in self._connections:
            connection.close()

    async def wait_for_stop(self, idle_seconds: float = math.inf) -> None:
        """Returns after `stop`, which comes by itself once there has been no client for `idle_seconds`."""
        while not self._stopping.is_set():
            idle = 0 if self._connections else time.monotonic() - self._idle_since
            if idle >= idle_seconds:
                self.stop()
            with anyio.move_on_after(idle_seconds - idle):
                await self._stopping.wait()

    async def aclose(self) -> None:
        if self._web is not None:
            await self._web.aclose()

    def _on_session_change(self, record: SessionRecord) -> None:
        behind = [
            connection
            for connection in self._connections
            if connection.watched.get(record.id, record.revision) < record.revision
        ]
        if not behind:
            return
        with suppress(SidecarError):  # They will be told to read again once the config file is mended.
            session = describe(record, self.app.files.load())
            for connection in behind:
                connection.watched[record.id] = record.revision
                connection.endpoint.notify(methods.SESSION_DID_CHANGE, session)

    def _on_config_change(self) -> None:
        for connection in self._connections:
            if connection.state == "ready":
                connection.endpoint.notify(methods.CONFIG_DID_CHANGE, Empty())
