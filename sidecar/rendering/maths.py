"""LaTeX as MathML. The converter writes markup, and only its listed elements and attributes are kept."""

import re
import unicodedata

from math_core import LatexError, LatexToMathML
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sidecar.protocol.markdown import Node

_MAX_LATEX_CHARS = 4000
_MAX_DEPTH = 40
# Each bracket that is never closed doubles the converter's time.
_MAX_UNCLOSED_BRACKETS = 10
_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom", "menclose"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mmultiscripts", "mprescripts", "mtable", "mtr", "mtd", "b", "i"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "linethickness", "notation"),
    *("accent", "accentunder", "form", "largeop", "movablelimits", "stretchy", "symmetric"),
    *("lspace", "rspace", "minsize", "maxsize", "width", "height", "depth", "columnspan"),
}
# Colours are left out, since one that the text chose may be invisible in the reader's theme.
_STYLE = re.compile(r"(?:text-align|justify-items|width|(?:padding|border)[a-z-]*):[\w .%]+")
_TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def formula(latex: str, *, is_display: bool) -> Node | None:
    """None if it is too large, or is not LaTeX that the converter knows."""
    if len(latex) > _MAX_LATEX_CHARS or _unclosed_brackets(latex) > _MAX_UNCLOSED_BRACKETS:
        return None
    try:
        markup = _CONVERTER.convert_with_local_state(latex, displaystyle=is_display)
        root = LexborHTMLParser(markup).css_first("math")
        return _copy(root, _MAX_DEPTH) if root else None
    except LatexError:
        # The converter takes `\tag` only in a numbered environment, but models put it in any formula.
        untagged = _TAG.sub(r"\\qquad\\text{(\1)}", latex)
        return formula(untagged, is_display=is_display) if untagged != latex else None
    except RecursionError:
        return None


def _unclosed_brackets(latex: str) -> int:
    unclosed = 0
    for category in map(unicodedata.category, latex):
        unclosed = max(0, unclosed + (category == "Ps") - (category == "Pe"))
    return unclosed


def _copy(node: LexborNode, depth_left: int) -> Node:
    if not depth_left:
        raise RecursionError
    if node.tag not in _TAGS:
        return Node(text=node.text())
    attributes = {name: value for name, value in node.attributes.items() if name in _ATTRIBUTES and value}
    declarations = map(str.strip, (node.attributes.get("style") or "").split(";"))
    if style := ";".join(filter(_STYLE.fullmatch, declarations)):
        attributes["style"] = style
    children = tuple(_copy(child, depth_left - 1) for child in node.iter(include_text=True))
    return Node(tag=node.tag, attributes=attributes or None, children=children)
