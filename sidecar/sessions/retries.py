"""Which answer a chat keeps when its last message is run again."""

from msgspec.structs import replace

from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Message

_RETRY_FAILED = "retry_failed"


def answer_to_keep(old: Message, new: Message) -> Message:
    """The new one, unless the user would lose by it. Then the old one, with what the retry sent and why."""
    if _worth(new) >= _worth(old) or not (old.receipt and new.receipt):
        return new
    sent = [replace(call, earlier=True) for call in new.receipt.calls if not call.earlier]
    warnings = [warning for warning in old.receipt.warnings if warning.code != _RETRY_FAILED]
    receipt = replace(old.receipt, calls=[*old.receipt.calls, *sent], warnings=[*warnings, _why_kept(new)])
    return replace(old, receipt=receipt)


def _worth(answer: Message) -> tuple[bool, int, bool]:
    """A whole answer is best, then the longest part of one, then sources alone."""
    if answer.status == "answered" and not _cut(answer):
        return True, 0, False
    written = answer.text if answer.status in ("answered", "interrupted") else answer.partial or ""
    return False, len(written.strip()), answer.status == "sources"


def _cut(answer: Message) -> Notice | None:
    warnings = answer.receipt.warnings if answer.receipt else ()
    return next((warning for warning in warnings if warning.code == "cut_short"), None)


def _why_kept(new: Message) -> Notice:
    model = new.receipt.model if new.receipt else None
    retry = f"The retry with {model.name or model.id}" if model else "The retry"
    if new.status == "interrupted":
        return Notice(code=_RETRY_FAILED, message=f"{retry} was stopped, so the earlier answer was kept.")
    cut = _cut(new)
    cause = cut.message if cut else new.text.removeprefix(new.partial or "").strip()
    return Notice(
        code=_RETRY_FAILED,
        message=f"{retry} gave no whole answer, so the earlier one was kept. {cause}",
        fix=(cut or new).fix,
        remedy=(cut or new).remedy,
    )
