"""A turn's last message: a model's text with its checked receipt, or Sidecar's word on why there is none.

A model never answers in place of a search that did not happen.
"""

import asyncio
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from sidecar.chat.attachments import Attached
from sidecar.checking.checker import Checker
from sidecar.checking.markers import rewritten
from sidecar.checking.review import Review, WrittenAnswer, claims_of, review
from sidecar.checking.verifying import verify
from sidecar.models.base import Stop
from sidecar.privacy.asked import split_pasted
from sidecar.protocol.attachments import MAX_ATTACHED_CHARS, Attachment, is_attachment
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Message, Receipt, TurnStatus
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.reasons import Reason
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Result, nothing_found
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.protocol.tools import SEARCH_DOCS, WEB_SEARCH, ToolResult
from sidecar.sessions.messages import as_unchecked
from sidecar.sessions.turn import Turn, must_search
from sidecar.text import clean_text
from sidecar.tools.opening import is_file

_REFUSALS: frozenset[Reason] = frozenset({"not_permitted", "forbidden_by_org", "tool_unavailable"})
_OWN_REASONS: frozenset[Reason] = frozenset(
    {
        "no_model",
        "model_failed",
        "no_key",
        "keyring_unavailable",
        "invalid_config",
        "forbidden_by_org",
        "context_full",
        "invalid_params",
        "storage",
    }
)

_SEARCH_SKIPPED = Notice(code="search_skipped", message="This chat is in search mode, but no search was run.")
_SNIPPETS_ONLY = Notice(
    code="snippets_only",
    message="This answer is from the results' snippets only: no page was opened.",
    remedy=Remedy("turn_reading_on"),
)
# The warning on an answer that a model did not finish.
CUTS: dict[Stop, Notice] = {
    "length": Notice(
        code="cut_short",
        message="The answer was cut short: it reached its token limit. You can ask for the rest.",
        remedy=Remedy("raise_limits"),
    ),
    "repetition": Notice(
        code="cut_short",
        message="The answer was cut short: it began to repeat itself.",
        remedy=Remedy("raise_temperature"),
    ),
    "filtered": Notice(
        code="cut_short",
        message="The answer was cut short by the content filter of the model's server.",
        fix="Reword the message, or use another model.",
    ),
}


class Ending(Exception):
    def __init__(self, status: TurnStatus, text: str, cause: SidecarError | None = None) -> None:
        self.status: TurnStatus = status
        self.text = text
        self.cause = cause


def closing_message(turn: Turn, ending: Ending) -> Message:
    """The ending's text comes after whatever the model had already written."""
    partial, text, cause = turn.text.strip(), ending.text, ending.cause
    return replace(
        turn.interrupted_answer(),
        text=f"{partial}\n\n{text}" if partial else text,
        partial=partial or None,
        status=ending.status,
        reason=cause.reason if cause else None,
        fix=cause.fix if cause else None,
        remedy=cause.remedy if cause else None,
        receipt=as_unchecked(turn.receipt(), partial),
    )


def fruitless_search(result: ToolResult) -> Ending | None:
    """None if the search gave the model something to read."""
    if result.reason:
        cause = SidecarError(result.reason, result.message or result.text, result.fix, remedy=result.remedy)
        broke = any(outcome.status == "failed" for outcome in result.outcomes or ())
        heading = "The search failed." if broke else "Nothing was searched."
        return Ending(
            "refused" if result.reason in _REFUSALS else "failed", f"{heading} {cause.message}", cause
        )
    if result.results:
        return None
    if result.truncated:
        message = "The search found something, but no result fits in the model's context beside this message."
        return Ending("failed", message, SidecarError("context_full", message, remedy=Remedy("set_context")))
    missing = ", ".join(outcome.provider for outcome in result.outcomes or () if outcome.reason)
    gaps = f" This may be incomplete: {missing} failed or could not be used." if missing else ""
    return Ending("empty", nothing_found(result.outcomes or ()) + gaps)


def sources_alone(count: int) -> Ending:
    found = "1 source" if count == 1 else f"{count} sources"
    return Ending(
        "sources", f"The search found {found}. No model is set for this chat, so there is no written answer."
    )


