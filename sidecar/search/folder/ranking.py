"""The sections that answer a query best: BM25, weighed by how much of the query each one covers."""

import math
import os
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from sidecar.search.folder.files import stop_if
from sidecar.search.folder.passages import Passage
from sidecar.search.folder.terms import terms_of
from sidecar.text import clean_line

Weights = dict[str, float]
"""FTS5 expressions, each with its rarity in the folder."""

_CANDIDATES = 1000
_COLUMN_WEIGHTS = "6.0, 2.0, 1.0"  # heading, context, body
_LEAST_COVERAGE = 0.4  # Of the best section's. Below it, a section shares only a stray word.


def rank(
    index: sqlite3.Connection, query: str, count: int, cancelled: threading.Event
) -> tuple[list[Passage], Weights]:
    """The best passage of each of the best sections, and what was looked for."""
    if not (terms := terms_of(query)):  # Signs alone, such as `=>`, are not in the index of words.
        signs = clean_line(query)
        rows = index.execute(
            "SELECT id, text FROM passages WHERE instr(text, ?) ORDER BY path, id LIMIT ?",
            (signs, _CANDIDATES),
        ).fetchall()
        found = _one_per_section(index, (row for row, _ in rows), count)
        return [passage._replace(text=_from_line_with(signs, passage.text)) for passage in found], {}

    (total,) = index.execute("SELECT count(*) FROM passages").fetchone()
    weights: Weights = {}
    coverage: defaultdict[int, float] = defaultdict(float)
    for term in terms:
        stop_if(cancelled)
        for expression in filter(None, term):
            if rows := index.execute("SELECT rowid FROM words(?)", (expression,)).fetchall():
                weights[expression] = math.log(1 + total / len(rows))
                for (row,) in rows:
                    coverage[row] += weights[expression]
                break
    if not weights:
        return [], {}

    # Words that stand together in the query count again where they stand together in a passage.
    phrases = [f"{left.exact} + {right.exact}" for left, right in pairwise(terms)]
    scores = index.execute(
        f"SELECT rowid, -bm25(words, {_COLUMN_WEIGHTS}) FROM words(?) ORDER BY 2 DESC LIMIT {_CANDIDATES}",
        (" OR ".join(f"({expression})" for expression in [*weights, *phrases]),),
    ).fetchall()
    least = _LEAST_COVERAGE * max(coverage[row] for row, _ in scores)
    ranked = sorted((-score * coverage[row], row) for row, score in scores if coverage[row] >= least)
    return _one_per_section(index, (row for _, row in ranked), count), weights


def _one_per_section(index: sqlite3.Connection, rows: Iterable[int], count: int) -> list[Passage]:
    sections: dict[tuple[bytes, str], Passage] = {}
    for row in rows:
        for path, anchor, title, text in index.execute(
            "SELECT path, anchor, title, text FROM passages WHERE id = ?", (row,)
        ):
            sections.setdefault((path, anchor), Passage(os.fsdecode(path), anchor, title, text))
        if len(sections) == count:
            break
    return list(sections.values())


def _from_line_with(signs: str, text: str) -> str:
    found = text.find(signs)
    return text[max(text.rfind("\n", 0, found) + 1, found - 100) :]
