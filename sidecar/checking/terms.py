"""Reducing text to the terms by which a claim and a source are compared."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import regex

from sidecar.checking.languages import is_common, negation, stem, stop_words

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}"
_LETTER = rf"[[\p{{L}}\p{{M}}\u200c\u200d]--[{_UNSPACED}]]"
_DIGITS = r"\d{1,3}(?:[\u00a0\u202f\u2009'’]\d{3}(?!\d))++(?:[.,]\d++)?|\d++(?:[.,:]\d++)*+"
_TOKEN = regex.compile(
    r"(?P<flag>(?<![A-Za-z\d)-])--?[A-Za-z][A-Za-z\d_]*+(?:-[A-Za-z\d_]++)*+)"
    r"|(?P<currency>[$£€¥₹] ?)?"
    rf"(?P<number>(?:(?<![A-Za-z\d%)−-])[-−])?v?(?:{_DIGITS}))(?:st\b|nd\b|rd\b|th\b|s\b)?"
    r"(?P<percent> ?(?:[%％]|per ?cent|Prozent|pour cent|por ciento))?"
    r"|(?P<initials>(?:[A-Za-z]\.){2,6}+(?!\w))"
    r"|(?P<identifier>(?=[A-Za-z]*+(?:[_\d]|\.[a-z_]))[A-Za-z_][A-Za-z\d_]*+(?:\.[A-Za-z\d_]++)*+)"
    rf"|(?P<unspaced>[{_UNSPACED}]++)"
    rf"|(?P<word>{_LETTER}++(?:['’](?:t|s|re|ve|ll|d|m)\b)?)",
    regex.VERSION1,
)
_EXAMPLE_VALUE = regex.compile(r"(?<=[ (=])(?:\"[^\"]*\"|'[^']*'|<[^<>]*>)")
_LOWER_CASE_WORD = regex.compile(r"(?<![\w./-])\p{Ll}++(?![\w/]|\.\w)")
_CLAUSE_END = regex.compile(r"[,;:](?:\s|$)|[，；：。()]")
_ISO_MONTH = regex.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d")
# 2018-2019 and 2018-19 are the same years.
_LATER_YEAR = regex.compile(r"\b\d{4}[-–/](\d{4})\b")
_SHORTENED_YEAR = regex.compile(r"\b(\d\d)\d\d[-–/](\d\d)\b(?![-/])")
_YEARS = regex.compile(r"\d{4}[-–/]\d\d(?:\d\d)?$")
_NAME_AND_HYPHEN = regex.compile(r"(?<=\p{L}-)")
_FIRST_OF_PERCENTS = regex.compile(r"\b(\d{1,3}(?:\.\d{1,9})?)(?:[-–]| to | and )\d{1,3}(?:\.\d{1,9})? ?%")
_VERB_FOLLOWS = regex.compile(r" (?:is|was|has|had|will|won|wrote|built|made|[a-z]{3,}ed)\b")
_NOT_A_DENIAL = regex.compile(r"(?i)^\W*(?:no|nein|non|não|нет)[,.!]|\bnot (?:only|just)\b|\bno\. ?(?=\d)")
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {form: month[:3] for month in _MONTH_NAMES.split() for form in (month, month[:3], month[:4])}
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(n) for n, word in enumerate(_COUNTING.split())}
_MAX_WORD_CHARS = 80

Kind = Literal["exact", "name", "word", "common"]


class Term(NamedTuple):
    """An `exact` term is a number, a version, a flag or an identifier."""

    key: str
    kind: Kind


def terms(text: str, language: str) -> Iterator[Term]:
    """The terms of a claim, in order. Backticks enclose its inline code."""
    for index, part in enumerate(text.split("`")):
        if index % 2:
            yield from _code_terms(part, language)
        else:
            for token in _TOKEN.finditer(part):
                yield from _token_terms(token, language)


def keys_held(text: str, language: str) -> set[str]:
    """Every key that a source's text bears out, with the other ways in which a claim may write it."""
    keys: set[str] = set()
    text = text.replace("\\_", "_").replace("\\-", "-")
    for token in _TOKEN.finditer(text):
        keys.update(term.key for term in _token_terms(token, language))
        if word := token["word"]:
            keys.update((word.lower(), _word_key(word, language)))
        elif number := token["number"]:
            keys.update(_other_readings(number, language))
        elif name := token["identifier"] or token["flag"]:
            parts = name.lower().split(".")[:8]
            keys.update(".".join(parts[a:b]) for b in range(len(parts) + 1) for a in range(b))
            keys.update(_word_key(part, language) for part in regex.findall(r"[A-Za-z]+", name))
            keys.update(regex.findall(r"\d+(?:\.\d+)*", name))
    # Manuals write a flag and its opposite as one: --[no-]verify.
    keys.update(f"--{no}{name}" for name in regex.findall(r"--\[no-\]([\w-]+)", text) for no in ("", "no-"))
    keys.update(year[2:] for year in _LATER_YEAR.findall(text))
    keys.update(century + year for century, year in _SHORTENED_YEAR.findall(text))
    keys.update(f"{number}%" for number in _FIRST_OF_PERCENTS.findall(text))
    keys.update(_MONTH_NAMES.split()[int(month) - 1][:3] for month in _ISO_MONTH.findall(text))
    return keys


