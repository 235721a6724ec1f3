"""Words, as the index stores them and as a query asks for them."""

import re
import unicodedata
from typing import NamedTuple

# Marks count as letters, or Hindi and Thai words would fall apart.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"

_MAX_TERMS = 64
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul, where spaces do not set words apart.
_UNSPACED = re.compile(
    r"([\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    r"\U00020000-\U000323af]+)"
)
_SIGNED_NAME = re.compile(r"\b([a-z])(\+\+|#)(?![a-z])")  # C++ and C# are not C.
_QUERY_WORD = re.compile(r'["“„]([^"“”]+)["”“]|(\S+)')
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|t|d|m|re|ve|ll)\b")
_FILLER = re.compile(
    "a|about|am|an|and|any|are|aren|as|at|be|been|but|by|can|could|did|didn|do|does|doesn|don|for|from|had|has"
    "|have|how|i|if|in|into|is|isn|it|its|me|my|of|on|or|our|please|should|so|some|tell|than|that|the|their"
    "|them|then|there|these|they|this|those|to|us|was|we|were|what|when|where|which|who|why|will|with|would"
    "|you|your"
)


class Term(NamedTuple):
    """FTS5 expressions. `loose` stands in where the folder lacks `exact`: the same words, in any order."""

    exact: str
    loose: str | None = None


def _fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("\ufe0f", "")
    return _SIGNED_NAME.sub(lambda name: name[1] + ("sharp " if name[2] == "#" else "plusplus "), text)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run))]


def indexable(text: str) -> str:
    """Unspaced text becomes its overlapping pairs of characters, which needs no dictionary."""
    return _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} ", _fold(text))


def terms_of(query: str) -> list[Term]:
    """Only letters, digits and marks reach an expression, so nothing in a query is FTS5 syntax."""
    terms: list[Term] = []
    filler: list[Term] = []
    for quoted, bare in _QUERY_WORD.findall(_fold(query)):
        for piece in _UNSPACED.split(quoted or _CONTRACTION.sub("", bare)):
            words = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in piece).split()
            if _UNSPACED.match(piece):
                terms += [Term(f'"{pair}"') for pair in _pairs(piece)[:-1]] or [Term(f'"{piece}" *')]
            elif len(words) > 1:  # Such as `std::vector`, `cache_seconds` or a quoted phrase.
                terms.append(Term(f'"{" ".join(words)}"', " AND ".join(f'"{word}"' for word in words)))
            elif words:
                (filler if bare and _FILLER.fullmatch(words[0]) else terms).append(Term(f'"{words[0]}"'))
    return list(dict.fromkeys(terms or filler))[:_MAX_TERMS]
