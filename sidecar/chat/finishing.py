"""Turning a model's text into the turn's last message: checked, and with every warning that is due."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from sidecar.checking.check import check_answer
from sidecar.checking.checker import Checker
from sidecar.checking.records import Answer
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Message, Receipt
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.sessions.turn import Turn, must_search
from sidecar.text import clean_text
from sidecar.tools.opening import is_file

_SEARCH_SKIPPED = Notice(
    code="search_skipped", message="This message was to be searched for, but no search was run."
)
_SNIPPETS_ONLY = Notice(
    code="snippets_only",
    message="This answer is from the results' snippets only: no page was opened.",
    fix="For better answers, turn on reading for this chat, or for every chat with `sidecar setup`.",
)


async def checked_message(
    turn: Turn, text: str, warnings: Sequence[Notice], checker: Checker, checker_folder: Path | None
) -> Message:
    draft, receipt, config = turn.interrupted_answer(), turn.receipt(), turn.config
    answer = Answer(
        text=clean_text(text),
        question=turn.question.text,
        sources=receipt.sources,
        searched=receipt.searched,
        read_page=any(source.passages for source in receipt.sources),
        is_rewrite=config.settings.mode in WRITING_MODES,
    )
    checked = await check_answer(answer, checker, checker_folder)
    skipped = must_search(config) and not any(call.tool == WEB_SEARCH for call in receipt.calls)
    unread = [_SNIPPETS_ONLY] if config.settings.read is None and _used_snippets_only(receipt) else []
    receipt = replace(
        receipt,
        cited=list(checked.cited),
        unsupported=list(checked.unsupported),
        claims=list(checked.claims),
        checked_by=checked.checked_by,
        warnings=[*warnings, *([_SEARCH_SKIPPED] if skipped else []), *unread, *checked.warnings],
    )
    original = answer.text if answer.text != checked.text else None
    return replace(draft, text=checked.text, original=original, status="answered", receipt=receipt)


def _used_snippets_only(receipt: Receipt) -> bool:
    from_web = [source for source in receipt.sources if not is_file(source.url)]
    return bool(from_web) and not any(source.passages for source in from_web)
