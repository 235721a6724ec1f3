"""The rows of `marks`: digests of what is private in each chat, which are made once for each message.

They are only an index of the messages. Marks that other `rules` made count as absent, and are replaced.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import msgspec

from sidecar.protocol.chat import Message
from sidecar.sessions.records import SessionRecord, read_session
from sidecar.storage.migrations import MARKS_VERSION, version_of

_BATCH_MESSAGES = 200
_BATCH_CHARS = 2**20


class Unmarked(NamedTuple):
    """The next messages that have no marks stored, of which the last is at `position`."""

    messages: list[Message]
    position: int
    has_more: bool


def read_unmarked(db: sqlite3.Connection, session_id: str, rules: int) -> Unmarked:
    """It stops at the answer of an unfinished turn, to which a host may still add attachments."""
    _, position = _progress(db, session_id, rules)
    unfinished = read_session(db, session_id).turn_id
    rows = db.execute(
        "SELECT position, id, body FROM messages WHERE session_id = ? AND position > ? ORDER BY position",
        (session_id, position),
    )
    messages: list[Message] = []
    size = 0
    with closing(rows):
        for at, message_id, body in rows:
            if message_id == unfinished:
                break
            if size > _BATCH_CHARS or len(messages) == _BATCH_MESSAGES:
                return Unmarked(messages, position, has_more=True)
            messages.append(msgspec.json.decode(body, type=Message))
            position, size = at, size + len(body)
    return Unmarked(messages, position, has_more=False)


def add_marks(
    db: sqlite3.Connection, session: SessionRecord, rules: int, position: int, marks: Iterable[int]
) -> bool:
    """False if the chat has been deleted since `session` was read."""
    if read_session(db, session.id).deletions != session.deletions:
        return False
    chat, _ = _progress(db, session.id, rules)
    if chat is None:
        erase_marks(db, session.id)
        insert = "INSERT INTO marked_chats (session_id, rules, position) VALUES (?, ?, 0)"
        chat = db.execute(insert, (session.id, rules)).lastrowid
    db.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?)", ((chat, mark) for mark in marks))
    db.execute("UPDATE marked_chats SET position = max(position, ?) WHERE id = ?", (position, chat))
    return True


def marks_with_digests(db: sqlite3.Connection, session_id: str, rules: int, digests: set[int]) -> list[int]:
    chat, _ = _progress(db, session_id, rules)
    if chat is None:
        return []
    rows = db.execute(
        """SELECT mark FROM json_each(?) CROSS JOIN marks
           WHERE chat = ? AND mark BETWEEN value << 4 AND value << 4 | 15""",
        (msgspec.json.encode(digests).decode(), chat),
    )
    return [mark for (mark,) in rows]


def erase_marks(db: sqlite3.Connection, session_id: str) -> None:
    db.execute(
        "DELETE FROM marks WHERE chat = (SELECT id FROM marked_chats WHERE session_id = ?)", (session_id,)
    )
    db.execute("DELETE FROM marked_chats WHERE session_id = ?", (session_id,))


def _progress(db: sqlite3.Connection, session_id: str, rules: int) -> tuple[int | None, int]:
    """The chat's number in `marks`, and the position of the last message that they cover."""
    select = "SELECT id, position FROM marked_chats WHERE session_id = ? AND rules = ?"
    row = db.execute(select, (session_id, rules)).fetchone() if version_of(db) >= MARKS_VERSION else None
    return row or (None, 0)
