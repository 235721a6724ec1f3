"""The one tokeniser and stemmer. Two texts can be compared if they were stemmed for the same language."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container
from functools import cache
from importlib import import_module

import snowballstemmer

Term = tuple[str, ...]
"""One word, or the words of an identifier, flag or quoted phrase, which should occur in a row."""

# For each script, by its name in Unicode: its languages, the most usual first, with Snowball's stemmer.
_LANGUAGES: dict[str, dict[str, str | None]] = {
    "LATIN": {
        "en": "english", "es": "spanish", "de": "german", "fr": "french", "pt": "portuguese", "it": "italian",
        "nl": "dutch", "pl": "polish", "tr": "turkish", "id": "indonesian", "cs": "czech", "sv": "swedish",
        "ro": "romanian", "hu": "hungarian", "da": "danish", "no": "norwegian", "fi": "finnish",
        "hr": "serbian", "ca": "catalan", "lt": "lithuanian", "et": "estonian", "eu": "basque", "ga": "irish",
        "eo": "esperanto", "st": "sesotho",
    },
    "CYRILLIC": {"ru": "russian", "uk": "ukrainian", "sr": "serbian"},
    "ARABIC": {"ar": "arabic", "fa": "persian"},
    "DEVANAGARI": {"hi": "hindi", "ne": "nepali"},
    "HEBREW": {"he": None, "yi": "yiddish"},
    "GREEK": {"el": "greek"}, "ARMENIAN": {"hy": "armenian"}, "TAMIL": {"ta": "tamil"},
    "CJK": {"zh": None}, "HIRAGANA": {"ja": None}, "HANGUL": {"ko": None}, "THAI": {"th": None},
    "BENGALI": {"bn": None},
}  # fmt: skip
# The library's English list has 1,300 entries, such as "buy" and "lower". Its Ukrainian one lacks the most
# common words, and it has none for the others.
_OWN_STOP_WORDS = {
    "en": """a about am an and any are aren as at be been but by can could did didn do does doesn don for from
        had has have how i if in into is isn it its me my of on or our please should so some tell than that
        the their them then there these they this those to us was we were what when where which who why will
        with would you your""",
    "sr": "а али би да до за и из или је као који која које на не од по са све се су то у што ће",
    "uk": "а або але в вже від для до є з за і із й коли на не ні по при про та також у це цей чи що як якщо",
    "ne": "अनि एक को गर्न छ छन् छैन तथा त्यो थियो पनि भएको भने मा यस यो र लागि हुन्छ हो",
    "yi": "און איז אין איך דאס דער די זיי זײַנען זענען מיט ניט נישט ער פון צו",
}
_SAMPLES = 10
_SAMPLE_CHARS = 200
_SURELY_ENGLISH_SHARE = 0.18  # Other languages share too few of its stop words to reach this.
_LEAST_STOP_WORD_SHARE = 0.12  # Prose has several times this. Code has a few by chance, such as `os`.

_MAX_TERMS = 64
_MAX_CACHED_STEMS = 2**16
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+(?:[ \n][^\x00-\x7f]+)*")
_ASCII_SIGNS_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul, where spaces do not set words apart.
_UNSPACED = re.compile(
    r"([\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    r"\U00020000-\U000323af]+)"
)
# A line of Chinese or Japanese may be wrapped in the middle of a word.
_WRAP = re.compile(r"([\u3041-\u30ff\u3400-\u9fff])[ \n](?=[\u3041-\u30ff\u3400-\u9fff])")
_RAISED_NUMBER = re.compile(r"[²³¹¼-¾⁰-₉⅐-⅞](?<=\d.)")  # Folding would turn 2¹⁶ into 216.
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_LANGUAGE_SIGN = re.compile(r"[+#](?<=\b[a-z].)(?:(?<=#)|\+)(?![a-z])")  # C++ and C# are not C.
_QUERY_WORD = re.compile(r'["“„]([^"“”]+)["”“]|(\S+)')
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|t|d|m|re|ve|ll)\b")


def words_in(text: str) -> list[str]:
    """Runs of letters, digits and marks, in small letters. Unspaced text gives overlapping pairs."""
    return [word.decode() for word in _encoded_words(text)]


def stems_in(text: str, language: str = "en") -> list[str]:
    """One for each of `words_in(text)`, without accents."""
    return list(map(_stems_of(language).__getitem__, _encoded_words(text)))


def stem(word: str, language: str = "en") -> str:
    """For one of `words_in`. A word in another script is taken to be in that script's usual language."""
    return _stems_of(language)[word.encode()]


