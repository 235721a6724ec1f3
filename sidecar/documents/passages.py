"""Cutting a document into passages along its own structure, and showing any stretch of it as Markdown."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from sidecar.documents.document import Document, Heading, Passage, ReferenceEntry
from sidecar.documents.names import ENTRY, Name, names_of_entry, names_of_heading, names_of_items
from sidecar.text import MAX_TITLE_CHARS, shorten

_LEAST_CHARS = 150  # Anything shorter says too little alone, and is joined to what follows.
_USUAL_CHARS = 700
_MOST_CHARS = 1500
_LABEL_CHARS = 120
_DEFINITION = "\n: "
_MAX_NESTING = 4

# A fence can stand in a quotation or a list item.
_FENCE = re.compile(r"^([ \t>]*(?:(?:[-*+:]|\d+[.)]) +)?)(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n(?:[ \t>]*\n)+")
_TABLE_HEAD = re.compile(r"^[ \t>]*\|.*\n[ \t>]*\|[-:| ]*-[-:| ]*\n", re.MULTILINE)
_LINE_OF_CONTENTS = re.compile(r"(?:\. ?){5}\W{0,3}\w{1,5}$", re.MULTILINE)
_TABLE_ROW = re.compile(r"[ \t>]*\|")


class _Fence(NamedTuple):
    """A code block: where it starts and ends, and the lines that open and close it."""

    start: int
    end: int
    opening: str
    closing: str


class _Subject(NamedTuple):
    """What a stretch of text is about: an entry, or else its section, which has no `term`."""

    start: int
    end: int
    term: str
    names: list[Name]


def split(document: Document) -> tuple[Passage, ...]:
    """The passages cover the whole text, in order. None runs on past the end of its section or entry."""
    text = document.text
    anchors = {anchor.start: anchor.name for anchor in reversed(document.anchors)}
    anchors |= {heading.start: heading.anchor for heading in document.headings if heading.anchor}
    entries = [subject for entry in document.entries if (subject := _subject_of(document, entry))]
    for entry in entries:  # Of the anchors that lead to an entry, the one that is its name is the best.
        own = _anchors_within(document, entry.start, entry.start + 1)
        if named := [name.text for name in entry.names if name.text in own]:
            anchors[entry.start] = named[0]
    places = sorted(anchors)
    passages: list[Passage] = []
    for start, body, end, trail in _sections(document):
        headings = tuple(shorten(each.text, MAX_TITLE_CHARS) for each in trail)
        names = [
            name
            for each in trail
            if each.start >= start
            for name in names_of_heading(each.text, _anchors_within(document, each.start, each.start + 1))
        ]
        inside = entries[bisect_left(entries, (body,)) : bisect_left(entries, (end,))]
        openings: dict[tuple[int, str], int] = {}
        for first, last, subjects in _stretches(text, _Subject(start, end, "", names), body, inside):
            subject = subjects[-1]
            terms = tuple(each.term for each in subjects[1:])
            is_entry = bool(subject.term) or any(name.kind >= ENTRY for name in subject.names)
            for cut, next_cut in pairwise([first, *_cuts(text, max(first, body), last, anchors), last]):
                opening = openings.setdefault((subject.start, subject.term), len(passages))
                opens = opening == len(passages)
                # The first passage of a section is reached by the heading that is nearest to its text.
                place = max(start, body - 1, subject.start) if opens else cut
                if not opens and places and places[bisect_right(places, cut) - 1] < first:
                    # The nearest anchor would lead to an entry that has ended.
                    place = max(body - 1, subject.start)
                nearest = bisect_right(places, place)
                own_names = [*(names if cut == start and terms else ()), *(subject.names if opens else ())]
                passage = Passage(
                    cut,
                    next_cut,
                    headings + (terms[:-1] if opens else terms),
                    anchors[places[nearest - 1]] if nearest else "",
                    subject.term if opens else "",
                    (*own_names, *names_of_items(text[cut:next_cut])),
                    opening if is_entry and not opens else None,
                    _is_listing(document, cut, next_cut),
                )
                passages.append(passage)
    return tuple(passages)


def title_of(document: Document, passage: Passage) -> str:
    """Its document and its place there. It is empty if neither has a name."""
    labels = [document.title or "".join(passage.headings[:1]), passage.term or "".join(passage.headings[-1:])]
    return " › ".join(dict.fromkeys(filter(None, labels)))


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


def _sections(document: Document) -> Iterator[tuple[int, int, int, list[Heading]]]:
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
            yield start, min(body, end), end, trail
            start = end
        if heading:
            trail = [*(outer for outer in trail if outer.level < heading.level), heading]
            body = text.find("\n", end, end + _USUAL_CHARS) + 1 or end


def _subject_of(document: Document, entry: ReferenceEntry) -> _Subject | None:
    """Lists of terms also lay out fields, such as "Returns:" or "Joined:", which belong to what is around."""
    terms = [term.strip().removeprefix(": ") for term in document.text[entry.start : entry.body].split("\n")]
    anchors = _anchors_within(document, entry.start, entry.body)
    names = names_of_entry(terms, anchors)
    is_code = any(not name.text.isalpha() for name in names) or "`" in terms[0] or terms[0].endswith(")")
    if terms[-1].endswith(":") or not (anchors or is_code or entry.end - entry.body >= _LEAST_CHARS):
        return None
    return _Subject(entry.start, entry.end, shorten(", ".join(terms).replace("`", ""), _LABEL_CHARS), names)


def _anchors_within(document: Document, start: int, end: int) -> list[str]:
    first, last = (bisect_left(document.anchors, at, key=lambda anchor: anchor.start) for at in (start, end))
    return [anchor.name for anchor in document.anchors[first:last]]


def _stretches(
    text: str, section: _Subject, body: int, entries: list[_Subject]
) -> Iterator[tuple[int, int, list[_Subject]]]:
    """A section, divided wherever an entry starts or ends, with the entries that each stretch is in."""
    subjects, start = [section], section.start
    for entry in (*entries, None):
        limit = entry.start if entry else section.end
        while len(subjects) > 1 and (subjects[-1].end <= limit or not entry or len(subjects) > _MAX_NESTING):
            end = min(subjects[-1].end, limit)
            end = limit - len(text[end:limit].lstrip("\n"))
            if start < end:
                yield start, end, subjects
            start, subjects = max(start, end), subjects[:-1]
        # A heading with no text of its own goes with the first entry.
        if start < limit and (text[max(start, body) : limit].strip() or not entry):
            yield start, limit, subjects
            start = limit
        subjects = [*subjects, entry] if entry else subjects


def _is_listing(document: Document, start: int, end: int) -> bool:
    """Whether it is part of a table of contents or of an index."""
    text = document.text[start:end]
    count = bisect_left(document.links, end) - bisect_left(document.links, start)
    if ". . ." in text or "....." in text:
        count += len(_LINE_OF_CONTENTS.findall(text))
    return count > 0 and 2 * count > sum(line[:1] not in "#" for line in text.split("\n"))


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
        is_scrap = end - first < _LEAST_CHARS and end - opened <= _MOST_CHARS and first not in anchors
        if cut and first > opened and not is_scrap:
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
