"""Blocks of code in HTML, as a browser lays them out, without what highlighters add."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_LINE_ELEMENTS = "div.line, div[class$='-line'], div[class*='-line ']"
_LINE_SPANS = "span.line, span.code-line, span.token-line"
_CODE_NAME = re.compile(r"code|highlight|fragment|cm-content", re.IGNORECASE)
_GUTTER_NAME = re.compile(
    r"(?<![a-z])(?:line[-_]?(?:no|num|number)s?|gutter|lnt?|blob-num|select(?:-|: *)none)(?![a-z])", re.I
)
_LINE_NUMBER = re.compile(r"[ \xa0]*(\d{1,6})[ \xa0]*")
_LANGUAGE = re.compile(r"\b(?:language|lang)-([\w+#]{1,20})", re.ASCII)
# Stands for the line break between two elements, until the line numbers are out. The parser lets no NUL by.
_EDGE = "\0"


def is_code_block(node: LexborNode, tag: str, classes: str) -> bool:
    """Besides `pre`, forums use a `code` with `br` in it, and highlighters use a `div` for each line."""
    if tag == "code-":
        return any(child.tag in ("br", "div") for child in node.iter())
    if tag == "div":
        return (
            _is_code_name(classes) and bool(node.css_first(_LINE_ELEMENTS)) and not node.css_first("pre, p")
        )
    return tag in ("pre", "xmp", "listing")


@lru_cache(maxsize=4096)
def _is_code_name(classes: str) -> bool:
    return bool(_CODE_NAME.search(classes))


def is_gutter(node: LexborNode | None) -> bool:
    """Highlighters give the same names to line numbers and to code that has them, so the text decides."""
    if not node:
        return False
    attributes = node.attributes
    if _is_gutter_name(attributes.get("class"), attributes.get("style")):
        return "".join(node.text().split()).rstrip(".:|").isdecimal()
    block = node.css_first("pre") if node.tag == "td" and node.next else None
    numbers = node.text(separator=" ").split() if block and node.parent and node.parent.css("pre")[1:] else []
    return bool(numbers) and numbers == [str(count) for count in range(1, len(numbers) + 1)]


@lru_cache(maxsize=4096)
def _is_gutter_name(classes: str | None, style: str | None) -> bool:
    return bool(_GUTTER_NAME.search(f"{classes} {style}"))


def language_of(block: LexborNode) -> str:
    for node in (block, block.first_child, block.parent):
        if node and node.is_element_node and (named := _LANGUAGE.search(node.attributes.get("class") or "")):
            return named[1]
    return ""


def code_of(block: LexborNode) -> str:
    text = block.text()
    if lines := _unbroken_lines(block, text.strip()):
        text = "\n".join(_joined(_pieces(line)).rstrip("\n") for line in lines)
    elif text.lstrip()[:1].isdecimal() or block.css_first("br, div, p, li, tr, button"):
        text = _joined(_without_line_numbers(_pieces(block)))
    return text.replace("\xa0", " ")


def _unbroken_lines(block: LexborNode, text: str) -> list[LexborNode]:
    """The spans that make up a block, if only a style sheet puts each on its own line."""
    lines = [] if "\n" in text else block.css(_LINE_SPANS)
    return lines if "".join(line.text() for line in lines).strip() == text else []


def _pieces(block: LexborNode) -> list[str]:
    pieces: list[str] = []
    pending: list[LexborNode | None] = [block]  # None is the end of an element that makes a line.
    while pending:
        node = pending.pop()
        tag = node.tag if node else None
        if (node is None or tag in _LINE_TAGS) and pieces and not pieces[-1].endswith(("\n", _EDGE)):
            pieces.append(_EDGE)
        if node is None or tag in ("button", "-comment"):
            continue
        if tag == "-text":
            text = node.text_content or ""
            # The newline that follows a line's element in the source would otherwise double every line.
            is_repeat = pieces and pieces[-1] == _EDGE and text.isspace() and text.count("\n") == 1
            if not (is_repeat and node.prev and node.prev.tag in _LINE_TAGS):
                pieces.append(text)
        elif tag == "br":
            pieces.append("\n")
        elif not is_gutter(node):
            if tag in _LINE_TAGS:
                pending.append(None)
            pending += reversed([*node.iter(include_text=True)])
    return pieces


def _joined(pieces: list[str]) -> str:
    return "".join(pieces).replace(_EDGE, "\n")


def _without_line_numbers(pieces: list[str]) -> list[str]:
    """Line numbers that no class names: one for each line, counting up, and set apart only by their style."""
    numbers = {
        index: int(number[1])
        for index, piece in enumerate(pieces[:-1])
        if (index == 0 or pieces[index - 1].endswith(("\n", _EDGE)))
        and (number := _LINE_NUMBER.fullmatch(piece))
    }
    if len({number - count for count, number in enumerate(numbers.values())}) != 1:
        return pieces
    if not any(pieces[index + 1] == _EDGE or pieces[index + 1][:1].isalpha() for index in numbers):
        return pieces
    dropped = {*numbers, *(index + 1 for index in numbers if pieces[index + 1] == _EDGE)}
    rest = [piece for index, piece in enumerate(pieces) if index not in dropped]
    lines = _joined(rest).rstrip().splitlines()
    return rest if lines and len(numbers) - len(lines) in (0, 1) else pieces
