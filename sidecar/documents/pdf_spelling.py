"""Undoing what typesetting did to a PDF's words: hyphens, wrapped lines, ligatures and look-alike signs."""

import re
import unicodedata
from collections.abc import Container

from sidecar.documents.pdf_lines import LINE_END_HYPHEN
from sidecar.documents.words import dictionary, language_of

_BROKEN_WORD = re.compile(rf"(?<![\w-])([\w-]*){LINE_END_HYPHEN}([\w-]*)")
_WRAPPED_RANGE = re.compile(r"(?<=\w[-–])\n(?=\w)")
_UNSPACED = "[\u3001\u3002\u3041-\u30ff\u3400-\u9fff\uff0c]"
_WRAPPED_LINE = re.compile(rf"^(.{{9,}}{_UNSPACED})\n(?=({_UNSPACED}.*))", re.MULTILINE)
_IDEOGRAPHS_OR_LIGATURES = re.compile("[\u2e80-\u9fff\ufb00-\ufb06]")
_LIGATURES_AND_RADICALS = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
# Fonts draw a radical and the character that it is with one glyph. Unicode does not fold these ones.
_RADICALS = str.maketrans(
    "⺎⺐⺒⺓⺞⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⾭",
    "兀尢巳幺歺母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀青",
)
_JAPANESE_RADICALS = str.maketrans("⼾⿊⿈", "戸黒黄")
_LANGUAGES_WITH_HYPHENS = ("en", "fr", "pt")  # Others put them mostly before capitals, or not at all.


def mended(pages: list[str]) -> list[str]:
    whole = "\n".join(pages)
    language = language_of(whole)
    own_words = (
        set(re.findall(r"[\w-]+", _BROKEN_WORD.sub("", whole).lower())) if LINE_END_HYPHEN in whole else ()
    )

    def rejoined(broken: re.Match[str]) -> str:
        left, right = broken.groups()
        return left + ("-" if _has_hyphen(left, right, own_words, language) else "") + right

    def mend(text: str) -> str:
        if _IDEOGRAPHS_OR_LIGATURES.search(text):
            text = text.translate(_JAPANESE_RADICALS if language == "ja" else {}).translate(_RADICALS)
            text = _LIGATURES_AND_RADICALS.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text)
            # A line that is shorter than the next ends a paragraph.
            text = _WRAPPED_LINE.sub(
                lambda line: line[1] if len(line[1]) + 2 >= len(line[2]) else line[0], text
            )
        if LINE_END_HYPHEN in text:
            text = _BROKEN_WORD.sub(rejoined, text).replace(LINE_END_HYPHEN, "-")
        return _WRAPPED_RANGE.sub("", text)

    return [mend(page) for page in pages]


def _has_hyphen(left: str, right: str, own_words: Container[str], language: str) -> bool:
    """Whether a word that ends a line would have its hyphen anywhere else. The document itself knows best."""
    joined = (left + right).lower()
    if joined in own_words or f"{left}-{right}".lower() in own_words:
        return joined not in own_words
    # Typesetters break only plain words, and leave a flag or a name as it is.
    if not joined.isalpha() or not right or (right[0].isupper() != left.isupper()):
        return True
    if language not in _LANGUAGES_WITH_HYPHENS or joined in (known := dictionary(language)):
        return False
    return right.lower() in known and (len(right) > 4 or left.lower() in known)
