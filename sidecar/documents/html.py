"""Finding a web page's content: which part to read, and what in it is only menus and buttons."""

import re
from functools import lru_cache
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sidecar.documents.document import Document
from sidecar.documents.draft import Draft, Refresh
from sidecar.documents.html_writer import Attributes, write_html
from sidecar.documents.markup import parse_html

_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*[\s;,]+(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_MAX_REFRESH_SECONDS = 10
_MAX_STUB_CHARS = 1000

_NEVER_TEXT = ["script", "style", "svg", "select", "iframe", "canvas", "audio", "video", "noembed"]
_MAX_NOTICE_CHARS = 300
_DIALOGS = frozenset({"dialog", "alertdialog"})
_CLUTTER_TAGS = frozenset({"button", "textarea", "title", "footer", "aside"})
_CLUTTER_ROLES = frozenset({
    "banner", "button", "complementary", "contentinfo", "menu", "menubar", "search", "toolbar", "tooltip",
})  # fmt: skip
_CLUTTER_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|navheader|navfooter|menu|sidebar|breadcrumbs?|footer|toc|pagination"
    r"|pager|cookies?|consent|modal|popup|dropdown|toolbar|share|social|newsletter|ads?|advertisement|related"
    r"|trending|widget|skip|sr-only|visually-?hidden|screen-reader|headerlink|noprint|buttons?|btn"
    r"|controls|reactions?|similar|login|signup|avatar|actions|stats|profile)(?![a-z])"
)
_NAMED_TAGS = frozenset({"div", "section", "header", "form", "ul", "ol", "li", "dl", "dd", "table", "a-"})
# In `has-sidebar`, and in utility classes such as `top-[var(--nav)]`, the word describes something else.
_NOT_A_NAME = re.compile(r"(?<!\S)(?:\S*[\[:(]|(?:\S*[-_])?(?:has|with|no|tag|category)-)\S*")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HIDING_CLASSES = frozenset({"hide", "hidden", "d-none"})
_MAX_CLUTTER_SHARE = 0.4
_MIN_LINK_SHARE = 0.4
_MIN_PROSE_CHARS = 80
_MIN_MAIN_SHARE = 0.2
_MIN_MAIN_PROSE_SHARE = 0.6


def read_html(source: str, address: str = "") -> Document | Refresh:
    page = _parse(source)
    draft = Draft()
    if body := page.body:
        content = _content(body)
        write_html(content, draft, _Clutter(content).includes)
        if draft.is_empty:
            write_html(body, draft)
    title = page.css_first("title")
    document = draft.finish(title.text() if title else "")
    return _redirect(page, address, is_stub=len(document.text) < _MAX_STUB_CHARS) or document


def add_fragment(source: str, draft: Draft) -> None:
    """Write all the text of a piece of HTML that stands in another format."""
    if body := _parse(source).body:
        write_html(body, draft)


def _parse(source: str) -> LexborHTMLParser:
    page = parse_html(source)
    page.strip_tags(_NEVER_TEXT)
    # Forums put whole threads in `noscript`, so only the short plea to enable JavaScript goes.
    for fallback in reversed(page.css("noscript")):
        if len(text := fallback.text(strip=True)) < _MAX_NOTICE_CHARS and "javascript" in text.lower():
            fallback.decompose()
    return page


def _redirect(page: LexborHTMLParser, address: str, *, is_stub: bool) -> Refresh | None:
    """A page with content of its own is left only if a browser would leave it at once."""
    meta = page.css_first("meta[http-equiv=refresh i]")
    if not meta or not (refresh := _REFRESH.match(meta.attributes.get("content") or "")):
        return None
    seconds, url = int(refresh[1]), refresh[2].strip().strip("'\"")
    is_immediate = seconds == 0 and not page.css_first("noscript meta[http-equiv=refresh i]")
    if not (is_immediate or (is_stub and seconds <= _MAX_REFRESH_SECONDS)):
        return None
    try:
        is_reload = urljoin(address, url).partition("#")[0] == address.partition("#")[0]
    except ValueError:
        return None
    return None if is_reload else Refresh(url)


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _size_of_all(node: LexborNode, selector: str) -> int:
    return sum(map(_size, node.css(selector)))


def _content(body: LexborNode) -> LexborNode:
    """The part that the page calls its main one, unless a script was to move the content into it."""
    main = max(body.css("main, [role=main]")[:5], key=_size, default=None)
    if not main or _size(main) < _MIN_MAIN_SHARE * _size(body):
        return body
    has_prose = _size_of_all(main, "p, pre") >= _MIN_MAIN_PROSE_SHARE * _size_of_all(body, "p, pre")
    return main if has_prose and len(main.css("pre")) == len(body.css("pre")) else body


class _Clutter:
    """Tells what surrounds the content. Names mislead, so what an element holds must bear its name out."""

    def __init__(self, content: LexborNode) -> None:
        self._max_size = _MAX_CLUTTER_SHARE * _size(content)

    def includes(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        role = attributes.get("role")
        is_dialog = tag == "dialog" or role in _DIALOGS
        is_navigation = tag == "nav" or role == "navigation"
        is_suspect = (
            is_dialog
            or is_navigation
            or tag in _CLUTTER_TAGS
            or role in _CLUTTER_ROLES
            or (tag in _NAMED_TAGS and _is_clutter_name(attributes.get("class") or ""))
            or (tag != "a-" and role != "tabpanel" and _is_hidden(attributes))
        )
        # An empty element costs nothing, and may hold an anchor.
        if not is_suspect or not (size := _size(node)):
            return False
        if (size > self._max_size and not is_dialog and not is_navigation) or node.css_first("pre, h1, math"):
            return False
        if is_dialog:
            return True
        if size < _MIN_PROSE_CHARS and not node.css_first("code-, p" if tag == "aside" else "code-"):
            return True
        return _size_of_all(node, "a-, button, label") >= _MIN_LINK_SHARE * size


def _is_hidden(attributes: Attributes) -> bool:
    return (
        "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or "display:none" in (attributes.get("style") or "").replace(" ", "")
        or not _HIDING_CLASSES.isdisjoint((attributes.get("class") or "").split())
    )


@lru_cache(maxsize=4096)
def _is_clutter_name(names: str) -> bool:
    return bool(_CLUTTER_NAME.search(_NOT_A_NAME.sub("", _WORD_START.sub("-", names[:300]).lower())))
