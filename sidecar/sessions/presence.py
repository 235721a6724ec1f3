"""Telling a turn that is running, in any process, from one that was left unfinished."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Presence:
    """A running turn holds a lock on a file of its own.

    The system drops the lock when the process dies, and letting it go needs no room on the disk.
    Unlike a process id, it means the same in every container that shares a home.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, BaseFileLock] = {}

    def claim(self, name: str) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        lock = self._lock(name)
        lock.acquire()
        self._held[name] = lock

    def release(self, name: str) -> None:
        if lock := self._held.pop(name, None):
            lock.release()
            with suppress(OSError):
                (self._folder / name).unlink()

    def is_alive(self, name: str) -> bool:
        if name in self._held:
            return True
        path = self._folder / name
        if not path.exists():
            return False
        try:
            with self._lock(name):
                path.unlink(missing_ok=True)
        except OSError as error:  # In a read-only home the lock cannot be tried, and no turn can run.
            return isinstance(error, TimeoutError)
        return False

    def close(self) -> None:
        for name in list(self._held):
            self.release(name)

    def _lock(self, name: str) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._folder / name, mode=0o600, blocking=False, thread_local=False)
