"""Writing a tree of HTML as Markdown, in one pass that also records where each anchor falls."""

from collections.abc import Callable
from functools import lru_cache, partial

from selectolax.lexbor import LexborNode

from sidecar.documents.document import ReferenceEntry
from sidecar.documents.draft import DocumentDraft
from sidecar.documents.html_code import code_of, is_code_block, is_gutter, language_of
from sidecar.documents.html_line import BLOCKS, LINE_BREAKERS, Attributes, End, Line, look_of
from sidecar.documents.html_widgets import LABEL, TEXT
from sidecar.text import clean_line

Skip = Callable[[LexborNode, str, Attributes, Line], bool]

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PLAIN_TAGS = frozenset({"span", "b-", "strong-", "i-", "em-", "u-", "small-", "font-"})
_PERMALINK_SIGNS = frozenset({"", "#", "¶", "§", "🔗", "\uf0c1"})
# Judging an element reads all that it holds, so each level of nesting would read the page once more.
_MAX_SKIP_DEPTH = 32
_MAX_INDENT = 24
_MAX_COLUMN_SPAN = 20
_MAX_CELL_CHARS = 1500
_MAX_REPEATED_CHARS = 60


def write_html(root: LexborNode, draft: DocumentDraft, skip: Skip | None = None) -> None:
    _Writer(draft, skip).write(root)


