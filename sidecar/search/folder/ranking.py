"""The documents that answer a query best. The index proposes passages, and the shared scoring judges them."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from heapq import nlargest
from itertools import islice, pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from sidecar.documents.names import ANCHOR, Name, agreement, names_in
from sidecar.documents.ranking import (
    Stems,
    blend,
    definitions,
    joined_stems,
    needle_of,
    needles_of,
    score,
    weigh,
)
from sidecar.documents.words import Term, is_prefix, terms_of
from sidecar.embedding.model import Asking, Comparison
from sidecar.protocol.search import RankedBy
from sidecar.providers.base import Hit, Query
from sidecar.search.folder.index import Index
from sidecar.search.folder.snippets import snippet_of
from sidecar.search.folder.tree import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from sidecar.search.folder.vectors import Meaning
from sidecar.text import clean_line

_CANDIDATES = 400
_CANDIDATES_PER_DOCUMENT = 30  # Or one long document could take every place.
_LEAST_COVERAGE = 0.4  # Of the best passage's share of the query. Below it, only a stray word matches.
_SECOND_SHARE = 0.2  # What a document's second best passage adds to its best.
# For a term that says what a file is named after, as "stash" does for git-stash.html. The terms share it.
_NAME_BONUS = 2.0
_LEAST_REPEATED_SHARE = 0.7  # Of a source's pairs of words. Its markup accounts for the others.


class _Match(NamedTuple):
    """A document, with the row of its best passage."""

    path: str
    row: int
    language: str
    is_listing: bool = False
    anchor: str = ""  # If the passage has one that suits the query better than its first.


def search(index: Index, query: Query) -> list[Hit]:
    """One hit for each document, which leads to its best passage. This blocks."""
    with index.open() as db:
        db.execute("BEGIN")  # Indexing may go on meanwhile, and all the reads must see the same rows.
        return _hits(db, index.folder, query, None)


def search_with_meaning(asking: Asking, index: Index, query: Query) -> tuple[list[Hit], RankedBy, bool]:
    """`search`, in the embedder's process. It also says whether any passages await their vectors."""
    comparison = Comparison(asking, query.text)
    with index.open() as db:
        db.execute("BEGIN")
        meaning = Meaning(db, comparison)
        hits = _hits(db, index.folder, query, meaning)
        return hits, "meaning" if meaning.has_compared else "words", meaning.is_behind


def expression_of(term: Term, languages: Collection[str] = ("en",)) -> str:
    """Stems hold only letters, digits and marks, so nothing in a query is FTS5 syntax."""
    phrases = dict.fromkeys(needle_of(term, language).strip() for language in languages)
    return "({})".format(" OR ".join(f'"{phrase}"{" *" if is_prefix(term) else ""}' for phrase in phrases))


def _hits(db: sqlite3.Connection, folder: Path, query: Query, meaning: Meaning | None) -> list[Hit]:
    if terms := terms_of(query.text):
        words = _Words(db, terms)
        matches, weights, signs = _best_documents(db, query.text, words, meaning), words.weights, ""
    else:  # Signs alone, such as `=>`, are not in the index of words.
        weights, signs = {}, clean_line(query.text)
        matches = _by_signs(db, signs)
    hits = []
    for path, row, language, _, own_anchor in islice(_without_sources(db, matches, weights), query.count):
        anchor, title, text = db.execute(
            "SELECT anchor, title, text FROM passages WHERE id = ?", (row,)
        ).fetchone()
        anchor = own_anchor or anchor
        url = (folder / path).as_uri() + (f"#{quote(anchor, safe='/=:')}" if anchor else "")
        is_markdown = path.lower().endswith(MARKDOWN_SUFFIXES)
        snippet = snippet_of(text, language, needles_of(weights, language), signs, is_markdown=is_markdown)
        hits.append(Hit(title=title or clean_line(PurePosixPath(path).name), url=url, snippet=snippet))
    return hits


class _Words:
    """A query's words, weighed in one index. They are stemmed for the language of each document there."""

    def __init__(self, db: sqlite3.Connection, terms: list[Term]) -> None:
        languages = [
            each for (each,) in db.execute("SELECT DISTINCT language FROM files WHERE language > ''")
        ]

        def count(term: Term) -> int:
            found = db.execute("SELECT count(*) FROM words(?)", (expression_of(term, languages),))
            return int(found.fetchone()[0])

        (total,) = db.execute("SELECT count(*) FROM passages").fetchone()
        self.weights = weights = weigh(terms, total, count) if languages else {}
        # Where no passage has a phrase or an identifier as it is written, its words may stand in any order.
        wanted = [[term] if term in weights else [(word,) for word in term] for term in terms]
        wanted = [parts for parts in wanted if all(part in weights for part in parts)]
        self.expression = " OR ".join(
            f"({' AND '.join(expression_of(each, languages) for each in parts)})" for parts in wanted
        )
        self._terms = terms
        self._needles = {language: needles_of(weights, language) for language in languages}
        self._worth = {
            language: {
                # The 1 keeps a word that is in every passage from counting for nothing.
                tuple(needle_of(part, language) for part in parts): 1 + sum(weights[part] for part in parts)
                for parts in wanted
            }
            for language in languages
        }

    def points(self, stems: Stems, language: str) -> float:
        return score(stems, self._needles[language])

    def coverage(self, stems: Stems, language: str) -> float:
        return sum(worth for parts, worth in self._worth[language].items() if all(map(stems.holds, parts)))

    def bonus_for_name(self, match: _Match) -> float:
        name = joined_stems(clean_line(PurePosixPath(match.path).stem), match.language)
        is_named = name.endswith(tuple(needle_of(term, match.language) for term in self._terms))
        return 1 + is_named * _NAME_BONUS / len(self._terms)