def lower_case_keys(text: str, language: str) -> set[str]:
    """The words that are written without a capital, and so are probably no names."""
    return {_word_key(word, language) for word in set(_LOWER_CASE_WORD.findall(text))}


def denied_keys(text: str, language: str) -> set[str] | None:
    """The word that each negation bears on, or None if `text` has no negation."""
    pattern = negation(language)
    bounded = pattern.pattern if language in ("zh", "ja") else rf"\b(?:{pattern.pattern})(?![\w-])"
    denied: set[str] | None = None
    for clause in _CLAUSE_END.split(_NOT_A_DENIAL.sub(" ", text).replace("’", "'").replace("`", "")):
        if found := regex.search(rf"(?i)(?<!-){bounded}", clause):
            after = [term.key for term in terms(clause[found.end() :], language)]
            before = [term.key for term in terms(clause[: found.start()], language)]
            denied = (denied or set()) | set(after[:1] or before[-1:])
    return denied


def neighbours(text: str, language: str) -> Iterator[tuple[str, str]]:
    """The keys of each two words that have only a space between them."""
    for first, second in pairwise(_TOKEN.finditer(text)):
        is_pair = first["word"] and second["word"] and text[first.end() : second.start()] == " "
        if is_pair and second["word"].lower() not in stop_words(language):
            yield _word_key(first["word"], language), _word_key(second["word"], language)


def numbers_in_context(text: str, language: str) -> set[tuple[str, str]]:
    """Each number with the word that it counts or the name that it follows: 35 years, Aero 14."""
    pairs = set()
    for first, second in pairwise(_TOKEN.finditer(text)):
        if _YEARS.search(text, max(first.start() - 5, 0), first.end()):
            continue
        if text[first.end() : second.start()] not in (" ", "-", "/"):
            continue
        ends_a_name = _NAME_AND_HYPHEN.match(text, first.start())  # In "COVID-19 cases", 19 counts nothing.
        if (
            first["number"]
            and not ends_a_name
            and second["word"]
            and second["word"].lower() not in stop_words(language)
        ):
            pairs.add((f"# {_word_key(second['word'], language)}", _number_key(first["number"], language)))
        elif second["number"] and first["word"] and first["word"].istitle():
            number = _number_key(second["number"], language)
            if first["word"].lower() not in stop_words(language):
                # The length keeps a day apart from a year: May 2, May 2022.
                pairs.add((f"{_word_key(first['word'], language)} {'#' * len(number)}", number))
    return pairs


def _code_terms(code: str, language: str) -> Iterator[Term]:
    """The command or function must match, and so must any flag. Arguments are often the writer's example."""
    code = _EXAMPLE_VALUE.sub("", code)
    for index, token in enumerate(_TOKEN.finditer(code)):
        is_argument = index >= 2 or "(" in code[: token.start()]
        is_keyword = code.startswith("=", token.end())
        if token["flag"] or is_keyword or not is_argument:
            if token["word"]:
                yield Term(token["word"].lower(), "exact")
            else:
                yield from _token_terms(token, language)
        else:
            yield from (Term(term.key, "common") for term in _token_terms(token, language))


