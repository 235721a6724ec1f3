"""Reading and writing sessions.

Each method takes its place before it first waits, so a client's calls take effect in order.
"""

import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from weakref import WeakSet

import anyio
from msgspec.structs import replace

from sidecar.config.snapshot import Config
from sidecar.protocol.chat import History
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import SetPermissionParams
from sidecar.protocol.sessions import Session, SessionList, Settings, UpdateSessionParams
from sidecar.sessions import messages, records
from sidecar.sessions.presence import Presence
from sidecar.sessions.records import SessionRecord, read_session, session_topic, write_session
from sidecar.sessions.settings import effective_settings, updated, without
from sidecar.storage.database import Database, Work
from sidecar.storage.order import Place, Topics

# What every delete is also `about`, for reads of the rows that it erases in other tables.
ERASED_TOPIC = "erased"

Change = UpdateSessionParams | SetPermissionParams


class Unsaved:
    """Choices whose write is waiting, or has failed. They can restrict a turn or a call, and no more."""

    def __init__(self, changes: dict[object, Change]) -> None:
        self.changes = changes

    def settings_of(self, session_id: str) -> list[UpdateSessionParams]:
        return [
            change
            for change in self.changes.values()
            if isinstance(change, UpdateSessionParams) and change.session_id == session_id
        ]

    def grants(self) -> list[SetPermissionParams]:
        return [change for change in self.changes.values() if isinstance(change, SetPermissionParams)]


class ChangesInFlight:
    """A change whose write fails goes on restricting the work that was requested before that was known.

    Work that is requested later is free of it, since by then the user has been told.
    """

    def __init__(self) -> None:
        self._waiting = Unsaved({})
        self._followers = WeakSet([self._waiting])

    def follow(self) -> Unsaved:
        """Call this before the work first waits. The result is kept up to date for as long as it is held."""
        unsaved = Unsaved(dict(self._waiting.changes))
        self._followers.add(unsaved)
        return unsaved

    @contextmanager
    def writing(self, change: Change) -> Iterator[None]:
        key = object()
        for follower in self._followers:
            follower.changes[key] = change
        try:
            yield
        except BaseException:
            del self._waiting.changes[key]
            raise
        for follower in self._followers:
            del follower.changes[key]


