"""What a reader is told of a receipt. The terminal, exports, editors' documents and /v1 all draw from this.

The page's `claims.js` and Neovim's `claims.lua` follow the same rules.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sidecar.documents.unmarked import without_markdown
from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Message, Receipt
from sidecar.protocol.claims import Claim, Mark, Quote
from sidecar.text import clean_line

# `matched` is what earlier releases called supported. Shared words decided it, which verifies nothing.
Standing = Literal["verified", "cited", "elsewhere", "no_passage", "found", "found_verified", "matched"]

_LABELS: dict[Standing, str] = {
    "verified": "✓ Verified",
    "cited": "Cited",
    "elsewhere": "Cited, but the closest passage is in [{best}]",
    "no_passage": "Cited, but no passage was found",
    "found": "Found by Sidecar",
    "found_verified": "✓ Found and verified by Sidecar",
    "matched": "Matched by its words",
}


class ShownCitation(NamedTuple):
    """The tie between a sentence and one source, whether the model made it or Sidecar did."""

    claim: Claim
    n: int
    standing: Standing
    quotes: list[Quote]

    @property
    def quote(self) -> Quote | None:
        return self.quotes[0] if self.quotes else None

    @property
    def label(self) -> str:
        return _LABELS[self.standing].format(best=self.claim.quotes and self.claim.quotes[0].n)


class Shortfall(NamedTuple):
    """A search or some pages that gave the model nothing."""

    label: str
    message: str
    fix: str | None = None


def citations_of(claim: Claim) -> list[ShownCitation]:
    if claim.marks is None:
        is_matched = claim.verdict == "supported"
        return [ShownCitation(claim, quote.n, "matched", [quote]) for quote in claim.quotes if is_matched]
    marked = [n for mark in claim.marks for n in mark.numbers]
    numbers = dict.fromkeys([*marked, *(quote.n for quote in claim.quotes)])
    return [
        ShownCitation(
            claim, n, _standing(claim, n, marked), [quote for quote in claim.quotes if quote.n == n]
        )
        for n in numbers
    ]


def citations_by_source(receipt: Receipt) -> dict[int, list[ShownCitation]]:
    """Flagged sentences are left out, since each is shown by itself."""
    found = defaultdict[int, list[ShownCitation]](list)
    for claim in receipt.claims or ():
        for citation in () if is_flagged(claim) else citations_of(claim):
            found[citation.n].append(citation)
    return found


def is_flagged(claim: Claim) -> bool:
    return claim.verdict in ("unsupported", "contradicted")


def flagged_claims(answer: Message) -> list[Claim]:
    """An answer from before claims were recorded has only the text of its flagged sentences."""
    if answer.receipt is None:
        return []
    if answer.receipt.claims is not None:
        return list(filter(is_flagged, answer.receipt.claims))
    befores = ((text, answer.text.partition(text)[0]) for text in answer.receipt.unsupported)
    return [
        Claim(text=text, start=len(before.encode("utf-16-le")) // 2, verdict="unsupported", quotes=[])
        for text, before in befores
    ]


def flag_of(claim: Claim) -> str:
    """Why it is flagged, in a line."""
    sentence = sentence_of(claim)
    if claim.verdict == "contradicted":
        return f"A source seems to contradict: “{sentence}”"
    if not claim.missing or claim.missing == [sentence]:
        return f"Not in the sources: {sentence}"
    return f"Not in the sources: {clean_line(', '.join(claim.missing))}, in “{sentence}”"


def lead_in(claim: Claim, quote: Quote) -> str:
    """What precedes the quote under a flag. Only a contradiction's is evidence."""
    return f"[{quote.n}]" if claim.verdict == "contradicted" else f"The closest passage, in [{quote.n}]:"


def flagged_spans(claim: Claim) -> list[tuple[int, int]]:
    """Where the missing words are in `claim.text`; or else all of it."""
    text = _with_marks_blanked(claim)
    # "5" is not the end of "3.5", but a word may touch one of a script that has no spaces.
    patterns = (rf"(?a)(?<!\w)(?<!\d[.,]){re.escape(word)}(?!\w|[.,]\d)" for word in claim.missing or ())
    return [found.span() for pattern in patterns for found in re.finditer(pattern, text)] or [(0, len(text))]


def mark_spans(claim: Claim) -> Iterator[tuple[Mark, int, int]]:
    """Each mark, with its place in `claim.text`. Earlier releases put theirs last, and stored no list."""
    if claim.marks is None:
        for n in dict.fromkeys(citation.n for citation in citations_of(claim)):
            if (at := claim.text.rfind(text := f"[{n}]")) >= 0:
                yield Mark(text=text, start=claim.start, numbers=[n]), at, at + len(text)
    for mark in claim.marks or ():
        at = index_of(claim.text, mark.start - claim.start)
        yield mark, at, at + len(mark.text)


def index_of(text: str, units: int) -> int:
    """The protocol counts in UTF-16."""
    return units if text.isascii() else len(text[:units].encode("utf-16-le")[: 2 * units].decode("utf-16-le"))


def sentence_of(claim: Claim, limit: int | None = None) -> str:
    """As one line, without its marks and markup."""
    text = re.sub(r"\s*\0+", "", _with_marks_blanked(claim))
    return opening_of(without_markdown(text), limit)


def opening_of(text: str, limit: int | None) -> str:
    """One line, cut between words unless that would lose over half of it."""
    line = clean_line(text)
    if limit is None or len(line) <= limit:
        return line
    cut = line.rfind(" ", limit // 2, limit)
    return line[: cut if cut > 0 else limit - 1].rstrip(",;:") + "…"


def words_of(quote: Quote) -> str:
    """An attachment is not Markdown, so its signs all stay."""
    return quote.text if is_attachment(quote.url) else without_markdown(quote.text)


def shortfalls(answer: Message) -> Iterator[Shortfall]:
    """Pages that failed for one cause are told together."""
    calls = [call for call in answer.receipt.calls if not call.earlier] if answer.receipt else []
    unread = defaultdict[tuple[str, str | None], list[str]](list)
    for call in calls:
        # A turn that ended with no answer has told of its own call.
        if call.reason not in (None, "cancelled") and not call.pages and not answer.reason:
            why = call.message or f"{call.reason}.".replace("_", " ").capitalize()
            if call.url:
                unread[why, None].append(call.url)
            elif call.query:
                was_sent = any(outcome.sent for outcome in call.outcomes or ())
                yield Shortfall("Search failed" if was_sent else "Not searched", f"“{call.query}”. {why}")
        for page in call.pages or ():
            if page.status != "read":
                unread[page.message or "It was stopped.", page.fix].append(page.url)
    for (why, fix), urls in unread.items():
        yield Shortfall("Not read", f"{', '.join(urls)}. {why}", fix)


def _standing(claim: Claim, n: int, marked: list[int]) -> Standing:
    best = claim.quotes[0].n if claim.quotes else None
    is_verified = claim.verdict == "supported" and n == best
    if n not in marked:
        return "found_verified" if is_verified else "found"
    if is_verified:
        return "verified"
    if best is not None and best not in marked:
        return "elsewhere"
    return "cited" if any(quote.n == n for quote in claim.quotes) else "no_passage"


def _with_marks_blanked(claim: Claim) -> str:
    letters = list(claim.text)
    for _, start, end in mark_spans(claim):
        letters[start:end] = "\0" * (end - start)
    return "".join(letters)
