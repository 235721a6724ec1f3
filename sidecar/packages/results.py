"""From the entries that match to results, each with its package, its version and a link to its line."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sidecar.documents.passages import text_of
from sidecar.documents.ranking import Prepared
from sidecar.embedding.model import Gist
from sidecar.packages.base import spelt_out
from sidecar.packages.finding import FoundEntry, Match
from sidecar.protocol.search import Result
from sidecar.text import MAX_TITLE_CHARS, clean_line

_MAX_RESULTS = 12
_SNIPPET_CHARS = 160
_GIST_CHARS = (
    300  # An entry says early what it is for, and a query has time for more texts if they are short.
)


class Entries(NamedTuple):
    """`pages` has each result's text. `ranked` has the place and index of the passages, best first."""

    results: list[Result]
    pages: list[Prepared]
    ranked: list[tuple[int, int]]


def as_entries(matches: Sequence[Match]) -> Entries:
    """An entry's opening comes before any later part of it."""
    distinct: dict[object, FoundEntry] = {}
    for entry, index in matches:
        # A package often has a method twice, such as for a sync and an async client.
        likeness = entry.title.rpartition(".")[2], _summary(entry.page.document.text)
        if distinct.get(likeness) is not entry:
            distinct.setdefault(id(entry) if index is None and likeness in distinct else likeness, entry)
    entries = list(distinct.values())[:_MAX_RESULTS]
    places = {id(entry): place for place, entry in enumerate(entries)}
    ranked = [
        (places[id(entry)], each)
        for entry, index in matches
        if id(entry) in places
        for each in (range(len(entry.page.passages)) if index is None else (0, index))
    ]
    return Entries([*map(_result, entries)], [*map(_page, entries)], list(dict.fromkeys(ranked)))


def gist_of(match: Match) -> Gist:
    """The embedder reads only a text's start, which a signature would fill."""
    title, page = match.entry.title, match.entry.page
    passage = page.passages[match.passage or 0]
    prose = _prose_of(text_of(page.document, passage.start, passage.end))
    return Gist.of(title if " " in title else spelt_out(title), prose[:_GIST_CHARS], page.language)


def _page(entry: FoundEntry) -> Prepared:
    """Each passage links to the entry's line. None shows its heading, which is the result's title."""
    anchor, text = _url_of(entry).partition("#")[2], entry.page.document.text
    body = text.find("\n") + 1 if text.startswith("#") else 0
    passages = (
        replace(each, start=max(each.start, body), headings=(), anchor=anchor) for each in entry.page.passages
    )
    return replace(entry.page, passages=tuple(passages))


def _result(entry: FoundEntry) -> Result:
    package = entry.package
    origin = (
        f"Python {package.version}"
        if (package.ecosystem, package.origin) == ("python", "standard")
        else package
    )
    state = "" if entry.deprecation is None else ", deprecated"
    return Result(
        title=f"{clean_line(entry.title, MAX_TITLE_CHARS - 80)} ({clean_line(str(origin), 60)}{state})",
        url=_url_of(entry),
        snippet=_summary(entry.page.document.text),
        providers=[f"{package.ecosystem} packages"],
        package=package.name,
        version=package.version,
        deprecated=None if entry.deprecation is None else entry.deprecation or "Deprecated.",
    )


def _url_of(entry: FoundEntry) -> str:
    if entry.path:
        return f"{(entry.package.root / entry.path).as_uri()}#L{entry.line}"
    # Only a compiled part of Python's standard library has no source.
    name, version = entry.title.removeprefix("builtins."), ".".join(entry.package.version.split(".")[:2])
    page = entry.package.name if name == entry.title else "stdtypes" if "." in name else "functions"
    return f"https://docs.python.org/{version}/library/{page}.html#{name}"


def _summary(text: str) -> str:
    line = clean_line(_prose_of(text).partition("\n\n")[0])
    return line if len(line) <= _SNIPPET_CHARS else f"{line[:_SNIPPET_CHARS].rpartition(' ')[0]} …"


def _prose_of(text: str) -> str:
    """Without the heading and the blocks of code, unless code is all that it has."""
    pieces = (text.partition("\n")[2] if text.startswith("#") else text).split("```")
    return "\n\n".join(pieces[::2]).strip() or "".join(pieces[1:2]).partition("\n")[2]
