"""What the readers share: a document being written block by block, with the offsets kept right."""

import re
from datetime import datetime
from typing import NamedTuple

from sidecar.documents.document import Anchor, Document, Heading, ReferenceEntry
from sidecar.text import MAX_TITLE_CHARS, clean_line, clean_text

_FENCE = re.compile(r"```+")
_BLANK_START = re.compile(r"\A\s*\n")
# A heading that comes later names a chapter, and not the whole.
_MAX_TITLE_START = 1000


class Refresh(NamedTuple):
    """A page that only sends its reader on. The URL is as written, so it may be relative.

    It is no Struct because msgspec cannot tell two untagged ones apart in `Document | Refresh`.
    """

    url: str


class DocumentDraft:
    def __init__(self) -> None:
        self.headings: list[Heading] = []
        self.entries: list[ReferenceEntry] = []
        self.links: list[int] = []
        # Anchors that lead to the next block.
        self.waiting: list[str] = []
        self._anchors: dict[str, int] = {}
        self._parts: list[str] = []
        self._length = 0
        self._gaps = ""

    @property
    def is_empty(self) -> bool:
        return not self._parts

    @property
    def length(self) -> int:
        return self._length

    def add(self, block: str, gap: str = "\n\n") -> int:
        """Append text that is already clean, and return its offset."""
        if self._parts:
            self._parts.append(gap)
            self._length += len(gap)
        start = self._length
        self._parts.append(block)
        self._length += len(block)
        if self.waiting:
            for name in self.waiting:
                self.mark(name, start)
            self.waiting.clear()
        return start

    def mark(self, name: str, start: int) -> None:
        """As in a browser, the first use of a name wins. One with hidden characters could not be shown."""
        if name.isprintable():
            self._anchors.setdefault(name, start)

    def add_heading(self, level: int, text: str, anchor: str = "") -> None:
        if anchor in self._anchors or not anchor.isprintable():
            anchor = ""
        if anchor:
            self.waiting.append(anchor)
        start = self.add(f"{'#' * min(level, 6)} {text}")
        self.headings.append(Heading(start, level, clean_line(text, MAX_TITLE_CHARS), anchor))

    def name_last_heading(self, anchor: str) -> None:
        """For an anchor that is learnt after its heading, or that several headings share."""
        last = self.headings[-1]
        if anchor.isprintable() and not last.anchor:
            self.headings[-1] = Heading(last.start, last.level, last.text, anchor)
            self.mark(anchor, last.start)

    def add_code(self, code: str, language: str = "") -> None:
        if code := _BLANK_START.sub("", clean_text(code).rstrip()):
            fence = max(_FENCE.findall(code), key=len, default="``") + "`"
            self.add(f"{fence}{language}\n{code}\n{fence}")

    def add_gaps(self, notice: str) -> None:
        """Say what could not be read. It must come first, so that no reader can miss it."""
        self._gaps = notice
        self.add(f"[{notice}]")

    def finish(self, title: str = "", date: str = "") -> Document:
        """Without a title of its own, a document takes its opening heading, or an early one of level 1."""
        if not title.strip():
            early = (each for each in self.headings if each.start < _MAX_TITLE_START)
            title = next((each.text for each in early if each.level == 1 or each.start == 0), "")
        for name in self.waiting:
            self.mark(name, self._length - len(self._parts[-1]) if self._parts else 0)
        anchors = sorted(self._anchors.items(), key=lambda anchor: anchor[1])
        return Document(
            clean_line(title, MAX_TITLE_CHARS),
            "".join(self._parts),
            tuple(self.headings),
            tuple([Anchor(start, name) for name, start in anchors]),
            _timestamp(date),
            self._gaps,
            tuple(sorted(self.entries, key=lambda entry: entry.start)),
            tuple(self.links),
        )


def _timestamp(date: str) -> str | None:
    """Only the day is kept, as the author wrote it."""
    try:
        return f"{datetime.fromisoformat(date.strip()[:10]):%Y-%m-%d}T00:00:00Z"
    except ValueError:
        return None
