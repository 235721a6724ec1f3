"""The rows of the `grants` table."""

import sqlite3

from sidecar.protocol.permissions import Action, Grant

# What a read or a write of this table is `about`.
GRANTS_TOPIC = "grants"

_EVERY_SESSION = ""


def all_grants(db: sqlite3.Connection) -> list[Grant]:
    return [_grant(*row) for row in db.execute("SELECT session_id, action, origin, state FROM grants")]


def grants_for(db: sqlite3.Connection, action: Action, session_id: str | None) -> list[Grant]:
    rows = db.execute(
        "SELECT session_id, action, origin, state FROM grants WHERE session_id IN (?, ?) AND action = ?",
        (_EVERY_SESSION, session_id, action),
    )
    return [_grant(*row) for row in rows]


def put_grant(db: sqlite3.Connection, grant: Grant) -> None:
    db.execute(
        "INSERT OR REPLACE INTO grants (session_id, action, origin, state) VALUES (?, ?, ?, ?)",
        (grant.session_id or _EVERY_SESSION, grant.action, grant.origin, grant.state),
    )


def put_answer(db: sqlite3.Connection, grants: list[Grant]) -> None:
    """An answer never replaces a denial that was stored while its question was open."""
    db.executemany(
        """INSERT INTO grants (session_id, action, origin, state) VALUES (?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET state = excluded.state WHERE state != 'denied'""",
        [(grant.session_id or _EVERY_SESSION, grant.action, grant.origin, grant.state) for grant in grants],
    )


def times_deleted(db: sqlite3.Connection, session_id: str) -> int:
    return db.execute("SELECT max(deletions) FROM sessions WHERE id = ?", (session_id,)).fetchone()[0] or 0


def forget_grant(db: sqlite3.Connection, action: Action, origin: str, session_id: str | None) -> None:
    db.execute(
        "DELETE FROM grants WHERE session_id = ? AND action = ? AND origin = ?",
        (session_id or _EVERY_SESSION, action, origin),
    )


def forget_session(db: sqlite3.Connection, session_id: str) -> None:
    db.execute("DELETE FROM grants WHERE session_id = ?", (session_id,))


def change_count(db: sqlite3.Connection) -> int:
    count: int = db.execute("SELECT count FROM grant_changes").fetchone()[0]
    return count


def _grant(session_id: str, action: Action, origin: str, state: str) -> Grant:
    return Grant(
        action=action,
        origin=origin,
        state="granted" if state == "granted" else "denied",
        session_id=session_id or None,
    )
