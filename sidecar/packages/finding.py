"""The entries that answer a query. The indexes propose them, and the shared scoring judges. This blocks."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import groupby
from operator import itemgetter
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
    weight: float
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


# A search may cover more indexes than a process may have files open, so each is opened only while it is read.
_Numbered = Mapping[int, PackageIndex]
_Key = tuple[int, int]  # An index's number, and a row in it.


def find(indexes: Sequence[PackageIndex], query: str, *, is_strict: bool = False) -> Matches:
    """An empty query asks what the packages are. If `is_strict`, a stray word in common is no match."""
    every = dict(enumerate(indexes))
    defined = {name.text: _definitions(every, name) for name in wanted_names(query)}
    named = [key for keys in defined.values() for key in keys] if query else list(_overview(every))
    near = {number: every[number] for number, _ in named} if named and " " not in query else every
    worded = _by_words(near, query, is_strict)
    passages = [(number, *divmod(row, PASSAGES_AN_ENTRY)) for number, row in worded]
    entries: dict[_Key, FoundEntry] = {}
    for number, keys in groupby(sorted({*named, *(each[:2] for each in passages)}), key=itemgetter(0)):
        with every[number].open() as db:
            entries |= {key: _entry(every[number], db, key[1]) for key in keys}
    return Matches(
        [Match(entries[key]) for key in dict.fromkeys(named)],
        [Match(entries[number, row], passage) for number, row, passage in passages],
        list(worded.values()),
        [name for name, keys in defined.items() if "." in name and not keys],
    )


def _entry(index: PackageIndex, db: sqlite3.Connection, row: int) -> FoundEntry:
    title, path, line, weight, deprecation, stored = db.execute(
        "SELECT title, path, line, weight, deprecation, page FROM entries WHERE id = ?", (row,)
    ).fetchone()
    rows = db.execute(
        "SELECT * FROM words WHERE rowid >= ? AND rowid < ?",
        (row * PASSAGES_AN_ENTRY, (row + 1) * PASSAGES_AN_ENTRY),
    )
    page, stems = msgspec.msgpack.decode(stored, type=Prepared), tuple(Stems(*each) for each in rows)
    page = replace(page, passages=page.passages[: len(stems)], stems=stems)
    return FoundEntry(index.package, title, path, line, weight, deprecation, page)


def wanted_names(query: str) -> list[Name]:
    return [name for name in names_in(query) if re.fullmatch(r"[\w$@][\w$@./-]*", name.text)]


def _definitions(indexes: _Numbered, wanted: Name) -> list[_Key]:
    """Those that fit best. Code says `res.send` or `np.where`, so a qualifier need only be like a name."""
    *qualifiers, last = wanted.text.split(".")
    packages = {normalised(name) for index in indexes.values() for name in index.package.modules}
    qualifiers = [each for each in qualifiers if normalised(each) not in {*packages, "self", "this"}]
    graded: dict[_Key, tuple[bool, int, float]] = {}
    explained: dict[_Key, float] = {}
    for number, index in indexes.items():
        rows = index.rows(
            "SELECT name, kind, entry, weight, has_prose FROM names JOIN entries ON id = entry "
            "WHERE key = ? AND kind != ?",
            (wanted.key, TITLE),
        )
        for text, kind, row, weight, has_prose in rows:
            *owners, own = text.split(".")
            worth = weight - _COST_PER_OWNER * len(owners)
            points = agreement(wanted, [Name(text, kind)])
            is_alike = all(any(is_like(each, owner) for owner in owners) for each in qualifiers)
            if points or (kind == ENTRY and is_alike):
                grade = own == last, points if "." in wanted.text else 0, worth
                graded[number, row] = max(grade, graded.get((number, row), grade))
            if has_prose and kind == ENTRY and own == last:
                explained[number, row] = max(worth, explained.get((number, row), worth))
    best = nlargest(_DEFINITIONS_A_NAME, graded, key=graded.__getitem__)
    best = [key for key in best if graded[key][:2] == graded[best[0]][:2]]
    # An override or a stub leaves its explanation to a namesake.
    if best and explained.keys().isdisjoint(best):
        best += nlargest(1, (key for key in explained if key[0] == best[0][0]), key=explained.__getitem__)
    return best


def is_like(short: str, name: str) -> bool:
    """As `res` is like `Response`, `df` like `DataFrame`, and `client` like `AsyncClient`."""
    short, name = short.casefold(), name.casefold()
    letters = iter(name)
    return name.endswith(short) or (short[:1] == name[:1] and all(letter in letters for letter in short))


def _overview(indexes: _Numbered) -> Iterator[_Key]:
    for number, index in indexes.items():
        name = index.package.name
        rows = index.rows(
            "SELECT id FROM entries WHERE title IN (?, ?) OR instr(title, ?) = 1 LIMIT 4",
            (name, (*index.package.modules, name)[0], f"{name} README"),
        )
        yield from ((number, row) for (row,) in rows)


def _weights(indexes: Collection[PackageIndex], terms: list[Term]) -> dict[Term, float]:
    """By how rare each is in all the indexes together, so that their scores can be compared."""
    counts = dict.fromkeys(weigh(terms, 1, lambda term: 1), 0)
    for index in indexes:
        with index.open() as db:
            for term in counts:
                expression = expression_of(term, index.about.languages)
                counts[term] += db.execute("SELECT count(*) FROM words(?)", (expression,)).fetchone()[0]
    return weigh(terms, sum(index.about.passages for index in indexes), counts.__getitem__)


def _by_words(indexes: _Numbered, query: str, is_strict: bool) -> dict[_Key, float]:
    indexes = {number: index for number, index in indexes.items() if index.about.passages}
    terms = terms_of(query)
    if not (weights := _weights(indexes.values(), terms)):
        return {}
    least_terms = max(min(len(terms), 2), len(terms) / 2) if is_strict else 0
    scored = []
    for number, index in indexes.items():
        needles = {language: needles_of(weights, language) for language in index.about.languages}
        rows = index.rows(
            "SELECT best.*, weight, language FROM (SELECT rowid AS row, context, heading, body FROM words(?) "
            "ORDER BY rank LIMIT ?) AS best JOIN entries ON id = row / ?",
            (
                " OR ".join(expression_of(term, index.about.languages) for term in weights),
                max(_CANDIDATES // len(indexes), _LEAST_CANDIDATES_AN_INDEX),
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