def _best_documents(
    db: sqlite3.Connection, query: str, words: _Words, meaning: Meaning | None
) -> list[_Match]:
    names, near = _names_like(db, query), set(meaning.nearest() if meaning else ())
    candidates = _candidates(db, words.expression, {*names, *near})
    coverage = {match: words.coverage(stems, match.language) for match, stems in candidates.items()}
    points = {match: words.points(stems, match.language) for match, stems in candidates.items()}
    by_words = sorted(candidates, key=lambda match: (-points[match], match))
    least = _LEAST_COVERAGE * max(coverage.values(), default=0)
    # A table of contents is shown only where it has more of the query than any real text.
    of_text = max((share for match, share in coverage.items() if not match.is_listing), default=0)

    def is_relevant(match: _Match) -> bool:
        if match.is_listing and of_text >= _LEAST_COVERAGE * coverage[match]:
            return False
        return coverage[match] >= least > 0 or match.row in near

    documents: dict[str, list[_Match]] = {}
    for match in filter(is_relevant, by_words):
        documents.setdefault(match.path, []).append(match)
    totals = {}
    for best, *others in documents.values():
        bonus = words.bonus_for_name(best)
        totals[best] = bonus * (points[best] + _SECOND_SHARE * sum(points[each] for each in others[:1]))
        totals |= {each: bonus * points[each] for each in others}
    totals = dict(sorted(totals.items(), key=lambda each: -each[1]))
    cosines = meaning.closeness([match.row for match in totals]) if meaning else {}
    ranked = list(blend(totals, {match: cosines[match.row] for match in totals if match.row in cosines}))
    # Every command has its own -f, so a flag's definition must fit the rest of the query.
    named = [
        (match, own)
        for match in dict.fromkeys(ranked + by_words)
        if (own := names.get(match.row)) and (match in totals or not own[0].text.startswith("-"))
    ]
    distinct: dict[str, _Match] = {}
    for match in definitions(query, named) + ranked:
        anchors = (name.text for name in names.get(match.row, ()) if name.kind == ANCHOR)
        distinct.setdefault(match.path, match._replace(anchor=next(anchors, "")))
    return list(distinct.values())


def _names_like(db: sqlite3.Connection, query: str) -> dict[int, list[Name]]:
    """By their passage's row, the names that agree with one in the query."""
    found: dict[int, list[Name]] = {}
    for wanted in names_in(query):
        rows = db.execute("SELECT passage, name, kind FROM names WHERE key = ?", (wanted.key,))
        graded = [(agreement(wanted, [name := Name(*named)]), row, name) for row, *named in rows]
        for points, row, name in nlargest(_CANDIDATES, graded):
            if points:
                found.setdefault(row, []).append(name)
    return found


def _candidates(db: sqlite3.Connection, expression: str, others: Iterable[int]) -> dict[_Match, Stems]:
    def match_of(row: int) -> _Match:
        key, language, is_listing = db.execute(
            "SELECT path, language, is_listing FROM passages JOIN files USING (path) WHERE id = ?", (row,)
        ).fetchone()
        return _Match(os.fsdecode(key), row, language, bool(is_listing))

    found: list[_Match] = []
    taken: Counter[str] = Counter()
    for (row,) in db.execute("SELECT rowid FROM words(?) ORDER BY rank", (expression,)) if expression else ():
        taken[(match := match_of(row)).path] += 1
        if taken[match.path] <= _CANDIDATES_PER_DOCUMENT:
            found.append(match)
        if len(found) == _CANDIDATES:
            break
    stems = "SELECT context, heading, body FROM words WHERE rowid = ?"
    return {
        each: Stems(*db.execute(stems, (each.row,)).fetchone()) for each in {*found, *map(match_of, others)}
    }


def _by_signs(db: sqlite3.Connection, signs: str) -> list[_Match]:
    rows = db.execute(
        "SELECT path, min(id), language FROM passages JOIN files USING (path) WHERE instr(text, ?) "
        "GROUP BY path ORDER BY path LIMIT ?",
        (signs, _CANDIDATES),
    )
    return [_Match(os.fsdecode(key), row, language) for key, row, language in rows]


def _without_sources(
    db: sqlite3.Connection, matches: list[_Match], terms: Collection[Term]
) -> Iterator[_Match]:
    """`guide.html` takes the place of `guide.txt` or `_sources/guide.rst.txt`, if it says the same."""
    pages = {_stem(match.path): match for match in matches if match.path.lower().endswith(HTML_SUFFIXES)}
    shown = set()
    for match in matches:
        is_source = not match.path.lower().endswith((".pdf", *HTML_SUFFIXES))
        if is_source and (page := pages.get(_stem(match.path))) and _repeats(db, page.path, match, terms):
            match = page
        if match not in shown:
            shown.add(match)
            yield match


def _repeats(db: sqlite3.Connection, path: str, source: _Match, terms: Collection[Term]) -> bool:
    """Whether a document has most of another's passage, and each word of the query that is in it."""
    (passage,) = db.execute("SELECT body FROM words WHERE rowid = ?", (source.row,)).fetchone()
    bodies = db.execute(
        "SELECT body FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (os.fsencode(path),)
    )
    document = "".join(body.rstrip() for (body,) in bodies) + " "
    needles = (needle_of(term, source.language) for term in terms if len(term) == 1)
    if any(needle in passage and needle not in document for needle in needles):
        return False
    pairs = [f" {left} {right} " in document for left, right in pairwise(passage.split())]
    return sum(pairs) >= _LEAST_REPEATED_SHARE * len(pairs)


def _stem(path: str) -> str:
    return re.sub(r"(?<![^/])_sources/|(?:\.rst|\.md)?\.\w+$", "", path)
