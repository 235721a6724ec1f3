"""Where indexes are kept, and erasing those that are no longer wanted. All of this blocks.

An index holds the text of its documents, so it must not outlive the user's wish to search them.
"""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sidecar.paths import make_private_folder

if TYPE_CHECKING:
    from filelock import BaseFileLock

VERSION = 7  # Raise it with any change to the tables, or to how a file becomes rows.

_NAME_CHARS = 16
_INDEX_FILES = "[0-9a-f]" * _NAME_CHARS + ".*"
_TEMPORARY_PREFIX = "sidecar-"
_OWNER_LOCK = "in-use"
_LEASE_SECONDS = 24 * 3600


class Scope(NamedTuple):
    """What one index covers."""

    folder: Path
    exclude: tuple[str, ...]

    def index_in(self, index_dir: Path) -> Path:
        parts = [str(VERSION), os.path.realpath(self.folder), *self.exclude]
        digest = hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()
        return index_dir / f"{digest[:_NAME_CHARS]}.db"


def renew_lease(index: Path, folder: Path) -> None:
    """Keeps the index of a folder that is no saved provider for a day, in case it is searched again."""
    with suppress(OSError):
        make_private_folder(index.parent)
        index.with_suffix(".lease").write_bytes(os.fsencode(folder))


def sweep(index_dir: Path, saved: Collection[Scope], once_saved: Collection[Scope]) -> None:
    """Erases every index but those of `saved` folders and those under a lease.

    A lease does not count for a folder that is or was saved: there, the provider decides what is kept.
    """
    providers_folders = {os.path.realpath(scope.folder) for scope in (*saved, *once_saved)}
    kept = {scope.index_in(index_dir).stem for scope in saved}
    for lease in index_dir.glob("*.lease"):
        with suppress(OSError):
            folder, age = Path(os.fsdecode(lease.read_bytes())), time.time() - lease.stat().st_mtime
            if age < _LEASE_SECONDS and folder.is_dir() and str(folder) not in providers_folders:
                kept.add(lease.stem)
            else:
                lease.unlink()
    _erase_indexes(index_dir, but=kept)


class TemporaryIndexDir:
    """For when the cache cannot be written. Its lock tells other processes whether its owner was killed."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_TEMPORARY_PREFIX))
        self._lock = _owner_lock(self.path)
        self._lock.acquire()

    def erase(self) -> None:
        self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)


def erase_abandoned() -> None:
    """Erases the temporary indexes of processes that were killed."""
    with suppress(OSError):
        indexes = Path(tempfile.gettempdir()).glob(f"{_TEMPORARY_PREFIX}*/{_INDEX_FILES}db")
        for folder in {index.parent for index in indexes}:
            with suppress(OSError):  # A lock that is held raises one too.
                if folder.is_symlink() or (sys.platform != "win32" and folder.stat().st_uid != os.getuid()):
                    continue
                with _owner_lock(folder):
                    _erase_indexes(folder)
                (folder / _OWNER_LOCK).unlink(missing_ok=True)
                folder.rmdir()


def _erase_indexes(index_dir: Path, but: Collection[str] = ()) -> None:
    for path in index_dir.glob(_INDEX_FILES):
        if path.stem not in but:
            with suppress(OSError):  # The next sweep tries again.
                path.unlink()


def _owner_lock(folder: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(folder / _OWNER_LOCK, mode=0o600, blocking=False, thread_local=False)
