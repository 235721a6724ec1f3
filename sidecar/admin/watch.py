"""Noticing what has changed on disk, whoever changed it."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sidecar.config.files import PROJECT_FILE, signature
from sidecar.permissions.grants import change_count
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.sessions.store import SessionStore

_POLL_SECONDS = 0.4


class Watcher:
    """Polling a few files costs less than a notification library, and works on every file system."""

    def __init__(self, files: Iterable[Path], sessions: SessionStore) -> None:
        self._sessions = sessions
        self._signatures = {path: signature(path) for path in files}
        self._workspace_files: Counter[Path] = Counter()
        self._grant_changes: int | None = None
        self._poked = asyncio.Event()
        # Told when a file, a key, a grant or the model has changed.
        self.listeners: list[Callable[[], None]] = []

    def poke(self) -> None:
        """This process may have changed something: look now."""
        self._poked.set()

    def announce(self) -> None:
        for listener in self.listeners:
            listener()

    @contextmanager
    def watching(self, workspace: Workspace) -> Iterator[None]:
        paths = Counter(root / PROJECT_FILE for root in workspace.roots)
        self._workspace_files += paths
        for path in paths:
            self._signatures.setdefault(path, signature(path))
        try:
            yield
        finally:
            self._workspace_files -= paths
            for path in paths.keys() - self._workspace_files.keys():
                del self._signatures[path]

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._poked.wait()
            self._poked.clear()
            await self.look()

    async def look(self) -> None:
        grant_changes = self._grant_changes
        with suppress(SidecarError):  # Requests that need the database will report it.
            grant_changes = await self._sessions.database.read(change_count)
            await self._sessions.announce_outside_writes()
        signatures = {path: signature(path) for path in self._signatures}
        changed = signatures != self._signatures or self._grant_changes not in (None, grant_changes)
        self._signatures, self._grant_changes = signatures, grant_changes
        if changed:
            self.announce()