def language_of(text: str, expected: str = "en") -> str:
    """An ISO 639-1 code, by the script and then by stop words. A short or unclear text is `expected`."""
    # A page often starts with menus, so the sample is taken from all over it.
    step = max(len(text) // _SAMPLES, _SAMPLE_CHARS)
    sample = "".join(text[at : at + _SAMPLE_CHARS] for at in range(0, len(text), step))
    spaced = _fold(sample).split()  # Only words that stand alone count, unlike the `os` of `os.path`.
    if sum(map(stop_words("en").__contains__, spaced)) > _SURELY_ENGLISH_SHARE * len(spaced) > 5:
        return "en"
    words = [word for word in words_in(sample) if word[0].isalpha()]
    scripts = Counter[str]()
    for letter, count in Counter([word[0] for word in words]).items():
        scripts[_script_of(letter)] += count
    script = max(scripts, key=scripts.__getitem__, default="")
    if script == "CJK" and scripts["HIRAGANA"]:
        return "ja"
    if not (languages := _LANGUAGES.get(script)):
        return expected
    usual = expected if expected in languages else next(iter(languages))
    alone = Counter([word.rstrip(",.:;?!") for word in spaced])
    distinct = set(alone)
    held = {each: stop_words(each) & distinct for each in languages}
    votes = {each: sum(map(alone.__getitem__, held[each])) for each in languages}
    best = max(votes, key=votes.__getitem__)
    is_prose = votes[best] >= _LEAST_STOP_WORD_SHARE * len(words)
    # Languages share short words, such as "in", and those prove nothing.
    by_chance = max(1, min(5, len(words) // 20), 2 * len(held[usual] - held[best]))
    return best if is_prose and len(held[best] - held[usual]) > by_chance else usual


@cache
def stop_words(language: str = "en") -> frozenset[str]:
    """The words that any text in the language has, spelt as by `words_in`."""
    if language in _OWN_STOP_WORDS:
        return frozenset(_OWN_STOP_WORDS[language].split())
    import stopwordsiso

    return frozenset(_fold(word) for word in stopwordsiso.stopwords(language) if not word.isdigit())


@cache
def dictionary(language: str = "en") -> Container[str]:
    """The words of everyday language, in small letters. It is slow to load."""
    from spellchecker import SpellChecker

    return SpellChecker(language).word_frequency.dictionary


def is_filler(word: str) -> bool:
    """Whether it is an English stop word, as typed in a sentence."""
    return word.lower().rstrip(",.:;?!") in stop_words("en")


def terms_of(query: str) -> list[Term]:
    """What a query asks for, in order. Words such as "how" and "the" count only if it has no others."""
    terms: list[Term] = []
    filler: list[Term] = []
    for quoted, bare in _QUERY_WORD.findall(_fold(query)):
        for piece in _UNSPACED.split(quoted or _CONTRACTION.sub("", bare)):
            words = words_in(piece)
            if _UNSPACED.match(piece):
                terms += [(pair,) for pair in words[:-1] or words]
            elif words:
                (filler if bare and is_filler(piece) else terms).append(tuple(words))
    return list(dict.fromkeys(terms or filler))[:_MAX_TERMS]


def is_prefix(term: Term) -> bool:
    """A lone character of an unspaced script matches every pair that begins with it."""
    return len(term[-1]) == 1 and bool(_UNSPACED.match(term[-1]))


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


def _fold(text: str) -> str:
    if unicodedata.is_normalized("NFKC", text):
        return text.casefold()
    return unicodedata.normalize("NFKC", _RAISED_NUMBER.sub(r" \g<0>", text)).casefold()


def _encoded_words(text: str) -> list[bytes]:
    """Splitting bytes is several times faster than a pattern."""
    text = _LANGUAGE_SIGN.sub(lambda sign: "sharp " if sign[0] == "#" else "plusplus ", _fold(text))
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: _spaced(run[0]), text)
    return text.encode().translate(_ASCII_SIGNS_TO_SPACES).split()


def _spaced(run: str) -> str:
    if len(run) == 1 and not run.isalnum() and unicodedata.category(run)[0] != "M":
        return " "  # Most runs in English text are one quote or dash.
    # An accent that folding left apart, as on the Turkish İ, would hide the word from its stemmer.
    run = _ACCENTS.sub("", _WRAP.sub(r"\1", run)).replace("\ufe0f", "")
    # Marks count as letters, or Hindi and Thai words would fall apart.
    run = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in run)
    return _UNSPACED.sub(lambda found: f" {' '.join(_pairs(found[0]))} ", run)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run))]


def _script_of(letter: str) -> str:
    script = "LATIN" if letter.isascii() else unicodedata.name(letter, "").partition(" ")[0]
    return "HIRAGANA" if script.startswith("KATAKANA") else script


def _snowball_stem(word: str, name: str) -> str:
    """A stemmer keeps state, so threads cannot share one."""
    try:
        stemmer = snowballstemmer.stemmer(name)
    except KeyError:  # The compiled stemmers, which the library prefers, lag behind those in Python.
        stemmer = getattr(import_module(f"snowballstemmer.{name}_stemmer"), f"{name.title()}Stemmer")()
    return str(stemmer.stemWord(word))


class _Stems(dict[bytes, str]):
    """Every word of every document is looked up here, which is twice as fast as through `lru_cache`."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, encoded: bytes) -> str:
        word = encoded.decode()
        stemmers = _LANGUAGES.get(_script_of(word[:1]), {"": None})
        name = stemmers.get(self._language, next(iter(stemmers.values())))
        if name == "english":
            word = without_accents(word)
        stem = without_accents((_snowball_stem(word, name) if name else "") or word)
        if len(self) >= _MAX_CACHED_STEMS:
            self.clear()
        self[encoded] = stem
        return stem


_stems_of = cache(_Stems)
