"""From the parser's tokens to a tree. HTML stays text, an image becomes a link, and links are http(s)."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from msgspec.structs import replace

from sidecar.checking.markdown import markdown_parser
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.markdown import Node, Rendering
from sidecar.rendering.code import code_block
from sidecar.rendering.maths import formula
from sidecar.rendering.places import Places

_MAX_DEPTH = 30
# A short text can make a large tree: a table fills in its missing cells, and a macro repeats itself.
_MAX_NODES = 60_000

_WEB_ADDRESS = re.compile(r"(?i)https?://")
_BARE_ADDRESS = re.compile(r"(\bhttps?://(?:[^\s<>()\[\]\"`]|\([^\s()]*\))++)")
_SENTENCE_PUNCTUATION = ".,;:!?'*_。，"
_CITATION = re.compile(r"\[\d{1,3}\](?!\()")
_LINE_BREAK = re.compile(r"(?i)<br ?/?>")
_TASK = re.compile(r"\[([ xX])\] ")
_ESCAPED_BRACKETS = re.compile(r"[\d, ]+|[A-Za-z ]{3,}")


def _citation_stays_text(state: StateInline, silent: bool) -> bool:
    """If a model adds `[2]: URL` below its answer, `[1][2]` must not turn into one link."""
    found = None if silent else _CITATION.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += found[0]
        state.pos = found.end()
    return bool(found)


def _line_break(state: StateInline, silent: bool) -> bool:
    """The one tag that is obeyed, since a table's cell has no other way to break a line."""
    found = _LINE_BREAK.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = found.end()
    return bool(found)


def _task_boxes(state: StateCore) -> None:
    """`- [x] Done` starts with a box. It is a sign and not a control, since it cannot be ticked."""
    for item, inline in zip(state.tokens, state.tokens[2:], strict=False):
        first = inline.children[0] if item.type == "list_item_open" and inline.children else None
        if first and inline.children and first.type == "text" and (found := _TASK.match(first.content)):
            item.attrs["class"] = "task"
            first.content = first.content[found.end() :]
            inline.children.insert(0, Token("task_box", "", 0, content="☐ " if found[1] == " " else "☑ "))


# Without `text_join`, an escape or an entity keeps a token of its own, and all other text is as written.
_PARSER = markdown_parser().disable("text_join")
_PARSER.inline.ruler.before("link", "citation", _citation_stays_text)
_PARSER.inline.ruler.before("autolink", "line_break", _line_break)
_PARSER.core.ruler.push("task_boxes", _task_boxes)


def render(source: str) -> Rendering:
    return Rendering(blocks=_Builder(source).nodes(_PARSER.parse(source), depth=0, in_link=False))


class _Builder:
    def __init__(self, source: str) -> None:
        self._places = Places(source)
        self._nodes_left = _MAX_NODES

    def nodes(self, tokens: Sequence[Token], depth: int, in_link: bool) -> list[Node]:
        """Pairs each opening token with its closing one."""
        opened: list[tuple[Token, list[Node]]] = []
        siblings: list[Node] = []
        links = int(in_link)
        for token in tokens:
            links += token.nesting if token.tag == "a" else 0
            if token.nesting == 1:
                opened.append((token, siblings))
                siblings = []
                continue
            if token.nesting == -1:
                children, (token, siblings) = siblings, opened.pop()
                is_kept = not token.hidden and depth + len(opened) < _MAX_DEPTH
                made = _element(token, children, links > 0) if is_kept else children
                self._spend(1)
            elif token.type in ("inline", "image"):
                made = self._inline(token, depth + len(opened) + 1, links > 0)
            else:
                made = list(self._leaf(token, links > 0))
                self._spend(sum(map(_size, made)))
            if token.map and not (depth or opened):
                made = [replace(node, start=self._places.line_start(token.map[0])) for node in made]
            siblings += made
        return siblings

    def _inline(self, token: Token, depth: int, in_link: bool) -> list[Node]:
        if token.map:
            self._places.enter(token.map)
        if token.type == "inline":
            return self.nodes(token.children or (), depth, in_link)
        # Loading an image would tell its host what was read.
        address = str(token.attrs["src"])
        label = self.nodes(token.children or (), depth, in_link=True) or [Node(text=address)]
        return label if in_link else _link(address, label)

    def _leaf(self, token: Token, in_link: bool) -> Iterator[Node]:
        places = self._places
        match token.type:
            case "fence" | "code_block":
                assert token.map
                places.enter([token.map[0] + (token.type == "fence"), token.map[1]])
                yield code_block(token.content, token.info, places)
            case "math_block" | "math_block_label" | "amsmath":
                yield Node(tag="p", children=(_maths(token, is_display=True),))
            case "math_inline_double" if token.markup == "\\[" and _ESCAPED_BRACKETS.fullmatch(token.content):
                yield Node(text=f"[{token.content}]")
            case "math_inline" | "math_inline_double":
                places.run(token.content)  # So that the next text is not looked for inside it.
                yield _maths(token, is_display=token.type == "math_inline_double")
            case "code_inline":
                yield Node(tag="code", children=(places.run(token.content),))
            case "softbreak" | "hardbreak":
                yield Node(tag="br")  # Models break lines where they mean them to be broken.
            case "task_box":
                yield Node(text=token.content)
            case "hr":
                yield Node(tag="hr")
            case "text_special":
                run = places.run(token.markup)
                is_escape = run.start is not None and token.markup == f"\\{token.content}"
                yield Node(text=token.content, start=(run.start or 0) + 1 if is_escape else None)
            case _ if in_link:
                yield places.run(token.content)
            case _:
                yield from self._text_with_addresses(token.content)

    def _text_with_addresses(self, text: str) -> Iterator[Node]:
        for index, piece in enumerate(_BARE_ADDRESS.split(text)):
            address = piece.rstrip(_SENTENCE_PUNCTUATION) if index % 2 else ""
            if address:
                yield from _link(address, [self._places.run(address)])
            if rest := piece[len(address) :]:
                yield self._places.run(rest)

    def _spend(self, nodes: int) -> None:
        self._nodes_left -= nodes
        if self._nodes_left < 0:
            raise SidecarError(
                "too_large", "That text has too many parts to render.", "Show it as plain text."
            )


def _element(token: Token, children: list[Node], in_link: bool) -> list[Node]:
    if token.tag == "a":
        return children if in_link else _link(str(token.attrs["href"]), children)
    # The only other attributes are a list's first number, a task's class and a column's alignment.
    attributes = {name: str(value) for name, value in token.attrs.items()}
    return [Node(tag=token.tag, attributes=attributes or None, children=tuple(children))]


def _link(address: str, label: list[Node]) -> list[Node]:
    if not _WEB_ADDRESS.match(address):
        return label
    return [Node(tag="a", attributes={"href": address}, children=tuple(label or [Node(text=address)]))]


def _maths(token: Token, *, is_display: bool) -> Node:
    """What cannot be converted is shown as its LaTeX."""
    latex = token.content.strip()
    return formula(latex, is_display=is_display) or Node(tag="code", children=(Node(text=latex),))


def _size(node: Node) -> int:
    return 1 + sum(map(_size, node.children))
