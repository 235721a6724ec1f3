"""Files that several processes share: locked to change, and replaced whole."""

import asyncio
import errno
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from sidecar.storage.faults import storage_fault

# Longer than the keyring's deadline, since a save holds the lock while it waits for the keyring.
_LOCK_SECONDS = 45

# A file lock is won by polling, in any order. Within a process, the newest change must come last.
_queues: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise storage_fault("write", path, error) from None


@asynccontextmanager
async def locked(path: Path) -> AsyncIterator[None]:
    """Hold the right to change `path`, against other tasks and other processes."""
    from filelock import AsyncFileLock

    lock = AsyncFileLock(path.with_name(f".{path.name}.lock"), mode=0o600, run_in_executor=False)
    async with _queues.setdefault(path, asyncio.Lock()):
        with storage_errors(path):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            await lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.01)
        try:
            with suppress(OSError):  # What a killed process was writing may hold a key that is to be erased.
                _draft_of(path.resolve()).unlink()
            yield
        finally:
            await lock.release()


async def replace_file(path: Path, content: bytes) -> None:
    """Readers and crashes see the old content or the new, never a mixture. Hold `locked(path)`."""
    with storage_errors(path):
        await asyncio.to_thread(_replace, path.resolve(), content)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.new")


def _replace(path: Path, content: bytes) -> None:
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o600
    if not mode & 0o200:  # Renaming over it would work, against its owner's wish.
        raise OSError(errno.EROFS, "it is read-only")
    draft = _draft_of(path)
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(mode)
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
        raise
    with suppress(OSError):  # Not every file system can sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
