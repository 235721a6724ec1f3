"""Telling a turn that runs in another process from one whose process has died."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Presence:
    """A process that runs turns holds a lock on a file of its own; the system drops it at its death.

    Unlike a process id, that is never reused, and means the same in every container that shares a home.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._name = secrets.token_hex(8)
        self._held: BaseFileLock | None = None

    def claim(self) -> str:
        """This process's name, which `is_alive` will confirm from now on."""
        if self._held is None:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            lock = self._lock(self._name)
            lock.acquire()
            self._held = lock
        return self._name

    def is_ours(self, name: str | None) -> bool:
        return name == self._name

    def is_alive(self, name: str) -> bool:
        path = self._folder / name
        if not path.exists():
            return False
        try:
            with self._lock(name):
                path.unlink(missing_ok=True)
        except TimeoutError:
            return True
        return False

    def close(self) -> None:
        if self._held is not None:
            with suppress(OSError):
                (self._folder / self._name).unlink()
            self._held.release()

    def _lock(self, name: str) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._folder / name, mode=0o600, blocking=False, thread_local=False)
