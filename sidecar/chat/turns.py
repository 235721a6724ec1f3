"""Beginning and ending turns, for Sidecar's own model and for a host's.

`answering` and `endings` are imported on first use, since most daemons only ever search.
"""

import asyncio
import secrets
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import anyio
from msgspec.structs import replace

from sidecar.chat.attachments import Attached, check_attachments
from sidecar.chat.history import recall
from sidecar.checking.checker import Checker
from sidecar.config.keys import Keys
from sidecar.config.schema import UserFile
from sidecar.config.snapshot import Config
from sidecar.models.host import ModelHost
from sidecar.permissions.toolset import resolve_tools
from sidecar.privacy.asked import split_pasted
from sidecar.privacy.query import query_about
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.caller import Caller, Workspace
from sidecar.protocol.chat import Message, TurnConfig, TurnStart
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import Settings
from sidecar.protocol.tools import SEARCH_DOCS, TOOL_NAMES
from sidecar.sessions.history import Given, StoredHistory, UnstoredHistory
from sidecar.sessions.messages import add_message, messages_topic, put_final_answer, put_parts, take_last_turn
from sidecar.sessions.records import SessionRecord, now, read_session, session_topic, title_of, write_session
from sidecar.sessions.settings import effective_settings
from sidecar.sessions.turn import Turn, TurnState, must_search, turn_over
from sidecar.storage.order import Place, Topics
from sidecar.tools.base import Services
from sidecar.tools.leaks import LeakCheck
from sidecar.tools.registry import offer
from sidecar.tools.search_docs import described

_CHARS_FOR_A_HOST = 24_000


