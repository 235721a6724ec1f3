"""The rows of the `sessions` table."""

import sqlite3
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import SessionList, SessionSummary, Settings

_PAGE_SIZE = 100
_COLUMNS = "id, revision, deletions, settings, loaded_tools, title, updated, turn_id, turn_process"
_NEWEST = 2**62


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

    @property
    def provisional(self) -> bool:
        return self.title is None


def session_topic(session_id: str) -> tuple[str, str]:
    """What a read or a write of this row is `about`."""
    return "session", session_id


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def read_session(db: sqlite3.Connection, session_id: str) -> SessionRecord:
    row = db.execute(f"SELECT {_COLUMNS} FROM sessions WHERE id = ?", (session_id,)).fetchone()
    return _record(row) if row else SessionRecord(session_id)


def write_session(db: sqlite3.Connection, record: SessionRecord, *, listed: bool = True) -> SessionRecord:
    """Store the next revision of a session."""
    record = msgspec.structs.replace(record, revision=record.revision + 1, updated=now() if listed else None)
    row = msgspec.structs.asdict(record) | {
        "settings": msgspec.json.encode(record.settings).decode(),
        "loaded_tools": msgspec.json.encode(sorted(record.loaded_tools)).decode(),
    }
    db.execute(
        f"INSERT OR REPLACE INTO sessions ({_COLUMNS}, sequence) VALUES ({'?, ' * len(row)}?)",
        (*row.values(), last_sequence(db) + 1),
    )
    return record


def last_sequence(db: sqlite3.Connection) -> int:
    """Every write, in any process, takes the next number."""
    return db.execute("SELECT max(sequence) FROM sessions").fetchone()[0] or 0


def written_after(db: sqlite3.Connection, sequence: int) -> list[SessionRecord]:
    return [
        _record(row) for row in db.execute(f"SELECT {_COLUMNS} FROM sessions WHERE sequence > ?", (sequence,))
    ]


def list_sessions(db: sqlite3.Connection, cursor: str | None) -> SessionList:
    rows = db.execute(
        """SELECT sequence, id, title, updated FROM sessions
           WHERE updated IS NOT NULL AND sequence < ? ORDER BY sequence DESC LIMIT ?""",
        (position_of(cursor), _PAGE_SIZE + 1),
    ).fetchall()
    return SessionList(
        sessions=[
            SessionSummary(session_id=session_id, title=title, updated=updated, provisional=title is None)
            for _, session_id, title, updated in rows[:_PAGE_SIZE]
        ],
        next=str(rows[_PAGE_SIZE - 1][0]) if len(rows) > _PAGE_SIZE else None,
    )


def position_of(cursor: str | None) -> int:
    if cursor is None:
        return _NEWEST
    if not (cursor.isdecimal() and len(cursor) < 19):
        raise SidecarError(
            "invalid_params", "`cursor` is not one that Sidecar gave.", "Send a reply's `next`."
        )
    return int(cursor)


def _record(row: tuple[str, int, int, str, str, str, str, str, str]) -> SessionRecord:
    settings = msgspec.json.decode(row[3], type=Settings)
    loaded_tools = msgspec.json.decode(row[4], type=frozenset[str])
    return SessionRecord(*row[:3], settings, loaded_tools, *row[5:])
