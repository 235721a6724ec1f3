"""Choosing how much of a call's findings a model is given, as pure functions."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from sidecar.chat import wording
from sidecar.chat.excerpts import Part, part_of, source_passages
from sidecar.documents.document import Passage
from sidecar.documents.parts import size_of
from sidecar.documents.unmarked import without_markdown
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import DEFAULT_COUNT, Result
from sidecar.protocol.tools import ToolResult
from sidecar.text import MAX_SNIPPET_CHARS, MAX_TITLE_CHARS, clean_line, shorten
from sidecar.tools.base import Failure, Findings, Note, PageFindings, SearchFindings
from sidecar.tools.fetch_url import failure as page_failure
from sidecar.tools.opening import is_file

# The best passages come first, but the other results' snippets keep some room: they may be all that is right.
_SHARE_FOR_PASSAGES = 0.6
# Sources are numbered only after they are chosen, so text is measured with a wide number in their place.
_WIDE_NUMBER = 1000
_LEAST_SNIPPET_CHARS = 100


class Selection(Struct, frozen=True):
    """`results` become sources. `remark` is about the call itself, and ends the text.

    `shown` has a search's results as the model reads them, by their index: best first, as are their passages.
    """

    findings: Findings
    remark: str = ""
    results: Sequence[Result] = ()
    shown: Mapping[int, Result] = {}
    truncated: bool = False
    part: Part | None = None

    def text(self, first_number: int = _WIDE_NUMBER) -> str:
        return self._words(first_number) + self.remark

    def as_result(self, first_number: int) -> ToolResult:
        result = ToolResult(text=self.text(first_number), is_error=False, truncated=self.truncated or None)
        match self.findings:
            case Failure(error=error):
                return replace(
                    result,
                    is_error=True,
                    reason=error.reason,
                    message=error.message,
                    fix=error.fix,
                    remedy=error.remedy,
                    outcomes=error.outcomes,
                )
            case SearchFindings(outcomes=outcomes, opened=opened):
                return replace(
                    result, results=list(self.results), outcomes=outcomes, pages=list(opened) or None
                )
            case PageFindings():
                # Hosts have always found a fetched page's text in `snippet`.
                text = self.part.text if self.part else ""
                return replace(result, results=[replace(each, snippet=text) for each in self.results])
        return result

    def _words(self, first_number: int) -> str:
        match self.findings:
            case Note(text):
                return text
            case Failure() as failure:
                return wording.failure_text(failure)
            case SearchFindings(results=[], outcomes=outcomes):
                return wording.nothing_found_text(outcomes)
            case SearchFindings(outcomes=outcomes, opened=opened) if self.results:
                numbered = [(first_number + index, result) for index, result in self.shown.items()]
                return wording.search_text(numbered, outcomes, opened)
            case SearchFindings():
                return wording.no_room_text("The search found something")
        if self.part is None:
            return wording.no_room_text("The page was read")
        return wording.page_text(self.results[0], self.part, first_number)


class Selector:
    """One call's findings, from which several sizes may be tried. Ranking is done once."""

    def __init__(self, findings: Findings, remark: str = "") -> None:
        self.findings = findings
        self._nothing = Selection(findings, remark)

    @property
    def is_slow(self) -> bool:
        """Whether there are pages to go through, which is too much work for the main loop."""
        findings = self.findings
        return isinstance(findings, PageFindings) or (
            isinstance(findings, SearchFindings) and bool(findings.pages)
        )

    def within(self, chars: int, usual_chars: int | None = None) -> Selection:
        """The most whose text has at most `chars` characters.

        A page is divided to suit `usual_chars`, so that its parts stay the same when room runs short.
        """
        match self.findings:
            case SearchFindings(results=[_, *_]) as findings:
                return self._of_search(findings, chars)
            case PageFindings() as findings:
                try:
                    return self._of_page(findings, chars, usual_chars or chars)
                except SidecarError as error:
                    return replace(self._nothing, findings=page_failure(error))
        return self._nothing

    @cached_property
    def _ranked(self) -> list[tuple[int, Passage]]:
        """The passages of a search's pages, best first, each with its result's place."""
        findings = self.findings
        assert isinstance(findings, SearchFindings)
        ranked = findings.ranked(only_relevant=True)
        return [(place, findings.pages[place].passages[index]) for place, index in ranked]

    def _of_search(self, findings: SearchFindings, chars: int) -> Selection:
        frame = wording.search_text([], findings.outcomes, findings.opened) + self._nothing.remark
        room = chars - len(frame)
        findings = replace(findings, results=_with_first_fitted(findings.results, room))
        ranked = self._ranked if findings.pages else []
        # A file's snippet is one of its passages, so it has lost to the others already.
        snippets = [
            place
            for place, result in enumerate(findings.results)
            if not (ranked and place in findings.pages and is_file(result.url))
        ]
        wanted = {*snippets, *(place for place, _ in ranked)}
        while chosen := _fill(findings, ranked, snippets, room):
            places = sorted(chosen)
            selection = replace(
                self._nothing,
                results=[_with_passages(findings, place, chosen[place]) for place in places],
                shown={
                    places.index(place): _with_passages(findings, place, passages, keeps_order=True)
                    for place, passages in chosen.items()
                },
                truncated=len(chosen) < min(len(wanted), DEFAULT_COUNT),
            )
            if (excess := len(selection.text()) - chars) <= 0:
                return selection
            room -= excess
        return replace(self._nothing, truncated=True)

    def _of_page(self, findings: PageFindings, chars: int, usual_chars: int) -> Selection:
        title = clean_line(findings.page.document.title, MAX_TITLE_CHARS) or findings.url
        source = Result(
            title=title,
            url=findings.url,
            snippet="",
            providers=[],
            published=findings.page.document.published,
        )
        around = wording.most_chars_around_page(source, findings, _WIDE_NUMBER) + len(self._nothing.remark)
        if (size := min(chars, usual_chars) - around) <= 0:
            return replace(self._nothing, truncated=True)
        part = part_of(findings, usual_chars - around)
        if len(part.with_outline) > size:
            part = part.cut_to(size)
        snippet = clean_line(without_markdown(part.text.removeprefix("# ")), MAX_SNIPPET_CHARS)
        source = replace(source, snippet=snippet, passages=part.passages)
        return replace(self._nothing, results=[source], part=part, truncated=not part.is_whole_page)


