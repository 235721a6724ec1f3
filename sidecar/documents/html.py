"""Finding a web page's content: which part to read, and what in it is only menus and buttons."""

import re
from functools import lru_cache
from typing import Literal
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sidecar.documents.document import Document
from sidecar.documents.draft import DocumentDraft, Refresh
from sidecar.documents.html_line import LINE_BREAKERS, Attributes, Line, is_followed_by_words
from sidecar.documents.html_walls import Signs, is_about_consent
from sidecar.documents.html_widgets import spell_out
from sidecar.documents.html_writer import write_html
from sidecar.documents.markup import parse_html

_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*[\s;,]+(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_MAX_REFRESH_SECONDS = 10
_MAX_STUB_CHARS = 1000

_NEVER_TEXT = ["script", "style", "select", "iframe", "canvas", "audio", "video", "noembed"]
_MAX_NOTICE_CHARS = 300
_DATE_NAME = re.compile(
    r"published(?:_time)?\b|^(?:date|dc\.date\S*|dcterms\.issued|citation_publication_date)$", re.IGNORECASE
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)')
_DIALOGS = frozenset({"dialog", "alertdialog"})
_CLUTTER_TAGS = frozenset({"button", "textarea", "title", "footer", "aside"})
_SUSPECT_TAGS = _CLUTTER_TAGS | {"nav", "dialog"}
_CLUTTER_ROLES = frozenset({
    "banner", "button", "complementary", "contentinfo", "menu", "menubar", "search", "toolbar", "tooltip",
})  # fmt: skip
_CLUTTER_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|navheader|navfooter|menu|sidebar|breadcrumbs?|footer|toc|pagination"
    r"|pager|cookies?|consent|modal|popup|dropdown|toolbar|share|social|newsletter|ads?|advertisement|related"
    r"|trending|widget|skip|sr-only|visually-?hidden|screen-reader|headerlink|noprint|buttons?|btn"
    r"|controls|reactions?|similar|login|signup|avatar|actions|stats|profile|flair"
    r"|badges|feedback|subscribe|promo)(?![a-z])"
)
_NAMED_TAGS = frozenset({"div", "section", "header", "form", "ul", "ol", "li", "dl", "dd", "table", "a-"})
# In `has-sidebar`, and in utility classes such as `top-[var(--nav)]`, the word describes something else.
_NOT_A_NAME = re.compile(r"(?<!\S)(?:\S*[\[:(]|(?:\S*[-_])?(?:has|with|no|tag|category)-)\S*")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HIDING_CLASSES = frozenset({"hide", "hidden", "d-none"})
_SHOWN_WHEN_WIDE = re.compile(r"(?:\b(?:sm|md|lg|xl):|\bd-(?:sm|md|lg|xl)-)(?:inline|block|flex|grid|table)")
_MAX_CLUTTER_SHARE = 0.4
_MIN_LINK_SHARE = 0.4
_MIN_PROSE_CHARS = 80
_MIN_MAIN_SHARE = 0.2
_MIN_MAIN_PROSE_SHARE = 0.6
_MAX_OUTSIDE_SHARE = 0.25  # With less text outside it than this, the prose need not be measured.


def read_html(source: str, address: str = "") -> Document | Refresh:
    page = parse_html(source)
    signs, date = Signs(page), _date_of(page)
    _keep_text(page)
    draft = DocumentDraft()
    if body := page.body:
        content, size = _content(body)
        write_html(content, draft, _Clutter(size).includes)
        if draft.is_empty and not signs.has_script:
            write_html(body, draft)
    title = page.css_first("title:not(svg title)")
    document = draft.finish(title.text() if title else "", date)
    if refresh := _redirect(page, address, is_stub=len(document.text) < _MAX_STUB_CHARS):
        return refresh
    signs.refuse_stand_in(document)
    return document


def add_fragment(source: str, draft: DocumentDraft) -> None:
    """Write all the text of a piece of HTML that stands in another format."""
    page = parse_html(source)
    _keep_text(page)
    if page.body:
        write_html(page.body, draft)


def _date_of(page: LexborHTMLParser) -> str:
    """Where a page has several times and marks none, they may be those of comments or of other articles."""
    times = page.tags("time")
    marked = next((each for each in (*page.tags("meta"), *times) if _marks_date(each)), None)
    if marked:
        return (marked.attributes.get("content") or marked.attributes.get("datetime") or "").replace("/", "-")
    for script in page.tags("script"):
        if script.attributes.get("type") == "application/ld+json" and (
            found := _LINKED_DATE.search(script.text())
        ):
            return found[1]
    times = times and page.css("article time[datetime]:not(p time, li time, td time)")
    return times[0].attributes["datetime"] or "" if len(times) == 1 else ""


