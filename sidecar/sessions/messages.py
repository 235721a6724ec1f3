"""The rows of the `messages` table, and of `turn_parts`, which holds what an unfinished turn has done."""

import sqlite3
from collections.abc import Mapping
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from sidecar.protocol.attachments import ATTACHMENT_SCHEME, is_attachment
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Call, History, Message, ModelUsed, Receipt, Source
from sidecar.protocol.claims import Claim
from sidecar.protocol.errors import SidecarError
from sidecar.sessions.marks import erase_marks
from sidecar.sessions.records import position_of
from sidecar.storage.migrations import TURN_PARTS_VERSION, version_of

PartKey = tuple[Literal["call", "source", "text", "model", "replaced"], int]
Part = Call | Source | str | ModelUsed | Message

# A question and its answer.
PastTurn = tuple[Message, Message]

# So many turns are recent, however long they are.
LATEST_TURNS = 4

_MOST_RECENT_TURNS = 200
_UNCHECKED = Notice(code="unchecked", message="The answer was not finished, so its citations are unchecked.")
_PAGE_SIZE = 50
_PAGE_CHARS = 2**20

_RETRY_FAILED = "retry_failed"


class Past(NamedTuple):
    """Oldest first. The `older` turns are only those that may have attachments."""

    older: list[PastTurn]
    recent: list[PastTurn]


def messages_topic(session_id: str) -> tuple[str, str]:
    """What a read or a write of a session's messages is `about`."""
    return "messages", session_id


def add_message(db: sqlite3.Connection, session_id: str, message: Message) -> None:
    db.execute(
        "INSERT INTO messages (id, session_id, body) VALUES (?, ?, ?)",
        (message.id, session_id, _body(message)),
    )


def put_parts(db: sqlite3.Connection, session_id: str, turn_id: str, parts: Mapping[PartKey, Part]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO turn_parts (session_id, turn_id, kind, number, body) VALUES (?, ?, ?, ?, ?)",
        [(session_id, turn_id, *key, _body(part)) for key, part in parts.items()],
    )


def put_final_answer(db: sqlite3.Connection, session_id: str, answer: Message) -> Message:
    """Gives what was stored, which after a retry can be the answer from before it."""
    turn = session_id, answer.id
    replaced = db.execute(
        "SELECT kind, body FROM turn_parts WHERE session_id = ? AND turn_id = ? AND kind = 'replaced'", turn
    )
    kept = _or_replaced(answer, replaced.fetchall())
    db.execute("UPDATE messages SET id = ?, body = ? WHERE id = ?", (kept.id, _body(kept), answer.id))
    db.execute("DELETE FROM turn_parts WHERE session_id = ? AND turn_id = ?", turn)
    return kept


def take_last_turn(db: sqlite3.Connection, session_id: str) -> tuple[Message, Message]:
    """Remove the last message and its answer, and give them."""
    rows = db.execute(
        "SELECT body FROM messages WHERE session_id = ? ORDER BY position DESC LIMIT 2", (session_id,)
    ).fetchall()
    if len(rows) < 2:
        raise SidecarError("not_found", "This chat has no message to retry.", "Send one first.")
    answer, question = (msgspec.json.decode(body, type=Message) for (body,) in rows)
    parts = _parts(db, session_id, answer)
    db.execute("DELETE FROM messages WHERE id IN (?, ?)", (question.id, answer.id))
    db.execute("DELETE FROM turn_parts WHERE session_id = ? AND turn_id = ?", (session_id, answer.id))
    return question, _with_parts(answer, parts)


def erase_messages(db: sqlite3.Connection, session_id: str) -> None:
    db.execute("DELETE FROM messages WHERE session_id = ?", (session_id,))
    db.execute("DELETE FROM turn_parts WHERE session_id = ?", (session_id,))
    erase_marks(db, session_id)


def read_history(
    db: sqlite3.Connection, session_id: str, cursor: str | None, hidden_id: str | None
) -> History:
    rows = db.execute(
        """SELECT position, body FROM messages
           WHERE session_id = ? AND position < ? AND id IS NOT ? ORDER BY position DESC LIMIT ?""",
        (session_id, position_of(cursor), hidden_id, _PAGE_SIZE + 1),
    )
    messages: list[Message] = []
    size = 0
    for position, body in rows:
        message = msgspec.json.decode(body, type=Message)
        parts = _parts(db, session_id, message)
        size += len(body) + sum(len(part) for _, part in parts)
        if len(messages) == _PAGE_SIZE or (messages and size > _PAGE_CHARS):
            return History(messages=messages[::-1], next=str(position + 1))
        messages.append(_with_parts(message, parts))
    return History(messages=messages[::-1])


