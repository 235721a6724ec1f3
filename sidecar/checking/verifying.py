"""Asking the inference model about the sentences that words alone left unchecked."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from time import monotonic

from sidecar.checking.checker import TOO_SLOW, Checker, check_runnable
from sidecar.checking.inference import Scores
from sidecar.checking.quotes import Excerpt, Unit
from sidecar.checking.review import Finding, Review
from sidecar.documents.unmarked import without_markdown
from sidecar.documents.words import words_in
from sidecar.protocol.base import Notice
from sidecar.protocol.errors import SidecarError

# After this, no new question is asked. One that is under way gets a little longer, since stopping it would
# mean loading the model again.
DEADLINE_SECONDS = 15.0
GRACE_SECONDS = 5.0

_SURE = 0.9
_LIKELY = 0.6
# "Yes" and "100" say nothing without their question.
_LEAST_WORDS = 3
_MOST_CONTEXT_CHARS = 600
_OUT_OF_TIME = Notice(
    code="partly_checked",
    message="The inference model ran out of time, so it did not check every sentence.",
    remedy=TOO_SLOW,
)

_Ask = Callable[[Finding, Sequence[Excerpt]], Awaitable[Scores | None]]


async def verify(reviewed: Review, checker: Checker, folder: Path) -> None:
    """Changes the findings in place, so that what was reached stands if the model fails or is too slow."""
    deadline = monotonic() + DEADLINE_SECONDS

    async def ask(finding: Finding, excerpts: Sequence[Excerpt]) -> Scores | None:
        if (left := deadline - monotonic()) <= 0:
            raise TimeoutError
        premise = " ".join(map(_premise, sorted(excerpts, key=lambda each: each.at)))
        claim = _plain(finding.sentence.words)
        scores = await checker.scores(folder, reviewed.language, premise, claim, left + GRACE_SECONDS)
        reviewed.checked_by = "model" if scores else reviewed.checked_by
        return scores

    try:
        check_runnable(folder)
        # The sentences that carry a mark come first.
        for finding in sorted(reviewed.findings, key=lambda finding: not finding.cites):
            if _can_be_judged(finding, reviewed.language):
                await _judge(finding, reviewed.units, ask)
    except TimeoutError:
        reviewed.warnings.append(_OUT_OF_TIME)
    except SidecarError as error:
        message = f"The inference model did not check every sentence. {error.message}"
        reviewed.warnings.append(error.as_notice("checker_failed", message))


async def _judge(finding: Finding, units: Sequence[Unit], ask: _Ask) -> None:
    if (alone := await ask(finding, finding.excerpts[:1])) is None:
        return
    if alone.entailment >= _SURE:
        finding.verdict = "supported"
        return
    # One passage often has only a part of what a sentence says, or seems to deny it until the next is read.
    wider = _with_context(finding.excerpts, units)
    together = await ask(finding, wider) or alone
    is_denied = max(alone.contradiction, together.contradiction) >= _SURE
    if is_denied and together.contradiction >= _LIKELY:
        finding.verdict = "contradicted"
    elif not is_denied and together.entailment >= _SURE:
        finding.verdict, finding.proofs = "supported", len(wider)
        finding.excerpts[:0] = wider


def _can_be_judged(finding: Finding, language: str) -> bool:
    """The model reads prose. A table's row says nothing without its header."""
    if finding.verdict != "unchecked" or not finding.excerpts or finding.sentence.kind != "paragraph":
        return False
    closest = finding.excerpts[0]
    return len(words_in(finding.sentence.words)) >= _LEAST_WORDS and closest.section.language == language


def _with_context(excerpts: Sequence[Excerpt], units: Sequence[Unit]) -> list[Excerpt]:
    """The closest passage with the sentences around it, and the next closest from elsewhere."""
    section, first, end = excerpts[0].section, excerpts[0].at, excerpts[0].end

    def fits(at: int, start: int, stop: int) -> bool:
        is_beside = 0 <= at < len(units) and units[at].section is section and units[at].is_prose
        return is_beside and units[stop - 1].end - units[start].start < _MOST_CONTEXT_CHARS

    for _ in range(2):
        end += fits(end, first, end + 1)
        first -= fits(first - 1, first - 1, end)
    elsewhere = [each for each in excerpts if each.at >= end or each.end <= first]
    return [Excerpt(units[first:end], first), *elsewhere[:1]]


def _premise(excerpt: Excerpt) -> str:
    """A definition does not repeat the term that it defines."""
    section, text = excerpt.section, _plain(excerpt.text)
    return text if section.term_start is None else f"{_plain(section.label)}: {text}"


def _plain(text: str) -> str:
    return " ".join(without_markdown(text).split())
