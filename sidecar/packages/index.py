"""The index of one package: a file that is written once, and named after all that went into it.

So projects share it exactly when they have the same files, and none can put words into another's package.
All of this blocks.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sidecar.packages.base import Package
from sidecar.packages.disk import read_inside
from sidecar.packages.installed import ECOSYSTEMS
from sidecar.paths import make_private_folder
from sidecar.protocol.errors import SidecarError

if TYPE_CHECKING:
    from sidecar.packages.entries import PackageEntry

_VERSION = 6  # Raise it with any change to the tables, or to how a package becomes rows.
_UNUSED_SECONDS = 30 * 24 * 3600
# A passage's row in `words` is its entry's id times this, plus its place in the entry.
PASSAGES_AN_ENTRY = 4096
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE about (about BLOB);
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY, weight REAL, has_prose INTEGER, language TEXT, title TEXT, path TEXT,
        line INTEGER, deprecation TEXT, page BLOB
    );
    CREATE TABLE names (key TEXT, name TEXT, kind INTEGER, entry INTEGER);
    CREATE VIRTUAL TABLE words USING fts5 (context, heading, body, tokenize = ascii);
"""


class About(Struct, frozen=True):
    """`skipped` and `borrowed` are those of the package's `Reader`."""

    passages: int
    languages: list[str]
    skipped: dict[str, str]
    borrowed: list[str]


class PackageIndex(Struct, frozen=True):
    package: Package
    path: Path
    about: About

    @contextmanager
    def open(self) -> Iterator[sqlite3.Connection]:
        with _reading(self.path) as db:
            yield db

    def rows(self, sql: str, parameters: Sequence[object]) -> list[Any]:
        with self.open() as db:
            return db.execute(sql, parameters).fetchall()


def path_of(package: Package, folder: Path) -> Path:
    """A package that is linked from the project is edited in place, so its stamp says nothing."""
    digest = _digest.__wrapped__(package) if package.origin == "local" else _digest(package)
    return folder / f"{digest}.db"


@lru_cache(maxsize=4096)
def _digest(package: Package) -> str:
    digest = hashlib.blake2b(ascii((_VERSION, package.ecosystem, package.name, package.version)).encode())
    for path in ECOSYSTEMS[package.ecosystem].files(package):
        try:
            content = read_inside(package.root, path)
        except SidecarError as error:
            content = error.message.encode()
        digest.update(b"%b\0%d\0%b" % (os.fsencode(path), len(content), content))
    return digest.hexdigest()[:32]


def existing(package: Package, path: Path) -> PackageIndex | None:
    with suppress(OSError, SidecarError):
        os.utime(path)
        with _reading(path) as db:
            return PackageIndex(
                package,
                path,
                msgspec.msgpack.decode(*db.execute("SELECT * FROM about").fetchone(), type=About),
            )
    return None


def build(package: Package, path: Path) -> About:
    """Run this in a worker. Other processes see either no index or all of it."""
    from sidecar.packages.entries import entries_of

    if built := existing(package, path):  # While this job waited.
        return built.about
    reader, draft = ECOSYSTEMS[package.ecosystem].reader(package), path.with_suffix(f".{os.getpid()}")
    languages, passages = set(), 0
    try:
        make_private_folder(path.parent)
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as db, db:
            db.executescript(_SCHEMA)
            for number, entry in enumerate(entries_of(package, reader)):
                _store(db, number, entry)
                languages.add(entry.page.language)
                passages += len(entry.page.stems)
            about = About(passages, sorted(languages), reader.skipped, sorted(reader.borrowed))
            db.execute("INSERT INTO about VALUES (?)", (msgspec.msgpack.encode(about),))
            db.execute("CREATE INDEX names_by_key ON names (key)")
        draft.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise SidecarError(
            "storage",
            f"The index of {package} cannot be saved: {error}.",
            f"Check that {path.parent} can be written to, and that its disk has room.",
        ) from error
    return about


def _store(db: sqlite3.Connection, number: int, entry: "PackageEntry") -> None:
    title, path, line, weight, has_prose, names, deprecation, page = entry
    encoded = msgspec.msgpack.encode(replace(page, stems=()))  # `words` has those.
    row = number, weight, has_prose, page.language, title, path, line, deprecation, encoded
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    db.executemany("INSERT INTO names VALUES (?, ?, ?, ?)", [(each.key, *each, number) for each in names])
    stems = enumerate(page.stems[:PASSAGES_AN_ENTRY], number * PASSAGES_AN_ENTRY)
    db.executemany(
        "INSERT INTO words (rowid, context, heading, body) VALUES (?, ?, ?, ?)",
        [(row, each.context, each.heading, each.body) for row, each in stems],
    )


def sweep(folder: Path) -> None:
    """Erases the indexes that no project has used for a month, and what a killed worker left."""
    with suppress(OSError):
        for path in folder.iterdir():
            if time.time() - path.stat().st_mtime > (_UNUSED_SECONDS if path.suffix == ".db" else 3600):
                path.unlink()


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A damaged index is erased, and so built again when it is next needed."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
            yield db
    except (sqlite3.Error, msgspec.DecodeError) as error:
        with suppress(OSError):
            path.unlink()
        raise SidecarError("storage", "The index of a package was damaged.", "Try again.") from error
