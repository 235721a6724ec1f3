"""The numbers and versions of an answer that no source holds, and that were not computed from one."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import permutations

# Numbers that state no fact.
_NO_FACT = re.compile(
    r"""(?x)
      ^[\W_]* (?:[^\W\d]+\ )? 1?\d (?: [.:)](?=[\s*_]+\S) | \ \| | \ [-–—]\  ) | \(\d\)  # Step 2:
    | \b[Ll]ines?\ \d+ (?:\D{1,5}\d+)?
    | \[ [\d\s,.;^–-]* \]                                 # data in brackets
    | (?<=\d{4}) [-–/]\d\d\b (?![-/]) | (?<=\d):00        # the ends of 2018-19 and 9:00
    | (?<=[A-Za-z]\ ) \( (?:\w+\ |~)? [\d.,]+ \ ?         # the same in other units: 2,962 m (9,718 ft)
        (?:ft|feet|mi|miles|mph|lbs?|pounds|inches|°[CF]|k?m|kg) \)"""
)
# What stands just before a number.
_IN_A_NAME = re.compile(r"(?:[A-Za-z_]{2}|[A-UW-Za-uw-z_])$")
_VERSIONED = re.compile(r"(?:(?<=\S )[A-Z]\w+ |^(?!The|It|In)[A-Z]\w+ |[Vv]ersion |\b[vV])$")
_ROUGHLY = re.compile(
    r"(?i)(?:\b(?:about|around|roughly|approx\w*|nearly|almost|over|under|than|etwa|rund|environ|unos|ca)\.? "
    r"|[~≈约約] ?)\W?$"
)
_MEASURE = re.compile(
    r"(?i)\b[\w.,]{1,20}?[ -]?(?:(?:second|minute|hour|day|week|year|byte)s?|ms|[kmg]i?b|k[gm])\b"
)
_CONVERSIONS = (7, 12, 24, 60, 1000, 1024, 3600)  # Between units of time and of size.
_ROUNDING = 0.05
_LARGE = 1000
_MOST_OPERANDS = 12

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


class Numbers:
    def __init__(self, known: str) -> None:
        """`known` is all that the model was given."""
        known = with_ascii_digits(known)
        self._values: set[float] = {0, 1}  # "An hour" is 1 hour, and "none" is 0.
        self._versions: set[str] = set()
        for digits, scale in set(NUMBER.findall(known)):
            self._values.update(readings(digits, scale))
            parts = digits.split(".")
            self._versions.update(".".join(parts[:end]) for end in range(1, min(len(parts), 5) + 1))
            # It may also be several numbers, as in a date or a row of values.
            if len(parts) > 2 or re.search("[, ]", digits):
                pieces = re.split("[., ]" if len(parts) > 2 else "[, ]", digits)
                self._values.update(value for piece in pieces for value in readings(piece))
        self._values.update(in_words(known))
        # 2018-19 holds 2019, and 17:00 is 5 pm.
        self._values.update(int(a + b) for a, b in re.findall(r"\b(\d\d)\d\d[-–/](\d\d)\b(?![-/])", known))
        self._values.update(int(hour) - 12 for hour in re.findall(r"\b(1[3-9]|2[0-3]):\d\d", known))
        self._values.update(int(hour) + 12 for hour in re.findall(r"(?i)\b(\d\d?)(?::\d\d)? ?p\.?m", known))

    def missing(self, words: str, nearby: str, quoted: str) -> Iterator[str]:
        """A number that follows from others in the sentence, `nearby` or its quote was not invented."""
        stated = _stated(words)
        plain = with_ascii_digits(stated)
        operands = self._operands(f"{plain} {nearby}")
        measures = self._operands(" ".join(_MEASURE.findall(f"{plain} {quoted}")))
        converted = [value for a in measures for b in _CONVERSIONS for value in (a * b, a / b)]
        for found in NUMBER.finditer(plain):
            digits, before = found["digits"], plain[max(found.start() - 30, 0) : found.start()]
            values = readings(digits, found["scale"] or "")
            if _IN_A_NAME.search(before) or (digits in self._versions and ("." in digits or not values)):
                continue
            if _VERSIONED.search(before) and not found["scale"] and re.fullmatch(r"\d+(\.\d\d?)?", digits):
                # 3.1 is not 3.10, and no version is computed.
                is_held = digits in self._versions or ("." not in digits and values[0] in self._values)
            elif not (is_held := not self._values.isdisjoint(values)):
                is_rounded = _ROUGHLY.search(before) or (max(values, default=0) > _LARGE and found["scale"])
                others = [*converted, *_results(operands, self._operands(quoted))]
                others += self._values if is_rounded else ()
                margin = _ROUNDING if is_rounded else 1e-9
                is_held = any(math.isclose(a, b, rel_tol=margin) for a in values for b in others)
                operands = [*values[:1], *operands][:_MOST_OPERANDS] if is_held else operands
            if not is_held:
                yield stated[found.start() : found.end("digits")]

    def _operands(self, text: str) -> list[float]:
        numbers = NUMBER.findall(with_ascii_digits(text))
        held = [value for number in numbers for value in readings(*number) if value in self._values]
        return [value for value in dict.fromkeys([*held, *in_words(text)]) if value][:_MOST_OPERANDS]


def _stated(words: str) -> str:
    """Without the values of examples. Code states a number if it is no more than that, or is a default."""
    is_a_default = "default" in words.lower()

    def kept(code: re.Match[str]) -> str:
        is_stated = re.fullmatch(r"\W*[\d.,_e+-]+ ?\w{0,3}\W*", code[1]) or is_a_default
        return code[1] if is_stated else " ".join(re.findall(r"(?<=[=@])\d+(?:\.\d+){2}", code[1]))

    return _NO_FACT.sub(" ", re.sub(r"`([^`]*)`", kept, words))


def _results(operands: Sequence[float], quoted: Sequence[float]) -> Iterator[float]:
    yield sum(operands)
    for a, b in permutations(operands, 2):
        yield from (a + b, a - b, a * b, a / b, round(a / b, 1), round(a / b, 2), round(100 * a / b))
    yield from (a * b for a in operands for b in quoted if a != b)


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
