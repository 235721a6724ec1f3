"""The database's format. Step N takes version N to N + 1; a released step is never edited.

Reads do not migrate, so they must understand every version.
"""

import sqlite3

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        # A deleted session keeps its row, with `updated` null, so that its revision never goes back.
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY,
            revision INTEGER NOT NULL,
            sequence INTEGER NOT NULL UNIQUE,
            deletions INTEGER NOT NULL,
            settings TEXT NOT NULL,
            loaded_tools TEXT NOT NULL,
            title TEXT,
            updated TEXT,
            turn_id TEXT,
            turn_process TEXT
        )""",
        "CREATE INDEX live_sessions ON sessions (sequence) WHERE updated IS NOT NULL",
        """CREATE TABLE messages (
            position INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            session_id TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
        "CREATE INDEX messages_by_session ON messages (session_id, position)",
        # An empty `session_id` means every session.
        """CREATE TABLE grants (
            session_id TEXT NOT NULL,
            action TEXT NOT NULL,
            origin TEXT NOT NULL,
            state TEXT NOT NULL,
            PRIMARY KEY (session_id, action, origin)
        ) WITHOUT ROWID""",
        "CREATE TABLE grant_changes (count INTEGER NOT NULL)",
        "INSERT INTO grant_changes VALUES (0)",
        *(
            f"""CREATE TRIGGER count_grant_{change} AFTER {change} ON grants
                BEGIN UPDATE grant_changes SET count = count + 1; END"""
            for change in ("insert", "update", "delete")
        ),
    ),
    (
        # The calls, sources and text of a turn that has not ended, a row for each.
        """CREATE TABLE turn_parts (
            session_id TEXT NOT NULL,
            turn_id TEXT NOT NULL,
            kind TEXT NOT NULL,
            number INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (session_id, turn_id, kind, number)
        )""",
    ),
    # Messages gain fields and meanings that an earlier release would misread.
    (
        # Digests of what is private in each chat, and the last message that they cover.
        """CREATE TABLE marked_chats (
            id INTEGER PRIMARY KEY,
            session_id TEXT NOT NULL UNIQUE,
            rules INTEGER NOT NULL,
            position INTEGER NOT NULL
        )""",
        """CREATE TABLE marks (
            chat INTEGER NOT NULL,
            mark INTEGER NOT NULL,
            PRIMARY KEY (chat, mark)
        ) WITHOUT ROWID""",
    ),
)
TURN_PARTS_VERSION = 2
MARKS_VERSION = 3


def version_of(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    return version


def migrate(db: sqlite3.Connection) -> None:
    for step in MIGRATIONS[version_of(db) :]:
        for statement in step:
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
