"""Reducing text to the terms by which a claim and a source can be compared."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sidecar.chat import english

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han
_TOKEN = re.compile(
    rf"(?P<number>\d++(?:[.,:]\d++)*+)(?:st|nd|rd|th)?"
    rf"|(?P<unspaced>[{_UNSPACED}]++)"
    rf"|(?P<word>[^\W\d_{_UNSPACED}]++)(?:['’][a-z]{{1,2}}\b)?"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_ISO_MONTH = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d")
_SUFFIX = re.compile(r"(?<=...)(?:ations?|ments?|ings?|ie[sd]|ions?|e[sd]|ly|(?<!s)s|[ey])$")


class Term(NamedTuple):
    key: str
    kind: Literal["number", "name", "word"]


def terms(text: str) -> Iterator[Term]:
    """The numbers, names and other telling words of `text`, in order."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    for index, token in enumerate(_TOKEN.finditer(text)):
        if number := token["number"]:
            yield Term(_plain_number(number), "number")
        elif run := token["unspaced"]:
            yield from (Term(run[at : at + 2], "word") for at in range(max(len(run) - 1, 1)))
        elif (word := token["word"].casefold()) in english.NUMBERS:
            yield Term(english.NUMBERS[word], "word" if word == "one" else "number")
        elif _is_name(token, first=index == 0):
            yield Term(_key(word), "name")
        elif len(word) > 1 and word not in english.FUNCTION_WORDS:
            yield Term(_key(word), "word")


def held_by(text: str) -> frozenset[str]:
    """Every key that a source bears out, with the other ways in which a claim might put it."""
    keys: set[str] = set()
    initials = ""
    for key, kind in terms(text):
        keys.add(key)
        initials = initials[-3:] + key[0] if kind == "name" else ""
        keys.update(initials[at:] for at in range(len(initials) - 1))
        if kind == "number" and key.count(".") == 2:
            keys.add(key.rpartition(".")[0])
    keys.update(_key(english.MONTHS[int(month) - 1]) for month in _ISO_MONTH.findall(text))
    return frozenset(keys)


def _is_name(token: re.Match[str], *, first: bool) -> bool:
    word = token["word"]
    if word.islower() or len(word) == 1 or word == word.upper() == word.lower():
        return False
    if not word.istitle():
        return True
    if word.lower() in english.FUNCTION_WORDS:
        return word == "May" and not first
    # Where any word would have a capital, only a second one shows that this is a name.
    before = token.string[max(token.start() - 4, 0) : token.start()].rstrip(' *"“')
    if first or before.endswith((":", "|")):
        return token.string[token.end() : token.end() + 2].istitle()
    return True


def _plain_number(number: str) -> str:
    number = _THOUSANDS.sub("", number).replace(",", ".").removesuffix(":00")
    if number.count(".") == 1:
        number = number.rstrip("0").rstrip(".")
    return number.lstrip("0") or "0"


def _stem(word: str) -> str:
    stem = _SUFFIX.sub("", word[:40])
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


_SYNONYMS = {_stem(word): _stem(group[0]) for group in english.SYNONYMS for word in group}


def _key(word: str) -> str:
    stem = _stem(word)
    return _SYNONYMS.get(stem, stem)
