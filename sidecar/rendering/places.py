"""Finding where the parser's text came from. It gives each block's lines, but no columns."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from sidecar.protocol.markdown import Node

_LINE_END = re.compile(r"\r\n?|\n")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Places:
    """Runs of text are looked for in order, each after the one before and inside its block's lines."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._lines = [0, *(found.end() for found in _LINE_END.finditer(source))]
        self._wide = [found.start() for found in _TWO_UNITS.finditer(source)]
        self._at = self._end = 0

    def enter(self, lines: Sequence[int]) -> None:
        """The cells of a table's row share its line, so the search never goes back."""
        self._at, self._end = max(self._at, self._start_of(lines[0])), self._start_of(lines[1])

    def line_start(self, line: int) -> int:
        return self._in_utf16(self._start_of(line))

    def run(self, text: str) -> Node:
        """Text that the parser changed, such as an entity, has no `start`."""
        found = self._source.find(text, self._at, self._end)
        if found < 0:
            return Node(text=text)
        self._at = found + len(text)
        return Node(text=text, start=self._in_utf16(found))

    def _start_of(self, line: int) -> int:
        return self._lines[line] if line < len(self._lines) else len(self._source)

    def _in_utf16(self, index: int) -> int:
        return index + bisect_left(self._wide, index)
