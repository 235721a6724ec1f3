"""Finding the sentences and citation marks of a Markdown answer, in linear time. Code is never prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"[ \t>]*+(?:[-*+] |\d{1,3}[.)] )?(`{3,}+(?!.*`)|~{3,})")
_INDENTED = re.compile(r" {4}|\t")
_LIST_ITEM = re.compile(r"[ \t>]*+(?:[-*+•]|\d{1,3}[.)])[ \t]++")
_HEADING = re.compile(r" {0,3}#{1,6} ")
_TICKS = re.compile(r"`+")

_MARK = r"[\[【]\^?(?:(?i:source) )?\d{1,3}(?:(?:, ?|[-–])\d{1,3}){0,9}[\]】](?:\([^\s()]{1,300}\))?"
_MARKS = re.compile(rf"[ \t]?(?:{_MARK})(?:,? ?{_MARK})*+")
_CODE_OR_LINK = re.compile(r"(?:[A-Za-z]\w*[._(][A-Za-z]\w*|(?<![\w'’])[a-z]|\])$")
_LEADS_TO_A_VALUE = re.compile(r"(?:=|\b(?:is|be|returns?|prints?|gives?|list|array))$")
_END = re.compile(rf"([.!?…]++|[。！？]++)[\"'”’)*_]*+(?: ?{_MARK})*+")
_ABBREVIATION = re.compile(
    r"(?:\b[A-Za-z]|\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|No|vs|approx"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec))$"
)
_BLANK = "\ufffc"  # Stands in for a character of code.


class Sentence(NamedTuple):
    """`masked` is as long as `text`, with its code blanked out."""

    start: int
    text: str
    masked: str
    is_heading: bool


class Mark(NamedTuple):
    start: int
    end: int
    numbers: list[int]


def sentences(text: str) -> Iterator[Sentence]:
    for offset, line in _prose_lines(text):
        masked = _mask_code(line)
        is_heading = bool(_HEADING.match(line))
        start = item.end() if (item := _LIST_ITEM.match(line)) else 0
        for end in (*_sentence_ends(masked, start), len(line)):
            piece = line[start:end]
            left, right = start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
            if left < right:
                yield Sentence(offset + left, line[left:right], masked[left:right], is_heading)
            start = end


def marks(masked: str) -> Iterator[Mark]:
    """Each run of citation marks, with the space before it."""
    for found in _MARKS.finditer(masked):
        start, end = found.span()
        labels = re.findall(r"[\[【]([^\]】]*)", found[0])
        numbers = [int(number) for label in labels for number in re.findall(r"\d+", label)]
        if 0 not in numbers and not _is_something_else(found):
            yield Mark(start, end, numbers)


def _is_something_else(found: re.Match[str]) -> bool:
    """A subscript, a list, or a part of a Markdown reference link."""
    before = found.string[max(found.start() - 40, 0) : found.start()]
    after = found.string[found.end() : found.end() + 1]
    if not found[0].startswith("["):
        return bool(_LEADS_TO_A_VALUE.search(before))
    if not before:
        return after == ":"
    follows_word = before[-1].isascii() and before[-1].isalnum()
    return bool(_CODE_OR_LINK.search(before)) or (follows_word and after in (" ", "=", ")"))


def _prose_lines(text: str) -> Iterator[tuple[int, str]]:
    offset, fence, in_list, in_paragraph = 0, "", False, False
    for line in text.split("\n"):
        opener = _FENCE.match(line)
        if fence:
            fence = "" if opener and opener[1].startswith(fence) else fence
        elif opener:
            fence, in_paragraph = opener[1], False
        elif not line.strip():
            in_paragraph = False
        elif in_paragraph or in_list or not _INDENTED.match(line):
            in_list = bool(_LIST_ITEM.match(line)) or (in_list and line[0].isspace())
            in_paragraph = True
            yield offset, line
        offset += len(line) + 1


def _mask_code(line: str) -> str:
    runs = list(_TICKS.finditer(line))
    last_of_width = {len(run[0]): run for run in runs}
    pieces, done, opener = [], 0, None
    for run in runs:
        if opener is None:
            opener = run if last_of_width[len(run[0])] is not run else None
        elif run[0] == opener[0]:
            pieces += [line[done : opener.start()], _BLANK * (run.end() - opener.start())]
            done, opener = run.end(), None
    return "".join(pieces) + line[done:]


def _sentence_ends(masked: str, start: int) -> Iterator[int]:
    for stop in _END.finditer(masked, start):
        after = masked[stop.end() : stop.end() + 2]
        if stop[1][0] in "。！？":
            yield stop.end()
        elif after[:1] == " " and not after[1:].islower():
            before = masked[max(stop.start() - 8, 0) : stop.start()]
            if stop[0] != "." or not _ABBREVIATION.search(before):
                yield stop.end()
