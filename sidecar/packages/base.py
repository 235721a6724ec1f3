"""What an ecosystem provides: how to find a project's packages, and how to read them."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from sidecar.packages.symbols import Reader, Symbol

PROSE_FILE = re.compile(
    r"(?:readme|change(?:log|s)|history|news|releases?)(?:\.(?:md|markdown|rst|txt))?", re.IGNORECASE
)
_WORD_IN_A_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")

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


class ProjectFolder(NamedTuple):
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
    find: Callable[[ProjectFolder], Environment | None]
    files: Callable[[Package], list[str]]
    is_document: Callable[[Package, str], bool]
    reader: Callable[[Package], Reader]
    definition: re.Pattern[bytes]
    parse: Callable[[bytes], Symbol]


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).casefold()


def spelt_out(name: str) -> str:
    """The words of a name's end, which tell what it does: "start Of Month" for `date-fns.startOfMonth`."""
    return " ".join(_WORD_IN_A_NAME.findall(" ".join(name.split(".")[1:][-2:])))
