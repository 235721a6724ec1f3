"""A page or a file as Markdown, and the passages that it is cut into. Offsets count characters."""

from msgspec import Struct

from sidecar.documents.names import Name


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


class ReferenceEntry(Struct, frozen=True):
    """What a reference says of one thing: its terms, one a line, and from `body` on, their definition."""

    start: int
    body: int
    end: int


class Document(Struct, frozen=True):
    """The text is already cleaned of control characters. Headings, anchors and entries are in page order.

    `published` is the date that it gives itself, in ISO 8601. `gaps` says what could not be read, and why.
    `links` has the start of each line that is mostly a link.
    """

    title: str
    text: str
    headings: tuple[Heading, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    published: str | None = None
    gaps: str = ""
    entries: tuple[ReferenceEntry, ...] = ()
    links: tuple[int, ...] = ()


class Passage(Struct, frozen=True):
    """A stretch of a document's text, with the headings above it and the nearest anchor that leads to it.

    The first passage of an entry has its `term` and the `names` that it defines. A later one has the term as
    its last heading, and the index of the first as its `opening`. A listing only points to other places.
    """

    start: int
    end: int
    headings: tuple[str, ...] = ()
    anchor: str = ""
    term: str = ""
    names: tuple[Name, ...] = ()
    opening: int | None = None
    is_listing: bool = False
