"""Turning a model's text into the turn's last message: checked, and with every warning that is due."""

import asyncio
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from sidecar.chat.attachments import Attached
from sidecar.checking.checker import Checker
from sidecar.checking.markers import rewritten
from sidecar.checking.review import Answer, Review, claims_of, review
from sidecar.checking.verifying import verify
from sidecar.privacy.asked import split_pasted
from sidecar.protocol.attachments import MAX_ATTACHED_CHARS, Attachment, is_attachment
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Message, Receipt
from sidecar.protocol.search import Result
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.sessions.turn import Turn, must_search
from sidecar.text import clean_text
from sidecar.tools.opening import is_file

_SEARCH_SKIPPED = Notice(code="search_skipped", message="This chat is in search mode, but no search was run.")
_SNIPPETS_ONLY = Notice(
    code="snippets_only",
    message="This answer is from the results' snippets only: no page was opened.",
    fix="For better answers, turn on reading for this chat, or for every chat with `sidecar setup`.",
)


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


def _answer_of(turn: Turn, text: str, *, was_found: bool) -> Answer:
    searched = turn.receipt().searched
    # The model is told the date, but its day and month must not excuse every other use of those numbers.
    today = date.today() if "today" in text.lower() else date.today().year
    return Answer(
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
    skipped = must_search(config) and not any(call.tool == WEB_SEARCH for call in receipt.calls)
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
