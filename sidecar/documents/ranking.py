"""Choosing the passages that answer a query: by name, by BM25 with headings and phrases, and by meaning."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import TypeVar

from msgspec import Struct

from sidecar.documents.document import Document, Passage
from sidecar.documents.formats import Refresh, read_document
from sidecar.documents.names import Name, agreement, names_in
from sidecar.documents.passages import split
from sidecar.documents.words import Term, is_prefix, language_of, stem, stems_in, terms_of, without_accents
from sidecar.text import MAX_TITLE_CHARS

_SATURATION = 2.0  # BM25's k1.
_LENGTH_EFFECT = 0.6  # BM25's b.
_USUAL_LENGTH = 450  # Of a passage's stems, in characters.
_HEADING_WEIGHT = 0.7
_CONTEXT_WEIGHT = 0.6
_PAIR_WEIGHT = 0.3
_PART_WEIGHT = 0.3
_RANK_DECAY = 0.05
_LAST_DECAYED_RANK = 7  # A longer list is several sources' results in turn.
_ANCHOR_BONUS = 1.3
_LISTING_SHARE = 0.3
_WORDS_WEIGHT = 0.1  # What the best match by words gains, beside a closeness of at most 1.
_LEAST_RELEVANCE = 0.35
LEAST_CLOSENESS = 0.4  # Something is always nearest in meaning. Below this, it is rarely on the same subject.

_LINK_TARGET = re.compile(r"\]\([^()\s]{1,2000}\)")

_Found = TypeVar("_Found")

Spot = tuple[int, int]
"""The index of a page, and that of one of its passages."""


class Stems(Struct, frozen=True, array_like=True, gc=False):
    """A passage's words, with a space on both sides of each, so that `str.count` finds words and phrases.

    `heading` is the nearest one, and `context` holds the outer headings and the document's title.
    """

    context: str
    heading: str
    body: str

    def holds(self, needle: str) -> bool:
        return needle in self.body or needle in self.heading or needle in self.context


class Prepared(Struct, frozen=True):
    """A document that is ready to be ranked. `stems` has one entry for each passage."""

    document: Document
    passages: tuple[Passage, ...]
    stems: tuple[Stems, ...]
    language: str = "en"


def prepare(body: bytes, content_type: str, name: str = "") -> Prepared | Refresh:
    """All the slow work on a page or a file. Run it in a worker."""
    document = read_document(body, content_type, name)
    return prepare_document(document) if isinstance(document, Document) else document


def prepare_document(document: Document, label: str = "", language: str | None = None) -> Prepared:
    """The words of `label`, such as a file's name, count like those of the title."""
    passages = split(document)
    title = document.title[:MAX_TITLE_CHARS]
    language = language or language_of(document.text)
    stems_of_line = cache(partial(joined_stems, language=language))  # Many passages share their headings.
    stems = (
        Stems(
            stems_of_line(" ".join(dict.fromkeys([label, title, *labels[:-1], *_whole_names(each)]))),
            stems_of_line("".join(labels[-1:])),
            joined_stems(document.text[each.start : each.end], language),
        )
        for each in passages
        for labels in [(*each.headings, each.term) if each.term else each.headings]
    )
    return Prepared(document, passages, tuple(stems), language)


def _whole_names(passage: Passage) -> list[str]:
    """They may stand nowhere in the text."""
    return [name.text for name in passage.names if "." in name.text and name.text not in passage.term]


def rank(
    query: str,
    pages: Sequence[Prepared],
    anchors: Sequence[str] = (),
    closeness: Mapping[Spot, float] | None = None,
    folders: Mapping[int, str] | None = None,
) -> list[Spot]:
    """Best first, without repeats or passages that have nothing to do with the query.

    The definition of a name in the query comes first, and the opening of an entry before its later parts.
    `pages` are in the engine's order, and `anchors` are the decoded fragments of its results' URLs.
    `folders` says which pages are from which. A folder is left out if its best is far behind the best of all.
    """
    relevance = blend(points_by_words(query, pages, anchors), closeness or {})
    named = [((n, index), names) for n, index in relevance if (names := pages[n].passages[index].names)]
    folder_of = (folders or {}).get
    kept = {
        None,
        *(folder_of(number) for (number, _), share in relevance.items() if share >= _LEAST_RELEVANCE),
    }
    ranked = [spot for spot in relevance if folder_of(spot[0]) in kept]
    distinct: dict[str, Spot] = {}  # Manuals and mirrors repeat whole paragraphs.
    for number, index in definitions(query, named) + ranked:
        page = pages[number]
        for each in (page.passages[index].opening, index):
            if each is not None:
                passage = page.passages[each]
                distinct.setdefault(page.document.text[passage.start : passage.end].strip(), (number, each))
    return list(distinct.values())


