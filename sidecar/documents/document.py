"""A page or a file as Markdown, and the passages that it is cut into. Offsets count characters."""

from msgspec import Struct


class Heading(Struct, frozen=True):
    """`start` is where its line begins. `anchor` leads to it, and is empty if the source gives it none."""

    start: int
    level: int
    text: str
    anchor: str = ""


class Anchor(Struct, frozen=True):
    """A place that a URL's fragment can name: an element's id, `page=3` in a PDF, or `L40` in a text file."""

    start: int
    name: str


class Document(Struct, frozen=True):
    """The text is already cleaned of control characters. Headings and anchors are in page order.

    `published` is the date that it gives itself, in ISO 8601. `gaps` says what could not be read, and why.
    """

    title: str
    text: str
    headings: tuple[Heading, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    published: str | None = None
    gaps: str = ""


class Passage(Struct, frozen=True):
    """A stretch of a document's text, with the headings above it and the nearest anchor that leads to it."""

    start: int
    end: int
    headings: tuple[str, ...] = ()
    anchor: str = ""
