"""Rewriting what a page says with layout, pictures or scripts, so that its text alone says the same."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sidecar.documents.html_line import LINE_BREAKERS, is_followed_by_words
from sidecar.text import clean_line

# The attributes that carry the findings to the writer: what to write in an element's place, and before it.
TEXT = "data-sidecar-text"
LABEL = "data-sidecar-label"

_TABS = (
    "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], "
    "[class*=tab i] > label[for], [class*=tab i] > button"
)
_TOGGLES = "button, [role=button]"
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")
_OTHER_ICONS = "input[type=checkbox], :is(i-, span, [role=img]):empty"
_YES = re.compile(r"(?<![a-z])(?:check|checkmark|tick|yes)(?![a-z])")
_NO = re.compile(r"(?<![a-z])(?:times|xmark|cross|close|no|(?<=[a-z]-)x(?![\w-]))(?![a-z])")
_MAX_LABEL_CHARS = 200
_MAX_ICON_CHARS = 40
_MAX_TABS = 30
_MAX_CLIMB = 4
# Each is judged by what surrounds it, so a page of nothing else would take quadratic time.
_MAX_WIDGETS = 2000

_FORMS = {
    "mfrac": "{}/{}", "msup": "{}^{}", "mover": "{}^{}", "msub": "{}_{}", "munder": "{}_{}",
    "msubsup": "{}_{}^{}", "munderover": "{}_{}^{}", "mroot": "{}^(1/{})",
}  # fmt: skip
_LISTS = {
    "msqrt": ("√(", "", ")"),
    "mfenced": ("(", ", ", ")"),
    "mtable": ("[", "; ", "]"),
    "mtr": ("", ", ", ""),
}
_ONE_VALUE = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|.|\([^()]*\)")
_MAX_DEPTH = 40


def spell_out(page: LexborHTMLParser) -> None:
    _spell_formulas(page)
    for icon in (*page.tags("img"), *page.tags("svg"), *page.css(_OTHER_ICONS)):
        if text := _meaning_of(icon):
            icon.attrs[TEXT] = text
    tabs, toggles = page.css(_TABS)[:_MAX_WIDGETS], page.css(_TOGGLES)[:_MAX_WIDGETS]
    if tabs or toggles:
        by_id = {node.id: node for node in reversed(page.css("[id]"))}
        _label_tabs(tabs, by_id)
        _label_answers(toggles, by_id)


def _spell_formulas(page: LexborHTMLParser) -> None:
    """Libraries draw a formula twice: for the eye, in an order that means nothing, and as MathML or TeX."""
    for math in page.tags("math"):
        math.attrs[TEXT] = formula_of(math)
        for twin in (math, *islice(_ancestors(math), 1)):
            for drawing in (twin.prev, twin.next):
                if drawing and drawing.is_element_node and drawing.attributes.get("aria-hidden") == "true":
                    drawing.attrs[TEXT] = ""
    for script in page.tags("script"):
        if not (script.attributes.get("type") or "").startswith("math/"):
            continue
        drawn = script.prev
        if drawn and drawn.is_element_node and "MathJax" in (drawn.attributes.get("class") or ""):
            drawn.attrs[TEXT] = script.text()
        else:
            script.replace_with(f" {script.text()} ")


def _meaning_of(icon: LexborNode) -> str:
    """A picture counts where it stands for a word: in a cell, a sentence or an item of a list."""
    attributes = icon.attributes
    if TEXT in attributes or not (attributes or icon.tag == "svg"):
        return ""
    label = attributes.get("alt") or attributes.get("aria-label") or attributes.get("title") or ""
    if icon.tag == "input":
        label = "[x]" if "checked" in attributes else "[ ]"
    elif icon.tag == "svg" and not label:
        label = next((child.text() for child in islice(_children(icon), 2) if child.tag == "title"), "")
    classes = attributes.get("class") or ""
    if not (label := clean_line(label)) and not _sign_of(classes):
        return ""
    is_linked = False
    for block in islice(_ancestors(icon), 2 * _MAX_CLIMB):
        is_linked |= block.tag in ("a-", "button", "label")
        if block.tag in LINE_BREAKERS and (block.tag != "div" or _has_text(block)):
            break
    else:
        return ""
    if "math" in classes or "latex" in classes:
        return label
    if block.tag in ("td", "th") and not _has_text(block) and not (is_linked and " " in label):
        return label or _sign_of(classes)
    if is_linked or len(label) > _MAX_ICON_CHARS or (label and attributes.get("aria-hidden") == "true"):
        return ""
    if block.tag in ("li", "td", "th", "p", "dd", "dt") and (
        _follows_words(icon) or is_followed_by_words(icon)
    ):
        return label or _sign_of(classes)
    return label if _follows_words(icon) and is_followed_by_words(icon) else ""


@lru_cache(maxsize=1024)
def _sign_of(classes: str) -> str:
    return "✓" if _YES.search(classes) else "✗" if _NO.search(classes) else ""


def _follows_words(node: LexborNode) -> bool:
    return bool(node.prev and node.prev.is_text_node and node.prev.text().strip())


def _has_text(node: LexborNode) -> bool:
    """It stops at the first word, and passes over the titles of drawings."""
    texts = (each for each in node.traverse(include_text=True) if each.is_text_node)
    return any(each.text().strip() and each.parent and each.parent.tag != "title" for each in texts)


def _label_tabs(tabs: list[LexborNode], by_id: dict[str | None, LexborNode]) -> None:
    strips: dict[LexborNode, list[LexborNode]] = {}
    for tab in tabs:
        ancestors = list(islice(_ancestors(tab), 2))
        is_wrapped = len(list(islice(_children(ancestors[0]), 2))) == 1
        strip = strips.setdefault(ancestors[-1 if is_wrapped else 0], [])
        if tab not in strip[-1:]:
            strip.append(tab)
    for parent, strip in strips.items():
        panels = [_target_of(tab, by_id) for tab in strip]
        if not any(panels) and len(strip) <= _MAX_TABS:
            panels = _panels_after(parent, strip)
        for tab, panel in zip(strip, panels, strict=False):
            if panel:
                _move_label(tab, panel)


def _panels_after(parent: LexborNode, strip: list[LexborNode]) -> list[LexborNode | None]:
    """Where nothing names them, the panels are the first group after the tabs that has one for each."""
    starts = [strip[-1], parent, *islice(_ancestors(parent), _MAX_CLIMB - 1)]
    for start in starts:
        following = [each for each in islice(_siblings_after(start), _MAX_TABS + 1) if _has_text(each)]
        marked = [panel for each in following for panel in _outermost_panels(each, _MAX_CLIMB)]
        if len(marked) == 1 and len(strip) > 1:  # A script builds the others.
            return [marked[0] if tab.attributes.get("aria-selected") == "true" else None for tab in strip]
        inside = list(islice(_children(following[0]), _MAX_TABS + 1)) if following else []
        for group in [marked] if marked else [inside, following]:
            is_panels = all(each.tag in ("div", "section", "li", "pre") for each in group) or marked
            if len(group) == len(strip) > 1 and is_panels:
                return [*group]
        if following:
            break
    return []


def _outermost_panels(node: LexborNode, depth: int) -> Iterator[LexborNode]:
    if node.attributes.get("role") == "tabpanel":
        yield node
    elif depth:
        for child in islice(_children(node), _MAX_TABS):
            yield from _outermost_panels(child, depth - 1)


def _label_answers(toggles: list[LexborNode], by_id: dict[str | None, LexborNode]) -> None:
    """A button that unfolds some prose is its label, as a question is in a list of questions."""
    for toggle in toggles:
        attributes = toggle.attributes
        if TEXT in attributes or "aria-haspopup" in attributes:
            continue
        panel, is_question = _target_of(toggle, by_id), toggle.text().rstrip().endswith(("?", "？"))
        if not panel and (is_question or "aria-expanded" in attributes) and not toggle.css_first("img"):
            panel = next(_siblings_after(toggle), None) or next(
                _siblings_after(toggle.parent or toggle), None
            )
        if not panel or panel.attributes.get("role") not in (None, "region") or panel.css_first("input, nav"):
            continue
        linked = sum(len(link.text(strip=True)) for link in panel.css("a-, button"))
        if panel.tag in LINE_BREAKERS and 2 * linked < len(panel.text(strip=True)):
            _move_label(toggle, panel)


def _move_label(control: LexborNode, panel: LexborNode) -> None:
    label = clean_line(control.text(separator=" "))
    if len(label) > _MAX_LABEL_CHARS or not _has_text(panel):
        return
    panel.attrs["role"] = "tabpanel"
    if not any(each.tag in ("h1", "h2", "h3", "h4", "h5", "h6") for each in islice(_ancestors(control), 2)):
        panel.attrs[LABEL] = label
        control.attrs[TEXT] = ""


def _target_of(control: LexborNode, by_id: dict[str | None, LexborNode]) -> LexborNode | None:
    names = filter(None, map(control.attributes.get, _POINTERS))
    return next(filter(None, (by_id.get(name.removeprefix("#")) for name in names)), None)


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) and parent.is_element_node:
        yield (node := parent)


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.is_element_node)


def _siblings_after(node: LexborNode) -> Iterator[LexborNode]:
    while following := node.next:
        if (node := following).is_element_node:
            yield node


def formula_of(math: LexborNode) -> str:
    tex = math.css_first("annotation[encoding*=tex i]")
    return math.attributes.get("alttext") or (tex and tex.text()) or _spelt(math, 0)


def _spelt(node: LexborNode, depth: int) -> str:
    children = [child for child in node.iter() if child.is_element_node]
    if node.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or depth > _MAX_DEPTH:
        return f" {node.text()} " if node.tag == "mtext" else node.text().strip()
    parts = [_spelt(child, depth + 1) for child in children]
    if (form := _FORMS.get(node.tag or "")) and form.count("{}") == len(parts):
        # The spaces keep 1½ from reading as 11/2.
        return f" {form.format(*map(_grouped, parts))} "
    opening, between, closing = _LISTS.get(node.tag or "", ("", "", ""))
    return opening + between.join(parts).strip() + closing


def _grouped(part: str) -> str:
    return part.strip() if _ONE_VALUE.fullmatch(part.strip()) else f"({part.strip()})"
