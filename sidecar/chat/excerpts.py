"""The stretches of a page that a reader is given: a model, or a person with `sidecar read`."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sidecar.documents.document import Document, Passage
from sidecar.documents.parts import MARGIN, Span, batches_of, outline_of, passages_in, place_of, spans_from
from sidecar.documents.passages import text_of, texts_of
from sidecar.documents.ranking import rank
from sidecar.fetch.address import at_anchor
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import SourcePassage
from sidecar.tools.base import PageFindings

# What a reader might not expect of a part.
Surprise = Literal["no_such_anchor", "start_left_out", "no_match", "cut"]

_GAP = "\n\n"
_OUTLINE = "The other parts have:\n"
_OUTLINE_SHARE = 0.2
_MIN_OUTLINE_CHARS = 200
_MAX_OUTLINE_CHARS = 2000


class Part(Struct, frozen=True, kw_only=True):
    """Part `number` of `count`. With `is_best`, it holds the best matches for a query.

    The first of several has an `outline` of the others, whose room is taken from its text.
    """

    text: str
    passages: list[SourcePassage]
    number: int
    count: int
    is_best: bool = False
    outline: str = ""
    surprises: tuple[Surprise, ...] = ()

    @property
    def is_whole_page(self) -> bool:
        return self.count == 1 and not self.is_best and not {"start_left_out", "cut"} & {*self.surprises}

    @property
    def with_outline(self) -> str:
        return _GAP.join(filter(None, [self.text, self.outline]))

    def cut_to(self, size: int) -> "Part":
        passages = _fitted(self.passages, size)
        return replace(
            self,
            text=under_headings(passages),
            passages=passages,
            outline="",
            surprises=(*self.surprises, "cut"),
        )


def part_of(findings: PageFindings, size: int) -> Part:
    """The same request and `size` always give the same parts, so a reader can go through them all."""
    document = findings.page.document
    start = place_of(document, findings.anchor) if findings.anchor else 0
    surprises: tuple[Surprise, ...] = ("no_such_anchor",) if start is None else ()
    if findings.query and len(document.text) > size:
        if part := _best_matches(findings, findings.query, start or None, size):
            return replace(part, surprises=surprises)
        surprises += ("no_match",)
    elif findings.query:
        start = 0  # All of it fits, and the answer may not be in the query's words.
    spans = spans_from(document.text, start or 0, max(1, size - MARGIN))
    outline, room = "", min(int(size * _OUTLINE_SHARE), _MAX_OUTLINE_CHARS)
    if len(spans) > 2 and room >= _MIN_OUTLINE_CHARS and (document.headings[1:] or document.entries):
        first = spans_from(document.text[: spans[0].end], spans[0].start, size - room - 2 * MARGIN)[0]
        spans = [first, *spans_from(document.text, first.end, size - MARGIN)]
        outline = outline_of(findings.page, spans, room - len(_OUTLINE)) if findings.part == 1 else ""
    span = spans[_index(findings.part, len(spans))]
    return Part(
        text=_within(document, span, size),
        passages=source_passages(document, findings.url, passages_in(findings.page, span)),
        number=findings.part,
        count=len(spans),
        outline=outline and _OUTLINE + outline,
        surprises=(*surprises, "start_left_out") if start else surprises,
    )


def source_passages(
    document: Document, url: str, chosen: Sequence[Passage], *, keeps_order: bool = False
) -> list[SourcePassage]:
    """In page order, unless it `keeps_order`. Neighbours with one link are joined, which keeps code whole."""
    ordered = sorted(chosen, key=lambda passage: passage.start)
    if document.gaps and ordered and ordered[0].start > 0:  # No excerpt may pass for all that there is.
        ordered.insert(0, Passage(0, min(len(document.gaps) + len("[]"), ordered[0].start)))
    joined: list[Passage] = []
    for passage in ordered:
        if joined and _goes_on_in(joined[-1], passage):
            joined[-1] = replace(joined[-1], end=passage.end)
        else:
            joined.append(passage)
    pairs = list(zip(joined, texts_of(document, ((each.start, each.end) for each in joined)), strict=True))
    if keeps_order:
        pairs.sort(
            key=lambda pair: next(
                (n for n, each in enumerate(chosen) if pair[0].start <= each.start < pair[0].end), -1
            )
        )
    return [
        SourcePassage(text=text, url=at_anchor(url, each.anchor), heading="".join(each.headings[-1:]) or None)
        for each, text in pairs
        if text
    ]


def _goes_on_in(first: Passage, second: Passage) -> bool:
    has_same_headings = second.headings in (first.headings, (*first.headings, first.term))
    return first.end == second.start and first.anchor == second.anchor and has_same_headings


def under_headings(passages: Sequence[SourcePassage]) -> str:
    """A passage from the middle of a section often makes sense only with that section's heading."""
    blocks, heading = [], None
    for passage in passages:
        if passage.heading and passage.heading != heading and not passage.text.startswith("#"):
            blocks.append(f"## {passage.heading}")
        blocks.append(passage.text)
        heading = passage.heading
    return _GAP.join(blocks)


def _best_matches(findings: PageFindings, query: str, anchored: int | None, size: int) -> Part | None:
    page = findings.page
    ranked = [page.passages[index] for _, index in rank(query, [page], [findings.anchor])]
    if ranked and anchored is not None:
        ranked = list(
            dict.fromkeys([*passages_in(page, Span(anchored, len(page.document.text)))[:1], *ranked])
        )
    if not (batches := batches_of(ranked, size)):
        return None
    passages = source_passages(page.document, findings.url, batches[_index(findings.part, len(batches))])
    passages = _fitted(passages, size)  # A table's repeated header can take more than the margin.
    return Part(
        text=under_headings(passages),
        passages=passages,
        number=findings.part,
        count=len(batches),
        is_best=True,
    )


def _fitted(passages: list[SourcePassage], size: int) -> list[SourcePassage]:
    while (excess := len(under_headings(passages)) - size) > 0:
        *earlier, last = passages
        rest = last.text[:-excess]
        passages = [*earlier, replace(last, text=rest)] if rest else earlier
    return passages


def _within(document: Document, span: Span, size: int) -> str:
    text = text_of(document, *span)
    return text if len(text) <= size else document.text[span.start : span.end]


def _index(number: int, count: int) -> int:
    if number > count:
        parts = "only 1 part" if count == 1 else f"only {count} parts"
        raise SidecarError(
            "invalid_params", f"There is no part {number}: it has {parts}.", "Ask for a lower part number."
        )
    return number - 1
