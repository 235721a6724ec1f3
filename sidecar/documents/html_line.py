"""The running text of one block of HTML: what its inline elements mean, and where words must stay apart."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Literal

from selectolax.lexbor import LexborNode

from sidecar.text import clean_line

Attributes = dict[str, str | None]
End = Callable[[], None]
Look = Literal["code", "struck", "raised", "lowered", "aside", "quoted", "apart"]

BLOCKS = frozenset({
    "address", "article", "aside", "body", "caption", "center", "details", "div", "dl", "fieldset",
    "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "main", "nav", "noscript",
    "p", "section", "summary",
})  # fmt: skip
LINE_BREAKERS = BLOCKS | {
    "blockquote", "dd", "dialog", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "li", "menu", "ol", "pre",
    "table", "td", "th", "tr", "ul",
}  # fmt: skip

# Becomes a space if the words on its sides would otherwise touch. The parser lets no NUL by.
_GAP = "\0"
_NEEDED_GAP = re.compile(r"\0(?<=[^\s(\[{“‘\"'/\0]\0)\0*+(?=[^\s.,;:!?)\]}”’\"'/])")
_LOOKS_OF_TAGS: dict[str, Look] = {
    "code-": "code", "tt-": "code", "del": "struck", "s-": "struck", "strike-": "struck", "sup": "raised",
    "sub": "lowered", "rt": "aside", "q": "quoted", "button": "apart", "label": "apart", "time": "apart",
    "svg": "apart", "img": "apart", "input": "apart", "select": "apart",
}  # fmt: skip
_LOOKS_OF_STYLES: dict[Look, re.Pattern[str]] = {
    "struck": re.compile(r"line-through|(?<![\w-])strike(?:-?through|out)?(?![\w-])"),
    "raised": re.compile(r"vertical-align: *super|(?<![\w-])superscript"),
    "lowered": re.compile(r"vertical-align: *sub|(?<![\w-])subscript"),
    "aside": re.compile(r"tooltip[-_]*(?:text|content)"),
    "apart": re.compile(
        r"(?:display: *|(?<!\S)(?:d-)?)(?:inline-)?(?:block|flex|grid)(?![\w-])"
        r"|sr-only|visually-?hidden|screen-reader|badge"
    ),
}
_NOTE_NAME = re.compile(r"note|\bfn|reference|citation")
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|ère|ème|[ºª]")
_ONE_VALUE = re.compile(r"[-−–+]?(?:\d+(?:\.\d+)?|[^\W\d]+)|\(.*\)")
_LOW_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_WORDS_OR_STOP = re.compile(r"\w|^\s*[.!?。]")
_STOP = re.compile(r"[.!?。]\s*$")
_MAX_LOOK_AHEAD = 60


def look_of(tag: str, attributes: Attributes) -> Look | None:
    if not attributes:
        return _LOOKS_OF_TAGS.get(tag)
    if attributes.get("role") == "tooltip":
        return "aside"
    return _LOOKS_OF_TAGS.get(tag) or _look_of_style(attributes.get("class"), attributes.get("style"))


@lru_cache(maxsize=4096)
def _look_of_style(classes: str | None, style: str | None) -> Look | None:
    both = f"{classes} {style}"[:500].lower()
    return next((look for look, pattern in _LOOKS_OF_STYLES.items() if pattern.search(both)), None)


class Line:
    """Text gathers in `pieces`. An element that is still open when a block ends goes on in the next."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._open: dict[Look, tuple[int, Callable[[str], str]]] = {}

    def take(self) -> str:
        for look, (start, mark) in [*self._open.items()][::-1] if self._open else ():
            self._mark(start, mark)
            self._open[look] = 0, mark
        text = "".join(self.pieces)
        self.pieces.clear()
        if text.isspace():
            return ""
        return clean_line(_NEEDED_GAP.sub(" ", text).replace(_GAP, "") if _GAP in text else text)

    def add_apart(self, text: str) -> None:
        self.pieces.append(f"{_GAP}{text}{_GAP}")

    def open(self, look: Look, node: LexborNode) -> End | None:
        if look == "apart":
            if "code" in self._open:
                return None
            self.pieces.append(_GAP)
            return partial(self.pieces.append, _GAP)
        if look in self._open:
            return None
        mark: Callable[[str], str]
        if look in ("raised", "lowered"):
            mark = (
                _note if _is_note(node) else partial(_raised if look == "raised" else _lowered, self._last())
            )
        else:
            mark = _MARKS[look]
        self._open[look] = len(self.pieces), mark
        return lambda: self._mark(*self._open.pop(look))

    def part_from_previous(self, node: LexborNode) -> None:
        """A style sheet often sets two elements apart. But markup also changes in the middle of a word."""
        last, previous = self.pieces[-1][-1:], node.prev
        if "code" in self._open or not previous or node.tag in ("sup", "sub", "-comment"):
            return
        first = ((node.first_child or node).text_content or "")[:1]
        is_new_value = first.isdigit() or (first.isupper() and not last.isupper())
        if node.is_text_node:
            is_apart = is_new_value and previous.tag == "a-"
        elif node.tag == previous.tag == "a-" or (
            node.parent and look_of("", node.parent.attributes) == "apart"
        ):
            is_apart = True
        else:
            is_apart = is_new_value and node.attributes.get("class") != previous.attributes.get("class")
        if is_apart:
            self.pieces.append(_GAP)

    @property
    def is_in_sentence(self) -> bool:
        ending = self._last().rstrip()
        return bool(ending) and ending[-1] not in ".!?。|·•"

    def _last(self) -> str:
        return "".join(self.pieces[-8:])[-40:].replace(_GAP, "")

    def _mark(self, start: int, mark: Callable[[str], str]) -> None:
        text = "".join(self.pieces[start:])
        if bare := text.strip().strip(_GAP):
            self.pieces[start:] = [text.replace(bare, mark(bare), 1)]