def _token_terms(token: regex.Match[str], language: str) -> Iterator[Term]:
    if word := token["word"]:
        if term := _word_term(word, token, language):
            yield term
    elif number := token["number"]:
        key = _number_key(number, language)
        yield Term(key, "exact")
        # "35 km" is no evidence for 35%.
        if token["percent"]:
            yield Term(f"{key}%", "exact")
        elif token["currency"]:
            yield Term(f"${key}", "name")
    elif flag := token["flag"]:
        yield Term(flag, "exact")
    elif name := token["identifier"]:
        # Underscores around one word are Markdown's emphasis, unless they are doubled as in __init__.
        is_emphasis = not name.startswith("__") and not name.endswith("__") and name.strip("_").isalpha()
        if is_emphasis:
            yield Term(_word_key(name.strip("_"), language), "word")
        elif name.strip("_"):
            yield Term(name.lower(), "exact")
    elif initials := token["initials"]:
        yield Term(initials.replace(".", "").lower(), "common")
    else:
        # These scripts put no spaces between words, so pairs of characters stand in for them.
        run = token["unspaced"]
        yield from (Term(run[at : at + 2], "word") for at in range(max(len(run) - 1, 1)))


def _word_term(word: str, token: regex.Match[str], language: str) -> Term | None:
    plain = word.lower().replace("’", "'")
    if negation(language).fullmatch(plain):
        return None
    plain = plain.partition("'")[0]
    if plain in _NUMBER_WORDS and language == "en":
        return Term(_NUMBER_WORDS[plain], "common" if plain == "one" else "exact")
    if len(plain) == 1 or (plain in stop_words(language) and not (word == "May" and token.start())):
        return None
    if word[0].islower() and not word.islower():
        return Term(plain, "exact")
    is_plain = is_common(plain, language)
    if word[0].isupper():
        # Any word may start a sentence, so only a second capital or a verb shows that it is a name.
        before = token.string[max(token.start() - 4, 0) : token.start()].rstrip(' *"“')
        after = token.string[token.end() : token.end() + 20]
        is_subject = not is_plain and bool(after[:2].istitle() or _VERB_FOLLOWS.match(after))
        if is_subject or not word.istitle() or (before and not before.endswith((":", "|", "."))):
            return Term(_word_key(word, language), "name")
    return Term(_word_key(word, language), "common" if is_plain else "word")


def _word_key(word: str, language: str) -> str:
    word = word[:_MAX_WORD_CHARS].casefold().replace("’", "'").partition("'")[0]
    key = _MONTHS.get(word) or stem(word, language)
    if len(key) > 5 and key.endswith("an"):
        key = key[:-1]  # No stemmer joins Libyan to Libya.
    return key if key.isascii() else regex.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", key))


def _number_key(number: str, language: str) -> str:
    """Digits are kept as written, since version 3.10 is not 3.1. Only the separators are made alike."""
    number = regex.sub(r"\d", lambda digit: str(int(digit[0])), number) if not number.isascii() else number
    number = regex.sub(r"[v\s'’]", "", number).replace("−", "-")
    separator = "," if language in ("en", "zh", "ja", "ko", "th", "hi", "bn", "ta", "he") else "."
    if regex.fullmatch(
        rf"-?[1-9]\d{{0,2}}(?:[{separator}]\d{{2,3}})*[{separator}]\d{{3}}(?:[.,]\d+)?", number
    ):
        number = number.replace(separator, "")
    return regex.sub(r"^0+(?=\d)|[.:]00$", "", number.replace(",", "."))


def _other_readings(number: str, language: str) -> set[str]:
    """Outside English, pages use both 2.962 and 2,962 for either meaning."""
    return set() if language == "en" else {_number_key(number, "en"), _number_key(number, "de")}