class SessionStore:
    def __init__(self, database: Database, presence: Presence) -> None:
        self.database = database
        self.presence = presence
        self.changes = ChangesInFlight()
        # Told of every write, some more than once, and of other processes' within a second.
        self.listeners: list[Callable[[SessionRecord], None]] = []
        # Told when a session's `answering` or `asking` changes with no write.
        self.activity_listeners: list[Callable[[SessionRecord], None]] = []
        self._asking: list[str] = []
        self._announced: int | None = None

    async def get(self, session_id: str) -> SessionRecord:
        return await self.database.read(
            lambda db: read_session(db, session_id), about=[session_topic(session_id)]
        )

    async def list(self, cursor: str | None, query: str = "") -> SessionList:
        return await self.database.read(
            lambda db: records.list_sessions(db, cursor, query), large=bool(query)
        )

    def describe(self, record: SessionRecord, config: Config) -> Session:
        return Session(
            session_id=record.id,
            revision=record.revision,
            provisional=not record.has_messages,
            settings=record.settings,
            effective=effective_settings(record.settings, config),
            title=record.title,
            answering=self.running_turn(record) is not None,
            asking=record.id in self._asking,
            deleted=record.is_deleted,
        )

    def check_revision(self, record: SessionRecord, expected: int | None, config: Config) -> None:
        if expected in (None, record.revision):
            return
        session = self.describe(record, config)
        if record.is_deleted:
            raise SidecarError("conflict", "This chat was deleted.", "Start a new one.", session=session)
        raise SidecarError(
            "conflict",
            f"This chat has changed: it is at revision {record.revision}, not {expected}.",
            "Look at its settings, and try again.",
            session=session,
        )

    async def history(self, session_id: str, cursor: str | None = None) -> History:
        """A running turn's answer is left out: what is stored for it is what a crash would leave."""

        def read(db: sqlite3.Connection) -> History:
            record = read_session(db, session_id)
            while record.turn_id and not self.running_turn(record):
                # The turn may have been answered since this snapshot began, so take a new one.
                db.execute("ROLLBACK")
                db.execute("BEGIN")
                unfinished, record = record.turn_id, read_session(db, session_id)
                if record.turn_id == unfinished:
                    return messages.read_history(db, session_id, cursor, hidden_id=None)
            return messages.read_history(db, session_id, cursor, hidden_id=record.turn_id)

        return await self.database.read(read, about=[messages.messages_topic(session_id)], large=True)

    async def update(self, params: UpdateSessionParams, config: Config) -> SessionRecord:
        changes = params.set or Settings()
        if refusal := config.settings_refusal(changes):
            raise refusal
        if without(changes, params.unset) != changes:
            raise SidecarError("invalid_params", "A setting is both in `set` and in `unset`.", "Choose one.")
        if (title := None if params.title is None else records.title_of(params.title)) == "":
            raise SidecarError("invalid_params", "The title is blank.", "Write one, or leave it out.")

        def update(db: sqlite3.Connection) -> SessionRecord:
            record = read_session(db, params.session_id)
            self.check_revision(record, params.if_revision, config)
            record = replace(record, settings=updated(record.settings, params), title=title or record.title)
            # A chat is dated by its latest message, so that changing a control does not move it in a list.
            return write_session(db, record, keeps_date=record.has_messages)

        with self.changes.writing(params):
            return await self.write(update, about=[session_topic(params.session_id)])

    async def load_tools(self, session: SessionRecord, names: frozenset[str]) -> None:
        def load(db: sqlite3.Connection) -> SessionRecord:
            record = read_session(db, session.id)
            if record.deletions != session.deletions or names <= record.loaded_tools:
                return record
            return write_session(db, replace(record, loaded_tools=record.loaded_tools | names))

        await self.write(load, about=[session_topic(session.id)])

    async def delete(
        self, session_id: str, erase_also: Callable[[sqlite3.Connection, str], None]
    ) -> SessionRecord:
        def delete(db: sqlite3.Connection) -> SessionRecord:
            record = read_session(db, session_id)
            messages.erase_messages(db, session_id)
            erase_also(db, session_id)
            return write_session(
                db, SessionRecord(session_id, record.revision, record.deletions + 1), listed=False
            )

        topics = [session_topic(session_id), messages.messages_topic(session_id), ERASED_TOPIC]
        record = await self.write(delete, about=topics)
        await self.database.scrub()
        return record

    async def write(
        self, work: Work[SessionRecord], *, about: Topics = None, place: Place | None = None
    ) -> SessionRecord:
        record = await self.database.write(work, about=about, place=place)
        self.announce(record)
        return record

    def running_turn(self, record: SessionRecord) -> str | None:
        """The id of the session's turn, unless its process has died or has given it up."""
        is_running = record.turn_process is not None and self.presence.is_alive(record.turn_process)
        return record.turn_id if is_running else None

    @asynccontextmanager
    async def asking(self, session_id: str) -> AsyncIterator[None]:
        """While a permission question is open, so that other clients can say what the chat waits for."""
        self._asking.append(session_id)
        try:
            await self.announce_activity(session_id)
            yield
        finally:
            self._asking.remove(session_id)
            await self.announce_activity(session_id)

    async def announce_activity(self, session_id: str) -> None:
        with anyio.CancelScope(shield=True), suppress(SidecarError):
            record = await self.database.read(lambda db: read_session(db, session_id), about=(), patience=0)
            for listener in self.activity_listeners:
                listener(record)

    async def announce_outside_writes(self, patience: float) -> None:
        since = self._announced

        def read(db: sqlite3.Connection) -> tuple[int, tuple[SessionRecord, ...]]:
            return records.last_sequence(db), () if since is None else tuple(records.written_after(db, since))

        self._announced, written = await self.database.read(read, about=(), patience=patience)
        for record in written:
            self.announce(record)

    def announce(self, record: SessionRecord) -> None:
        for listener in self.listeners:
            listener(record)
