"""The documents that answer a query best. The index proposes passages, and the shared scoring judges them."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from sidecar.documents.ranking import Stems, joined_stems, needle_of, score, weigh
from sidecar.documents.words import Term, is_prefix, terms_of
from sidecar.providers.base import Hit, Query
from sidecar.search.folder.index import Index
from sidecar.search.folder.snippets import snippet_of
from sidecar.search.folder.tree import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from sidecar.text import clean_line

_CANDIDATES = 400
_CANDIDATES_PER_DOCUMENT = 30  # Or one long document could take every place.
_LEAST_COVERAGE = 0.4  # Of the best passage's share of the query. Below it, only a stray word matches.
_PASSAGE_SHARES = (1.0, 0.2)  # What a document's best passages add to its score.
_NAME_BONUS = 1.15  # For a query that says what a file is named after, as "stash" does for git-stash.html.
_LEAST_REPEATED_SHARE = 0.7  # Of a source's pairs of words. Its markup accounts for the others.


class _Match(NamedTuple):
    """A document, with the row of its best passage."""

    path: str
    row: int


def search(index: Index, query: Query) -> list[Hit]:
    """One hit for each document, which leads to its best passage. This blocks."""
    with index.open() as db:
        db.execute("BEGIN")  # Indexing may go on meanwhile, and all the reads must see the same rows.
        if terms := terms_of(query.text):
            matches, needles = _by_words(db, terms)
            signs = ""
        else:  # Signs alone, such as `=>`, are not in the index of words.
            needles, signs = {}, clean_line(query.text)
            matches = _by_signs(db, signs)
        hits = []
        for path, row in islice(_without_sources(db, matches, needles), query.count):
            anchor, title, text = db.execute(
                "SELECT anchor, title, text FROM passages WHERE id = ?", (row,)
            ).fetchone()
            url = (index.folder / path).as_uri() + (f"#{quote(anchor, safe='/=:')}" if anchor else "")
            snippet = snippet_of(text, needles, signs, is_markdown=path.lower().endswith(MARKDOWN_SUFFIXES))
            hits.append(Hit(title=title, url=url, snippet=snippet))
        return hits


def expression_of(term: Term) -> str:
    """Stems hold only letters, digits and marks, so nothing in a query is FTS5 syntax."""
    return f'"{" ".join(term)}"{" *" if is_prefix(term) else ""}'


def _by_words(db: sqlite3.Connection, terms: list[Term]) -> tuple[list[_Match], dict[str, float]]:
    def count(term: Term) -> int:
        return int(db.execute("SELECT count(*) FROM words(?)", (expression_of(term),)).fetchone()[0])

    weights = weigh(terms, db.execute("SELECT count(*) FROM passages").fetchone()[0], count)
    # Where no passage has a phrase or an identifier as it is written, its words may stand in any order.
    wanted = [[term] if term in weights else [(stem,) for stem in term] for term in terms]
    wanted = [parts for parts in wanted if all(part in weights for part in parts)]
    if not wanted:
        return [], {}
    needles = {needle_of(term): weight for term, weight in weights.items()}
    # The 1 keeps a word that is in every passage from counting for nothing.
    worth = {tuple(map(needle_of, parts)): 1 + sum(weights[part] for part in parts) for parts in wanted}
    expression = " OR ".join(f"({' AND '.join(map(expression_of, parts))})" for parts in wanted)

    scored = []
    for row, key, stems in _candidates(db, expression):
        coverage = sum(value for parts, value in worth.items() if all(map(stems.holds, parts)))
        scored.append((score(stems, needles), coverage, key, row))
    least = _LEAST_COVERAGE * max((coverage for _, coverage, _, _ in scored), default=0)
    documents: dict[bytes, list[tuple[float, int]]] = {}
    for points, coverage, key, row in sorted(scored, key=lambda each: (-each[0], each[2:])):
        if coverage >= least:
            documents.setdefault(key, []).append((points, row))

    def total(key: bytes) -> float:
        points = sum(share * best[0] for share, best in zip(_PASSAGE_SHARES, documents[key], strict=False))
        name = joined_stems(clean_line(PurePosixPath(os.fsdecode(key)).stem))
        return points * (_NAME_BONUS if name.endswith(tuple(map(needle_of, terms))) else 1)

    ranked = sorted(documents, key=total, reverse=True)
    return [_Match(os.fsdecode(key), documents[key][0][1]) for key in ranked], needles


def _candidates(db: sqlite3.Connection, expression: str) -> list[tuple[int, bytes, Stems]]:
    found: list[tuple[int, bytes, Stems]] = []
    taken: Counter[bytes] = Counter()
    for (row,) in db.execute("SELECT rowid FROM words(?) ORDER BY rank", (expression,)):
        (key,) = db.execute("SELECT path FROM passages WHERE id = ?", (row,)).fetchone()
        taken[key] += 1
        if taken[key] <= _CANDIDATES_PER_DOCUMENT:
            stems = db.execute("SELECT context, heading, body FROM words WHERE rowid = ?", (row,)).fetchone()
            found.append((row, key, Stems(*stems)))
        if len(found) == _CANDIDATES:
            break
    return found


def _by_signs(db: sqlite3.Connection, signs: str) -> list[_Match]:
    rows = db.execute(
        "SELECT path, min(id) FROM passages WHERE instr(text, ?) GROUP BY path ORDER BY path LIMIT ?",
        (signs, _CANDIDATES),
    )
    return [_Match(os.fsdecode(key), row) for key, row in rows]


def _without_sources(
    db: sqlite3.Connection, matches: list[_Match], needles: Collection[str]
) -> Iterator[_Match]:
    """`guide.html` takes the place of `guide.txt` or `_sources/guide.rst.txt`, if it says the same."""
    pages = {_stem(match.path): match for match in matches if match.path.lower().endswith(HTML_SUFFIXES)}
    shown = set()
    for match in matches:
        is_source = not match.path.lower().endswith((".pdf", *HTML_SUFFIXES))
        if (
            is_source
            and (page := pages.get(_stem(match.path)))
            and _repeats(db, page.path, match.row, needles)
        ):
            match = page
        if match not in shown:
            shown.add(match)
            yield match


def _repeats(db: sqlite3.Connection, path: str, row: int, needles: Collection[str]) -> bool:
    """Whether a document has most of another's passage, and each word of the query that is in it."""
    (passage,) = db.execute("SELECT body FROM words WHERE rowid = ?", (row,)).fetchone()
    bodies = db.execute(
        "SELECT body FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (os.fsencode(path),)
    )
    document = "".join(body.rstrip() for (body,) in bodies) + " "
    if any(needle in passage and needle not in document for needle in needles if len(needle.split()) == 1):
        return False
    pairs = [f" {left} {right} " in document for left, right in pairwise(passage.split())]
    return sum(pairs) >= _LEAST_REPEATED_SHARE * len(pairs)


def _stem(path: str) -> str:
    return re.sub(r"(?<![^/])_sources/|(?:\.rst|\.md)?\.\w+$", "", path)
