"""Cutting a document into passages along its own structure, and showing any stretch of it as Markdown."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from sidecar.documents.document import Document, Heading, Passage
from sidecar.text import MAX_TITLE_CHARS, shorten

_LEAST_CHARS = 150  # Anything shorter says too little alone, and is joined to what follows.
_USUAL_CHARS = 700
_MOST_CHARS = 1500
_LABEL_CHARS = 120
_ENTRY_CHARS = 4000  # The text does not mark where an entry ends, so it is taken to end within this.
_DEFINITION = "\n: "

# A fence can stand in a quotation or a list item.
_FENCE = re.compile(r"^([ \t>]*(?:(?:[-*+:]|\d+[.)]) +)?)(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n(?:[ \t>]*\n)+")
_TABLE_HEAD = re.compile(r"^[ \t>]*\|.*\n[ \t>]*\|[-:| ]*-[-:| ]*\n", re.MULTILINE)
_TABLE_ROW = re.compile(r"[ \t>]*\|")


class _Fence(NamedTuple):
    """A code block: where it starts and ends, and the lines that open and close it."""

    start: int
    end: int
    opening: str
    closing: str


def split(document: Document) -> tuple[Passage, ...]:
    """The passages cover the whole text, in order, and none runs on past the end of its section."""
    text = document.text
    names = {anchor.start: anchor.name for anchor in reversed(document.anchors)}
    names |= {heading.start: heading.anchor for heading in document.headings if heading.anchor}
    places = sorted(names)
    passages: list[Passage] = []
    for start, body, end, headings in _sections(document):
        entries = list(_entries(text, body, end))
        for first, last in pairwise([start, *_cuts(text, body, end, names), end]):
            # The first passage of a section is reached by the heading that is nearest to its text.
            nearest = bisect_right(places, first if first > start else max(start, body - 1))
            anchor = names[places[nearest - 1]] if nearest else ""
            passages.append(Passage(first, last, headings + _entry_around(entries, first), anchor))
    return tuple(passages)


def text_of(document: Document, start: int, end: int) -> str:
    """Markdown that stands alone: a code block that is cut is fenced again, and a table keeps its header."""
    return next(texts_of(document, [(start, end)]))


def texts_of(document: Document, spans: Iterable[tuple[int, int]]) -> Iterator[str]:
    """`text_of` for each span, in page order. The search for code blocks goes on from where it stopped."""
    text, outside_code = document.text, 0
    for start, end in spans:
        above = bisect_right(document.headings, start, key=lambda heading: heading.start)
        section = document.headings[above - 1].start if above else 0
        before = after = ""
        fences = _fences(text, max(section, outside_code), end)
        outside_code = max(outside_code, text.rfind("\n", outside_code, end))
        for fence in fences:
            if fence.start < start < fence.end:
                before = f"{fence.opening}\n"
            after = f"\n{fence.closing}" if fence.closing else ""
            outside_code = fence.start if fence.closing else max(outside_code, fence.end)
        if not before and _TABLE_ROW.match(text, start):
            block = max(section, text.rfind("\n\n", section, start))
            before = head[0] if (head := _TABLE_HEAD.search(text, block, start)) else ""
        yield before + text[start:end].lstrip("\n").rstrip() + after


def _sections(document: Document) -> Iterator[tuple[int, int, int, tuple[str, ...]]]:
    """Where each starts, where its text begins, where it ends, and the headings above it.

    A heading that is followed at once by a subheading is part of that one's section.
    """
    text = document.text
    trail: list[Heading] = []
    start = body = 0
    for heading in (*document.headings, None):
        end = heading.start if heading else len(text)
        is_outer = heading and (not trail or heading.level > trail[-1].level) and end - start < _USUAL_CHARS
        if start < end and (text[body:end].strip() or not is_outer):
            yield start, min(body, end), end, tuple(shorten(each.text, MAX_TITLE_CHARS) for each in trail)
            start = end
        if heading:
            trail = [*(outer for outer in trail if outer.level < heading.level), heading]
            body = text.find("\n", end, end + _USUAL_CHARS) + 1 or end


def _entries(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Where each entry of a definition list starts, and what it defines, such as an option or a function."""
    while (definition := text.find(_DEFINITION, start, end)) >= 0:
        gap = text.rfind("\n\n", start, definition)
        first = start if gap < 0 else gap + 2
        yield (
            first,
            shorten(text[first:definition].strip().replace("\n", ", ").replace("`", ""), _LABEL_CHARS),
        )
        start = definition + len(_DEFINITION)


def _entry_around(entries: list[tuple[int, str]], start: int) -> tuple[str, ...]:
    """The rest of a long entry would not say what it is about, so the entry's name becomes its heading."""
    index = bisect_right(entries, start, key=lambda entry: entry[0])
    if index and 0 < start - entries[index - 1][0] <= _ENTRY_CHARS:
        return (entries[index - 1][1],)
    return ()


def _cuts(text: str, start: int, end: int, anchors: Container[int]) -> Iterator[int]:
    """Where the second and later passages of a section begin."""
    opened, leads_in = start, False
    for first, last in _pieces(text, start, end):
        piece = text[first:last].strip()
        is_label = _is_label(piece)
        if first - opened < _LEAST_CHARS or leads_in:
            cut = last - opened > _MOST_CHARS
        else:
            cut = first in anchors or is_label or _DEFINITION in piece or last - opened > _USUAL_CHARS
        if cut and first > opened:
            yield first
            opened = first
        leads_in = is_label or piece.endswith(":")


def _is_label(block: str) -> bool:
    """A short line that is no sentence, such as an option's name, opens an entry in a reference."""
    return 0 < len(block) <= _LABEL_CHARS and block[-1] not in ".:;,!?|。" and "\n" not in block


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Paragraphs, code blocks and tables. One that is too long comes as its lines, and then its sentences."""
    for first, last in pairwise([start, *_block_starts(text, start, end), end]):
        if last - first <= _MOST_CHARS:
            yield first, last
            continue
        lines = (first + found.end() for found in re.finditer(r"\n(?=.)", text[first:last]))
        for line_start, line_end in pairwise([first, *lines, last]):
            yield from _sentences(text, line_start, line_end)


def _block_starts(text: str, start: int, end: int) -> Iterator[int]:
    prose = start
    for fence in (*_fences(text, start, end), _Fence(end, end, "", "")):
        for gap in _BLANK_LINES.finditer(text, prose, fence.start):
            if gap.end() < end:
                yield gap.end()
        prose = fence.end


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    from sentencex import get_sentence_boundaries

    while end - start > _MOST_CHARS:
        window = text[start : start + _USUAL_CHARS]
        last_sentence = get_sentence_boundaries("en", window)[-1:]
        size = (last_sentence and last_sentence[0]["start_index"]) or window.rfind(" ") + 1 or len(window)
        yield start, start + size
        start += size
    yield start, end


def _fences(text: str, start: int, end: int) -> Iterator[_Fence]:
    """`closing` is empty, unless the block is still open at `end` and that line is needed to close it."""
    if text.find("```", start, end) < 0 and text.find("~~~", start, end) < 0:
        return  # Most sections have none, and this is many times faster than the pattern.
    opening: re.Match[str] | None = None
    for line in _FENCE.finditer(text, start, end):
        if opening is None:
            opening = line
        elif line[2].startswith(opening[2]) and not line[3].strip():
            yield _Fence(opening.start(), line.end(), opening[0], "")
            opening = None
    if opening:
        yield _Fence(opening.start(), end, opening[0], re.sub(r"[^>\t]", " ", opening[1]) + opening[2])