def _marks_date(node: LexborNode) -> bool:
    names = (node.attributes.get(each) or "" for each in ("property", "itemprop", "name", "class"))
    return "pubdate" in node.attributes or any(map(_DATE_NAME.search, names))


def _keep_text(page: LexborHTMLParser) -> None:
    spell_out(page)
    page.strip_tags(_NEVER_TEXT)
    # Forums put whole threads in `noscript`, so only the short plea to enable JavaScript goes.
    for fallback in reversed(page.tags("noscript")):
        if len(text := fallback.text(strip=True)) < _MAX_NOTICE_CHARS and "javascript" in text.lower():
            fallback.decompose()


def _redirect(page: LexborHTMLParser, address: str, *, is_stub: bool) -> Refresh | None:
    """A page with content of its own is left only if a browser would leave it at once."""
    meta = next(
        (
            each
            for each in page.tags("meta")
            if (each.attributes.get("http-equiv") or "").lower() == "refresh"
        ),
        None,
    )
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


def _content(body: LexborNode) -> tuple[LexborNode, int]:
    """The part that the page calls its main one, unless a script was to move the content in, and its size."""
    whole = body, _size(body)
    mains = [(each, _size(each)) for each in body.css("main, [role=main]")[:5]]
    main, size = max(mains, key=lambda main: main[1], default=whole)
    if not mains or size < _MIN_MAIN_SHARE * whole[1] or len(main.css("pre")) != len(body.css("pre")):
        return whole
    if whole[1] - size < _MAX_OUTSIDE_SHARE * size:
        return main, size
    has_prose = _size_of_all(main, "p, pre") >= _MIN_MAIN_PROSE_SHARE * _size_of_all(body, "p, pre")
    return (main, size) if has_prose else whole


class _Clutter:
    """Tells what surrounds the content. Names mislead, so what an element holds must bear its name out."""

    def __init__(self, content_size: int) -> None:
        self._max_size = _MAX_CLUTTER_SHARE * content_size

    def includes(self, node: LexborNode, tag: str, attributes: Attributes, line: Line) -> bool:
        if not attributes and tag not in _SUSPECT_TAGS:
            return False
        get = attributes.get
        is_unseen = "hidden" in attributes
        doubt = _doubt_about(tag, get("role"), get("class"), get("style"), get("aria-hidden"), is_unseen)
        # An empty element costs nothing, and may hold an anchor.
        if not doubt or not (size := _size(node)):
            return False
        is_large = size > self._max_size
        if (is_large and doubt in ("hidden", "name")) or node.css_first("pre, h1, math"):
            return False
        if doubt == "dialog":  # Some sites open an article in one.
            return not is_large or is_about_consent(node.text())
        if doubt != "hidden" and _is_part_of_sentence(node, tag, line):
            return False
        if size < _MIN_PROSE_CHARS and not node.css_first("code-, p" if tag == "aside" else "code-"):
            return True
        return _size_of_all(node, "a-, button, label") >= _MIN_LINK_SHARE * size


def _is_part_of_sentence(node: LexborNode, tag: str, line: Line) -> bool:
    """Whatever its name, it cannot go without changing what the sentence says."""
    if tag in LINE_BREAKERS or (tag != "a-" and "icon" in (node.attributes.get("class") or "")):
        return line.is_in_sentence and is_followed_by_words(node)
    is_value = node.parent is not None and node.parent.tag in ("td", "th") and tag != "button"
    return is_value or line.is_in_sentence or is_followed_by_words(node)


@lru_cache(maxsize=8192)
def _doubt_about(
    tag: str, role: str | None, classes: str | None, style: str | None, unspoken: str | None, is_unseen: bool
) -> Literal["dialog", "navigation", "hidden", "name"] | None:
    """Why an element might be clutter. A page repeats the same few attributes thousands of times."""
    if tag == "dialog" or role in _DIALOGS:
        return "dialog"
    if tag == "nav" or role == "navigation":
        return "navigation"
    if role == "tabpanel":
        return None
    classes = (classes or "")[:300]
    if not _HIDING_CLASSES.isdisjoint(classes.split()):
        if _SHOWN_WHEN_WIDE.search(classes):
            return None if tag in ("td", "th") else "name"
        is_unseen = True
    if tag != "a-" and (is_unseen or "display:none" in (style or "").replace(" ", "")):
        return "hidden"
    names = _NOT_A_NAME.sub("", _WORD_START.sub("-", classes).lower()) if tag in _NAMED_TAGS else ""
    is_control = tag in _CLUTTER_TAGS or role in _CLUTTER_ROLES or (tag != "a-" and unspoken == "true")
    return "name" if is_control or _CLUTTER_NAME.search(names) else None
