"""Reading numbers as people write them: with separators, with a scale such as "million", or in words."""

import re
import unicodedata
from collections.abc import Iterator

_DIGITS = (
    r"\d{1,3}(?:[ \u00a0\u202f\u2009'’_]\d{3}(?!\d))++(?:[.,]\d++)?|\d++(?:[.,]\d++)*+(?:[eE][-+]?\d{1,2}\b)?"
)
_SCALES = {
    "k": 1e3, "thousand": 1e3, "万": 1e4, "m": 1e6, "million": 1e6, "mio": 1e6, "亿": 1e8, "億": 1e8,
    "b": 1e9, "bn": 1e9, "billion": 1e9, "milliard": 1e9, "trillion": 1e12, "%": 0.01, "percent": 0.01,
    "per cent": 0.01,
}  # fmt: skip
NUMBER = re.compile(
    rf"(?P<digits>{_DIGITS})(?: ?(?P<scale>(?i:{'|'.join(_SCALES)}))(?:s|e|en)?(?![A-Za-z]))?"
)
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_UNITS += " sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_WORDS = (
    {word: n for n, word in enumerate(_UNITS.split())}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
    | {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
    | {"twice": 2, "dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
)
_IN_WORDS = re.compile(r"\b(?:{0})(?:[ -](?:{0})){{0,4}}\b".format("|".join(_WORDS)))
_MOST_DIGITS = 40


def readings(digits: str, scale: str = "") -> list[float]:
    """Each value that it may stand for: 2.962 is nearly three in English, and thousands in German."""
    digits = re.sub(r"[\s'’_]", "", digits)[:_MOST_DIGITS]
    values = [
        float(digits.replace(group, "").replace(point, "."))
        for group, point in (",.", ".,")
        if re.fullmatch(
            rf"(?:\d+|[1-9]\d{{0,2}}(?:\{group}\d{{2,3}})*\{group}\d{{3}})(?:\{point}\d+)?(?:[eE][-+]?\d+)?",
            digits,
        )
    ]
    factor = _SCALES.get(scale.lower(), 1)
    return list(dict.fromkeys([*values, *(float(f"{value * factor:.12g}") for value in values if scale)]))


def in_words(text: str) -> Iterator[float]:
    for phrase in set(_IN_WORDS.findall(text.lower())):
        total = 0
        for value in (_WORDS[word] for word in re.split("[ -]", phrase)):
            total = (total or 1) * value if value >= 100 else total + value
            yield from (value, total)


def with_ascii_digits(text: str) -> str:
    return re.sub(r"[^\D0-9]", lambda digit: str(unicodedata.decimal(digit[0])), text)
