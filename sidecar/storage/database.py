"""SQLite behind one first-in, first-out thread, which is what keeps reads and writes in order."""

import sqlite3
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import anyio
import msgspec

from sidecar.offload import Threads
from sidecar.protocol.errors import SidecarError
from sidecar.storage.migrations import MIGRATIONS

R = TypeVar("R")
T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

_BUSY_SECONDS = 10
_MAX_RECALLED = 256


class Database:
    """The file is created by the first write. Until then, reads see an empty database in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = Threads("storage", 1)
        self._stored: sqlite3.Connection | None = None
        self._empty: sqlite3.Connection | None = None
        self._recalled: dict[Hashable, Any] = {}
        self._recalled_at: int | None = None

    async def read(self, work: Work[T]) -> T:
        return await self._thread.run(self._transact, work, writing=False)

    async def recall(self, key: Hashable, work: Work[T], then: Callable[[T], R]) -> R:
        """As `read`, but `work` is not run again for `key` until some process writes.

        `then` is given its result on the storage thread, where it may wait for the disk.
        """
        return await self._thread.run(lambda: then(self._recall(key, work)))

    async def write(self, work: Work[T]) -> T:
        """All of `work` or none, durable on return. It ignores cancellation."""
        with anyio.CancelScope(shield=True):
            return await self._thread.run(self._transact, work, writing=True)
        raise AssertionError("nothing cancels this scope")

    async def scrub(self) -> None:
        """Deleted rows are overwritten in the database, but stay in its write-ahead log until this."""
        with suppress(sqlite3.Error):
            await self._thread.run(
                lambda: self._connect(create=False).execute("PRAGMA wal_checkpoint(TRUNCATE)").close()
            )

    async def aclose(self) -> None:
        await self._thread.run(self._close)
        self._thread.close()

    def _recall(self, key: Hashable, work: Work[T]) -> T:
        outside_writes: int | None = None
        if self._stored is not None:
            with suppress(sqlite3.Error):  # The read below will report it.
                outside_writes = self._stored.execute("PRAGMA data_version").fetchone()[0]
        if (
            outside_writes is None
            or outside_writes != self._recalled_at
            or len(self._recalled) > _MAX_RECALLED
        ):
            self._recalled, self._recalled_at = {}, outside_writes
        if key not in self._recalled:
            self._recalled[key] = self._transact(work, writing=False)
        result: T = self._recalled[key]
        return result

    def _transact(self, work: Work[T], *, writing: bool) -> T:
        if writing:
            self._recalled.clear()
        try:
            with self._connect(create=writing) as connection:
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                self._version(connection)  # A newer release may have migrated it since.
                return work(connection)
        except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
            raise SidecarError(
                "storage",
                f"Could not {'write' if writing else 'read'} {self._path}: {error}.",
                "Check that the disk has room and that the file is yours. If it is damaged, move it away.",
            ) from None

    def _connect(self, *, create: bool) -> sqlite3.Connection:
        if self._stored is None and (create or self._path.exists()):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._stored = self._open(str(self._path))
        if self._stored is not None:
            return self._stored
        self._empty = self._empty or self._open(":memory:")
        return self._empty

    def _open(self, name: str) -> sqlite3.Connection:
        connection = sqlite3.connect(name, timeout=_BUSY_SECONDS, isolation_level=None)
        try:
            outdated = self._version(connection) < len(MIGRATIONS)
            _use_write_ahead_log(connection)
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA secure_delete = ON")
            if outdated:
                self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for migration in MIGRATIONS[self._version(connection) :]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise SidecarError(
                "storage",
                f"{self._path} was written by a newer Sidecar (format {version}), and is left untouched.",
                "Upgrade Sidecar, or set SIDECAR_HOME to another folder.",
            )
        return version

    def _close(self) -> None:
        for connection in filter(None, (self._stored, self._empty)):
            connection.close()


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """When two processes make this switch at once, SQLite fails one without waiting."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
