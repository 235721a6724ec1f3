"""The index of one folder. It is only a cache: if anything is wrong with it, it is built again."""

import hashlib
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from sidecar.paths import make_private_folder
from sidecar.protocol.errors import SidecarError
from sidecar.search.folder import files
from sidecar.search.folder.passages import passages_of
from sidecar.search.folder.terms import TOKENIZER, indexable

_Answer = TypeVar("_Answer")

VERSION = 1  # Raise it with any change to the tables, or to how a file becomes rows.

_COMMIT_EVERY = 1.0  # Seconds of work that a killed process can lose.
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE passages (id INTEGER PRIMARY KEY, path BLOB, anchor TEXT, title TEXT, text TEXT);
    CREATE INDEX passages_by_path ON passages (path);
    CREATE VIRTUAL TABLE words USING fts5 (heading, context, body, tokenize = "{TOKENIZER}");
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


def query_index(
    folder: Path, index_dir: Path, cancelled: threading.Event, ask: Callable[[sqlite3.Connection], _Answer]
) -> _Answer:
    """Bring the index up to date with the folder, and give it to `ask`."""
    path = index_dir / f"{hashlib.sha256(bytes(folder)).hexdigest()[:16]}.db"

    def attempt() -> _Answer:
        with closing(sqlite3.connect(path)) as index:
            _prepare(index)
            _follow(index, folder, cancelled)
            return ask(index)

    try:
        make_private_folder(index_dir)
        with _locked(path.with_suffix(".lock"), cancelled):
            with suppress(sqlite3.DatabaseError):
                return attempt()
            for stale in (path.with_suffix(".db-journal"), path):
                stale.unlink(missing_ok=True)
            return attempt()
    except (OSError, sqlite3.Error) as error:
        raise SidecarError(
            "storage",
            f"The index of {folder} cannot be kept: {error}.",
            f"Check that {index_dir} can be written to, and that its disk has room.",
        ) from error


@contextmanager
def _locked(path: Path, cancelled: threading.Event) -> Iterator[None]:
    """One thread of one process at a time, so that no file is indexed twice and a rebuild is safe."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    while not lock.is_locked:
        files.stop_if(cancelled)
        with suppress(Timeout):
            lock.acquire(timeout=0.02, poll_interval=0.005)
    try:
        yield
    finally:
        lock.release()


def _prepare(index: sqlite3.Connection) -> None:
    (version,) = index.execute("PRAGMA user_version").fetchone()
    if version == 0:
        index.executescript(_SCHEMA)
    elif version != VERSION:
        raise sqlite3.DatabaseError("another version wrote it")


def _follow(index: sqlite3.Connection, folder: Path, cancelled: threading.Event) -> None:
    unseen: dict[bytes, str] = dict(index.execute("SELECT path, stamp FROM files"))
    refusal: OSError | None = None
    committed = time.monotonic()
    try:
        for file in files.walk(folder, cancelled):
            key = os.fsencode(file.path)
            stamp = unseen.pop(key, None)
            if stamp == file.stamp:
                continue
            if stamp:
                _forget(index, key)
            try:
                _add(index, key, file, files.read(folder, file))
            except OSError as error:
                refusal = error
            if time.monotonic() - committed > _COMMIT_EVERY:
                index.commit()
                committed = time.monotonic()
        for key in unseen:
            files.stop_if(cancelled)
            _forget(index, key)
    except SidecarError:  # It comes between two files, so all that is done can be kept.
        index.commit()
        raise
    index.commit()
    if not index.execute("SELECT 1 FROM files").fetchone():
        raise files.unreadable(folder, refusal) if refusal else files.no_documents(folder)


def _add(index: sqlite3.Connection, key: bytes, file: files.File, source: str) -> None:
    for passage in passages_of(file.path, source):
        row = index.execute(
            "INSERT INTO passages (path, anchor, title, text) VALUES (?, ?, ?, ?)",
            (key, passage.anchor, passage.title, passage.text),
        )
        index.execute(
            "INSERT INTO words (rowid, heading, context, body) VALUES (?, ?, ?, ?)",
            (row.lastrowid, *map(indexable, (passage.heading, passage.context, passage.text))),
        )
    index.execute("INSERT INTO files VALUES (?, ?)", (key, file.stamp))


def _forget(index: sqlite3.Connection, key: bytes) -> None:
    index.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (key,))
    index.execute("DELETE FROM passages WHERE path = ?", (key,))
    index.execute("DELETE FROM files WHERE path = ?", (key,))
