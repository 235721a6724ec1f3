"""The rows of the `messages` table."""

import sqlite3

import msgspec

from sidecar.protocol.chat import History, Message
from sidecar.sessions.records import position_of

_PAGE_SIZE = 50
_PAGE_CHARS = 2**20


def add_message(db: sqlite3.Connection, session_id: str, message: Message) -> None:
    db.execute(
        "INSERT INTO messages (id, session_id, body) VALUES (?, ?, ?)",
        (message.id, session_id, _body(message)),
    )


def rewrite_message(db: sqlite3.Connection, message: Message) -> None:
    db.execute("UPDATE messages SET body = ? WHERE id = ?", (_body(message), message.id))


def erase_messages(db: sqlite3.Connection, session_id: str) -> None:
    db.execute("DELETE FROM messages WHERE session_id = ?", (session_id,))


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
        size += len(body)
        if len(messages) == _PAGE_SIZE or (messages and size > _PAGE_CHARS):
            return History(messages=messages[::-1], next=str(position + 1))
        messages.append(msgspec.json.decode(body, type=Message))
    return History(messages=messages[::-1])


def _body(message: Message) -> str:
    return msgspec.json.encode(message).decode()