class _Writer:
    """Text gathers in `_words` until a block ends. Each `_open` method returns what to do at the end tag."""

    def __init__(self, draft: DocumentDraft, skip: Skip | None) -> None:
        self._draft = draft
        self._skip = skip
        self._line = Line()
        self._words = self._line.pieces
        self._gap = "\n\n"
        self._after_break = False
        self._indent = ""
        self._marker = ""  # The next line starts with this instead of the indent, as a list item does.
        self._counters: list[int | None] = []
        self._cells: list[str] | None = None  # A list only while a table's row is being written as one line.
        self._rows = 0
        # For each column, the last row that a cell above reaches into, and its text.
        self._spanned: dict[int, tuple[int, str]] = {}
        self._heading_level = 0  # Not 0 only inside a heading.
        self._anchors_before_heading = 0
        self._section_id = ""
        self._linked = 0  # How many of the characters that have gathered are in links.
        self._in_term = False
        self._terms_start: int | None = None  # Of the terms that await their definition.

    def write(self, root: LexborNode) -> None:
        # Pages can nest deeper than Python recurses, so the open elements are kept on a stack.
        stack: list[tuple[LexborNode | None, End | None]] = []
        words = self._words
        if root.id:
            self._draft.waiting.append(root.id)
        node = root.first_child
        while node is not None or stack:
            if node is None:
                node, end = stack.pop()
                if end:
                    end()
                if words and node is not None and words[-1][-1:].isalnum():
                    self._line.part_from_previous(node)
                continue
            tag = node.tag or ""
            if tag == "-text":
                words.append(node.text_content or "")
            elif tag != "-comment":
                attributes = node.attributes
                # Most elements of a highlighted page are such spans, so they take a short cut.
                is_plain = tag in _PLAIN_TAGS and (not attributes or _is_plain(*attributes.items()))
                if is_plain or not self._write_whole(node, tag, attributes, len(stack)):
                    stack.append((node.next, None if is_plain else self._open(node, tag, attributes)))
                    node = node.first_child
                    continue
            node = node.next
        self._end_block()

    def _write_whole(self, node: LexborNode, tag: str, attributes: Attributes, depth: int) -> bool:
        """Deal with an element whose children need no visit, and say whether it was one."""
        may_skip = depth < _MAX_SKIP_DEPTH and not self._heading_level
        if TEXT in attributes:
            self._line.add_apart(attributes[TEXT] or "")
            return True
        if tag == "svg" or (may_skip and self._skip and self._skip(node, tag, attributes, self._line)):
            if tag == "svg" or tag in LINE_BREAKERS:
                self._line.add_apart("")
            return True
        if is_code_block(node, tag, attributes.get("class") or "") and (
            tag != "code-" or self._cells is None
        ):
            self._write_code(node)
        elif tag == "a-" and _is_permalink(node, attributes):
            self._note_permalink(attributes)
        elif tag == "br":
            self._words.append(" ")
            self._end_block("\n")
            self._after_break = self._gap == "\n" and self._cells is None
        else:
            return tag == "rp" or (tag == "td" and is_gutter(node))
        return True

    def _write_code(self, block: LexborNode) -> None:
        self._end_heading()
        self._leave_row()
        self._end_block()
        self._draft.waiting += [each.id for each in block.css("[id]") if each.id]
        if not is_gutter(block) and not is_gutter(block.parent):
            self._draft.add_code(code_of(block), language_of(block))
        self._gap = "\n\n"

    def _open(self, node: LexborNode, tag: str, attributes: Attributes) -> End | None:
        end: End | None = None
        if self._heading_level and tag in ("p", "ul", "ol", "table") and "".join(self._words).strip():
            self._end_heading()  # Its end tag is missing.
        if tag == "a-":
            if (self._marker or self._in_term) and "href" in attributes:
                self._linked += len(node.text())
        elif tag in BLOCKS:
            self._end_block()
            if tag == "dl":
                self._terms_start = None
            end = self._end_block
        elif tag in _HEADINGS and not self._heading_level:
            end = self._open_heading(_HEADINGS[tag])
        elif tag in ("ul", "ol", "menu"):
            end = self._open_list(tag, attributes.get("start") or "")
        elif tag == "dd":
            end = self._open_definition()
        elif tag in ("li", "blockquote"):
            end = self._open_item(tag, attributes.get("value"))
        elif tag == "dt":
            self._end_block()
            self._in_term, end = True, self._end_term
        elif tag in ("table", "tr", "td", "th"):
            end = self._open_table_part(tag, attributes)
        if label := attributes.get(LABEL):
            self._words.append(label if label.endswith((":", "?", "？")) else f"{label}:")
            self._end_block()
        look = look_of(tag, attributes)
        is_shown = look == "struck" or (look and not end and not (look == "code" and self._heading_level))
        if look and is_shown and (end_look := self._line.open(look, node)):
            end = partial(_in_turn, end_look, end) if end else end_look
        if name := attributes.get("id"):
            self._draft.waiting.append(name)
            if tag in BLOCKS:
                self._section_id = name
        if tag == "a-" and (name := attributes.get("name")):
            self._draft.waiting.append(name)
        return end

    def _end_block(self, gap: str = "\n\n") -> None:
        """Write what has gathered. `gap` will stand between it and the next block."""
        if not self._words:
            return
        if self._cells is not None and sum(map(len, self._words)) > _MAX_CELL_CHARS:
            self._leave_row()
        if self._heading_level or self._cells is not None:
            self._words.append(" ")
        elif text := self._line.take():
            start = self._draft.add((self._marker or self._indent) + text, self._gap)
            if 2 * self._linked > len(text):
                self._draft.links.append(start)
            elif self._in_term and self._terms_start is None:
                self._terms_start = start
            self._marker, self._gap, self._after_break = "", gap, False
        elif self._after_break:
            self._gap = "\n\n"
        self._linked = 0

    def _end_term(self) -> None:
        self._end_block("\n")
        self._in_term = False

    def _open_definition(self) -> End:
        end_item = self._open_item("dd", None)
        entries, start, body = self._draft.entries, self._terms_start, self._draft.length
        self._terms_start = None
        if start is None and entries and entries[-1].end == body:  # A further definition of the same terms.
            start, body = entries[-1].start, entries.pop().body

        def end() -> None:
            end_item()
            self._terms_start = None
            if start is not None:
                entries.append(ReferenceEntry(start, body, self._draft.length))

        return end

    def _open_heading(self, level: int) -> End:
        self._leave_row()
        self._end_block()
        self._heading_level, self._anchors_before_heading = level, len(self._draft.waiting)
        return self._end_heading

    def _end_heading(self) -> None:
        """Its anchor is on it or in it, or else on the section that it opens, or else just before it."""
        level, self._heading_level = self._heading_level, 0
        if level and (text := self._line.take()):
            names = self._draft.waiting
            own = names[self._anchors_before_heading :]
            section = [self._section_id] if self._section_id in names else []
            self._draft.add_heading(level, text, (own or section or names[-1:] or [""])[0])
            self._marker, self._gap = "", "\n\n"

    def _note_permalink(self, attributes: Attributes) -> None:
        name = attributes.get("id") or attributes.get("name")
        if not name:
            return
        # GitHub puts a prefixed id after a README's heading, and its script follows the plain fragment.
        target = (attributes.get("href") or "")[1:]
        if name != f"user-content-{target}":
            self._draft.waiting.append(name)
        elif self._heading_level or not self._draft.headings:
            self._draft.waiting += [target, name]
        else:
            self._draft.name_last_heading(target)
            self._draft.mark(name, self._draft.headings[-1].start)

    def _open_list(self, tag: str, start: str) -> End:
        self._end_block("\n" if self._counters else "\n\n")
        self._counters.append(_number(start) if tag == "ol" else None)
        return self._end_list

    def _end_list(self) -> None:
        self._end_block()
        self._counters.pop()
        if not self._counters:
            self._gap = "\n\n"

    def _open_item(self, tag: str, value: str | None) -> End:
        self._end_block()
        outer = self._indent
        if tag == "blockquote":
            marker = indent = "> "
        elif tag == "dd":
            marker, indent = ": ", ""
        else:
            marker = "- "
            if self._counters and (number := self._counters[-1]) is not None:
                number = _number(value) if value else number
                marker, self._counters[-1] = f"{number}. ", number + 1
            indent = " " * len(marker)
        self._marker = outer + marker
        if len(outer) < _MAX_INDENT:
            self._indent += indent
        return partial(self._end_item, outer, "\n" if tag == "li" else "\n\n")

    def _end_item(self, outer: str, gap: str) -> None:
        self._end_block(gap)
        self._indent, self._marker = outer, ""

    def _open_table_part(self, tag: str, attributes: Attributes) -> End:
        if tag in ("td", "th"):
            columns, rows = (_number(attributes.get(name) or "") for name in ("colspan", "rowspan"))
            return partial(self._end_cell, min(columns, _MAX_COLUMN_SPAN), rows)
        self._leave_row()
        self._end_block()
        if tag == "table":
            self._end_table()
            return self._end_table
        self._cells = None if self._heading_level else []
        return self._end_row

    def _end_cell(self, columns: int, rows: int) -> None:
        if (cells := self._cells) is None:
            self._end_block()
            return
        self._fill_spanned(cells)
        text = self._line.take()
        # A blank would say that the other places have no value.
        repeated = text if len(text) <= _MAX_REPEATED_CHARS else "(same)"
        for each in (text, *[repeated if cells else ""] * (columns - 1)):
            if rows > 1 and len(cells) < _MAX_COLUMN_SPAN:
                self._spanned[len(cells)] = self._rows + rows - 1, each and repeated
            cells.append(each)

    def _fill_spanned(self, cells: list[str]) -> None:
        while (above := self._spanned.get(len(cells))) and above[0] >= self._rows:
            cells.append(above[1])

    def _end_row(self) -> None:
        cells, self._cells = self._cells, None
        if not cells or not any(cells):
            return
        self._fill_spanned(cells)
        if len(cells) == 1 and not self._rows:
            self._draft.add(cells[0])
            return
        row = f"| {' | '.join(cells)} |"  # A bar in a cell is not escaped: `||` must stay an operator.
        if self._rows:
            self._draft.add(row, "\n")
        else:
            self._draft.add(f"{row}\n|{'---|' * len(cells)}")
        self._rows += 1

    def _end_table(self) -> None:
        self._rows, self._gap = 0, "\n\n"
        self._spanned.clear()

    def _leave_row(self) -> None:
        """A row with code, a heading, a table or a long text in it is layout, and becomes paragraphs."""
        if self._cells is not None:
            if earlier := " | ".join(filter(None, self._cells)):
                self._draft.add(earlier)
            self._cells = None
            self._end_table()


@lru_cache(maxsize=4096)
def _is_plain(*attributes: tuple[str, str | None]) -> bool:
    is_styled = all(name in ("class", "style") and "hid" not in (value or "") for name, value in attributes)
    return is_styled and "none" not in str(attributes) and not look_of("span", dict(attributes))


def _in_turn(first: End, second: End) -> None:
    first()
    second()


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 1


def _is_permalink(link: LexborNode, attributes: Attributes) -> bool:
    if not (attributes.get("href") or "").startswith("#"):
        return False
    # Its own text is tried first, because a link that was left open holds the rest of the page.
    return all(clean_line(link.text(deep=deep)) in _PERMALINK_SIGNS for deep in (False, True))
