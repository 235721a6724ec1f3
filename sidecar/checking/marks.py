"""Telling citation marks from other brackets, such as lists, indexes and intervals."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from sidecar.checking.languages import stop_words
from sidecar.checking.markdown import CODE

_NUMBER = r"[1-9]\d{0,2}"
_SOURCE = r"(?i:sources?|quellen?|fuentes?|fontes?|источник|来源)[: #]{0,2}"
_NUMBERS = rf"{_NUMBER}(?:(?:[,，;] ?|[-–]| and )(?:{_SOURCE})?{_NUMBER}){{0,9}}"
_TARGET = r"\((?:[^\s()]|\([^\s()]{0,99}\)){1,500}+\)"
# What OpenAI's models write for their own tools: 【2†L1-L3】, and runs of private-use characters.
_VENDOR = r"【\d{1,3}(?::\d{1,3})?†[^【】\n]{0,80}】|\ue200cite\ue202[\w\ue202-]{1,300}\ue201"
_ONE = (
    rf"(?:{_VENDOR}|\[\[{_NUMBERS}\]\]{_TARGET}|\[\^?(?:{_SOURCE})?{_NUMBERS}\](?:{_TARGET})?"
    rf"|【(?:{_SOURCE})?{_NUMBERS}】|[(（]{_SOURCE}(?:{_NUMBERS}|\[{_NUMBERS}\])[)）])"
)
_RUN = rf"{_ONE}(?:,? ?{_ONE}){{0,19}}+"
CANDIDATE = re.compile(rf"[ \t]?(?:\({_RUN}\)|{_RUN})")

_PLAIN = re.compile(r"[\[\]()\d\s,;–-]+")
_LAST_WORD = re.compile(r"[\w'’]+$")
_ENDS_CLAUSE = re.compile(
    r"[*_]{0,3}(?:\s*$|[ \t]*[\r\n|]|[.,;:!?…](?!\w)|[。，；！？]| (?:and|but|while)\b)"
)
# After these words the brackets are part of the sentence: "according to [2]", "it returns [1]".
_BEFORE_A_SOURCE = re.compile(r"(?i)to|in|by|from|per|and|or|both|see|sources?|references?")
_BEFORE_A_VALUE = re.compile(
    r"""(?ix) of|at|on|as|with|for|into|than|like|between|not|the|an?
      | is|are|was|were|be|becomes?|equals?|gets?|got|ha(?:s|ve)|uses?|pass|try|contains?|holds?
      | (?:return|print|yield|output)(?:s|ed)?|gives?|gave|produces?|leaves
      | (?:list|array|vector|tensor|shape|interval|range|value|element)s?|index|indices"""
)

# certain   a citation, which the sentence can do without
# likely    "... [1, 2].", which is one if source 1 or 2 turns out to support the sentence
# mention   has to stay, and may name a source: "according to [2]"
# other     has to stay, and names none: "args[2] is"
# list      numbers that the sentence is about
Role = Literal["certain", "likely", "mention", "other", "list"]


class Mark(NamedTuple):
    """A run of brackets, with the space before it."""

    start: int
    end: int
    numbers: list[int]
    role: Role


def marks_in(sentence: str, known: Collection[int], language: str) -> list[Mark]:
    """The brackets of a masked sentence that may be citations of the sources numbered `known`."""
    marks = []
    for match in CANDIDATE.finditer(sentence):
        numbers = _numbers(match[0])
        if re.search(_VENDOR, match[0]):
            role: Role = "certain"
        elif all(n in known for n in numbers):
            role = _role(match, numbers, language)
        else:
            role = "list" if "," in match[0] and _PLAIN.fullmatch(match[0]) else "mention"
        marks.append(Mark(*match.span(), numbers, role))
    plain = [mark for mark in marks if _PLAIN.fullmatch(sentence, mark.start, mark.end)]
    # One list or index in a sentence makes it likely that its other plain brackets are such things too.
    if any(mark.role not in ("certain", "likely") for mark in plain):
        marks = [
            mark._replace(role="mention") if mark in plain and mark.role in ("certain", "likely") else mark
            for mark in marks
        ]
    return [mark for mark in marks if mark.role != "list"]


def _numbers(run: str) -> list[int]:
    labels = re.sub(rf"(?<=\]){_TARGET}|(?::\d+)?†[^】]*|\ue200[^\ue201]*", "", run)
    ranges = re.findall(r"(\d+)(?:[-–](\d+))?", labels)
    return [n for first, last in ranges for n in range(int(first), max(int(first), int(last or 0)) + 1)]


def _role(match: re.Match[str], numbers: list[int], language: str) -> Role:
    """Judged by what stands around the brackets."""
    before = match.string[max(match.start() - 40, 0) : match.start()]
    after = match.string[match.end() : match.end() + 12]
    last = before.rstrip()[-1:]
    word = found[0] if (found := _LAST_WORD.search(before.rstrip())) else ""
    is_plain = bool(_PLAIN.fullmatch(match[0]))
    is_list = is_plain and bool(re.search(r"\d[,;–-]", match[0]))
    if is_list and (numbers != sorted(set(numbers)) or last == "=" or _BEFORE_A_VALUE.fullmatch(word)):
        return "list"
    if not last or last in ":：":
        return "mention"
    if last in "=([{<>+/|\\&^~-–→" or after.startswith(("]", "[", "(")):
        return "other"
    if not is_plain and match[0].lstrip().startswith(("(", "（")):
        return "certain"
    opens_sentence = before.strip() == word and re.match(r",? \w", after)
    if opens_sentence or _BEFORE_A_SOURCE.fullmatch(word) or _BEFORE_A_VALUE.fullmatch(word):
        return "mention"
    if not is_plain:
        return "certain"
    if last in ".!?…。！？":
        return "mention" if re.match(r" ?[a-z\"'`]", after) else "certain"

    ends_clause = _ENDS_CLAUSE.match(after)
    if not match[0][0].isspace():
        # "items[1]" and "Dravik won[1]" cannot be told apart.
        is_index = last in f"{CODE})]*_" or (bool(word) and word[-1].isascii() and not word.isdigit())
        if is_list or not ends_clause:
            return "other"
        return "mention" if is_index else "certain"
    if not ends_clause or (last in ",*" and not before.endswith("**")):
        return "mention"
    if language != "en" and word in stop_words(language):
        return "mention"
    follows_a_fact = word.isdigit() or (word.istitle() and len(word) > 1 and before.strip() != word)
    return "likely" if is_list and not follows_a_fact else "certain"
