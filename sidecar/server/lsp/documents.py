"""The text of an editor's open documents. It is kept in memory alone, and never read from the disk.

pygls has a class for this, but it also ends lines at form feeds and U+2028, which editors do not.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

from lsprotocol.types import (
    Position,
    PositionEncodingKind,
    Range,
    TextDocumentContentChangeEvent,
    TextDocumentContentChangePartial,
)

MAX_DOCUMENT_BYTES = 1_000_000
MAX_KEPT_BYTES = 16_000_000
MAX_DOCUMENTS = 1000
_MAX_LANGUAGE_CHARS = 64

# Python's name for each encoding, and the bytes in one of its code units.
_CODECS = {
    PositionEncodingKind.Utf8: ("utf-8", 1),
    PositionEncodingKind.Utf16: ("utf-16-le", 2),
    PositionEncodingKind.Utf32: ("utf-32-le", 4),
}


class CodeExcerpt(NamedTuple):
    """A range's text, with the rest of its first and last lines."""

    before: str
    text: str
    after: str


class OpenDocument(NamedTuple):
    """`content` is UTF-8, whose size is known and whose `splitlines` knows exactly LSP's three line ends.

    It is None for a document that is too large to keep, or whose changes could not be followed.
    """

    language: str
    content: bytes | None
    encoding: PositionEncodingKind

    def changed(self, changes: Sequence[TextDocumentContentChangeEvent]) -> Self:
        lines = None if self.content is None else self.content.splitlines(keepends=True)
        for change in changes:
            if not isinstance(change, TextDocumentContentChangePartial):
                lines = change.text.encode().splitlines(keepends=True)
            elif lines is not None:
                first, last, old = self._locate(lines, change.range)
                # The line above is split again too, since its "\r" may now be followed by a "\n".
                above = max(first - 1, 0)
                new = b"".join(lines[above:first]) + (old.before + change.text + old.after).encode()
                lines[above : last + 1] = new.splitlines(keepends=True)
        return self._replace(content=None if lines is None else b"".join(lines))

    def excerpt(self, span: Range) -> CodeExcerpt:
        return self._locate((self.content or b"").splitlines(keepends=True), span)[2]

    def lines(self, first: int, last: int) -> list[str]:
        """Both are counted from 0, and included."""
        return [line.decode() for line in (self.content or b"").splitlines()[first : last + 1]]

    def _locate(self, lines: list[bytes], span: Range) -> tuple[int, int, CodeExcerpt]:
        (first, start), (last, end) = sorted([self._place(lines, span.start), self._place(lines, span.end)])
        text = b"".join(lines[first : last + 1]).decode()
        end += len(b"".join(lines[first:last]).decode())
        return first, last, CodeExcerpt(text[:start], text[start:end], text[end:])

    def _place(self, lines: list[bytes], position: Position) -> tuple[int, int]:
        """A line, and an index into its characters. As LSP says, what lies past an end means that end."""
        if position.line >= len(lines):
            if not lines or lines[-1].endswith((b"\r", b"\n")):
                return len(lines), 0
            return len(lines) - 1, len(lines[-1].decode())
        codec, unit = _CODECS[self.encoding]
        units = lines[position.line].rstrip(b"\r\n").decode().encode(codec)
        return position.line, len(units[: position.character * unit].decode(codec, errors="ignore"))


class OpenDocuments:
    """Past the limits, the text of those that were used longest ago is dropped."""

    def __init__(self, encoding: PositionEncodingKind) -> None:
        self._encoding = encoding
        self._documents: dict[int, OpenDocument] = {}

    def get(self, uri: str) -> OpenDocument:
        return self._documents.get(hash(uri), OpenDocument("", None, self._encoding))

    def open(self, uri: str, language: str, text: str | None) -> None:
        content = None if text is None else text.encode()
        self.put(uri, OpenDocument(language[:_MAX_LANGUAGE_CHARS], content, self._encoding))

    def put(self, uri: str, document: OpenDocument) -> None:
        self.close(uri)
        is_too_large = len(document.content or b"") > MAX_DOCUMENT_BYTES
        # A URI can be of any length, so only its hash is kept.
        self._documents[hash(uri)] = document._replace(content=None) if is_too_large else document
        if len(self._documents) > MAX_DOCUMENTS:
            del self._documents[next(iter(self._documents))]
        excess = sum(len(each.content or b"") for each in self._documents.values()) - MAX_KEPT_BYTES
        for key, oldest in self._documents.items():
            if excess <= 0:
                break
            excess -= len(oldest.content or b"")
            self._documents[key] = oldest._replace(content=None)

    def close(self, uri: str) -> None:
        self._documents.pop(hash(uri), None)
