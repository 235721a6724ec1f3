"""Dividing a page into parts of a given size, either in its own order or by how well they match a query."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from sidecar.documents.document import Document, Passage
from sidecar.documents.ranking import Prepared
from sidecar.text import shorten

# What a passage needs beyond its text: a gap before it, and the fences of a code block that it cuts.
MARGIN = 16

_LABEL_CHARS = 60
_ENTRY_LEVEL = 100  # Below that of any heading.
_BREAKS = ("\n\n", "\n", " ")


class Span(NamedTuple):
    start: int
    end: int


def place_of(document: Document, anchor: str) -> int | None:
    """Where an anchor leads. As in a browser, its case matters, unless nothing matches exactly."""
    places = [(each.anchor, each.start) for each in document.headings if each.anchor]
    places += [(each.name, each.start) for each in document.anchors]
    exact = (start for name, start in places if name == anchor)
    loose = (start for name, start in places if name.casefold() == anchor.casefold())
    return next(exact, next(loose, None))


def spans_from(text: str, start: int, size: int) -> list[Span]:
    """They cover all from `start` on. Each ends at a paragraph, or else a line or a word, where it can."""
    spans = []
    while len(text) - start > size:
        limit = start + size
        ends = (at + len(gap) for gap in _BREAKS if (at := text.rfind(gap, limit - size // 4, limit)) >= 0)
        spans.append(Span(start, start := next(ends, limit)))
    return [*spans, Span(start, len(text))]


def outline_of(page: Prepared, spans: Sequence[Span], size: int) -> str:
    """The headings and entries of each part after the first, as many levels deep as `size` allows."""
    labels = [(each.level, each.start, each.text) for each in page.document.headings]
    labels += [
        (_ENTRY_LEVEL + len(each.headings), each.start, each.names[-1].text)
        for each in page.passages
        if each.term and each.names
    ]
    later = [
        (level, start, shorten(text, _LABEL_CHARS)) for level, start, text in labels if start >= spans[0].end
    ]

    def written(chosen: Sequence[tuple[int, int, str]]) -> str:
        parts: dict[int, list[str]] = {}
        for _, start, text in sorted(chosen, key=lambda label: label[1]):
            parts.setdefault(bisect_right(spans, start, key=lambda span: span.start), []).append(text)
        return "\n".join(f"Part {number}: {'; '.join(texts)}" for number, texts in parts.items())

    chosen: list[tuple[int, int, str]] = []
    for _, group in groupby(sorted(later), key=lambda label: label[0]):
        level, step = list(group), 1
        # Of a level that does not fit, an even sample still shows roughly where things are.
        while step <= len(level) and len(written(chosen + level[::step])) > size:
            step *= 2
        chosen += level[::step] if step <= len(level) else []
        if step > 1:
            break
    return written(chosen)


def passages_in(page: Prepared, span: Span) -> list[Passage]:
    """Those at its edges are cut to it."""
    first = bisect_right(page.passages, span.start, key=lambda passage: passage.end)
    last = bisect_right(page.passages, span.end - 1, key=lambda passage: passage.start)
    return [
        replace(each, start=max(each.start, span.start), end=min(each.end, span.end))
        for each in page.passages[first:last]
    ]


def batches_of(ranked: Sequence[Passage], size: int) -> list[list[Passage]]:
    """The best that fit in `size`, then the next best, and so on. Each batch is in page order."""
    batches: list[list[Passage]] = []
    free = 0
    for passage in ranked:
        if size_of(passage) > free:
            batches.append([])
            free = size
        excess = max(0, size_of(passage) - size)
        if passage.end - excess > passage.start:
            batches[-1].append(replace(passage, end=passage.end - excess))
        free -= size_of(passage)
    return [sorted(batch, key=lambda passage: passage.start) for batch in batches if batch]


def size_of(passage: Passage) -> int:
    """About how many characters it takes to show, under its heading."""
    return passage.end - passage.start + len("".join(passage.headings[-1:])) + MARGIN
