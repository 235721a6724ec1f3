"""One page of a PDF as lines of text. PDFium finds the characters, and their places tell the rest.

Asking for a place costs more than reading ten characters, so only the lines that may need it are measured.
"""

import math
import re
import unicodedata
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

# PDFium's stand-in for a hyphen at the end of a line, which it joins to the next.
LINE_END_HYPHEN = "\ufffe"

_LINE = re.compile(r"[^\r\n]+")
_PROSE = re.compile(r"(?: [a-z]+){6}")
_WORD = re.compile(r"\S+")
_DIGIT = re.compile(r"\d")
_WITH_DIGIT = re.compile(r"(?<!\S)(?=\S*\d)\S{2,40}(?!\S)")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MIN_COLUMNS = 3  # With fewer, the order of the words says it all.
_MAX_COLUMNS = 40
_SPARSE = 1.15
_MIN_ALIGNED_SHARE = 0.8
# These are in heights of a line.
_USUAL_PITCH = 0.41  # The width of a character of prose.
_CELL_GAP = 0.9
_WORD_GAP = 0.2
_SHIFT = 0.12


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


class Piece(NamedTuple):
    """A cell, a character or a form's value, with its place."""

    text: str
    box: Box
    field: str = ""


def lines_of(page: pdfium.PdfTextPage, values: list[Piece]) -> list[str]:
    """`values` are those of the page's form. Each goes where it stands, or else last, under its name."""
    characters = _Characters(page)
    lines: list[str] = []
    rows: list[list[Piece]] = []
    for line in _LINE.finditer(characters.text):
        beside = characters.values_beside(line, values)
        values = [each for each in values if each not in beside]
        if _RIGHT_TO_LEFT.search(line[0]):
            cells, text = [], " ".join([characters.in_reading_order(line), *(each.text for each in beside)])
        elif beside:
            cells = sorted(characters.cells(line, always=True) + beside, key=lambda cell: cell.box.left)
            cells, text = [], " ".join(cell.text for cell in cells)
        elif ". . ." in line[0] or "....." in line[0]:  # A table of contents.
            cells, text = [], line[0]
        else:
            cells = characters.cells(line, always=bool(rows))
            text = cells[0].text if cells else characters.with_shifts(*line.span())
        # A row with one value is told from a caption by standing outside the first column.
        if len(cells) > 1 or (cells and rows and cells[0].box.left > rows[-1][0].box.right):
            rows.append(cells)
        else:
            lines += [*_table(rows), text.replace("   ", " ").replace("  ", " ")]
            rows = []
    return [*lines, *_table(rows), *(f"{each.field}: {each.text}".removeprefix(": ") for each in values)]


