"""Turning a model's text into the turn's last message: checked, and with every warning that is due."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from sidecar.chat.attachments import Attached
from sidecar.checking.check import check_answer
from sidecar.checking.checker import Checker
from sidecar.checking.records import Answer, CheckedAnswer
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
    answer = answer_of(turn, split_pasted(turn.question.text).prose, text, was_found=bool(found))
    checked = await check_answer(answer, checker, checker_folder)
    return replace(final_message(turn, text, checked), attachments=tuple(found))


def final_message(turn: Turn, text: str, checked: CheckedAnswer) -> Message:
    draft, receipt, config = turn.interrupted_answer(), turn.receipt(), turn.config
    skipped = must_search(config) and not any(call.tool == WEB_SEARCH for call in receipt.calls)
    unread = [_SNIPPETS_ONLY] if config.settings.read is None and _used_snippets_only(receipt) else []
    receipt = replace(
        receipt,
        cited=list(checked.cited),
        unsupported=list(checked.unsupported),
        claims=list(checked.claims),
        checked_by=checked.checked_by,
        warnings=[*receipt.warnings, *([_SEARCH_SKIPPED] if skipped else []), *unread, *checked.warnings],
    )
    original = clean_text(text) if clean_text(text) != checked.text else None
    return replace(draft, text=checked.text, original=original, status="answered", receipt=receipt)


def answer_of(turn: Turn, question: str, text: str, *, was_found: bool = False) -> Answer:
    searched = turn.receipt().searched
    return Answer(
        text=clean_text(text),
        question=question,
        sources=list(turn.sources),
        # Sidecar cannot know what a host's own tools did, so it gives no warning of a false report.
        searched=searched or was_found,
        read_page=was_found or any(source.passages for source in turn.findings),
        is_rewrite=turn.config.settings.mode in WRITING_MODES,
        is_from_memory=not (searched or was_found or turn.findings),
    )


def _last_sources(turn: Turn, found: Sequence[Attachment]) -> Sequence[Result]:
    """A host's model also had the message's fenced code, which has no number yet."""
    before = len(turn.sources) - len(turn.findings)
    is_a_hosts = turn.model is None and (turn.sources or found)
    attachments = [*found, *(split_pasted(turn.question.text).attachments if is_a_hosts else ())]
    return Attached(attachments, "", before).within(MAX_ATTACHED_CHARS).results


def _used_snippets_only(receipt: Receipt) -> bool:
    from_web = [
        source for source in receipt.sources if not (is_file(source.url) or is_attachment(source.url))
    ]
    return bool(from_web) and not any(source.passages for source in from_web)
