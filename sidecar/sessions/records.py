"""The rows of the `sessions` table."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice

import msgspec
from msgspec import Struct

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import SessionList, SessionSummary, Settings
from sidecar.sessions.finding import folded, match_in
from sidecar.text import clean_line, clean_text

_PAGE_SIZE = 100
_MAX_TITLE_CHARS = 80
_COLUMNS = "id, revision, deletions, settings, loaded_tools, title, updated, turn_id, turn_process"
_HAS_MESSAGES = "EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id)"
_SELECT = f"SELECT {_COLUMNS}, {_HAS_MESSAGES} FROM sessions"
_NEWEST = 2**62
_LATEST_DATE = "9999"


class SessionRecord(Struct, frozen=True):
    """`deletions` tells work that began before a delete from work that began after it.

    `turn_process` names the lock that shows whether the turn is still running: see `Presence`.
    """

    id: str
    revision: int = 0
    deletions: int = 0
    settings: Settings = Settings()
    loaded_tools: frozenset[str] = frozenset()
    title: str | None = None
    updated: str | None = None
    turn_id: str | None = None
    turn_process: str | None = None
    has_messages: bool = False

    @property
    def is_deleted(self) -> bool:
        return self.revision > 0 and self.updated is None


def session_topic(session_id: str) -> tuple[str, str]:
    """What a read or a write of this row is `about`."""
    return "session", session_id


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def title_of(text: str) -> str:
    """Empty for a blank text."""
    return clean_line(clean_text(text).strip().partition("\n")[0], _MAX_TITLE_CHARS)


def read_session(db: sqlite3.Connection, session_id: str) -> SessionRecord:
    row = db.execute(f"{_SELECT} WHERE id = ?", (session_id,)).fetchone()
    return _record(row) if row else SessionRecord(session_id)


def write_session(
    db: sqlite3.Connection, record: SessionRecord, *, listed: bool = True, keeps_date: bool = False
) -> SessionRecord:
    """Store the next revision of a session. Its date gives it its place in the list."""
    updated = record.updated if keeps_date else now()
    record = msgspec.structs.replace(
        record, revision=record.revision + 1, updated=updated if listed else None
    )
    row = msgspec.structs.asdict(record) | {
        "settings": msgspec.json.encode(record.settings).decode(),
        "loaded_tools": msgspec.json.encode(sorted(record.loaded_tools)).decode(),
    }
    del row["has_messages"]
    db.execute(
        f"INSERT OR REPLACE INTO sessions ({_COLUMNS}, sequence) VALUES ({'?, ' * len(row)}?)",
        (*row.values(), last_sequence(db) + 1),
    )
    return record


def last_sequence(db: sqlite3.Connection) -> int:
    """Every write, in any process, takes the next number."""
    return db.execute("SELECT max(sequence) FROM sessions").fetchone()[0] or 0


def written_after(db: sqlite3.Connection, sequence: int) -> list[SessionRecord]:
    return [_record(row) for row in db.execute(f"{_SELECT} WHERE sequence > ?", (sequence,))]


def list_sessions(db: sqlite3.Connection, cursor: str | None, query: str = "") -> SessionList:
    words = set(folded(query).split())
    newest_first = db.execute(
        f"""SELECT sequence, id, title, updated, {_HAS_MESSAGES} FROM sessions
            WHERE updated IS NOT NULL AND (updated, sequence) < (?, ?)
            ORDER BY updated DESC, sequence DESC""",
        _place_in_list(cursor),
    )
    with closing(newest_first):
        matching = ((row, match) for row in newest_first if (match := match_in(db, row[1], row[2], words)))
        rows = list(islice(matching, _PAGE_SIZE + 1))
    last = rows[_PAGE_SIZE - 1][0] if len(rows) > _PAGE_SIZE else None
    return SessionList(
        sessions=[
            SessionSummary(
                session_id=session_id,
                title=title,
                updated=updated,
                provisional=not has_messages,
                match=match.message_id,
            )
            for (_, session_id, title, updated, has_messages), match in rows[:_PAGE_SIZE]
        ],
        next=f"{last[3]}/{last[0]}" if last else None,
    )


def _place_in_list(cursor: str | None) -> tuple[str, int]:
    """The date and the sequence number of the last session on the page before."""
    if cursor is None:
        return _LATEST_DATE, _NEWEST
    updated, _, sequence = cursor.partition("/")
    return updated, position_of(sequence)


def position_of(cursor: str | None) -> int:
    if cursor is None:
        return _NEWEST
    if not (cursor.isdecimal() and len(cursor) < 19):
        raise SidecarError(
            "invalid_params", "`cursor` is not one that Sidecar gave.", "Send a reply's `next`."
        )
    return int(cursor)


def _record(row: tuple[str, int, int, str, str, str, str, str, str, int]) -> SessionRecord:
    settings = msgspec.json.decode(row[3], type=Settings)
    loaded_tools = msgspec.json.decode(row[4], type=frozenset[str])
    return SessionRecord(*row[:3], settings, loaded_tools, *row[5:9], bool(row[9]))