class _Characters:
    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self._page, self._rectangle = page.raw, pdfium.raw.FS_RECTF()
        self.text: str = page.get_text_range()
        if len(self.text) != (count := page.count_chars()):  # Then its offsets are not those of the places.
            codes = (pdfium.raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self.text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        self.text = self.text.replace("\x02", LINE_END_HYPHEN)
        self._sparse_lines = self._measure_lines()

    def _measure_lines(self) -> set[int]:
        """Joins what PDFium broke at a wide gap, and returns where the lines with wide gaps start."""
        pitches: dict[int, float] = {}
        of_prose, pieces = [], list[tuple[int, str]]()
        start, previous = 0, Box(0, 0, 0, 0)
        for line in _LINE.finditer(self.text):
            first, last = self.box(line.start()), self.box(line.end() - 1)
            goes_on = (
                previous.bottom < first.top - first.height / 3 < previous.top and first.left > previous.left
            )
            pitch = (last.right - first.left) / (first.height * len(line[0]) or 1)
            pitches[start := start if goes_on else line.start()] = math.inf if goes_on else pitch
            if _PROSE.search(line[0]) and pitch < 2 * _USUAL_PITCH and LINE_END_HYPHEN not in line[0]:
                of_prose.append(pitch)
            written = pieces[-1][0] if pieces else 0
            gap = self.text[written : line.start()]
            pieces.append((line.end(), (" " * len(gap) if goes_on else gap) + line[0]))
            previous = last
        self.text = "".join(text for _, text in pieces)
        most = _SPARSE * (median(of_prose) if len(of_prose) >= 3 else _USUAL_PITCH)
        return {start for start, pitch in pitches.items() if pitch > most}

    def box(self, index: int) -> Box:
        pdfium.raw.FPDFText_GetLooseCharBox(self._page, index, box := self._rectangle)
        return Box(box.left, box.bottom, box.right, box.top)

    def values_beside(self, line: re.Match[str], values: list[Piece]) -> list[Piece]:
        if not values:
            return []
        box = self.box(line.end() - 1)
        return [each for each in values if each.box.bottom <= (box.bottom + box.top) / 2 <= each.box.top]

    def cells(self, line: re.Match[str], *, always: bool) -> list[Piece]:
        """The line, divided at its wide gaps. It is not measured if it looks like prose."""
        if not always and (" " not in line[0] or line.start() not in self._sparse_lines):
            return []
        spans: list[tuple[int, int, Box]] = []
        for word in _WORD.finditer(self.text, *line.span()):
            first, last = self.box(word.start()), self.box(word.end() - 1)
            start, box = word.start(), first
            if spans and first.left - spans[-1][2].right <= _CELL_GAP * max(
                first.height, spans[-1][2].height
            ):
                start, _, box = spans.pop()
            spans.append((start, word.end(), Box(box.left, box.bottom, last.right, box.top)))
        return [Piece(self.with_shifts(start, end), box) for start, end, box in spans]

    def with_shifts(self, start: int, end: int) -> str:
        """Marks what is raised or lowered, or 10⁶ would read as 106."""

        def marked(word: re.Match[str]) -> str:
            at, length = start + word.start(), len(word[0].rstrip(".,;:)")) or 1
            first = self.box(at)
            if not any(_shift(first, self.box(at + each)) for each in {length - 1, length // 2} - {0}):
                return word[0]
            shifts = [_shift(first, self.box(at + each)) for each in range(len(word[0]))]
            runs = groupby(zip(shifts, word[0], strict=True), key=lambda pair: pair[0])
            return "".join(sign + "".join(char for _, char in run) for sign, run in runs)

        text = self.text[start:end]
        return _WITH_DIGIT.sub(marked, text) if _DIGIT.search(text) else text

    def in_reading_order(self, line: re.Match[str]) -> str:
        """PDFium's order is right for some writers of PDFs and not for others, but the places always are."""
        places = [Piece(self.text[at], self.box(at)) for at in range(*line.span())]
        places = [each for each in places if each.box.right > each.box.left or not each.text.isspace()]
        glyphs: list[Piece] = []
        for box, same in groupby(
            places, key=lambda each: each.box
        ):  # A ligature has one box for its letters.
            glyphs.append(Piece("".join(each.text for each in same), box))
        glyphs.sort(key=lambda glyph: glyph.box.left + glyph.box.right)
        height = max((glyph.box.height for glyph in glyphs), default=0)
        seen = [glyph.text for glyph in glyphs[:1]]
        for left, right in pairwise(glyphs):
            seen += (
                [" ", right.text] if right.box.left - left.box.right > _WORD_GAP * height else [right.text]
            )
        return " ".join(unicodedata.normalize("NFKC", _logical(seen)).split())


def _shift(base: Box, box: Box) -> str:
    if not 0 < box.height < 0.92 * base.height or abs(box.bottom - base.bottom) > base.height:
        return ""
    if box.bottom - base.bottom > 2 * _SHIFT * base.height:
        return "^"
    return "_" if base.bottom - box.bottom > _SHIFT * base.height / 4 else ""


def _logical(seen: list[str]) -> str:
    """From glyphs as seen, left to right, to reading order. Numbers and Latin words always run rightwards."""
    kinds = "".join(map(_direction, seen))
    is_reversed = kinds.count("R") >= kinds.count("L")
    if is_reversed:
        seen, kinds = seen[::-1], kinds[::-1]
    runs = re.finditer(r"[LD](?:[LDnw]*L|(?:n?D)*)[LD]*" if is_reversed else r"R(?:[Rnw]*R)?", kinds)
    for run in runs:
        seen[run.start() : run.end()] = seen[run.start() : run.end()][::-1]
    return "".join(seen)


def _direction(glyph: str) -> str:
    if _RIGHT_TO_LEFT.match(glyph) and not glyph.isdigit():
        return "R"
    return "L" if glyph.isalpha() else "D" if glyph.isdigit() else "w" if glyph.isspace() else "n"


def _table(rows: list[list[Piece]]) -> list[str]:
    """Each cell goes under the cell of the fullest row that it overlaps most, so that gaps stay gaps."""
    if not rows:
        return []
    fullest = max(rows, key=len)
    lines, fits = [], list[bool]()
    for row in rows if _MIN_COLUMNS <= len(fullest) <= _MAX_COLUMNS else ():
        texts, free = [""] * len(fullest), 0
        for number, cell in enumerate(row):
            overlaps = [_overlap(cell.box, column.box) for column in fullest]
            place = max(range(free, len(fullest) - len(row) + number + 1), key=overlaps.__getitem__)
            texts[place], free = cell.text, place + 1
            if row is not fullest:
                fits.append(
                    sum(each > 0 for each in overlaps) <= 1 and overlaps[place] > -cell.box.height * 4
                )
        lines.append(f"| {' | '.join(texts)} |")
    # Justified prose has wide gaps too, but they do not line up.
    if len(fits) < 2 or sum(fits) < _MIN_ALIGNED_SHARE * len(fits):
        return [" ".join(cell.text for cell in row) for row in rows]
    return [lines[0], f"|{'---|' * len(fullest)}", *lines[1:]]


def _overlap(one: Box, other: Box) -> float:
    return min(one.right, other.right) - max(one.left, other.left)
