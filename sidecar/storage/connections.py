"""Connections to whichever file is at the database's path now."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sidecar.protocol.errors import SidecarError

_Identity = tuple[int, int] | None
_HANDOVER_MILLISECONDS = 1000


class Connections:
    """A pool that any thread may borrow from. It notices a file that was moved, deleted or replaced."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._log = path.with_name(f"{path.name}-wal")
        self._log_index = path.with_name(f"{path.name}-shm")
        self._lock = threading.Lock()
        self._idle: list[sqlite3.Connection] = []
        self._file: _Identity = None
        self._log_file: _Identity = None
        self._closed = False
        self.replacements = 0

    @contextmanager
    def borrow(self, *, create: bool) -> Iterator[sqlite3.Connection | None]:
        """None if there is no file."""
        with self._lock:
            self._follow_path()
            if self._file is None and create:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._path.touch(mode=0o600)
                self._follow_path()
            file = self._file
            connection = self._idle.pop() if self._idle else file and self._open("mode=rw")
        if connection is None:
            yield None
            return
        reusable = True
        try:
            yield connection
        except sqlite3.Error:
            reusable = False  # One that was opened read-only would stay so after the cause is mended.
            raise
        finally:
            with self._lock:
                if file != self._file:
                    _retire(connection)
                elif reusable and not self._closed:
                    self._log_file = self._log_file or _identity(self._log)
                    self._idle.append(connection)
                else:
                    connection.close()
                    self._log_file = self._log_file and _identity(self._log)
        if create and file != _identity(self._path):
            raise SidecarError("storage", f"{self._path} was moved or replaced during a write.", "Try again.")

    def is_all_in_one_file(self) -> bool:
        return not self._log.exists() or self._log.stat().st_size == 0

    def open_without_log(self) -> sqlite3.Connection:
        """For one read where SQLite cannot create its side files. It sees no later write."""
        return self._open("immutable=1")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            with suppress(OSError):
                self._follow_path()
            while self._idle:
                self._idle.pop().close()

    def _open(self, option: str) -> sqlite3.Connection:
        uri = f"{self._path.absolute().as_uri()}?{option}"
        return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)

    def _follow_path(self) -> None:
        file = _identity(self._path)
        if self._file not in (None, file):
            while self._idle:
                _retire(self._idle.pop())
            self._clear_old_log()
            self.replacements += 1
        self._file = file

    def _clear_old_log(self) -> None:
        """SQLite finds a log by its name, and would apply the old file's to the new one."""
        if self._log_file is not None and self._log_file == _identity(self._log):
            if self.is_all_in_one_file():
                self._log.unlink(missing_ok=True)
            else:
                self._log.replace(self._log.with_name(f"{self._log.name}.old"))
            self._log_index.unlink(missing_ok=True)
        self._log_file = None


def _retire(connection: sqlite3.Connection) -> None:
    """The latest writes are in the log, which did not move with the file. This copies them into it."""
    with closing(connection), suppress(sqlite3.Error):
        connection.execute(f"PRAGMA busy_timeout = {_HANDOVER_MILLISECONDS}")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").close()


def _identity(path: Path) -> _Identity:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_dev, status.st_ino
