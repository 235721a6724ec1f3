"""Finding the prose of a Markdown text. Code, maths and link targets are never prose."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

# In a masked text, these stand for one character of inline code, and of anything else that is not prose.
CODE = "\ufffc"
OPAQUE = "\ufffb"

_BARE_URL = re.compile(rf"\b(?:https?|file)://[^\s()<>{CODE}{OPAQUE}]*[\w/]")
_BRACKETED_MATHS = re.compile(r"(?s)\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]")
_MAX_MATHS_LINES = 50
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")

Kind = Literal["paragraph", "heading", "row", "code"]


class MarkdownBlock(NamedTuple):
    """`masked` is as long as the text that it stands for."""

    start: int
    masked: str
    kind: Kind


def markdown_parser() -> MarkdownIt:
    """The one dialect for checking and for display, so that they agree about what is code."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
    parser.block.ruler.before("fence", "bracketed_maths", _bracketed_maths_block, {"alt": ["paragraph"]})
    parser.use(amsmath_plugin)
    # With these options "$5 and $10" stays prose.
    return parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)


def _bracketed_maths(state: StateInline, silent: bool) -> bool:
    r"""`\(x\)` and `\[x\]`, as the same tokens as `$x$` and `$$x$$`."""
    found = _BRACKETED_MATHS.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("math_inline" if found[1] else "math_inline_double", "math", 0)
        token.content, token.markup = found[1] or found[2], found[0][:2]
    state.pos = found.end()
    return True


def _bracketed_maths_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    r"""`\[` and `\]` around several lines, any of which might otherwise be taken for a list or a heading."""
    if state.is_code_block(first) or not state.src.startswith(
        "\\[", state.bMarks[first] + state.tShift[first]
    ):
        return False
    for last in range(first, min(end, first + _MAX_MATHS_LINES)):
        line = state.src[state.bMarks[last] : state.eMarks[last]].rstrip()
        if not line or "\\]" in line:
            break
    if last == first or not line.endswith("\\]"):
        return False
    if not silent:
        token = state.push("math_block", "math", 0)
        token.content = state.getLines(first, last + 1, state.blkIndent, False).strip()[2:-2]
        token.map = [first, last + 1]
        state.line = last + 1
    return True


def blocks(text: str, is_citation: Callable[[str], object]) -> Iterator[MarkdownBlock]:
    """Links are masked, except for their labels and for those that `is_citation` accepts."""
    parser = markdown_parser().disable("inline")
    references: dict[str, Any] = {}
    tokens = parser.parse(text, references)
    starts = [0, *accumulate(map(len, _LINE.findall(text)))]
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = (starts[min(line, len(starts) - 1)] for line in token.map)
        if token.type in ("fence", "code_block"):
            yield MarkdownBlock(start, text[start:end], "code")
        elif token.type == "tr_open":
            row = text[start:end].lstrip("> \t|")
            masked = _masked(row.rstrip("| \t\r\n"), parser, references, is_citation)
            yield MarkdownBlock(
                end - len(row), masked, "heading" if tokens[index - 1].type == "thead_open" else "row"
            )
        elif token.type in ("paragraph_open", "heading_open"):
            lines = _without_prefixes(text[start:end], tokens[index + 1].content)
            masked = _masked(lines, parser, references, is_citation)
            yield MarkdownBlock(start, masked, "paragraph" if token.tag == "p" else "heading")


def _without_prefixes(source: str, content: str) -> str:
    """Blank out list bullets and quote signs, since the parser gives a paragraph's lines but no columns."""
    lines = []
    for line, inner in zip(_LINE.findall(source), content.split("\n"), strict=False):
        at = line.rfind(inner.strip())
        lines.append(" " * at + line[at:] if at >= 0 else OPAQUE * len(line))
    return "".join(lines)


def _masked(
    text: str, parser: MarkdownIt, references: dict[str, Any], is_citation: Callable[[str], object]
) -> str:
    state = StateInline(text, parser, references, [])
    pieces = []
    while (start := state.pos) < len(text):
        parser.inline.skipToken(state)
        piece = text[start : state.pos]
        if _BRACKETED_MATHS.fullmatch(piece):
            pieces.append(OPAQUE * len(piece))
        elif len(piece) == 1 or piece[0] not in "`$<![&" or is_citation(piece):
            pieces.append(piece)
        elif piece[0] == "`":
            pieces.append(CODE * len(piece) if piece.strip("`") else piece)
        else:
            label = re.match(r"\[([^\[\]`$]*)\]", piece)
            pieces.append((OPAQUE + label[1] if label else "").ljust(len(piece), OPAQUE))
    return _BARE_URL.sub(lambda found: OPAQUE * len(found[0]), "".join(pieces))
