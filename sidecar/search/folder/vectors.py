"""A folder's vectors, which lie in its index under the hash of their text. This runs in the embedder.

Passages are embedded in the order of their rows, so one number says how far the work has come.
"""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

from sidecar.documents.ranking import LEAST_CLOSENESS
from sidecar.embedding.model import Asking, Comparison, EmbeddingModel, Gist, loaded
from sidecar.protocol.search import Vectors
from sidecar.search.folder.index import Index

_BATCH_SECONDS = 2.0  # The most work that a killed process loses, and the longest that another folder waits.
_BATCH_ROWS = 2000
_SHORTLIST = 1000
_NEAREST = 100
_GISTS = """
    SELECT id, title, text, language FROM passages JOIN files USING (path) WHERE NOT is_listing AND {}
"""


def add_vectors(folder: Path, index: Index) -> Vectors:
    """Does the next few seconds of the work."""
    model = loaded(folder)
    with index.open() as db:
        if (last := _last_row(db, model)) is None:
            db.execute("DELETE FROM vectors")
            db.execute("REPLACE INTO embedding VALUES (1, ?, ?, ?)", (model.stamp, os.urandom(8), last := 0))
            db.commit()
        newest = _newest_row(db)
        waiting = _GISTS.format("id > ? AND id <= ? AND digest NOT IN (SELECT digest FROM vectors)")
        rows = db.execute(f"{waiting} ORDER BY id LIMIT ?", (last, newest, _BATCH_ROWS)).fetchall()
        made, until = [], time.monotonic() + _BATCH_SECONDS
        last = rows[-1][0] if len(rows) == _BATCH_ROWS else newest
        for row, title, text, language in rows:
            if time.monotonic() > until:
                last = row - 1
                break
            if model.knows(language):
                made.append((model.vector_of(Gist.of(title, text).text), row))
        # A passage that was deleted meanwhile must leave no vector.
        db.executemany(
            "INSERT OR IGNORE INTO vectors (digest, vector) SELECT digest, ? FROM passages WHERE id = ?", made
        )
        db.execute("UPDATE embedding SET last_row = ?", (last,))
        done, total = db.execute(
            "SELECT count(*) FILTER (WHERE id <= ?), count(*) FROM passages", (last,)
        ).fetchone()
    return Vectors(done=done, total=total)


def closeness_with_stored(
    asking: Asking, query: str, gists: Sequence[Gist], indexes: Sequence[Index]
) -> dict[int, float]:
    comparison = Comparison(asking, query)
    with ExitStack() as stack:
        folders = [Meaning(stack.enter_context(index.open()), comparison) for index in indexes]
        return comparison.closeness(
            gists, lambda gist: next(filter(None, (each.stored(gist) for each in folders)), None)
        )


class Meaning:
    """How close the passages of one index are to one query."""

    def __init__(self, db: sqlite3.Connection, comparison: Comparison) -> None:
        self.has_compared = False
        self._db = db
        self._comparison = comparison
        self._last_row = _last_row(db, comparison.model)

    @property
    def is_behind(self) -> bool:
        return (self._last_row or 0) < _newest_row(self._db)

    def stored(self, gist: Gist) -> bytes | None:
        if self._last_row is None:
            return None
        found = self._db.execute("SELECT vector FROM vectors WHERE digest = ?", (gist.digest,)).fetchone()
        return bytes(found[0]) if found else None

    def nearest(self) -> list[int]:
        """The rows of the closest passages that have a vector."""
        if self._last_row is None or not (wanted := self._comparison.vector):
            return []
        (token,) = self._db.execute("SELECT token FROM embedding").fetchone()
        shortlist = _signs_of(token).most_like(wanted, self._db)
        found = self._db.execute(
            f"SELECT digest, vector FROM vectors WHERE id IN ({','.join(map(str, shortlist))})"
        ).fetchall()
        cosines = self._comparison.cosines([vector for _, vector in found])
        best = sorted(zip(cosines, (digest for digest, _ in found), strict=True), reverse=True)[:_NEAREST]
        digests = ",".join(str(digest) for cosine, digest in best if cosine >= LEAST_CLOSENESS)
        rows = f"SELECT id FROM passages WHERE digest IN ({digests}) AND NOT is_listing LIMIT {_SHORTLIST}"
        return [row for (row,) in self._db.execute(rows)]

    def closeness(self, rows: Sequence[int]) -> dict[int, float]:
        """`rows` are best first, since only the first are embedded if they have no vector yet."""
        found = self._db.execute(_GISTS.format(f"id IN ({','.join(map(str, rows))})"))
        gists = {row: Gist.of(*parts) for row, *parts in found}
        rows = [row for row in rows if row in gists]
        closeness = self._comparison.closeness([gists[row] for row in rows], self.stored)
        self.has_compared |= bool(closeness)
        return {rows[index]: cosine for index, cosine in closeness.items()}


class _Signs:
    """One bit of each dimension of each vector. That is enough for a shortlist, and small enough to keep."""

    def __init__(self) -> None:
        self._ids = bytearray()
        self._bits = bytearray()
        self._last_id = 0

    def most_like(self, vector: bytes, db: sqlite3.Connection) -> list[int]:
        import numpy

        def bits_of(vectors: bytes) -> bytes:
            rows = numpy.frombuffer(vectors, "int8").reshape(-1, len(vector))
            return numpy.packbits(rows > 0, axis=1).tobytes()

        added = db.execute("SELECT id, vector FROM vectors WHERE id > ? ORDER BY id", (self._last_id,))
        while batch := added.fetchmany(_BATCH_ROWS):
            ids, vectors = zip(*batch, strict=True)
            self._ids += numpy.array(ids, "int64").tobytes()
            self._bits += bits_of(b"".join(vectors))
            self._last_id = ids[-1]
        wanted = numpy.frombuffer(bits_of(vector), "uint8")
        bits = numpy.frombuffer(self._bits, "uint8").reshape(-1, len(wanted))
        distances = numpy.bitwise_count(bits ^ wanted).sum(axis=1, dtype="uint16")
        nearest = distances.argsort(kind="stable")[:_SHORTLIST]
        return list(numpy.frombuffer(self._ids, "int64")[nearest].tolist())


@lru_cache(maxsize=32)
def _signs_of(_token: bytes) -> _Signs:
    """An index gets a new token whenever its vectors start afresh."""
    return _Signs()


def _last_row(db: sqlite3.Connection, model: EmbeddingModel) -> int | None:
    """None if the index has no vectors of this model."""
    found = db.execute("SELECT last_row FROM embedding WHERE model = ?", (model.stamp,)).fetchone()
    return int(found[0]) if found else None


def _newest_row(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT max(id) FROM passages").fetchone()[0] or 0)
