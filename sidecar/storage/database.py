"""SQLite off the main loop: one thread writes, and others read beside it."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

import anyio
import msgspec

from sidecar.offload import Threads
from sidecar.protocol.errors import SidecarError
from sidecar.storage.connections import Connections
from sidecar.storage.faults import primary_code, storage_fault
from sidecar.storage.migrations import MIGRATIONS, migrate, version_of
from sidecar.storage.order import Order, Place, Topics

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

LOCK_SECONDS = 10.0
_SCRUB_SECONDS = 0.25
_FAULTS = (sqlite3.Error, OSError, msgspec.DecodeError)
_CANNOT_CREATE_LOG = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR)


class Database:
    """Only a write creates or migrates the file. Until there is one, reads see an empty database.

    A call takes its place in its client's order before it first waits. It then follows that client's
    earlier calls `about` the same topics, unless both only read.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connections = Connections(path)
        self._order = Order()
        self._writer = Threads("writer", 1)
        self._readers = Threads("reader", 2)
        self._large_readers = Threads("large-reader", 2)
        self._empty: sqlite3.Connection | None = None
        self._empty_lock = threading.Lock()
        self._last_written = 0.0
        self._scrub_is_due = False

    @property
    def replacements(self) -> int:
        """How many times the file was found moved, deleted or replaced."""
        return self._connections.replacements

    async def read(
        self, work: Work[T], *, about: Topics = None, large: bool = False, patience: float | None = None
    ) -> T:
        """`large` reads have their own threads. `patience` is how many seconds to wait for a lock."""
        deadline = time.monotonic() + (LOCK_SECONDS if patience is None else patience)
        with self._order.place(about, writes=False) as place:
            await place.reached()
            return await (self._large_readers if large else self._readers).run(self._read, work, deadline)

    def reserve(self, about: Topics) -> AbstractContextManager[Place]:
        """Take a write's place in the order now, and pass it to `write` once its content is ready."""
        return self._order.place(about, writes=True)

    async def write(self, work: Work[T], *, about: Topics = None, place: Place | None = None) -> T:
        """All of `work` or none, durable on return. It ignores cancellation."""
        asked = time.monotonic()
        with anyio.CancelScope(shield=True), nullcontext(place) if place else self.reserve(about) as ours:
            await ours.reached()
            ours.is_with_writer = True
            return await self._writer.run(self._write, work, asked)
        raise AssertionError("nothing cancels this scope")

    async def scrub(self) -> None:
        """Deleted rows are overwritten in the database, but stay in its write-ahead log until this."""
        await self._writer.run(self._scrub, time.monotonic() + _SCRUB_SECONDS)

    def retry_scrub(self) -> None:
        """A scrub holds up every writer while it waits for a reader, so it gives up soon and is retried."""
        if self._scrub_is_due:
            self._scrub_is_due = False
            self._writer.run(self._scrub, 0)

    async def aclose(self) -> None:
        await self._writer.run(self._close)
        for threads in (self._writer, self._readers, self._large_readers):
            threads.close()

    def _read(self, work: Work[T], deadline: float) -> T:
        try:
            try:
                with self._connections.borrow(create=False) as db:
                    return self._read_from(db, work, deadline)
            except sqlite3.Error as error:
                if (
                    primary_code(error) not in _CANNOT_CREATE_LOG
                    or not self._connections.is_all_in_one_file()
                ):
                    raise
            with closing(self._connections.open_without_log()) as db:
                return self._read_from(db, work, deadline)
        except _FAULTS as error:
            raise storage_fault("read", self._path, error) from None

    def _read_from(self, db: sqlite3.Connection | None, work: Work[T], deadline: float) -> T:
        if db is not None:
            _wait_for_locks(db, deadline)
            with db:
                db.execute("BEGIN")
                if self._known_version(db) > 0:
                    return work(db)
        with self._empty_lock:
            if self._empty is None:
                self._empty = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
                migrate(self._empty)
            return work(self._empty)

    def _write(self, work: Work[T], asked: float) -> T:
        # Queued writes wait for a lock together, but time spent behind writes that succeed does not count.
        deadline = max(asked, self._last_written) + LOCK_SECONDS
        try:
            with self._connections.borrow(create=True) as db:
                assert db is not None
                _wait_for_locks(db, deadline)
                self._known_version(db)
                _prepare_to_write(db, deadline)
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    if self._known_version(db) < len(MIGRATIONS):
                        migrate(db)
                    result = work(db)
        except _FAULTS as error:
            raise storage_fault("write", self._path, error) from None
        self._last_written = time.monotonic()
        return result

    def _scrub(self, deadline: float) -> None:
        is_due = True
        with suppress(*_FAULTS), self._connections.borrow(create=False) as db:
            if db is not None:
                _wait_for_locks(db, deadline)
            is_due = db is not None and bool(db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0])
        self._scrub_is_due = is_due

    def _known_version(self, db: sqlite3.Connection) -> int:
        """Asked in every transaction, since a newer release may migrate the file at any time."""
        version = version_of(db)
        if version > len(MIGRATIONS):
            raise SidecarError(
                "storage",
                f"{self._path} was written by a newer Sidecar (format {version}), and is left untouched.",
                "Upgrade Sidecar, or set SIDECAR_HOME to another folder.",
            )
        return version

    def _close(self) -> None:
        self._connections.close()
        with self._empty_lock:
            if self._empty is not None:
                self._empty.close()


def _wait_for_locks(db: sqlite3.Connection, deadline: float) -> None:
    # Tenths of a second, so that the statement's text repeats and stays in the statement cache.
    db.execute(f"PRAGMA busy_timeout = {max(0, round((deadline - time.monotonic()) * 10)) * 100}")


def _prepare_to_write(db: sqlite3.Connection, deadline: float) -> None:
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA secure_delete = ON")
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            # When two processes make this switch at once, SQLite fails one without waiting.
            if primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
