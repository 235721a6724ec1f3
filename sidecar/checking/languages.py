"""What the check knows about languages: which one a text is in, its stop words, stems and negations."""

from collections import Counter
from functools import cache, lru_cache

import regex
import stopwordsiso
from snowballstemmer import stemmer

# Scripts that are taken to mean one language. Kana comes before Han, which Japanese uses too.
_SCRIPTS = {
    "ja": "Hiragana", "zh": "Han", "ko": "Hangul", "th": "Thai", "bn": "Bengali", "ta": "Tamil",
    "hi": "Devanagari", "ar": "Arabic", "he": "Hebrew", "el": "Greek", "ru": "Cyrillic",
}  # fmt: skip
_LATIN = (
    "en",
    "de",
    "es",
    "fr",
    "it",
    "pt",
    "nl",
    "sv",
    "da",
    "no",
    "fi",
    "pl",
    "cs",
    "tr",
    "ro",
    "hu",
    "id",
)
# Snowball's names for the languages that it can stem.
_STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hi": "hindi", "hu": "hungarian", "id": "indonesian", "it": "italian",
    "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish",
    "ta": "tamil", "tr": "turkish", "pl": "polish", "cs": "czech",
}  # fmt: skip
_SAMPLE_CHARS = 2000

# The library's English list has 1,300 entries, with "won", "buy" and "lower" among them. Those still say
# something, so they only count for less (see `is_common`), and this list is what the check ignores.
_ENGLISH_FUNCTION_WORDS = """
    a about according across actually after again against ago all almost along already also although always
    am among an and another any approximately are aren around as at based be because been before being below
    between both but by can cannot could couldn current currently did didn do does doesn doing don done down
    due during each either else even ever every for from further get gets given got had has hasn have having
    he her here him his how however i if in include includes including indeed information into is isn it its
    itself just known let like made make makes many may me might more most much must my nearly neither no
    nor not now of off on once only onto or other our out over overall own per please provided really result
    results roughly said same say says search several shall she should since so some source sources
    specifically states still such than that the their them then there therefore these they this those
    though through thus to too total under until up upon us use used uses using very via was wasn we well
    were what when where whether which while who whom whose why will with within without would yes yet you
    your
    """
_NEGATIONS = {
    "en": r"not|no|never|cannot|neither|nor|none|unable|fail(?:s|ed)? to|\w+n't",
    "de": r"nicht|nie|niemals|kein\w{0,2}|weder",
    "es": r"no|nunca|jamás|ni|ningún|ningun[oa]|tampoco",
    "fr": r"pas|jamais|aucune?|ni",
    "it": r"non|mai|nessun[oa]?",
    "pt": r"não|nunca|nem|nenhuma?",
    "nl": r"niet|geen|nooit",
    "sv": r"inte|ingen|aldrig",
    "da": r"ikke|ingen|aldrig",
    "no": r"ikke|ingen|aldri",
    "pl": r"nie|nigdy",
    "ru": r"не|нет|никогда|нельзя",
    "hi": r"नहीं",
    "bn": r"না|নয়|নেই",
    "ta": r"\w*ல்லை|அல்ல",
    "zh": r"[不没沒未无無]",
    "ja": r"ない|ません|なかった",
}


def detect(text: str, expected: str = "en") -> str:
    """The language by script, or by counting stop words. A short or unclear text is `expected`."""
    # A page often starts with menus, so the sample is taken from all over it.
    step = max(len(text) // 10, _SAMPLE_CHARS // 10)
    sample = "".join(text[at : at + _SAMPLE_CHARS // 10] for at in range(0, len(text), step))
    words = regex.findall(r"\p{Latin}{2,}", sample)
    if not sample.isascii():
        for language, script in _SCRIPTS.items():
            share = 0.3 if language in ("ja", "zh") else 2
            if len(regex.findall(rf"\p{{{script}}}", sample)) > share * len(words):
                return language
    if words and expected not in _LATIN:
        expected = "en"
    # A capital mostly starts a name, and names such as "Van Der Berg" say nothing about the language.
    plain = {word.lower() for word in words[:1]} | {word for word in words if word.islower()}
    votes = Counter({language: len(plain & stop_words(language)) for language in _LATIN})
    [(best, count)] = votes.most_common(1)
    # Languages share short words ("as", "in"), and those prove nothing.
    own_words = (plain & stop_words(best)) - stop_words(expected)
    return best if len(own_words) >= 2 and count > 1.5 * votes[expected] else expected


@cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset(
        _ENGLISH_FUNCTION_WORDS.split() if language == "en" else stopwordsiso.stopwords(language)
    )


@lru_cache(maxsize=2**14)
def is_common(word: str, language: str) -> bool:
    """Whether any paraphrase might bring this word in."""
    return language == "en" and word in _common_english()


@cache
def _common_english() -> frozenset[str]:
    return frozenset(stopwordsiso.stopwords("en"))


@lru_cache(maxsize=2**15)
def stem(word: str, language: str) -> str:
    name = _STEMMERS.get(language)
    # A stemmer keeps state, so threads cannot share one.
    return str(stemmer(name).stemWord(word)) if name else word


@cache
def negation(language: str) -> regex.Pattern[str]:
    return regex.compile(_NEGATIONS.get(language, "(?!)"))
