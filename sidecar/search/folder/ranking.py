"""The documents that answer a query best. The index proposes passages, and the shared scoring judges them."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from heapq import nlargest
from itertools import islice, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from sidecar.documents.names import Name, agreement, names_in
from sidecar.documents.ranking import Stems, definitions, joined_stems, needle_of, needles_of, score, weigh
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
# For a term that says what a file is named after, as "stash" does for git-stash.html. The terms share it.
_NAME_BONUS = 2.0
_LEAST_REPEATED_SHARE = 0.7  # Of a source's pairs of words. Its markup accounts for the others.


class _Match(NamedTuple):
    """A document, with the row of its best passage."""

    path: str
    row: int
    language: str
    is_listing: bool = False


def search(index: Index, query: Query) -> list[Hit]:
    """One hit for each document, which leads to its best passage. This blocks."""
    with index.open() as db:
        db.execute("BEGIN")  # Indexing may go on meanwhile, and all the reads must see the same rows.
        if terms := terms_of(query.text):
            matches, weights = _by_words(db, query.text, terms)
            signs = ""
        else:  # Signs alone, such as `=>`, are not in the index of words.
            weights, signs = {}, clean_line(query.text)
            matches = _by_signs(db, signs)
        hits = []
        for path, row, language, _ in islice(_without_sources(db, matches, weights), query.count):
            anchor, title, text = db.execute(
                "SELECT anchor, title, text FROM passages WHERE id = ?", (row,)
            ).fetchone()
            url = (index.folder / path).as_uri() + (f"#{quote(anchor, safe='/=:')}" if anchor else "")
            is_markdown = path.lower().endswith(MARKDOWN_SUFFIXES)
            snippet = snippet_of(
                text, language, needles_of(weights, language), signs, is_markdown=is_markdown
            )
            hits.append(Hit(title=title, url=url, snippet=snippet))
        return hits


def expression_of(term: Term, languages: Collection[str] = ("en",)) -> str:
    """Stems hold only letters, digits and marks, so nothing in a query is FTS5 syntax."""
    phrases = dict.fromkeys(needle_of(term, language).strip() for language in languages)
    return "({})".format(" OR ".join(f'"{phrase}"{" *" if is_prefix(term) else ""}' for phrase in phrases))


def _by_words(
    db: sqlite3.Connection, query: str, terms: list[Term]
) -> tuple[list[_Match], dict[Term, float]]:
    """Each document was stemmed for its own language, so the query is stemmed for each of those."""
    languages = [each for (each,) in db.execute("SELECT DISTINCT language FROM files WHERE language > ''")]

    def count(term: Term) -> int:
        return int(
            db.execute("SELECT count(*) FROM words(?)", (expression_of(term, languages),)).fetchone()[0]
        )

    weights = (
        weigh(terms, db.execute("SELECT count(*) FROM passages").fetchone()[0], count) if languages else {}
    )
    # Where no passage has a phrase or an identifier as it is written, its words may stand in any order.
    wanted = [[term] if term in weights else [(word,) for word in term] for term in terms]
    wanted = [parts for parts in wanted if all(part in weights for part in parts)]
    if not wanted:
        return [], {}
    needles = {language: needles_of(weights, language) for language in languages}

    @cache
    def worth(language: str) -> dict[tuple[str, ...], float]:
        # The 1 keeps a word that is in every passage from counting for nothing.
        return {
            tuple(needle_of(part, language) for part in parts): 1 + sum(weights[part] for part in parts)
            for parts in wanted
        }

    expression = " OR ".join(
        f"({' AND '.join(expression_of(each, languages) for each in parts)})" for parts in wanted
    )
    names = _names_like(db, query)
    scored = []
    for match, stems in _candidates(db, expression, names):
        covered = (value for parts, value in worth(match.language).items() if all(map(stems.holds, parts)))
        if coverage := sum(covered):
            scored.append((score(stems, needles[match.language]), coverage, match))
    scored.sort(key=lambda each: (-each[0], each[2]))
    least = _LEAST_COVERAGE * max((coverage for _, coverage, _ in scored), default=0)
    # A table of contents is shown only where it has more of the query than any real text.
    of_text = max((coverage for _, coverage, match in scored if not match.is_listing), default=0)
    documents: dict[str, list[tuple[float, _Match]]] = {}
    for points, coverage, match in scored:
        if coverage >= least and not (match.is_listing and of_text >= _LEAST_COVERAGE * coverage):
            documents.setdefault(match.path, []).append((points, match))

    def total(passages: list[tuple[float, _Match]]) -> float:
        points = sum(share * best[0] for share, best in zip(_PASSAGE_SHARES, passages, strict=False))
        path, _, language, _ = passages[0][1]
        name = joined_stems(clean_line(PurePosixPath(path).stem), language)
        is_named = name.endswith(tuple(needle_of(term, language) for term in terms))
        return points * (1 + is_named * _NAME_BONUS / len(terms))

    # Every command has its own -f, so a flag's definition must fit the rest of the query.
    named = [
        (match, own)
        for _, coverage, match in scored
        if (own := names.get(match.row)) and (coverage >= least or not own[0].text.startswith("-"))
    ]
    best = [passages[0][1] for passages in sorted(documents.values(), key=total, reverse=True)]
    distinct: dict[str, _Match] = {}
    for match in definitions(query, named) + best:
        distinct.setdefault(match.path, match)
    return list(distinct.values()), weights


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


def _candidates(db: sqlite3.Connection, expression: str, named: Iterable[int]) -> list[tuple[_Match, Stems]]:
    def match_of(row: int) -> _Match:
        key, language, is_listing = db.execute(
            "SELECT path, language, is_listing FROM passages JOIN files USING (path) WHERE id = ?", (row,)
        ).fetchone()
        return _Match(os.fsdecode(key), row, language, bool(is_listing))

    found: list[_Match] = []
    taken: Counter[str] = Counter()
    for (row,) in db.execute("SELECT rowid FROM words(?) ORDER BY rank", (expression,)):
        taken[(match := match_of(row)).path] += 1
        if taken[match.path] <= _CANDIDATES_PER_DOCUMENT:
            found.append(match)
        if len(found) == _CANDIDATES:
            break
    stems = "SELECT context, heading, body FROM words WHERE rowid = ?"
    return [
        (each, Stems(*db.execute(stems, (each.row,)).fetchone())) for each in {*found, *map(match_of, named)}
    ]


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
