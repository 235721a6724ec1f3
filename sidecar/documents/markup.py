"""Parsing a stranger's HTML in time and memory that are proportional to its size."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

# HTML copies each of these that is left open into every later paragraph, so 50 KB can grow to gigabytes.
_FORMATTING_TAG = re.compile(
    r"(</?(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u))(?=[\s/>])", re.IGNORECASE | re.ASCII
)
# The parser compares each attribute of a tag with all the earlier ones.
_ATTRIBUTE = r"""(?:\s++[^\s<>="']++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+))?+)"""
_EXCESS_ATTRIBUTES = re.compile(rf"(<\w(?=[^<]{{1000}})[^\s<>]*+{_ATTRIBUTE}{{200}}){_ATTRIBUTE}++")
# For most tags, the parser searches through all the elements that are open.
_TAG_START = re.compile(r"(</?[a-zA-Z][^\s/<>]*)")
_NEVER_NESTED = frozenset({
    "area", "base", "br", "col", "dd", "dt", "embed", "hr", "img", "input", "li", "link", "meta", "option",
    "p", "script", "source", "style", "td", "th", "tr", "track", "wbr",
})  # fmt: skip
_EMPTY_ELEMENT = re.compile(r"<(?!br\b)(\w++)([^<>]*+)(?<=/)>")
_MAX_DEPTH = 200
_MAX_NAMES = 500
_HARMLESS_TAGS = 4000


def xhtml_as_html(source: str) -> str:
    """HTML ignores the slash of `<title/>` or `<a/>`, and would take all that follows for their content."""
    return _EMPTY_ELEMENT.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", source)


def parse_html(source: str) -> "LexborHTMLParser":
    """Links and formatting elements get a hyphen after their names: `a-`, `code-` and so on."""
    from selectolax.lexbor import LexborHTMLParser

    pieces = _FORMATTING_TAG.split(_EXCESS_ATTRIBUTES.sub(r"\1", source))
    pieces[1::2] = [tag + "-" for tag in pieces[1::2]]
    source = "".join(pieces)
    return LexborHTMLParser(_flattened(source) if source.count("<") > _HARMLESS_TAGS else source)


def _flattened(source: str) -> str:
    """Once too many elements of one name are open, each new one closes the one before it.

    Too many names are not tags at all but unescaped text, such as <name@host>, which a browser hides too.
    """
    depths: dict[str, int] = {}
    pieces = _TAG_START.split(source)
    for index in range(1, len(pieces), 2):
        tag = pieces[index].lower()
        name = tag.lstrip("</")
        depth = depths.get(name)
        if depth is None and len(depths) >= _MAX_NAMES and not re.fullmatch(r"[a-z]+-?|h\d", name):
            pieces[index] = "<wbr"
        elif tag[1] == "/":
            depths[name] = depth - 1 if depth else 0
        elif depth != _MAX_DEPTH:
            depths[name] = (depth or 0) + 1
        elif name not in _NEVER_NESTED:
            pieces[index] = f"</{name}>{pieces[index]}"
    return "".join(pieces)
