"""Noticing what has changed on disk, whoever changed it."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sidecar.config.files import PROJECT_FILE, ConfigFiles, signature
from sidecar.permissions.grants import change_count
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.sessions.store import SessionStore

_POLL_SECONDS = 0.4
# A database that is locked against readers must not stop the files from being watched.
_LOCK_SECONDS = 0.1
_DATABASE_SECONDS = 1


class Watcher:
    """Polling a few files costs less than a notification library, and works on every file system."""

    def __init__(self, files: ConfigFiles, key_stamp: Path, sessions: SessionStore) -> None:
        self._files = files
        self._sessions = sessions
        self._signatures = {path: signature(path) for path in (files.user_path, *files.org_paths, key_stamp)}
        self._workspace_files: Counter[Path] = Counter()
        self._stored: tuple[int, int] | None = None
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
        database, stored = self._sessions.database, self._stored
        with suppress(SidecarError, TimeoutError):  # Requests that need the database will report it.
            async with asyncio.timeout(_DATABASE_SECONDS):
                grant_changes = await database.read(change_count, about=(), patience=_LOCK_SECONDS)
                stored = grant_changes, database.replacements
                await self._sessions.announce_outside_writes(_LOCK_SECONDS)
        database.retry_scrub()  # After the reads, since any reader defeats it.
        signatures = {path: signature(path) for path in self._signatures}
        changed_files = [path for path in signatures if signatures[path] != self._signatures[path]]
        for path in changed_files:
            self._files.look_at(path)
        changed = changed_files or self._stored not in (None, stored)
        self._signatures, self._stored = signatures, stored
        if changed:
            self.announce()
