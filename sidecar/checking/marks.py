"""Telling a model's citation marks from other brackets, such as lists and indexes."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

_SOURCE = r"(?i:sources?|quellen?|fuentes?|fontes?|источник|来源)[: #]{0,2}"
_NUMBERS = rf"[1-9]\d{{0,2}}(?:(?:[,，;] ?|[-–]| and )(?:{_SOURCE})?[1-9]\d{{0,2}}){{0,9}}"
_TARGET = r"\((?:[^\s()]|\([^\s()]{0,99}\)){1,500}+\)"
BRACKETS = re.compile(
    rf"\[\[{_NUMBERS}\]\]{_TARGET}|\[\^?(?:{_SOURCE})?{_NUMBERS}\](?:{_TARGET})?"
    rf"|【(?:{_SOURCE})?{_NUMBERS}】|[(（]{_SOURCE}{_NUMBERS}[)）]"
)
RUN = re.compile(rf"(?:{BRACKETS.pattern})(?:,? ?(?:{BRACKETS.pattern})){{0,19}}+")

_BARE = re.compile(r"[\[\]\d\s,;–-]+")
_LIST = re.compile(r"\[ ?-?\d++(?:, ?-?\d++)++ ?\]")
_ENDS_CLAUSE = re.compile(r"[*_)\"”]{0,3}(?:\s*$|\s*\||[.,;:!?…](?!\w)|[。，；！？、])")
_ENDS_SENTENCE = re.compile(r"[\W_]*$")
# What stands just before the brackets.
_NAMES_A_SOURCE = re.compile(rf"(?i)(?:^[\W_]*|\b(?:according to|see|in|by|per|from|{_SOURCE}) ?)$")
_INDEXED = re.compile(r"(?:[\[\]]|\b(?:[a-z]|arg[sv]|arr|items|row)|[a-z][._][A-Za-z_]\w*)$")
_TAKES_A_VALUE = re.compile(
    r"(?:=| [<>+→]|(?<![\w-])(?:an?|the|is|becomes|equals|gives|returns|yields|prints)) ?$"
)
_TAKES_A_LIST = re.compile(r"(?i)\b(?:of|as|to|into|with|are|be|gets?|list|array|result|shape|range):? $")


class Citation(NamedTuple):
    """`is_a_noun`: the sentence needs it, as in "According to [2], ..."."""

    start: int
    end: int
    numbers: list[int]
    is_a_noun: bool


def has_lists(text: str, known: Container[int]) -> bool:
    """Whether it has a list of numbers that cannot be a citation. Then its other lists are data too."""
    lists = ([int(n[:9]) for n in re.findall(r"-?\d+", found)] for found in _LIST.findall(text))
    return any(each != sorted(set(each)) or not all(n in known for n in each) for each in lists)


def citations_in(sentence: str, known: Container[int], *, among_lists: bool) -> Iterator[Citation]:
    """The citations of the sources numbered `known`, in a masked sentence."""
    runs = list(RUN.finditer(sentence))
    ends_cited = bool(
        runs and _ENDS_SENTENCE.match(sentence, runs[-1].end()) and not _LIST.match(runs[-1][0])
    )
    has_a_list, has_data = bool(_LIST.search(sentence)), False
    for run in runs:
        before = sentence[max(run.start() - 40, 0) : run.start()]
        ends_clause = bool(_ENDS_CLAUSE.match(sentence, run.end()))
        is_data = _LIST.search(run[0]) and (among_lists or has_data or _TAKES_A_LIST.search(before))
        is_a_noun = bool(_NAMES_A_SOURCE.search(before))
        if not _BARE.fullmatch(run[0]):
            is_citation = True
        elif is_data or _TAKES_A_VALUE.search(before) or _INDEXED.search(before):
            is_citation = False
        elif before[-1:].isspace() or is_a_noun:
            is_citation = ends_clause or not (among_lists or has_a_list)
        else:  # "items[1]" and "for months[1]" look alike, but an index seldom ends a clause.
            is_citation = ends_clause or ends_cited or not before[-1].isascii() or before[-1] in ".!?"
        has_data |= not is_citation
        for one in BRACKETS.finditer(sentence, *run.span()) if is_citation else ():
            if (numbers := _numbers(one[0])) and all(n in known for n in numbers):
                yield Citation(*one.span(), numbers, is_a_noun)


def _numbers(brackets: str) -> list[int]:
    ranges = re.findall(r"(\d+)(?:[-–](\d+))?", brackets.partition("](")[0])
    return [n for first, last in ranges for n in range(int(first), int(last or first) + 1)]
