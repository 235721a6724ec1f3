"""What an ecosystem provides, and the guarded reading that all of them share. All of this blocks."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from sidecar.protocol.errors import SidecarError

if TYPE_CHECKING:
    from sidecar.packages.symbols import Reader, Symbol

MAX_FILE_BYTES = 4 << 20
PROSE_FILE = re.compile(
    r"(?:readme|change(?:log|s)|history|news|releases?)(?:\.(?:md|markdown|rst|txt))?", re.IGNORECASE
)
_WORD_IN_A_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_NO_WAITING = getattr(os, "O_NONBLOCK", 0)  # Or opening a pipe would never return.

# `local` is from a path or a repository, and `standard` comes with the language.
Origin = Literal["registry", "local", "standard"]


class Package(NamedTuple):
    """Its files are named from `root`, which has no link in it. `modules` are the names that import it.

    `manifest` describes it, and `stamp` changes when it is installed again.
    """

    ecosystem: str
    name: str
    version: str
    root: Path
    manifest: str
    modules: tuple[str, ...]
    origin: Origin
    stamp: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


class Manifest(NamedTuple):
    """What a project says of itself. `local` are the `dependencies` that come from a path or a repository."""

    name: str = ""
    dependencies: frozenset[str] = frozenset()
    local: frozenset[str] = frozenset()


class Environment(NamedTuple):
    """`declared` are the dependencies that the project lists."""

    path: Path
    packages: Sequence[Package]
    declared: frozenset[str]


class Project(NamedTuple):
    """`folders` may hold an environment, the likeliest first. `active` is the user's activated one."""

    top: Path
    folders: tuple[Path, ...]
    active: Path | None = None


class Ecosystem(NamedTuple):
    """`words` ask for it in a query, and `sought` says what `find` looks for.

    `files` lists a package's source and prose, and `is_document` says whether a result may link to a file.
    `definition` finds the names that source may define, in its groups. `parse` reads a file of the user's
    own, whose name ends in one of `suffixes`.
    """

    name: str
    words: frozenset[str]
    sought: str
    manifests: tuple[str, ...]
    suffixes: tuple[str, ...]
    manifest: Callable[[Path], Manifest]
    find: Callable[[Project], Environment | None]
    files: Callable[[Package], list[str]]
    is_document: Callable[[Package, str], bool]
    reader: Callable[[Package], "Reader"]
    definition: re.Pattern[bytes]
    parse: Callable[[bytes], "Symbol"]


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).casefold()


def spelt_out(name: str) -> str:
    """The words of a name's end, which tell what it does: "start Of Month" for `date-fns.startOfMonth`."""
    return " ".join(_WORD_IN_A_NAME.findall(" ".join(name.split(".")[1:][-2:])))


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
            if status.st_size > MAX_FILE_BYTES:
                raise SidecarError("too_large", f"It is larger than {MAX_FILE_BYTES >> 20} MiB.")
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