class Turns:
    """The turns that this process is running."""

    def __init__(self, services: Services, keys: Keys, models: ModelHost, checker: Checker) -> None:
        self._services = services
        self._files = services.files
        self._sessions = services.sessions
        self._keys = keys
        self._models = models
        self._checker = checker
        self._running: dict[str, Turn] = {}
        self._sessions.listeners.append(self._forget_if_over)

    async def send(
        self,
        caller: Caller,
        session_id: str,
        text: str | None,
        attachments: Sequence[Attachment],
        if_revision: int | None,
    ) -> Message:
        """A whole turn. With no text, retry the last. Once it is accepted, any failure is its ending."""
        from sidecar.chat.answering import Answering
        from sidecar.chat.endings import Ending, closing_message

        turn, start = await self.begin(session_id, text, attachments, if_revision, caller)
        try:
            start = await self._described(start, caller.workspace)
            answering = Answering(self._services, caller, turn, start.tools, None)
            outcome = await answering.outcome(self._models, self._keys)
            if isinstance(outcome, Ending):
                return await self._end_with(turn, closing_message(turn, outcome))
            return await self.answer(turn, outcome)
        finally:
            await self.interrupt(turn)

    async def complete(
        self,
        caller: Caller,
        text: str,
        settings: Settings,
        given: Given,
        on_text: Callable[[str], None] | None = None,
    ) -> Message:
        """A whole turn that stores nothing. `on_text` gets the answer in pieces, ahead of the check."""
        from sidecar.chat.answering import Answering
        from sidecar.chat.endings import Ending, checked_message, closing_message

        config, _ = await self._files.settled()
        turn, start = self.unstored(text, settings, given, config)
        start = await self._described(start, caller.workspace)
        answering = Answering(self._services, caller, turn, start.tools, on_text)
        outcome = await answering.outcome(self._models, self._keys)
        if isinstance(outcome, Ending):
            return closing_message(turn, outcome)
        return await checked_message(turn, outcome, (), self._checker, config.user.checker)

    def unstored(self, text: str, settings: Settings, given: Given, config: Config) -> tuple[Turn, TurnStart]:
        if refusal := config.settings_refusal(settings):
            raise refusal
        session = SessionRecord(secrets.token_hex(12), settings=settings, loaded_tools=frozenset(TOOL_NAMES))
        # Such a turn has no workspace, and so no packages.
        file = replace(config.user.file, docs=replace(config.user.file.docs, packages=False))
        start, question = _freeze(session.id, session, config, file), _user_message(text, given.attachments)
        history = UnstoredHistory(session, question, given)
        return Turn(start.turn_id, history, question, start.config, self._sessions.changes.follow()), start

    async def begin(
        self,
        session_id: str,
        text: str | None,
        attachments: Sequence[Attachment],
        if_revision: int | None,
        caller: Caller | None = None,
    ) -> tuple[Turn, TurnStart]:
        """Store the user's message, and freeze the settings and tools."""
        sessions, turn_id = self._sessions, secrets.token_hex(12)
        check_attachments(attachments)
        choices = sessions.changes.follow()

        def begin(db: sqlite3.Connection) -> tuple[Turn, TurnStart]:
            record = read_session(db, session_id)
            sessions.check_revision(record, if_revision, config)
            if running_id := sessions.running_turn(record):
                put_final_answer(db, session_id, self._abandoned_answer(running_id))
            question, replaced = (
                take_last_turn(db, session_id) if text is None else (_user_message(text, attachments), None)
            )
            start = _freeze(turn_id, record, config, config.user.file)
            sessions.presence.claim(turn_id)
            record = replace(record, title=record.title or title_of(question.text), has_messages=True)
            record = write_session(db, replace(record, turn_id=turn_id, turn_process=turn_id))
            question = replace(question, config=start.config)
            history = StoredHistory(sessions.database, record, question)
            turn = Turn(turn_id, history, question, start.config, choices, caller=caller, replaces=replaced)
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

    async def start_for_host(self, turn: Turn, start: TurnStart, workspace: Workspace) -> TurnStart:
        """With the attachments worded for a host's model. It has what was pasted into the message already."""
        leaks = LeakCheck(self._sessions.database, turn, workspace)
        await leaks.catch_up()
        await recall(turn)
        first_number = turn.next_number
        start = replace(await self._described(start, workspace), first_number=first_number)
        asked = split_pasted(turn.question.text, turn.question.attachments).for_searching()
        if not asked.attachments:
            return start
        attached = await asyncio.to_thread(Attached, turn.question.attachments, asked.prose)
        excerpts = await asyncio.to_thread(attached.within, _CHARS_FOR_A_HOST)
        await turn.attach(excerpts.results, excerpts.warnings())
        query = await leaks.scrubbed(
            await asyncio.to_thread(query_about, asked.prose, asked.attachments, leaks.provenance)
        )
        return replace(start, attached=excerpts.text(first_number) or None, query=query or None)

    async def _described(self, start: TurnStart, workspace: Workspace) -> TurnStart:
        if SEARCH_DOCS not in (*start.config.tools, *start.config.deferred):
            return start
        describe = partial(described, docs=self._files.load().user.file.docs, workspace=workspace)
        return replace(start, tools=await describe(start.tools), deferred=await describe(start.deferred))

    def find(self, session_id: str, turn_id: str) -> Turn:
        turn = self._running.get(turn_id)
        if turn is None or turn.session.id != session_id:
            raise SidecarError("not_found", "That turn is not running in this session.", "Begin a new turn.")
        return turn

    async def answer(self, turn: Turn, text: str, found: Sequence[Attachment] = ()) -> Message:
        """End the turn with a model's words, checked against its sources and what a host's tools `found`."""
        if not text.strip():
            return await self._end_with(turn, turn.interrupted_answer())
        from sidecar.chat.endings import checked_message

        check_attachments(found)
        folder = self._checker_folder()
        # A host's quick check blocks reads of the session too, so that its next request finds the turn ended.
        is_quick = turn.caller is None and folder is None
        topics = _whole_session(turn.session.id) if is_quick else [messages_topic(turn.session.id)]
        with anyio.CancelScope(shield=True), self._ending(turn, "ending", topics) as place:
            answer = await checked_message(turn, text, found, self._checker, folder)
            return await self._store(turn, answer, place)
        raise AssertionError("nothing cancels this scope")

    async def interrupt(self, turn: Turn) -> None:
        """End the turn if nothing else has. Should the write fail, what is stored says the same."""
        session_id = turn.session.id
        try:
            if turn.is_open:
                await self._end_with(turn, turn.interrupted_answer())
            elif turn.state == "overtaken" and turn.text:
                answer = turn.interrupted_answer()
                await self._sessions.database.write(
                    lambda db: put_final_answer(db, session_id, answer), about=[messages_topic(session_id)]
                )
        except SidecarError as error:
            if error.reason == "storage":
                await self._sessions.announce_activity(session_id)
        finally:
            self._forget(turn, "over")

    def halt(self, session_id: str) -> None:
        """Cut the work of the session's turn short now. The write that ends it may be slow, or fail."""
        for turn in list(self._running.values()):
            if turn.session.id == session_id and turn.state == "running":
                turn.enter("halted")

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

    def _checker_folder(self) -> Path | None:
        with suppress(SidecarError):  # A file that broke during the turn must not cost the answer.
            return self._files.load().user.checker
        return None

    def _abandoned_answer(self, turn_id: str) -> Message:
        """A turn that was cancelled, and is still winding down, gives way to the next one."""
        turn = self._running.get(turn_id)
        if turn and turn.caller and turn.caller.is_cancelled and turn.state != "ending":
            return replace(turn.interrupted_answer(), created=now())
        raise SidecarError("conflict", "A turn is running in this session.", "Wait for it, or stop it.")

    async def _end_with(self, turn: Turn, answer: Message) -> Message:
        state: TurnState = "interrupting" if answer.status == "interrupted" else "ending"
        with self._ending(turn, state, _whole_session(turn.session.id)) as place:
            return await self._store(turn, answer, place)

    @contextmanager
    def _ending(self, turn: Turn, state: TurnState, topics: Topics) -> Iterator[Place]:
        """Stop the turn's work, and hold the place of its last write."""
        if not turn.is_open:
            raise turn_over()
        turn.enter(state)
        try:
            with self._sessions.database.reserve(topics) as place:
                yield place
        except SidecarError as error:
            if error.reason == "storage" and turn.id in self._running:
                turn.enter("halted")  # It can be ended again, until another turn begins.
            else:
                self._forget(turn, "over")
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
        self._forget(turn, "over")
        return answer

    def _forget(self, turn: Turn, state: TurnState) -> None:
        turn.enter(state)
        self._running.pop(turn.id, None)
        self._sessions.presence.release(turn.id)

    def _forget_if_over(self, record: SessionRecord) -> None:
        """It was stopped, or its session was deleted or has begun another turn."""
        for turn in list(self._running.values()):
            is_later = turn.session.id == record.id and turn.session.revision < record.revision
            if is_later and record.turn_id != turn.id:
                self._forget(turn, "overtaken" if turn.is_open else "over")


def _user_message(text: str, attachments: Sequence[Attachment]) -> Message:
    if not title_of(text):
        raise SidecarError("invalid_params", "The message is blank.", "Write something to send.")
    return Message(
        id=secrets.token_hex(12), role="user", created=now(), text=text, attachments=tuple(attachments)
    )


def _freeze(turn_id: str, session: SessionRecord, config: Config, file: UserFile) -> TurnStart:
    settings = effective_settings(session.settings, config)
    offered = offer(resolve_tools(settings, file, session.loaded_tools))
    frozen = TurnConfig(
        settings=settings,
        tools=[tool.name for tool in offered.tools],
        deferred=[tool.name for tool in offered.deferred],
    )
    return TurnStart(
        turn_id=turn_id,
        config=frozen,
        tools=offered.tools,
        deferred=offered.deferred,
        must_search=must_search(frozen),
    )


def _whole_session(session_id: str) -> Topics:
    return session_topic(session_id), messages_topic(session_id)
