"""The index of one folder. It is only a cache: if anything is wrong with it, it is built again.

All of this blocks. Threads and processes may share an index, as each file is replaced in one transaction.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple

from sidecar.documents.document import Document
from sidecar.documents.formats import read_document
from sidecar.documents.passages import title_of
from sidecar.documents.ranking import Prepared, prepare_document
from sidecar.embedding.model import Gist
from sidecar.paths import installation, make_private_folder
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import SkippedFiles
from sidecar.search.folder import tree
from sidecar.search.folder.index_files import VERSION, Scope
from sidecar.search.folder.tree import File, Skipped
from sidecar.text import MAX_TITLE_CHARS, clean_line

_LOCK_SECONDS = 60
_EXAMPLES = 3
_INSTALLATION = zlib.crc32(ascii(installation()).encode())
# The words are stems already, so the tokenizer only has to split them at spaces.
# Large pages and rare merges save a quarter of the time that writing takes.
_SCHEMA = f"""
    PRAGMA page_size = 16384;
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE files (
        path BLOB PRIMARY KEY, stamp TEXT NOT NULL, problem TEXT, language TEXT
    ) WITHOUT ROWID;
    CREATE INDEX files_by_language ON files (language);
    CREATE INDEX files_with_problems ON files (problem, path) WHERE problem IS NOT NULL;
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path BLOB, is_listing INTEGER, digest INTEGER, anchor TEXT, title TEXT, text TEXT
    );
    CREATE INDEX passages_by_digest ON passages (digest);
    CREATE INDEX passages_by_path ON passages (path);
    CREATE TABLE names (
        passage INTEGER, name TEXT, kind INTEGER, key TEXT, PRIMARY KEY (passage, name, kind)
    ) WITHOUT ROWID;
    CREATE INDEX names_by_key ON names (key);
    CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, digest INTEGER UNIQUE, vector BLOB);
    CREATE TABLE embedding (id INTEGER PRIMARY KEY, model TEXT, token BLOB, last_row INTEGER);  -- One row.
    CREATE TABLE deletions (id INTEGER PRIMARY KEY);  -- One row for each that awaits `scrub`.
    CREATE VIRTUAL TABLE words USING fts5 (context, heading, body, tokenize = ascii);
    INSERT INTO words (words, rank) VALUES ('automerge', 16);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Survey(NamedTuple):
    """How many documents the folder has, and which of them the index lacks."""

    total: int
    stale: list[File]
    skipped: list[Skipped]


