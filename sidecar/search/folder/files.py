"""Finding and reading a folder's documents, without leaving the folder or waiting on a special file."""

import json
import os
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sidecar.protocol.errors import SidecarError
from sidecar.search.folder.formats import READERS
from sidecar.text import clean_text

MAX_FILE_BYTES = 4 * 2**20

_CLOCK_TICK = 0.02  # File times are coarse: two writes this close together may get the same one.
_GUARD_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class File(NamedTuple):
    """`path` is relative to the folder. `stamp` differs whenever the content may."""

    path: str
    stamp: str
    changed: float


def stop_if(cancelled: threading.Event) -> None:
    if cancelled.is_set():
        raise SidecarError("cancelled", "The search of the folder was stopped.")


def unreadable(folder: Path, error: OSError) -> SidecarError:
    return SidecarError(
        "invalid_config",
        f"The folder {folder} cannot be searched: {error.strerror}.",
        "Check the provider's path, and that you may read what is in it.",
    )


def no_documents(folder: Path) -> SidecarError:
    """Nothing was searched, which must not read as nothing found."""
    return SidecarError(
        "invalid_config",
        f"The folder {folder} holds no document that Sidecar can read.",
        f"Check the provider's path. Files of up to 4 MiB are read, if they end in {', '.join(READERS)}.",
    )


def walk(folder: Path, cancelled: threading.Event) -> Iterator[File]:
    """No link is followed: one that stays inside leads only to what is found anyway, or is hidden."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        for entry in _entries(folder, prefix):
            stop_if(cancelled)
            with suppress(OSError):  # It vanished meanwhile.
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{entry.name}/")
                elif entry.name[entry.name.rfind(".") :].lower() in READERS:
                    info = entry.stat(follow_symlinks=False)
                    if stat.S_ISREG(info.st_mode) and info.st_size <= MAX_FILE_BYTES:
                        stamp = f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {info.st_ino}"
                        yield File(prefix + entry.name, stamp, info.st_ctime)


def _entries(folder: Path, prefix: str) -> list[os.DirEntry[str]]:
    try:
        # The last dot makes a folder that can be listed, but not entered, fail here.
        with os.scandir(f"{folder}/{prefix}.") as entries:
            return [entry for entry in entries if not entry.name.startswith(".")]
    except OSError as error:
        if prefix:
            return []
        raise unreadable(folder, error) from error


def read(folder: Path, file: File) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32. Raises OSError."""
    if 0 <= (age := time.time() - file.changed) < _CLOCK_TICK:
        time.sleep(_CLOCK_TICK - age)  # Any later write now changes the stamp.
    # The flags matter if a link or a pipe has taken the file's place since the walk.
    with open(
        folder / file.path, "rb", opener=lambda path, flags: os.open(path, flags | _GUARD_FLAGS)
    ) as raw:
        data = raw.read(MAX_FILE_BYTES) or b""
    return clean_text(data.decode(json.detect_encoding(data), "replace"))
