"""Reading the formats that people type: Markdown, reStructuredText and plain text."""

import re
import textwrap
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from sidecar.documents.document import Anchor, Document, ReferenceEntry
from sidecar.documents.draft import DocumentDraft
from sidecar.text import clean_line, clean_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+) *\n((?:#.*\n|\n)*+\w[\w -]*[:=](?s:.*?))\n(?:\1|\.\.\.) *(?:\n|$)"
)
_FRONT_TITLE = re.compile(r"^title ?[:=] *([^\s|>].*)\n?", re.MULTILINE | re.IGNORECASE)
_FRONT_DATE = re.compile(r"^(?:date|published|pubDate) ?[:=] *[\"']?(.+)", re.MULTILINE)
# An item that opens with a link to another document, as in an index.
_INDEX_ITEM = re.compile(r"^( *(?:[-*+]|\d+\.) +\[[^\]\n]{1,300}\])\(([^#()\s][^()\s]{0,2000})\)")
_LINK_ITEM = re.compile(r" *(?:[-*+]|\d+\.) +\[[^\]]*\]\([^()]*\) *")
_OWN_ANCHOR = re.compile(r"\{ ?#([\w-]+) ?\}$")
_MARKDOWN_INLINE = re.compile(
    r"""(?P<code>``[^\n]{1,300}?``|`[^`]{1,300}`)
      | \\(?P<escaped>[_*\[\]<>#.()!-])
      | !?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\]){0,300}+)\]\((?:[^()\n]|\([^()\n]*\)){0,2000}+\)
      | (?<![\w*])\*\*(?P<bold>[^\s*][^*]{0,300}+)(?<!\s)\*\*
      | <a\ (?:id|name)=["'](?P<anchor>[^"'<>]+)["']\ ?/?>(?:</a>)?
      | (?P<space><br\ ?/?>)
      | <!--[^<>]*-->""",
    re.VERBOSE,
)

_RULE = re.compile(r"([!-/:-@\[-`{-~])\1+\s*")
_REST_LABEL = re.compile(r" *\.\. _([^:\n]+):(.*)")
_REST_CODE = re.compile(r" *\.\. (?:code|code-block|sourcecode|doctest|testcode)::")
_REST_OBJECT = re.compile(
    r" *\.\. (?:\w+:)?(?:function|class|\w*method|attribute|data|exception|decorator|property|option|envvar"
    r"|confval|macro|type|member|describe)::"
)
_REST_MODULE = re.compile(r" *\.\. (?:py:)?(?:current)?module:: *(\S+)")
_REST_DIRECTIVE = re.compile(r"^( *)\.\. [\w:-]+:: *", re.MULTILINE)
_REST_INLINE = re.compile(r"``([^`]+)``|(?::[\w:-]{1,30}:)?`~?([^`<]+)(?:<[^`>]*>)?`_{0,2}|\*\*(\w[^*]*)\*\*")

_REST_SHIFT = re.compile(r"(?:\\ )?:(su[pb](?:script|erscript)?):`([^`]+)`(?:\\(?= ))?")

# Editors do not count these as the end of a line.
_OTHER_BREAKS = re.compile("[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_DENSELY_ANCHORED_LINES = 50_000


def read_text(source: str) -> Document:
    """Each line has an anchor, such as `L40`. Far into a huge file, only each hundredth has."""
    text = clean_text(_OTHER_BREAKS.sub(" ", source)).rstrip()
    anchors = (
        Anchor(line.start(), f"L{number}")
        for number, line in enumerate(re.finditer(r"^", text, re.MULTILINE), 1)
        if number <= _DENSELY_ANCHORED_LINES or number % 100 == 0
    )
    return Document("", text, anchors=tuple(anchors))


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Tables and inline markup stay unparsed: their tokens take 300 times the memory of the text.
    return MarkdownIt().disable("inline")


def read_markdown(source: str, address: str = "") -> Document:
    """The text stays as it was typed, but for link targets, bold marks, escapes and HTML."""
    source, title, date = clean_text(source).replace("\xa0", " "), "", ""  # Pasted text has these after `#`.
    draft = DocumentDraft()
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        title = named[1].strip(" \"'") if (named := _FRONT_TITLE.search(front[2])) else ""
        date = dated[1] if (dated := _FRONT_DATE.search(front[2])) else ""
        if fields := _FRONT_TITLE.sub("", front[2]).strip():  # Tags, aliases and a summary are searched for.
            draft.add(fields)
    lines = source.split("\n")
    slugs: Counter[str] = Counter()
    tokens = iter(_markdown_parser().parse(source))
    last_end = -1
    for token in tokens:
        start, end = token.map or (0, 0)
        match token.type:
            case "heading_open":
                _add_markdown_heading(int(token.tag[1]), next(tokens).content, slugs, draft)
            case "inline":
                if text := _markdown_paragraph("\n".join(lines[start:end]), address, draft):
                    offset = draft.add(text, "\n" if start == last_end else "\n\n")
                    if _LINK_ITEM.fullmatch(lines[start]):
                        draft.links.append(offset)
                    last_end = end
            case "fence" | "code_block":
                draft.add_code(token.content, re.split(r"[^\w+#-]", token.info.strip())[0])
            case "html_block":
                from sidecar.documents.html import add_fragment

                add_fragment(token.content, draft)
    return draft.finish(title, date)


def _add_markdown_heading(level: int, markup: str, slugs: Counter[str], draft: DocumentDraft) -> None:
    """Its anchor is its own `{#name}`, or else the one that GitHub and most editors give it."""
    own = _OWN_ANCHOR.search(markup)
    markup = _markdown_text(markup[: own.start()] if own else markup, draft)
    parts = _markdown_parser().inline.parse(markup, _markdown_parser(), {}, [])
    text = clean_line("".join(" " if part.type.endswith("break") else part.content for part in parts))
    kept = (char for char in text.lower() if char in "-_ " or unicodedata.category(char)[0] in "LMN")
    slug = "".join(kept).replace(" ", "-")
    if text:
        draft.add_heading(level, text, own[1] if own else f"{slug}-{slugs[slug]}" if slugs[slug] else slug)
        slugs[slug] += not own


def _markdown_paragraph(markup: str, address: str, draft: DocumentDraft) -> str:
    """An index would be of no use without its addresses."""
    if not (item := _INDEX_ITEM.match(markup)):
        return _markdown_text(markup, draft).rstrip()
    target = item[2]
    with suppress(ValueError):
        target = urljoin(address, target) if "://" in address else target
    return f"{item[1]}({target}){_markdown_text(markup[item.end() :], draft)}".rstrip()


def _markdown_text(markup: str, draft: DocumentDraft) -> str:
    def plain(found: re.Match[str]) -> str:
        if found["anchor"]:
            draft.waiting.append(found["anchor"])
        if inner := found["label"] or found["bold"]:
            return _MARKDOWN_INLINE.sub(plain, inner)
        return found["code"] or found["escaped"] or (" " if found["space"] else "")

    return _MARKDOWN_INLINE.sub(plain, markup)


def read_rest(source: str) -> Document:
    """Headings and labels get the anchors that docutils gives them."""
    draft = DocumentDraft()
    styles: list[tuple[str, bool]] = []  # reST ranks its headings by the order in which their styles appear.
    code: list[str] = []
    code_depth: int | None = None  # After a paragraph that announces code, what is indented further is code.
    entries = _RestEntries(draft)
    for paragraph in re.finditer(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*+\n*", clean_text(source), re.MULTILINE):
        lines = paragraph[0].rstrip().split("\n")
        if code_depth is not None and _depth(lines[0]) > code_depth:
            code.append(paragraph[0])
            continue
        draft.add_code(textwrap.dedent("".join(code)))
        code, code_depth = [], None
        entries.close(_depth(lines[0]))
        if _REST_CODE.match(lines[0]):
            code_depth = _depth(lines[0])
        elif lines[0].lstrip().startswith(">>>"):
            code.append(paragraph[0])
        elif text := _rest_prose(_after_rest_heading(lines, styles, draft), draft):
            if lines[-1].endswith("::") and not _REST_DIRECTIVE.match(lines[-1]):
                code_depth, text = _depth(lines[-1]), text.removesuffix(":")
            entries.note(lines, text, draft.add(text))
    draft.add_code(textwrap.dedent("".join(code)))
    entries.close(0)
    return draft.finish()


class _RestEntries:
    """Sphinx's directives for functions, options and the like. Each holds what is indented under it."""

    def __init__(self, draft: DocumentDraft) -> None:
        self._draft = draft
        self._module = ""
        self._open: list[tuple[int, int, int, str]] = []  # Depth, start, start of the definition, and name.

    def note(self, lines: list[str], text: str, start: int) -> None:
        if module := _REST_MODULE.match(lines[0]):
            self._module = module[1]
        elif _REST_OBJECT.match(lines[0]):
            term = text.partition("\n")[0]
            outer = self._open[-1][3] if self._open else self._module
            name = own[0] if (own := re.match(r"[\w.]+(?=\(|$)", term)) else ""
            if name and outer:
                name = f"{outer}.{name.removeprefix(outer.rpartition('.')[2] + '.')}"
                self._draft.mark(name, start)
            self._open.append((_depth(lines[0]), start, start + len(term), name))

    def close(self, depth: int) -> None:
        while self._open and self._open[-1][0] >= depth:
            _, start, body, _ = self._open.pop()
            self._draft.entries.append(ReferenceEntry(start, body, self._draft.length))


def _after_rest_heading(lines: list[str], styles: list[tuple[str, bool]], draft: DocumentDraft) -> list[str]:
    """Write the heading that a paragraph opens with, if any, and return its other lines."""
    has_overline = bool(_RULE.fullmatch(lines[0]))
    match lines[has_overline:]:
        case [title, rule, *body] if _RULE.fullmatch(rule) and len(rule) >= min(len(title.strip()), 4):
            if (style := (rule[0], has_overline)) not in styles:
                styles.append(style)
            text = clean_line(_rest_text(title))
            draft.add_heading(styles.index(style) + 1, text, _rest_id(text))
            return body
    return lines


def _rest_prose(lines: list[str], draft: DocumentDraft) -> str:
    prose = []
    for line in lines:
        if label := _REST_LABEL.match(line):
            if not label[2].strip() and (name := _rest_id(label[1])):
                draft.waiting.append(name)
        elif not _RULE.fullmatch(line):
            prose.append(line)
    return _rest_text(_REST_DIRECTIVE.sub(r"\1", "\n".join(prose))).strip()


def _rest_text(markup: str) -> str:
    return _REST_INLINE.sub(lambda found: found[1] or found[3] or found[2].strip(), _shifted(markup))


def _shifted(markup: str) -> str:
    return _REST_SHIFT.sub(lambda found: f"{'^' if found[1].startswith('sup') else '_'}{found[2]}", markup)


def _rest_id(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain).lstrip("-0123456789").rstrip("-")


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
