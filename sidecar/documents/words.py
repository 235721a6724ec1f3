"""Words as they are matched: folded and stemmed in the same way for a text and for a query."""

import re
import unicodedata

from snowballstemmer import stemmer

Term = tuple[str, ...]
"""The stems of one word, or of an identifier, flag or quoted phrase, which should occur in a row."""

_MAX_TERMS = 64
_MAX_CACHED_STEMS = 2**16
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_ASCII_SIGNS_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul, where spaces do not set words apart.
_UNSPACED = re.compile(
    r"([\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    r"\U00020000-\U000323af]+)"
)
_ACCENTS = re.compile(r"[\u0300-\u036f\ufe0f]")
_LANGUAGE_SIGN = re.compile(r"[+#](?<=\b[a-z].)(?:(?<=#)|\+)(?![a-z])")  # C++ and C# are not C.
_QUERY_WORD = re.compile(r'["“„]([^"“”]+)["”“]|(\S+)')
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|t|d|m|re|ve|ll)\b")
_FILLER = re.compile(
    "(?:a|about|am|an|and|any|are|aren|as|at|be|been|but|by|can|could|did|didn|do|does|doesn|don|for|from|had"
    "|has|have|how|i|if|in|into|is|isn|it|its|me|my|of|on|or|our|please|should|so|some|tell|than|that|the"
    "|their|them|then|there|these|they|this|those|to|us|was|we|were|what|when|where|which|who|why|will|with"
    r"|would|you|your)[,.:;?!]*"
)


def stems_in(text: str) -> list[str]:
    """Each holds only letters, digits and marks. Unspaced text gives its overlapping pairs of characters."""
    text = _LANGUAGE_SIGN.sub(lambda sign: "sharp " if sign[0] == "#" else "plusplus ", _fold(text))
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: _spaced(run[0]), text)
    return list(map(_stems.__getitem__, text.encode().translate(_ASCII_SIGNS_TO_SPACES).split()))


def terms_of(query: str) -> list[Term]:
    """What a query asks for, in order. Words such as "how" and "the" count only if it has no others."""
    terms: list[Term] = []
    filler: list[Term] = []
    for quoted, bare in _QUERY_WORD.findall(_fold(query)):
        for piece in _UNSPACED.split(quoted or _CONTRACTION.sub("", bare)):
            stems = stems_in(piece)
            if _UNSPACED.match(piece):
                terms += [(pair,) for pair in stems[:-1] or stems]
            elif stems:
                (filler if bare and _FILLER.fullmatch(piece) else terms).append(tuple(stems))
    return list(dict.fromkeys(terms or filler))[:_MAX_TERMS]


def is_filler(word: str) -> bool:
    return bool(_FILLER.fullmatch(word.lower()))


def is_prefix(term: Term) -> bool:
    """A lone character of an unspaced script matches every pair that begins with it."""
    return len(term[-1]) == 1 and bool(_UNSPACED.match(term[-1]))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _spaced(run: str) -> str:
    run = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", run)))
    # Marks count as letters, or Hindi and Thai words would fall apart.
    run = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in run)
    return _UNSPACED.sub(lambda found: f" {' '.join(_pairs(found[0]))} ", run)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run))]


class _StemCache(dict[bytes, str]):
    """Every word of every document is looked up here, which is twice as fast as through `lru_cache`."""

    def __missing__(self, word: bytes) -> str:
        stem: str = stemmer("english").stemWord(word.decode())  # A stemmer cannot be shared by threads.
        if len(self) >= _MAX_CACHED_STEMS:
            self.clear()
        self[word] = stem
        return stem


_stems = _StemCache()
