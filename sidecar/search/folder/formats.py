"""Each kind of document as one stream: headings, and lines of plain text."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from sidecar.providers.markup import PHRASE, parse_html

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from selectolax.lexbor import LexborNode


class Heading(NamedTuple):
    """Level 0 is the document's own title, from outside its text."""

    level: int
    text: str
    anchor: str


Blocks = Iterator[Heading | str]

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n(\w[\w-]* ?[:=].*?)\n\1 *(?:\n|$)", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title ?[:=](.+)", re.MULTILINE)
_OWN_ANCHOR = re.compile(r"\{ ?#([\w-]+) ?\}$")

_HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NOT_CONTENT = "script, style, template, noscript, svg, nav, [role=navigation], .headerlink"
_INLINE_TAGS = frozenset({
    PHRASE, "abbr", "bdi", "cite", "del", "dfn", "ins", "kbd", "mark", "q", "samp", "span", "sub", "sup",
    "time", "var", "wbr",
})  # fmt: skip

_RULE = re.compile(r"([!-/:-@\[-`{-~])\1+\s*")
_REST_DIRECTIVE = re.compile(r"^ *\.\. (?:_[^:\n]+:.*|[\w:-]+::)", re.MULTILINE)
_REST_INLINE = re.compile(r"``([^`]+)``|(?::[\w:-]{1,30}:)?`~?([^`<]+)(?:<[^`>]*>)?`_{0,2}|\*\*(\w[^*]*)\*\*")

_TEXT_SECTION_CHARS = 1000


def _slug(text: str) -> str:
    """The anchor that GitHub and most editors give a heading."""
    return re.sub(r"[^\w\- ]", "", text.lower()).strip().replace(" ", "-")


def _one_line(text: str) -> str:
    return " ".join(text.split())


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().enable(["table", "strikethrough"])


def read_markdown(source: str) -> Blocks:
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        if title := _FRONT_TITLE.search(front[2]):
            yield Heading(0, title[1].strip(" \"'"), "")
    tokens = iter(_markdown_parser().parse(source))
    cells: list[str] = []
    for token in tokens:
        match token.type:
            case "heading_open":
                text = _inline_text(next(tokens))
                own = _OWN_ANCHOR.search(text)
                text = text[: own.start()].strip() if own else text
                yield Heading(int(token.tag[1]), text, own[1] if own else _slug(text))
            case "th_open" | "td_open":
                cells.append(_inline_text(next(tokens)))
            case "tr_close":
                yield " | ".join(filter(None, cells)) + ";"
                cells.clear()
            case "inline":
                yield _inline_text(token)
            case "fence" | "code_block":
                yield token.content
            case "html_block":
                yield from read_html(token.content)


def _inline_text(inline: "Token") -> str:
    def text_of(token: "Token") -> str:
        if token.type.endswith("break") or token.content.startswith("<br"):
            return " "
        if token.type != "html_inline":
            return token.content
        # A bare tag that is never closed is no markup, but the `<int>` of a `vector<int>`.
        name = token.content[1:-1]
        return token.content if name.isidentifier() and f"</{name}>" not in inline.content else ""

    return _one_line("".join(map(text_of, inline.children or ())))


def read_html(source: str) -> Blocks:
    page = parse_html(source)
    if title := page.css_first("head > title"):
        yield Heading(0, _one_line(title.text()), "")
    for clutter in reversed(page.css(_NOT_CONTENT)):  # Children go before their parents.
        clutter.decompose()
    # A stack, since pages can nest deeper than Python recurses. None marks the end of a block.
    pending = [None, page.css_first("main, [role=main]") or page.body]
    words: list[str] = []
    while pending:
        node = pending.pop()
        if node and node.tag == "-text":
            words.append(node.text_content or "")
            continue
        if not node or node.tag not in _INLINE_TAGS:
            yield _one_line("".join(words))
            words.clear()
            pending += [None] if node else []
        if node and node.tag in _HEADING_TAGS:
            text = _one_line(node.text())
            yield Heading(_HEADING_TAGS.index(node.tag) + 1, text, _html_anchor(node) or _slug(text))
        elif node:
            pending += reversed(list(node.iter(include_text=True)))


def _html_anchor(heading: "LexborNode") -> str | None:
    """A heading's id is on itself, inside it, or on the section that it opens."""
    if marked := heading.css_first(f"[id], {PHRASE}[name]"):
        return marked.id or marked.attributes.get("name")
    before = heading.prev
    while before and before.tag not in _HEADING_TAGS:
        before = before.prev
    return heading.parent.id if heading.parent and not before else None


def read_rest(source: str) -> Blocks:
    styles: list[tuple[str, bool]] = []  # reST ranks its headings by the order in which their styles appear.
    source = _REST_DIRECTIVE.sub("", source)
    for paragraph in re.split(r"\n\s*\n", source):
        lines = paragraph.strip("\n").split("\n")
        has_overline = bool(_RULE.fullmatch(lines[0]))
        match lines[has_overline:]:
            case [title, rule, *body] if _RULE.fullmatch(rule) and len(rule) >= min(len(title.strip()), 4):
                if (style := (rule[0], has_overline)) not in styles:
                    styles.append(style)
                text = _rest_text(title)
                yield Heading(styles.index(style) + 1, text, re.sub(r"[\W_]+", "-", text.lower()).strip("-"))
                lines = body
        yield _rest_text(" ".join(line for line in lines if not _RULE.fullmatch(line)))


def _rest_text(markup: str) -> str:
    return _one_line(_REST_INLINE.sub(lambda found: found[1] or found[3] or found[2].strip(), markup))


def read_text(source: str) -> Blocks:
    """Plain text has no headings, so a run of paragraphs is a section, anchored by its first line."""
    size, line_number, counted = _TEXT_SECTION_CHARS, 1, 0
    for paragraph in re.finditer(r"\S.*(?:\n[^\S\n]*\S.*){0,40}", source):
        if size >= _TEXT_SECTION_CHARS:
            line_number += source.count("\n", counted, paragraph.start())
            size, counted = 0, paragraph.start()
            yield Heading(1, "", f"L{line_number}")
        size += len(paragraph[0])
        yield _one_line(paragraph[0])


READERS: dict[str, Callable[[str], Blocks]] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".mdx": read_markdown,
    ".html": read_html,
    ".htm": read_html,
    ".rst": read_rest,
    ".txt": read_text,
}
