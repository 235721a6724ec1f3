"""The shapes of keys and tokens: the rules of detect-secrets, and any long random word."""

import re
from functools import cache
from itertools import pairwise

# Every key has a word this long. Most queries have none, and so never load the library.
_LONG_WORD = re.compile(r"\S{16,500}")
_TOKEN = re.compile(r"[A-Za-z0-9_+-]{20,}")
_LEAST_SWITCHES = 0.35


def may_hold_secret(text: str) -> bool:
    return bool(_LONG_WORD.search(text))


def long_words_in(text: str) -> list[str]:
    return _LONG_WORD.findall(text)


def secrets_in(text: str) -> list[str]:
    return [*known_secrets_in(text), *filter(_is_random, _TOKEN.findall(text))]


def known_secrets_in(text: str) -> list[str]:
    """Only those of a known vendor or format. A URL's path often has a random id that is no secret."""
    if not may_hold_secret(text):
        return []
    return [found[0].strip() for rule in _rules() for found in rule.finditer(text)]


@cache
def _rules() -> list[re.Pattern[str]]:
    """Only the patterns are used. The library's own scan can send a key to its vendor, to verify it."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    detectors: list[type] = list(get_mapping_from_secret_type_to_class().values())
    return [rule for each in detectors if issubclass(each, RegexBasedDetector) for rule in each().denylist]


def _is_random(word: str) -> bool:
    """Random text switches between capitals, small letters and digits more often than a name does."""
    kinds = [(letter.isupper(), letter.isdigit()) for letter in word if letter.isalnum()]
    switches = sum(one != other for one, other in pairwise(kinds))
    return len(set(kinds)) == 3 and switches >= _LEAST_SWITCHES * len(kinds)
