"""Reading a project's files, which may be links, pipes or of any size. All of this blocks."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from sidecar.protocol.errors import SidecarError

_MAX_FILE_BYTES = 4 << 20
_NO_WAITING = getattr(os, "O_NONBLOCK", 0)  # Or opening a pipe would never return.


def read_inside(root: Path, path: str) -> bytes:
    """A regular file, unless a link leads from it to some other place."""
    file = root / path
    try:
        if Path(os.path.realpath(file)) != file:
            raise SidecarError("not_permitted", "It is a link.")
        with open(file, "rb", opener=lambda name, flags: os.open(name, flags | _NO_WAITING)) as opened:
            status = os.fstat(opened.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise SidecarError("bad_reply", "It is not a regular file.")
            if status.st_size > _MAX_FILE_BYTES:
                raise SidecarError("too_large", f"It is larger than {_MAX_FILE_BYTES >> 20} MiB.")
            return opened.read(status.st_size)
    except (OSError, ValueError) as error:
        raise SidecarError(
            "bad_reply", f"It cannot be opened: {getattr(error, 'strerror', error)}."
        ) from None


def text_inside(root: Path, path: str) -> str:
    """For a manifest, which is as good as empty if it cannot be read."""
    try:
        return read_inside(root, path).decode("utf-8-sig", "replace")
    except SidecarError:
        return ""


def stamp_of(*files: Path) -> tuple[int, ...]:
    stamp: list[int] = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamp += [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return tuple(stamp)


def names_in_folder(folder: Path) -> list[str]:
    try:
        return sorted(each.name for each in folder.iterdir())
    except OSError:
        return []


def walk(root: Path, start: str, is_skipped: Callable[[str], bool]) -> Iterator[str]:
    """The files below `start`, named from `root`. No link to a folder is followed."""
    for folder, children, files in os.walk(root / start):
        children[:] = sorted(child for child in children if not is_skipped(child))
        inside = Path(folder).relative_to(root).as_posix()
        yield from (name if inside == "." else f"{inside}/{name}" for name in sorted(files))