def failure(error: SidecarError) -> Ending:
    """In a turn, reasons such as `bad_key` mean a search provider, so a model's become `model_failed`."""
    if error.reason in _OWN_REASONS:
        return Ending("refused" if error.reason in _REFUSALS else "failed", error.message, error)
    cause = error.restated(reason="model_failed")
    return Ending("failed", f"The model failed. {error.message}", cause)


async def checked_message(
    turn: Turn, text: str, found: Sequence[Attachment], checker: Checker, checker_folder: Path | None
) -> Message:
    """`found` is what a host's own tools found."""
    turn.add_sources(await asyncio.to_thread(_last_sources, turn, found))
    text = written = clean_text(text)
    reviewed = Review([], [])
    if turn.config.settings.mode not in WRITING_MODES:
        if turn.model is None:
            text = await asyncio.to_thread(rewritten, written, turn.citable)
            text = text if text.strip() or text == written else ""
        elif turn.written != turn.text:  # Sidecar's own model was rewritten as it wrote.
            written = turn.written.strip()
        reviewed = await asyncio.to_thread(review, _answer_of(turn, text, was_found=bool(found)))
    if checker_folder and reviewed.checked_by:
        await verify(reviewed, checker, checker_folder)
    return replace(
        turn.interrupted_answer(),
        text=text,
        original=written if written != text else None,
        status="answered",
        receipt=await asyncio.to_thread(_receipt, turn, text, reviewed),
        attachments=tuple(found),
    )


def _answer_of(turn: Turn, text: str, *, was_found: bool) -> WrittenAnswer:
    searched = turn.receipt().searched
    # The model is told the date, but its day and month must not excuse every other use of those numbers.
    today = date.today() if "today" in text.lower() else date.today().year
    return WrittenAnswer(
        text=text,
        question=turn.question.text,
        sources=turn.citable,
        background=f"{today}\n{turn.background}",
        # Sidecar cannot know what a host's own tools did, so it gives no warning of a false report.
        searched=searched or was_found,
        read_page=was_found or any(source.passages for source in turn.findings),
        is_from_memory=not (searched or was_found or turn.findings),
    )


def _receipt(turn: Turn, text: str, reviewed: Review) -> Receipt:
    receipt, config, claims = turn.receipt(), turn.config, claims_of(text, reviewed.findings)
    skipped = must_search(config) and not any(
        call.tool in (WEB_SEARCH, SEARCH_DOCS) for call in receipt.calls
    )
    unread = [_SNIPPETS_ONLY] if config.settings.read is None and _used_snippets_only(receipt) else []
    used = {quote.n for claim in claims for quote in claim.quotes}
    used.update(n for finding in reviewed.findings for n in finding.cites)
    cited = [
        claim
        for claim in claims
        if claim.verdict == "supported" or (claim.marks and claim.verdict == "unchecked")
    ]
    flagged = [claim.text for claim in claims if claim.verdict in ("unsupported", "contradicted")]
    return replace(
        receipt,
        sources=[*(source for source in turn.earlier_attachments if source.n in used), *receipt.sources],
        cited=sorted({quote.n for claim in cited for quote in claim.quotes}),
        unsupported=list(dict.fromkeys(flagged)),
        claims=claims,
        checked_by=reviewed.checked_by,
        warnings=[*receipt.warnings, *([_SEARCH_SKIPPED] if skipped else []), *unread, *reviewed.warnings],
    )


def _last_sources(turn: Turn, found: Sequence[Attachment]) -> Sequence[Result]:
    """A host's model also had what was pasted into the message, which has no number yet."""
    is_a_hosts = turn.model is None and (turn.sources or found)
    attachments = [*found, *(split_pasted(turn.question.text).attachments if is_a_hosts else ())]
    return Attached(attachments, "", len(turn.question.attachments)).within(MAX_ATTACHED_CHARS).results


def _used_snippets_only(receipt: Receipt) -> bool:
    from_web = [
        source for source in receipt.sources if not (is_file(source.url) or is_attachment(source.url))
    ]
    return bool(from_web) and not any(source.passages for source in from_web)
