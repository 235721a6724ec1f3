"""The entries that answer a query. The indexes propose them, and the shared scoring judges. This blocks."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from heapq import nlargest
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from sidecar.documents.names import ENTRY, TITLE, Name, agreement, names_in
from sidecar.documents.ranking import Prepared, Stems, needle_of, needles_of, score, weigh
from sidecar.documents.words import Term, terms_of
from sidecar.packages.base import Package, normalised
from sidecar.packages.index import PASSAGES_AN_ENTRY, PackageIndex
from sidecar.search.folder.ranking import expression_of

_CANDIDATES = 400
_LEAST_CANDIDATES_AN_INDEX = 20
_PASSAGES_FOR_A_NAME = 20
_PASSAGES = 192  # For the embedder to choose from.
_DEFINITIONS_A_NAME = 3
_COST_PER_OWNER = 0.05  # Of two names that end alike, the shorter is the more general.


class FoundEntry(NamedTuple):
    package: Package
    title: str
    path: str
    line: int
    deprecation: str | None
    page: Prepared


class Match(NamedTuple):
    """One passage of an entry, by its index. With no index, the whole entry was asked for by name."""

    entry: FoundEntry
    passage: int | None = None


class Matches(NamedTuple):
    """`points` are those of `by_words`. `unknown` are the dotted names of the query that nothing defines."""

    by_name: list[Match]
    by_words: list[Match]
    points: list[float]
    unknown: list[str]


_Open = Mapping[int, tuple[PackageIndex, sqlite3.Connection]]
_Key = tuple[int, int]  # An index's number, and a row in it.


def find(indexes: Sequence[PackageIndex], query: str, *, is_strict: bool = False) -> Matches:
    """An empty query asks what the packages are. If `is_strict`, a stray word in common is no match."""
    with ExitStack() as stack:
        opened = {number: (each, stack.enter_context(each.open())) for number, each in enumerate(indexes)}
        entry = cache(lambda number, row: _entry(*opened[number], row))
        defined = {name.text: _definitions(opened, name) for name in wanted_names(query)}
        named = [key for keys in defined.values() for key in keys] if query else list(_overview(opened))
        near = {number: opened[number] for number, _ in named} if named and " " not in query else opened
        worded = _by_words(near, query, is_strict)
        return Matches(
            [Match(entry(*key)) for key in dict.fromkeys(named)],
            [
                Match(entry(number, row // PASSAGES_AN_ENTRY), row % PASSAGES_AN_ENTRY)
                for number, row in worded
            ],
            list(worded.values()),
            [name for name, keys in defined.items() if "." in name and not keys],
        )


def _entry(index: PackageIndex, db: sqlite3.Connection, row: int) -> FoundEntry:
    title, path, line, deprecation, stored = db.execute(
        "SELECT title, path, line, deprecation, page FROM entries WHERE id = ?", (row,)
    ).fetchone()
    rows = db.execute(
        "SELECT * FROM words WHERE rowid >= ? AND rowid < ?",
        (row * PASSAGES_AN_ENTRY, (row + 1) * PASSAGES_AN_ENTRY),
    )
    page, stems = msgspec.msgpack.decode(stored, type=Prepared), tuple(Stems(*each) for each in rows)
    page = replace(page, passages=page.passages[: len(stems)], stems=stems)
    return FoundEntry(index.package, title, path, line, deprecation, page)


def wanted_names(query: str) -> list[Name]:
    return [name for name in names_in(query) if re.fullmatch(r"[\w$@][\w$@./-]*", name.text)]


def _definitions(opened: _Open, wanted: Name) -> list[_Key]:
    """Those that fit best. Code says `res.send` or `np.where`, so a qualifier need only be like a name."""
    *qualifiers, last = wanted.text.split(".")
    packages = {normalised(name) for index, _ in opened.values() for name in index.package.modules}
    qualifiers = [each for each in qualifiers if normalised(each) not in {*packages, "self", "this"}]
    graded: dict[_Key, tuple[bool, int, float]] = {}
    explained: dict[_Key, float] = {}
    for number, (_, db) in opened.items():
        rows = db.execute(
            "SELECT name, kind, entry, weight, has_prose FROM names JOIN entries ON id = entry "
            "WHERE key = ? AND kind != ?",
            (wanted.key, TITLE),
        )
        for text, kind, row, weight, has_prose in rows:
            *owners, own = text.split(".")
            worth = weight - _COST_PER_OWNER * len(owners)
            points = agreement(wanted, [Name(text, kind)])
            if points or (
                kind == ENTRY and all(any(is_like(each, owner) for owner in owners) for each in qualifiers)
            ):
                grade = own == last, points if "." in wanted.text else 0, worth
                graded[number, row] = max(grade, graded.get((number, row), grade))
            if has_prose and kind == ENTRY and own == last:
                explained[number, row] = max(worth, explained.get((number, row), worth))
    best = nlargest(_DEFINITIONS_A_NAME, graded, key=graded.__getitem__)
    best = [key for key in best if graded[key][:2] == graded[best[0]][:2]]
    if best and explained.keys().isdisjoint(
        best
    ):  # An override or a stub leaves its explanation to a namesake.
        best += nlargest(1, (key for key in explained if key[0] == best[0][0]), key=explained.__getitem__)
    return best


def is_like(short: str, name: str) -> bool:
    """As `res` is like `Response`, `df` like `DataFrame`, and `client` like `AsyncClient`."""
    short, name = short.casefold(), name.casefold()
    letters = iter(name)
    return name.endswith(short) or (short[:1] == name[:1] and all(letter in letters for letter in short))


def _overview(opened: _Open) -> Iterator[_Key]:
    for number, (index, db) in opened.items():
        name = index.package.name
        rows = db.execute(
            "SELECT id FROM entries WHERE title IN (?, ?) OR instr(title, ?) = 1 LIMIT 4",
            (name, (*index.package.modules, name)[0], f"{name} README"),
        )
        yield from ((number, row) for (row,) in rows)


def _by_words(opened: _Open, query: str, is_strict: bool) -> dict[_Key, float]:
    def count(term: Term) -> int:
        return sum(
            db.execute(
                "SELECT count(*) FROM words(?)", (expression_of(term, index.about.languages),)
            ).fetchone()[0]
            for index, db in opened.values()
            if index.about.passages
        )

    terms = terms_of(query)
    least_terms = max(min(len(terms), 2), len(terms) / 2) if is_strict else 0
    weights = weigh(terms, sum(index.about.passages for index, _ in opened.values()), count)
    scored = []
    for number, (index, db) in opened.items():
        if not (weights and index.about.passages):
            continue
        needles = {language: needles_of(weights, language) for language in index.about.languages}
        rows = db.execute(
            "SELECT best.*, weight, language FROM (SELECT rowid AS row, context, heading, body FROM words(?) "
            "ORDER BY rank LIMIT ?) AS best JOIN entries ON id = row / ?",
            (
                " OR ".join(expression_of(term, index.about.languages) for term in weights),
                max(_CANDIDATES // len(opened), _LEAST_CANDIDATES_AN_INDEX),
                PASSAGES_AN_ENTRY,
            ),
        )
        for row, *columns, weight, language in rows:
            stems = Stems(*columns)
            if not is_strict or sum(stems.holds(needle_of(term, language)) for term in terms) >= least_terms:
                scored.append((-weight * score(stems, needles[language]), number, row, stems.body))
    distinct: dict[str, tuple[_Key, float]] = {}  # Sync and async twins often have the same text.
    for points, number, row, body in sorted(scored):
        distinct.setdefault(body, ((number, row), -points))
    return dict(list(distinct.values())[: _PASSAGES if " " in query else _PASSAGES_FOR_A_NAME])