def points_by_words(query: str, pages: Sequence[Prepared], anchors: Sequence[str] = ()) -> dict[Spot, float]:
    """Best first, for the passages that share a word with the query."""

    def count(term: Term) -> int:
        needles = [needle_of(term, page.language) for page in pages]
        return sum(
            stems.holds(needle) for page, needle in zip(pages, needles, strict=True) for stems in page.stems
        )

    weights = weigh(terms_of(query), sum(len(page.stems) for page in pages), count)
    pointed_at = dict(enumerate(anchors))
    scored = {}
    for number, page in enumerate(pages):
        needles = needles_of(weights, page.language)
        for index, (passage, stems) in enumerate(zip(page.passages, page.stems, strict=True)):
            if points := score(stems, needles):
                bonus = _ANCHOR_BONUS if passage.anchor and passage.anchor == pointed_at.get(number) else 1
                bonus *= _LISTING_SHARE if passage.is_listing else 1
                scored[number, index] = points * bonus / (1 + _RANK_DECAY * min(number, _LAST_DECAYED_RANK))
    return dict(sorted(scored.items(), key=lambda each: -each[1]))


def blend(points: Mapping[_Found, float], closeness: Mapping[_Found, float]) -> dict[_Found, float]:
    """Words and meaning together: best first, each with its relevance as a share of the best one's.

    `points` are those for words, best first. A passage without a `closeness` keeps the place that its words
    gave it, so a text that the model cannot read, or had no time for, loses nothing.
    """
    most = max(points.values(), default=0) or 1
    both = {
        each: max(cosine, 0) + _WORDS_WEIGHT * points.get(each, 0) / most
        for each, cosine in closeness.items()
        if each in points or cosine >= LEAST_CLOSENESS
    }
    best = max(both.values(), default=0) or 1
    judged = iter(sorted(both, key=lambda each: -both[each]))
    order = [next(judged) if each in both else each for each in points] + list(judged)
    return {each: (both[each] / best) ** 2 if each in both else points[each] / most for each in order}


def definitions(query: str, ranked: Sequence[tuple[_Found, Iterable[Name]]]) -> list[_Found]:
    """For each name in the query, the passage that defines it. Where several do, the best by words."""
    places = set()
    for wanted in names_in(query):
        points = [agreement(wanted, names) for _, names in ranked]
        if best := max(points, default=0):
            places.add(points.index(best))
    return [ranked[place][0] for place in sorted(places)]


def weigh(terms: list[Term], total: int, count: Callable[[Term], int]) -> dict[Term, float]:
    """What to look for, by how rare it is among `total` passages, of which `count(term)` hold a term.

    The parts of an identifier count a little alone, and neighbours in the query count again side by side.
    """
    shares: dict[Term, float] = {(word,): _PART_WEIGHT for term in terms for word in term}
    shares |= {left + right: _PAIR_WEIGHT for left, right in pairwise(terms)}
    shares |= dict.fromkeys(terms, 1.0)
    return {
        term: share * math.log(1 + (total - found + 0.5) / (found + 0.5))
        for term, share in shares.items()
        if (found := min(count(term), total))
    }


def score(stems: Stems, needles: dict[str, float]) -> float:
    length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(stems.body) / _USUAL_LENGTH
    points = 0.0
    for needle, weight in needles.items():
        count = stems.body.count(needle) / length
        count += _HEADING_WEIGHT * (needle in stems.heading) + _CONTEXT_WEIGHT * (needle in stems.context)
        points += weight * count / (count + _SATURATION)
    return points


def needles_of(weights: dict[Term, float], language: str) -> dict[str, float]:
    """Where two forms of a word have one stem, it keeps the greater weight."""
    return {needle_of(term, language): weights[term] for term in sorted(weights, key=weights.__getitem__)}


def needle_of(term: Term, language: str) -> str:
    """The term as it stands in the `Stems` of a document in that language."""
    return f" {' '.join(stem(word, language) for word in term)}{'' if is_prefix(term) else ' '}"


def joined_stems(text: str, language: str = "en") -> str:
    text = _LINK_TARGET.sub(" ", text)
    stems = stems_in(text, language)
    if language != "en" and not text.isascii():
        # A stemmer needs the accents, so a word that is typed without them may get another stem.
        stems += sorted({*stems_in(without_accents(text), language)} - {*stems})
    return f" {' '.join(stems)} "
