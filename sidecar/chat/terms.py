"""Reducing text to the terms by which a claim and a source can be compared."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from sidecar.chat import english

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han
_NUMBER = r"\d++(?:[.,:]\d++)*+"
_TOKEN = re.compile(
    rf"(?P<number>{_NUMBER})(?:st|nd|rd|th)?"
    rf"|(?P<unspaced>[{_UNSPACED}]++)"
    rf"|(?P<word>[^\W\d_{_UNSPACED}]++)(?:['’][a-z]{{1,2}}\b)?"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_ISO_MONTH = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d")
_SUFFIX = re.compile(
    r"(?<=...)(?:ations?|ments?|ings?|ie[sd]|ions?|[eo]r(?:s|ed|ing)?|e[sd]|ly|(?<!s)s|[ey])$"
)
_VERB_FOLLOWS = re.compile(r" (?:is|was|has|had|will|won|wrote|built|made|[a-z]{3,}ed)\b")
_COMMON_ENDING = re.compile(r"(?:s|ing|ly|tion|ment|[ae]nce|ity|age)$")
_NUMBERED_NAME = re.compile(r"\b([a-z]?[A-Z][A-Za-z]*+) ?(\d{1,3})(?!\d)")
_RANGE = rf"(?<![\d.,:]){_NUMBER}(?:(?: ?[-–] ?| to | and ){_NUMBER})?"
_CURRENCY = r"[$£€¥₹元円]|USD|EUR|GBP|JPY"
_AMOUNTS = {
    "money": re.compile(
        rf"(?i)(?:{_CURRENCY}) ?{_RANGE}|{_RANGE} ?(?:[mb]illion )?(?:[美欧日]?(?:{_CURRENCY})|dollar|euro)"
    ),
    "percent": re.compile(rf"(?i){_RANGE} ?(?:[%％]|per ?cent|prozent|pour cent|por ciento)"),
}
_HYPHENATED = re.compile(r"\b([A-Za-z]++)-([a-z]++)")
_ROOT_LETTERS = 6
_DENIAL = re.compile(r"(?i)(?:\b(?:not|never|cannot|no longer)|n['’]t) (?!only|just)((?:[^\W\d]++ ?){1,3})")


class Term(NamedTuple):
    key: str
    kind: Literal["number", "name", "word", "light"]

    @property
    def is_fact(self) -> bool:
        return self.kind in ("number", "name")


def terms(text: str) -> Iterator[Term]:
    """The numbers, names and other telling words of `text`, in order."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    for index, token in enumerate(_TOKEN.finditer(text)):
        if number := token["number"]:
            yield Term(_plain_number(number), "number")
        elif run := token["unspaced"]:
            yield from (Term(run[at : at + 2], "word") for at in range(max(len(run) - 1, 1)))
        elif (word := token["word"].casefold()) in english.NUMBERS:
            yield Term(english.NUMBERS[word], "light" if word == "one" else "number")
        elif _is_name(token, first=index == 0):
            yield Term(_key(word), "name")
        elif len(word) > 1 and word not in english.FUNCTION_WORDS:
            yield Term(_key(word), "light" if word in _LIGHT else "word")


def held_by(text: str) -> frozenset[str]:
    """Every key that a source bears out, with the other ways in which a claim might put it."""
    keys: set[str] = set()
    initials = ""
    for key, kind in terms(text):
        keys.update((key, key[:_ROOT_LETTERS] + "-"))
        initials = initials[-3:] + key[0] if kind == "name" else ""
        keys.update(initials[at:] for at in range(len(initials) - 1))
        if kind == "number" and key.count(".") == 2:
            keys.add(key.rpartition(".")[0])
    keys.update(_key(english.MONTHS[int(month) - 1]) for month in _ISO_MONTH.findall(text))
    keys.update(_key(f"{first}{second}".lower()) for first, second in _HYPHENATED.findall(text))
    for pattern, words in english.IMPLIED.items():
        if re.search(pattern, text, re.IGNORECASE):
            keys.update(_key(word.lower()) for word in words.split())
    return frozenset(keys)


def is_held(term: Term, held: frozenset[str]) -> bool:
    """A name or a number must be there exactly. For a word, one from the same root will do."""
    return term.key in held or (not term.is_fact and f"{term.key[:_ROOT_LETTERS]}-" in held)


def denied_in(text: str) -> set[str]:
    """The keys that `text` has only after a "not"."""
    denied = {term.key for words in _DENIAL.findall(text) for term in islice(terms(words), 1)}
    return denied and denied - {term.key for term in terms(_DENIAL.sub("", text))}


def amounts(text: str) -> set[tuple[str, str]]:
    """The numbers that are sums of money or percentages, since 35 km is no evidence for $35."""
    return {
        (unit, _plain_number(number))
        for unit, pattern in _AMOUNTS.items()
        for amount in pattern.findall(text)
        for number in re.findall(_NUMBER, amount)
    }


def numbered_names(text: str) -> set[tuple[str, str]]:
    """Such as ("pixel", "9"). A date is none."""
    found = {(_key(name.lower()), number) for name, number in _NUMBERED_NAME.findall(text)}
    return {(name, number) for name, number in found if name not in _MONTH_KEYS}


def _is_name(token: re.Match[str], *, first: bool) -> bool:
    word = token["word"]
    if word.islower() or len(word) == 1 or word == word.upper() == word.lower():
        return False
    if not word.istitle():
        return True
    if word.lower() in english.FUNCTION_WORDS:
        return word == "May" and not first
    # Where any word would have a capital, only a second one, or a verb, shows that this is a name.
    before = token.string[max(token.start() - 4, 0) : token.start()].rstrip(' *"“')
    if first or before.endswith((":", "|")):
        is_subject = bool(_VERB_FOLLOWS.match(token.string, token.end())) and not _COMMON_ENDING.search(word)
        is_known = word.lower() in _LIGHT
        return token.string[token.end() : token.end() + 2].istitle() or (is_subject and not is_known)
    return True


def _plain_number(number: str) -> str:
    number = _THOUSANDS.sub("", number).replace(",", ".").removesuffix(":00")
    if number.count(".") == 1:
        number = number.rstrip("0").rstrip(".")
    return number.lstrip("0") or "0"


def _stem(word: str) -> str:
    stem = _SUFFIX.sub("", word[:40])
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


_LIGHT = frozenset(
    form
    for word in english.LIGHT_WORDS
    for form in (
        word,
        f"{word}s",
        f"{word}ly",
        *(word.removesuffix("e") + end for end in ("ed", "ing", "est")),
    )
)
_SYNONYMS = {_stem(word): _stem(group[0]) for group in english.SYNONYMS for word in group}


def _key(word: str) -> str:
    stem = _stem(word)
    return _SYNONYMS.get(stem, stem)


_MONTH_KEYS = frozenset(map(_key, english.MONTHS))
