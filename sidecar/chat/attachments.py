"""Attachments as a turn's sources: refusing those that cannot be used, and cutting long ones to fit."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from sidecar.chat import wording
from sidecar.documents.document import Document, Passage
from sidecar.documents.parts import spans_from
from sidecar.documents.ranking import Prepared, Stems, joined_stems, rank
from sidecar.privacy.errors import error_lines
from sidecar.protocol.attachments import (
    ATTACHMENT_SCHEME,
    MAX_ATTACHED_CHARS,
    MAX_ATTACHMENTS,
    Attachment,
    AttachmentKind,
)
from sidecar.protocol.base import Notice
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Result, SourcePassage
from sidecar.text import MAX_SNIPPET_CHARS, MAX_TITLE_CHARS, clean_line, clean_text

_PASSAGE_CHARS = 600
_TITLES: dict[AttachmentKind, str] = {
    "selection": "Selection",
    "file": "File",
    "diagnostic": "Diagnostic",
    "text": "Attached text",
}


class Excerpts(Struct, frozen=True):
    """What a model is given of the attachments. `cut` has the titles of those that are not whole."""

    results: Sequence[Result] = ()
    cut: Sequence[str] = ()

    def text(self, first_number: int) -> str:
        return wording.attachments_text(list(enumerate(self.results, first_number)))

    def warnings(self) -> list[Notice]:
        return [
            Notice(
                code="attachment_cut",
                message=f"{title} is too long, so the model was given only its most relevant parts.",
                fix="Attach only the part that matters, or use a model with a larger context.",
            )
            for title in self.cut
        ]


def check_attachments(attachments: Sequence[Attachment]) -> None:
    if len(attachments) > MAX_ATTACHMENTS:
        raise SidecarError(
            "too_large",
            f"{title_of(attachments[MAX_ATTACHMENTS])} is over the limit of {MAX_ATTACHMENTS} attachments.",
            "Attach fewer.",
        )
    for attachment, total in zip(
        attachments, accumulate(len(each.text) for each in attachments), strict=True
    ):
        if "\0" in attachment.text:
            raise SidecarError(
                "invalid_params", f"{title_of(attachment)} is binary, not text.", "Attach only text."
            )
        if total > MAX_ATTACHED_CHARS:
            raise SidecarError(
                "too_large",
                f"{title_of(attachment)} is over the limit of {MAX_ATTACHED_CHARS:,} characters in all.",
                "Attach only the part that matters.",
            )


def title_of(attachment: Attachment) -> str:
    name, kind = clean_line(attachment.name or "", MAX_TITLE_CHARS), _TITLES[attachment.kind]
    return f"{kind} in {name}" if name and attachment.kind in ("selection", "diagnostic") else name or kind


class Attached:
    """Attachments from which several sizes may be tried. `before` is how many the turn has already."""

    def __init__(self, attachments: Sequence[Attachment], question: str, before: int = 0) -> None:
        messages = [each.text for each in attachments if each.kind == "diagnostic"]
        query = " ".join([question, *messages])[:2000]
        self._each = [_Excerpter(each, n, query) for n, each in enumerate(attachments, before + 1)]

    def within(self, chars: int) -> Excerpts:
        """About `chars` of their text. Short ones stay whole, and long ones share the rest equally."""
        shares = {}
        for left, each in zip(
            range(len(self._each), 0, -1), sorted(self._each, key=lambda each: len(each.text)), strict=True
        ):
            shares[each] = min(len(each.text), chars // left)
            chars -= shares[each]
        return Excerpts(
            [each.within(shares[each]) for each in self._each if shares[each]],
            [title_of(each.attachment) for each in self._each if shares[each] < len(each.text)],
        )


class _Excerpter:
    def __init__(self, attachment: Attachment, number: int, query: str) -> None:
        self.attachment = attachment
        self.text = clean_text(attachment.text).rstrip()
        self._url = f"{ATTACHMENT_SCHEME}{number}"
        self._query = query

    def within(self, chars: int) -> Result:
        is_whole = chars >= len(self.text)
        passages = []
        for start, end in [(0, len(self.text))] if is_whole else self._best_spans(chars):
            line = self.text.count("\n", 0, start) + 1
            heading = None if is_whole else f"From line {line}"
            text = self.text[start:end].rstrip()
            passages.append(SourcePassage(text=text, url=f"{self._url}#L{line}", heading=heading))
        return Result(
            title=title_of(self.attachment),
            url=self._url,
            snippet=clean_line(passages[0].text[: 2 * MAX_SNIPPET_CHARS], MAX_SNIPPET_CHARS),
            providers=[],
            passages=passages,
        )

    def _best_spans(self, chars: int) -> list[tuple[int, int]]:
        """In the text's order, with neighbours joined."""
        chosen: list[tuple[int, int]] = []
        for passage in self._by_relevance:
            if (size := passage.end - passage.start) > chars and chosen:
                break
            chosen.append((passage.start, passage.start + min(size, chars)))
            chars -= size
        spans: list[tuple[int, int]] = []
        for start, end in sorted(chosen):
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
        return spans

    @cached_property
    def _by_relevance(self) -> list[Passage]:
        """An error and what leads up to it, then what matches the question, then the rest from the start."""
        passages = tuple(Passage(*span) for span in spans_from(self.text, 0, _PASSAGE_CHARS))
        stems = tuple(Stems("", "", joined_stems(self.text[each.start : each.end])) for each in passages)
        matches = [
            index for _, index in rank(self._query, [Prepared(Document("", self.text), passages, stems)])
        ]
        order = [*self._around_error(passages), *matches, *range(len(passages))]
        return [passages[index] for index in dict.fromkeys(order)]

    def _around_error(self, passages: Sequence[Passage]) -> Iterator[int]:
        for error in error_lines(self.attachment)[:1]:
            at = self.text.find(clean_text(error.message))
            index = next((index for index, each in enumerate(passages) if each.end > at), 0)
            yield from (each for each in (index, index - 1, index + 1) if 0 <= each < len(passages))