def is_followed_by_words(node: LexborNode) -> bool:
    """Whether its line goes on as a sentence, and not as a row of links or buttons."""
    for _ in range(_MAX_LOOK_AHEAD):
        if not (following := node.next):
            if not node.parent or node.parent.tag in LINE_BREAKERS:
                return False
            node = node.parent
            continue
        node = following
        if node.tag in LINE_BREAKERS:
            return False
        is_control = node.tag in ("a-", "button") or (node.is_element_node and node.css_first("a-, button"))
        if node.tag != "-comment" and (_STOP if is_control else _WORDS_OR_STOP).search(node.text()):
            return True
    return False


def _is_note(node: LexborNode) -> bool:
    """A footnote's number leads to a place on the same page."""
    link = node.parent if node.parent and node.parent.tag == "a-" else node.css_first("a-")
    is_named = _NOTE_NAME.search(f"{node.attributes.get('class')} {node.id}")
    return bool(is_named or (link and "#" in (link.attributes.get("href") or "")))


def _note(text: str) -> str:
    return f"{_GAP}[note {text.strip('[]')}]{_GAP}" if text.strip("[]").isalnum() else f"{_GAP}{text}{_GAP}"


def _raised(base: str, text: str) -> str:
    is_ordinal = base[-1:].isdigit() and _ORDINAL_ENDING.fullmatch(text)
    return text if is_ordinal else _shifted("^", base, text)


def _lowered(base: str, text: str) -> str:
    """Low digits keep H₂O one word, which a search for H2O finds."""
    return (
        text.translate(_LOW_DIGITS) if base[-1:].isalpha() and text.isdecimal() else _shifted("_", base, text)
    )


def _shifted(sign: str, base: str, text: str) -> str:
    has_base = base[-1:].strip() or (base.rstrip()[-1:].isdigit() and _ONE_VALUE.fullmatch(text))
    if not any(map(str.isalnum, text)):
        return text
    if not has_base or text[0] == "[":
        return f"{_GAP}{text}{_GAP}"
    return f"{sign}{text if _ONE_VALUE.fullmatch(text) else f'({text})'}{_GAP}"


_MARKS: dict[Look, Callable[[str], str]] = {
    "code": lambda text: text if "`" in text else f"`{text}`",
    "struck": lambda text: f"{_GAP}~~{text}~~{_GAP}",
    "aside": lambda text: f"{_GAP}({text}){_GAP}",
    "quoted": lambda text: f"“{text}”",
}