def _with_first_fitted(results: list[Result], room: int) -> list[Result]:
    """The start of the best result's snippet is better than no result at all."""
    first = results[0]
    length = len(first.snippet) - (wording.entry_chars(first, _WIDE_NUMBER) - room)
    if length < _LEAST_SNIPPET_CHARS:
        return results
    return [replace(first, snippet=shorten(first.snippet, length)), *results[1:]]


def _fill(
    findings: SearchFindings, ranked: Sequence[tuple[int, Passage]], snippets: Sequence[int], room: int
) -> dict[int, list[Passage]]:
    """The results that fit, by their place, each with its passages. Both are best first."""
    chosen: dict[int, list[Passage]] = {}
    results, used = findings.results, 0

    def take(place: int, passage: Passage | None, limit: float) -> bool:
        nonlocal used
        if place not in chosen and len(chosen) == DEFAULT_COUNT:
            return False
        result = results[place] if place in snippets else replace(results[place], snippet="")
        size = 0 if place in chosen else wording.entry_chars(result, _WIDE_NUMBER)
        if used + (size := size + (size_of(passage) if passage else 0)) > limit:
            return False
        used += size
        chosen.setdefault(place, []).extend([passage] if passage else [])
        return True

    best = 0
    while best < len(ranked) and take(*ranked[best], room * _SHARE_FOR_PASSAGES if best else room):
        best += 1
    if ranked and not best:  # Not even one passage fits, but a snippet may.
        snippets = range(len(results))
    for place in snippets:
        if not take(place, None, room):
            break
    for place, passage in ranked[best:]:
        opening = None if passage.opening is None else findings.pages[place].passages[passage.opening]
        if opening is None or opening in chosen.get(place, ()):
            take(place, passage, room)
    return chosen


def _with_passages(
    findings: SearchFindings, place: int, chosen: Sequence[Passage], *, keeps_order: bool = False
) -> Result:
    result = findings.results[place]
    if not (page := findings.pages.get(place)):
        return result
    passages = source_passages(page.document, result.url, chosen, keeps_order=keeps_order) or None
    return replace(result, passages=passages, published=result.published or page.document.published)