def read_turns_before(db: sqlite3.Connection, session_id: str, question_id: str, enough_chars: int) -> Past:
    """An older question can be megabytes long, so only its id is read, unless a host's tools added more."""
    rows = db.execute(
        """SELECT position, id FROM messages
           WHERE session_id = ? AND position < (SELECT position FROM messages WHERE id = ?)
           ORDER BY position DESC""",
        (session_id, question_id),
    ).fetchall()

    def message_at(position: int) -> Message:
        (body,) = db.execute("SELECT body FROM messages WHERE position = ?", (position,)).fetchone()
        message = msgspec.json.decode(body, type=Message)
        return _with_parts(message, _parts(db, session_id, message))

    def may_list_any(position: int) -> bool:
        select = """SELECT instr(body, ?) OR id IN (SELECT turn_id FROM turn_parts WHERE session_id = ?)
                    FROM messages WHERE position = ?"""
        return bool(db.execute(select, (ATTACHMENT_SCHEME, session_id, position)).fetchone()[0])

    older: list[PastTurn] = []
    recent: list[PastTurn] = []
    for (answered, _), (asked, asked_id) in zip(rows[::2], rows[1::2], strict=False):
        if len(recent) < (_MOST_RECENT_TURNS if enough_chars > 0 else LATEST_TURNS):
            recent.append((message_at(asked), message_at(answered)))
            enough_chars -= sum(map(_prompt_chars, recent[-1]))
        elif may_list_any(answered):
            answer, only_id = message_at(answered), Message(id=asked_id, role="user", created="", text="")
            older.append((message_at(asked) if answer.attachments else only_id, answer))
    return Past(older[::-1], recent[::-1])


def _prompt_chars(message: Message) -> int:
    """An answer's receipt has as much of its question's attachments as a prompt does."""
    sources = message.receipt.sources if message.receipt else ()
    attached = (source for source in sources if is_attachment(source.url) and source.attached_to is None)
    return len(message.text) + sum(len(passage.text) for each in attached for passage in each.passages or ())


def _parts(db: sqlite3.Connection, session_id: str, message: Message) -> list[tuple[str, str]]:
    if message.status != "interrupted" or version_of(db) < TURN_PARTS_VERSION:
        return []
    return db.execute(
        "SELECT kind, body FROM turn_parts WHERE session_id = ? AND turn_id = ? ORDER BY kind, number",
        (session_id, message.id),
    ).fetchall()


def _with_parts(answer: Message, parts: list[tuple[str, str]]) -> Message:
    if not parts:
        return answer
    calls = [msgspec.json.decode(body, type=Call) for kind, body in parts if kind == "call"]
    sources = [msgspec.json.decode(body, type=Source) for kind, body in parts if kind == "source"]
    text = "".join(msgspec.json.decode(body, type=str) for kind, body in parts if kind == "text")
    models = (msgspec.json.decode(body, type=ModelUsed) for kind, body in parts if kind == "model")
    earlier = [call for call in answer.receipt.calls if call.earlier] if answer.receipt else []
    receipt = receipt_of([*earlier, *calls], sources, next(models, None))
    return _or_replaced(replace(answer, text=text, receipt=as_unchecked(receipt, text)), parts)


def _or_replaced(answer: Message, parts: list[tuple[str, str]]) -> Message:
    old = next((msgspec.json.decode(body, type=Message) for kind, body in parts if kind == "replaced"), None)
    return answer_to_keep(old, answer) if old else answer


def receipt_of(calls: list[Call], sources: list[Source], model: ModelUsed | None) -> Receipt:
    """What the calls show. What the answer made of them is added when the turn ends."""
    outcomes = [outcome for call in calls if not call.earlier for outcome in call.outcomes or ()]
    via = [outcome.provider for outcome in outcomes if outcome.status in ("ok", "empty")]
    return Receipt(
        searched=bool(via),
        via=list(dict.fromkeys(via)),
        calls=calls,
        sources=sources,
        cited=[],
        unsupported=[],
        warnings=[],
        model=model,
    )


def as_unchecked(receipt: Receipt, text: str) -> Receipt:
    """For a model's `text` that was cut off, and so keeps whatever citations the model wrote."""
    if not (receipt.sources and text.strip()):
        return receipt
    claim = Claim(text=text, start=0, verdict="unchecked", quotes=[])
    return replace(receipt, claims=[claim], warnings=[*receipt.warnings, _UNCHECKED])


def _body(value: Message | Part) -> str:
    return msgspec.json.encode(value).decode()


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