class Index(NamedTuple):
    folder: Path
    exclude: tuple[str, ...]
    path: Path

    @classmethod
    def of(cls, folder: Path, exclude: tuple[str, ...], index_dir: Path) -> "Index":
        return cls(Path(os.path.realpath(folder)), exclude, Scope(folder, exclude).index_in(index_dir))

    @contextmanager
    def open(self) -> Iterator[sqlite3.Connection]:
        """Creates the index if need be, and commits at the end of the block."""
        with self._as_storage_error():
            make_private_folder(self.path.parent)
            with closing(sqlite3.connect(self.path, timeout=_LOCK_SECONDS)) as db, db:
                if _version(db) == 0:
                    with self._locked():
                        if _version(db) == 0:
                            db.executescript(_SCHEMA)
                if _version(db) != VERSION:
                    raise sqlite3.DatabaseError("another version wrote it")
                db.execute("PRAGMA synchronous = NORMAL")
                yield db

    def discard(self) -> None:
        with self._as_storage_error(), self._locked():
            for suffix in (".db-journal", ".db-wal", ".db-shm", ".db"):
                self.path.with_suffix(suffix).unlink(missing_ok=True)

    def survey(self) -> Survey:
        """Also forgets the files that are gone."""
        found, skipped = tree.walk(self.folder, self.exclude)
        with self.open() as db:
            unseen: dict[bytes, str] = dict(db.execute("SELECT path, stamp FROM files"))
            stale = [
                file for file in found if not _is_current(unseen.pop(os.fsencode(file.path), None), file)
            ]
            for key in unseen:
                _forget(db, key)
        return Survey(len(found), stale, skipped)

    def file_count(self) -> int:
        with self.open() as db:
            return int(db.execute("SELECT count(*) FROM files").fetchone()[0])

    def has_passages(self) -> bool:
        with self.open() as db:
            return bool(db.execute("SELECT 1 FROM passages LIMIT 1").fetchone())

    def give_up_on(self, file: File, problem: str) -> None:
        """For today. A crash or a timeout may be the machine's fault, and not the file's."""
        with self.open() as db:
            _store(db, _for_today(file), problem)

    def scrub(self) -> None:
        """Clears deleted text from the disk. SQLite leaves it in FTS5's segments, in pages and in its log."""
        with self.open() as db:
            if (last := db.execute("SELECT max(id) FROM deletions").fetchone()[0]) is None:
                return
            # Not before now, so that an edited or moved file has found its old vectors.
            db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")
            db.executescript("INSERT INTO words (words) VALUES ('optimize'); VACUUM;")
            is_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_blocked:
                db.execute("DELETE FROM deletions WHERE id <= ?", (last,))

    def skipped(self, by_walk: Sequence[Skipped]) -> list[SkippedFiles]:
        with self.open() as db:
            unread = db.execute("SELECT problem, path FROM files WHERE problem IS NOT NULL").fetchall()
        groups: dict[str, list[str]] = {}
        for cause, path in sorted([*by_walk, *(Skipped(cause, os.fsdecode(key)) for cause, key in unread)]):
            groups.setdefault(cause, []).append(path)
        return [
            SkippedFiles(
                cause=cause,
                count=len(paths),
                examples=[clean_line(path, MAX_TITLE_CHARS) for path in paths[:_EXAMPLES]],
            )
            for cause, paths in groups.items()
        ]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
            yield

    @contextmanager
    def _as_storage_error(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise SidecarError(
                "storage",
                f"The index of {self.folder} cannot be saved: {error}.",
                f"Check that {self.path.parent} can be written to, and that its disk has room.",
            ) from error


def add_files(index: Index, batch: list[File]) -> None:
    """Run this in a worker. All the reading comes first, so that other workers can write meanwhile."""
    contents = [_read(index.folder, file) for file in batch]
    with index.open() as db:
        for file, content in contents:
            _store(db, file, content)


def _read(folder: Path, file: File) -> tuple[File, Prepared | str | None]:
    """The document, or why it cannot be read. A blank file or a redirect has nothing that could be missed."""
    try:
        body = tree.read(folder, file.path)
        document = read_document(body, "", file.path) if body.strip() else None
    except SidecarError as error:
        may_pass = isinstance(error.__cause__, OSError)
        return _for_today(file) if may_pass else file, clean_line(error.message)
    label = clean_line(file.path.removesuffix(Path(file.path).suffix))
    return file, prepare_document(document, label) if isinstance(document, Document) else None


def _for_today(file: File) -> File:
    """With a stamp that lapses at midnight, or when Sidecar is installed anew."""
    return file._replace(stamp=f"{file.stamp} {date.today()} {_INSTALLATION}")


def _is_current(stamp: str | None, file: File) -> bool:
    return stamp is not None and (stamp == file.stamp or stamp == _for_today(file).stamp)


def _store(db: sqlite3.Connection, file: File, content: Prepared | str | None) -> None:
    key = os.fsencode(file.path)
    _forget(db, key)
    if not isinstance(content, Prepared):
        db.execute("INSERT INTO files VALUES (?, ?, ?, NULL)", (key, file.stamp, content))
        return
    gaps = content.document.gaps or None
    db.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (key, file.stamp, gaps, content.language))
    rows, names, words = [], [], []
    # Ids only ever grow, which is how the embedder tells the new passages.
    (last,) = db.execute(
        "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'passages'"
    ).fetchone()
    for row, (passage, stems) in enumerate(zip(content.passages, content.stems, strict=True), last + 1):
        title, text = title_of(content.document, passage), content.document.text[passage.start : passage.end]
        rows.append((row, key, passage.is_listing, Gist.of(title, text).digest, passage.anchor, title, text))
        names += [(row, *each, each.key) for each in passage.names]
        words.append((row, stems.context, stems.heading, stems.body))
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    db.executemany("INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?)", names)
    db.executemany("INSERT INTO words (rowid, context, heading, body) VALUES (?, ?, ?, ?)", words)


def _forget(db: sqlite3.Connection, key: bytes) -> None:
    if db.execute("DELETE FROM files WHERE path = ?", (key,)).rowcount:
        db.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (key,))
        db.execute("DELETE FROM names WHERE passage IN (SELECT id FROM passages WHERE path = ?)", (key,))
        db.execute("DELETE FROM passages WHERE path = ?", (key,))
        db.execute("INSERT INTO deletions DEFAULT VALUES")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
