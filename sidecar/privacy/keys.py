"""The shapes of keys and tokens: the formats that detect-secrets knows, and any long random word."""

import re
from collections.abc import Iterator
from functools import cache

# Every key has a word this long. Most queries have none, and so never load the library.
_LONG_WORD = re.compile(r"[\w+.:=-]{16,500}", re.ASCII)
_VENDORS_PREFIX = re.compile(r"[a-z][a-z\d]{1,9}(?:[-_][a-z\d]{1,8}){0,2}[-_]([A-Za-z\d]{26,})")
_HEX = re.compile(r"(?i)(?=\d*+[a-f])(?:[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_UNBROKEN = re.compile(r"[A-Za-z\d]{16,}")
_SYLLABLES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_DIGITS = re.compile(r"\d+")
_VOWEL = re.compile(r"[aeiouyAEIOUY]")


def may_hold_a_key(text: str) -> bool:
    """If so, `keys_in` may have to load its library, which is too slow for the main loop."""
    return bool(_LONG_WORD.search(text))


def keys_in(text: str, *, known_only: bool = False) -> Iterator[re.Match[str]]:
    """`known_only` asks for a vendor's format, since a URL's path often has a random id that is no secret."""
    harmless: set[str] = set()
    for found in _LONG_WORD.finditer(text):
        word = found[0]
        if word in harmless or text.endswith(("/commit/", "/blob/", "/tree/"), 0, found.start()):
            continue
        has_letters = sum(map(str.isalpha, word)) >= 3
        if has_letters and (
            _has_a_vendors_prefix(word) or (not known_only and _is_random(word)) or _has_a_known_format(word)
        ):
            yield found
        else:
            harmless.add(word)


def _has_a_vendors_prefix(word: str) -> bool:
    """Such as `hf_` or `sk-or-v1-`. After one, less randomness is evidence enough."""
    found = _VENDORS_PREFIX.fullmatch(word.rpartition("=")[2].strip(".:"))
    return bool(found and _is_unlike_words(found[1], piece_letters=4.5, vowel_share=0.3))


def _is_random(word: str) -> bool:
    for run in _UNBROKEN.findall(word):
        if len(run) >= 20 and len(_DIGITS.findall(run)) >= 3:
            return True
        if _is_unlike_words(run, piece_letters=3.1 if len(run) >= 20 else 2.4, vowel_share=0.15):
            return True
    # A key in Base64 has a few signs in it, but fewer than a model's name or a date has.
    is_nearly_unbroken = len(word) >= 32 and sum(map(str.isalnum, word)) >= 0.8 * len(word)
    return bool(_HEX.search(word)) or (
        is_nearly_unbroken and _is_unlike_words(word, piece_letters=2.5, vowel_share=0.1)
    )


def _is_unlike_words(run: str, *, piece_letters: float, vowel_share: float) -> bool:
    """A name such as `getElementsByTagName` is made of longer pieces than random text, with more vowels."""
    pieces, letters = _SYLLABLES.findall(run), sum(map(str.isalpha, run))
    has_few_vowels = letters >= 16 and len(_VOWEL.findall(run)) < vowel_share * letters
    return has_few_vowels or sum(map(len, pieces)) < piece_letters * len(pieces)


def _has_a_known_format(word: str) -> bool:
    return any(rule.search(word) for rule in _rules())


@cache
def _rules() -> list[re.Pattern[str]]:
    """Only the patterns are used. The library's own scan can send a key to its vendor, to verify it."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    detectors: list[type] = list(get_mapping_from_secret_type_to_class().values())
    rules = [rule for each in detectors if issubclass(each, RegexBasedDetector) for rule in each().denylist]
    return [*rules, re.compile(r"AIza[\w-]{35}")]  # Google's, which it lacks.
