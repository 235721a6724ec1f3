"""Beginning and ending turns, for a host's own model and for Sidecar's alike."""

import secrets
import sqlite3
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress

import anyio
from msgspec.structs import replace

from sidecar.chat.attachments import check_attachments
from sidecar.chat.endings import closing_message
from sidecar.chat.starting import turn_start, user_message
from sidecar.checking.checker import Checker
from sidecar.config.files import ConfigFiles
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import Message, TurnStart, TurnStatus
from sidecar.protocol.errors import SidecarError
from sidecar.sessions.messages import (
    add_message,
    messages_topic,
    put_final_answer,
    put_parts,
    take_last_turn,
)
from sidecar.sessions.records import SessionRecord, now, read_session, session_topic, title_of, write_session
from sidecar.sessions.store import SessionStore
from sidecar.sessions.turn import Turn, turn_over
from sidecar.storage.order import Place, Topics


class Turns:
    """The turns that this process is running."""

    def __init__(self, files: ConfigFiles, sessions: SessionStore, checker: Checker) -> None:
        self._files = files
        self.checker = checker
        self._sessions = sessions
        self._running: dict[str, Turn] = {}
        sessions.listeners.append(self._forget_if_over)

    async def begin(
        self,
        session_id: str,
        text: str | None,
        attachments: Sequence[Attachment],
        if_revision: int | None,
        sender: Caller | None = None,
    ) -> tuple[Turn, TurnStart]:
        """Store the user's message, and freeze the settings and tools. With no text, retry the last."""
        sessions, turn_id = self._sessions, secrets.token_hex(12)
        check_attachments(attachments)
        unsaved_choices = sessions.changes.follow()

        def begin(db: sqlite3.Connection) -> tuple[Turn, TurnStart]:
            record = read_session(db, session_id)
            sessions.check_revision(record, if_revision, config)
            if running_id := sessions.running_turn(record):
                put_final_answer(db, session_id, self._cancelled_answer(running_id))
            question, replaced = (
                take_last_turn(db, session_id) if text is None else (user_message(text, attachments), None)
            )
            start = turn_start(turn_id, record, config)
            frozen = start.config
            sessions.presence.claim(turn_id)
            record = replace(record, title=record.title or title_of(question.text), has_messages=True)
            record = write_session(db, replace(record, turn_id=turn_id, turn_process=turn_id))
            question = replace(question, config=frozen)
            turn = Turn(sessions.database, turn_id, record, question, frozen)
            turn.sender, turn.replaces, turn.unsaved_choices = sender, replaced, unsaved_choices
            # The next write may already need to find it, before the main loop hears of this one.
            self._running[turn_id] = turn
            add_message(db, session_id, question)
            add_message(db, session_id, turn.interrupted_answer())
            if replaced:
                put_parts(db, session_id, turn_id, {("replaced", 0): replaced})
            return turn, start

        try:
            with sessions.database.reserve(_whole_session(session_id)) as place:
                config, _ = await self._files.settled()
                turn, start = await sessions.database.write(begin, place=place)
        except BaseException:
            self._running.pop(turn_id, None)
            sessions.presence.release(turn_id)
            raise
        sessions.announce(turn.session)
        return turn, start

    def find(self, session_id: str, turn_id: str) -> Turn:
        turn = self._running.get(turn_id)
        if turn is None or turn.session.id != session_id:
            raise SidecarError("not_found", "That turn is not running in this session.", "Begin a new turn.")
        return turn

    async def answer(self, turn: Turn, text: str, found: Sequence[Attachment] = ()) -> Message:
        """End the turn with a model's words, checked against its sources and what a host's tools `found`."""
        from sidecar.chat.finishing import checked_message  # Its libraries would slow the start.

        check_attachments(found)
        folder = None
        with suppress(SidecarError):  # A file that broke during the turn must not cost the answer.
            folder = self._files.load().user.checker
        # A host's next request should find the turn ended, but settings never wait for a model.
        is_slow = turn.sender or folder
        topics = [messages_topic(turn.session.id)] if is_slow else _whole_session(turn.session.id)
        turn.sender = None
        with anyio.CancelScope(shield=True), self._ending(turn, topics) as place:
            answer = await checked_message(turn, text, found, self.checker, folder)
            return await self._store(turn, answer, place)
        raise AssertionError("nothing cancels this scope")

    async def conclude(
        self, turn: Turn, status: TurnStatus, text: str, *, cause: SidecarError | None = None
    ) -> Message:
        return await self._finish(turn, closing_message(turn, status, text, cause))

    async def interrupt(self, turn: Turn) -> None:
        """End the turn if nothing else has. Should the write fail, what is stored says the same."""
        try:
            await self._finish(turn, turn.interrupted_answer())
        except SidecarError as error:
            self._forget(turn)
            if error.reason == "storage":
                await self._sessions.announce_activity(turn.session.id)
        if turn.was_overtaken and turn.text:
            answer, session_id = turn.interrupted_answer(), turn.session.id
            with suppress(SidecarError):
                await self._sessions.database.write(
                    lambda db: put_final_answer(db, session_id, answer), about=[messages_topic(session_id)]
                )

    def halt(self, session_id: str) -> None:
        """Cut the work of the session's turn short now. The write that ends it may be slow, or fail."""
        for turn in list(self._running.values()):
            if turn.session.id == session_id:
                turn.halt()

    async def stop(self, session_id: str) -> SessionRecord:
        """End the session's turn in the database. The process that runs it sees that, and stops."""

        def stop(db: sqlite3.Connection) -> SessionRecord:
            record = read_session(db, session_id)
            if not (turn_id := self._sessions.running_turn(record)):
                return record
            if turn := self._running.get(turn_id):
                put_final_answer(db, session_id, turn.interrupted_answer())
            return write_session(db, replace(record, turn_id=None, turn_process=None))

        self.halt(session_id)
        return await self._sessions.write(stop, about=_whole_session(session_id))

    @asynccontextmanager
    async def running(
        self,
        session_id: str,
        text: str | None,
        attachments: Sequence[Attachment],
        if_revision: int | None,
        sender: Caller,
    ) -> AsyncIterator[tuple[Turn, TurnStart]]:
        """A turn that is interrupted unless the block ends it. Do its work inside `turn.working()`."""
        turn, start = await self.begin(session_id, text, attachments, if_revision, sender)
        try:
            yield turn, start
        finally:
            await self.interrupt(turn)

    def _cancelled_answer(self, turn_id: str) -> Message:
        """A turn that was cancelled, and is still winding down, gives way to the next one."""
        turn = self._running.get(turn_id)
        if turn and (sender := turn.sender) and sender.is_cancelled:
            return replace(turn.interrupted_answer(), created=now())
        raise SidecarError("conflict", "A turn is running in this session.", "Wait for it, or stop it.")

    async def _finish(self, turn: Turn, answer: Message) -> Message:
        turn.sender = turn.sender if answer.status == "interrupted" else None
        with self._ending(turn, _whole_session(turn.session.id)) as place:
            return await self._store(turn, answer, place)

    @contextmanager
    def _ending(self, turn: Turn, topics: Topics) -> Iterator[Place]:
        """Stop the turn's work, and hold the place of its last write."""
        if turn.stopped:
            raise turn_over()
        turn.stop()
        try:
            with self._sessions.database.reserve(topics) as place:
                yield place
        except SidecarError as error:
            if error.reason == "storage" and turn.id in self._running:
                turn.stopped = False  # It can be ended again, until another turn begins.
            else:
                self._forget(turn)
            raise
        finally:
            self._sessions.presence.release(turn.id)

    async def _store(self, turn: Turn, answer: Message, place: Place) -> Message:
        answer = replace(answer, created=now())

        def finish(db: sqlite3.Connection) -> SessionRecord:
            nonlocal answer
            record = read_session(db, turn.session.id)
            if record.turn_id != turn.id:
                raise turn_over()
            if put_final_answer(db, record.id, answer).id != answer.id:
                answer = replace(answer, discarded=True)
            return write_session(db, replace(record, turn_id=None, turn_process=None))

        await self._sessions.write(finish, place=place)
        self._forget(turn)
        return answer

    def _forget(self, turn: Turn) -> None:
        turn.stop()
        self._running.pop(turn.id, None)
        self._sessions.presence.release(turn.id)

    def _forget_if_over(self, record: SessionRecord) -> None:
        """It was stopped, or its session was deleted or has begun another turn."""
        for turn in list(self._running.values()):
            is_later = turn.session.id == record.id and turn.session.revision < record.revision
            if is_later and record.turn_id != turn.id:
                turn.was_overtaken = not turn.stopped
                self._forget(turn)


def _whole_session(session_id: str) -> Topics:
    return session_topic(session_id), messages_topic(session_id)
