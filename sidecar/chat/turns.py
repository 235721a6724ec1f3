"""Beginning and ending turns, for a host's own model and for Sidecar's alike."""

import asyncio
import secrets
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from sidecar.chat.grounding import check_answer
from sidecar.config.files import ConfigFiles
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Message, TurnConfig, TurnStart, TurnStatus
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.sessions.messages import add_message, rewrite_message
from sidecar.sessions.records import SessionRecord, now, read_session, write_session
from sidecar.sessions.settings import effective_settings
from sidecar.sessions.store import SessionStore
from sidecar.sessions.turn import Turn, turn_over
from sidecar.text import clean_line, clean_text
from sidecar.tools.resolver import resolve_tools

_MAX_TITLE_CHARS = 80
_MAX_CHARS_ON_THE_LOOP = 20_000  # Some tens of milliseconds of checking.
_SEARCH_SKIPPED = Notice(
    code="search_skipped", message="This message was to be searched for, but no search was run."
)


class Turns:
    """The turns that this process is running."""

    def __init__(self, files: ConfigFiles, sessions: SessionStore) -> None:
        self._files = files
        self._sessions = sessions
        self._running: dict[str, Turn] = {}
        sessions.listeners.append(self._stop_if_deleted)

    async def begin(self, session_id: str, text: str) -> tuple[Turn, TurnStart]:
        """Store the user's message, and freeze the settings and tools with it."""
        first_line = clean_text(text).strip().partition("\n")[0]
        if not (title := clean_line(first_line, _MAX_TITLE_CHARS)):
            raise SidecarError("invalid_params", "The message is blank.", "Write something to send.")
        config, sessions = self._files.load(), self._sessions
        turn_id = secrets.token_hex(12)

        def begin(db: sqlite3.Connection) -> tuple[Turn, TurnStart]:
            record = read_session(db, session_id)
            if sessions.running_turn(record):
                raise SidecarError(
                    "conflict", "A turn is running in this session.", "Wait for it, or stop it."
                )
            settings = effective_settings(record.settings, config)
            offered = resolve_tools(settings, config.user.file, record.loaded_tools).describe()
            frozen = TurnConfig(
                settings=settings,
                tools=[tool.name for tool in offered.tools],
                deferred=[tool.name for tool in offered.deferred],
            )
            process = sessions.presence.claim()
            record = write_session(
                db, replace(record, title=record.title or title, turn_id=turn_id, turn_process=process)
            )
            question = Message(id=secrets.token_hex(12), role="user", created=now(), text=text, config=frozen)
            turn = Turn(sessions.database, turn_id, record, question, frozen)
            add_message(db, session_id, question)
            add_message(db, session_id, turn.interrupted_answer())
            return turn, TurnStart(
                turn_id=turn_id,
                config=frozen,
                tools=offered.tools,
                deferred=offered.deferred,
                must_search=_must_search(frozen),
            )

        sessions.own_turns.add(turn_id)
        try:
            turn, start = await sessions.database.write(begin)
        except BaseException:
            sessions.own_turns.remove(turn_id)
            raise
        self._running[turn_id] = turn
        sessions.announce(turn.session)
        return turn, start

    def find(self, session_id: str, turn_id: str) -> Turn:
        turn = self._running.get(turn_id)
        if turn is None or turn.session.id != session_id:
            raise SidecarError("not_found", "That turn is not running in this session.", "Begin a new turn.")
        return turn

    async def answer(self, turn: Turn, text: str, warnings: Sequence[Notice] = ()) -> Message:
        """End the turn with a model's words, checked against what the model was given."""
        turn.text = clean_text(text)
        answer = turn.interrupted_answer()
        size = len(text) + len(turn.question.text) + sum(len(source.snippet) for source in turn.sources)
        if size < _MAX_CHARS_ON_THE_LOOP:
            return await self._finish(turn, _checked(answer, turn.question, warnings))
        # The turn must be over before the client's next request, which cannot wait for a long check.
        answer = await self._finish(turn, answer)
        answer = await asyncio.to_thread(_checked, answer, turn.question, warnings)

        def amend(db: sqlite3.Connection) -> SessionRecord:
            record = read_session(db, turn.session.id)
            if record.deletions != turn.session.deletions:
                raise turn_over()
            rewrite_message(db, answer)
            return write_session(db, record)

        await self._sessions.write(amend)
        return answer

    async def conclude(
        self,
        turn: Turn,
        status: TurnStatus,
        text: str,
        *,
        cause: SidecarError | None = None,
        warnings: Sequence[Notice] = (),
    ) -> Message:
        """End the turn in words written by code."""
        answer = replace(
            turn.interrupted_answer(),
            text=text,
            status=status,
            reason=cause.reason if cause else None,
            fix=cause.fix if cause else None,
            receipt=replace(turn.receipt(), warnings=list(warnings)),
        )
        return await self._finish(turn, answer)

    async def interrupt(self, turn: Turn) -> None:
        """End the turn if nothing else has. Should the write fail, what is stored says the same."""
        with suppress(SidecarError):
            await self._finish(turn, turn.interrupted_answer())
        self._forget(turn)

    @asynccontextmanager
    async def running(self, session_id: str, text: str) -> AsyncIterator[tuple[Turn, TurnStart]]:
        """A turn that is interrupted unless the block ends it. Do its work inside `turn.working()`."""
        turn, start = await self.begin(session_id, text)
        try:
            yield turn, start
        finally:
            await self.interrupt(turn)

    async def _finish(self, turn: Turn, answer: Message) -> Message:
        if turn.stopped:
            raise turn_over()
        answer = replace(answer, created=now())

        def finish(db: sqlite3.Connection) -> SessionRecord:
            record = read_session(db, turn.session.id)
            if record.turn_id != turn.id:
                raise turn_over()
            rewrite_message(db, answer)
            return write_session(db, replace(record, turn_id=None, turn_process=None))

        turn.stop()
        try:
            await self._sessions.write(finish)
        except SidecarError as error:
            turn.stopped = error.reason != "storage"  # A host may end it again once the disk has room.
            raise
        self._forget(turn)
        return answer

    def _forget(self, turn: Turn) -> None:
        turn.stop()
        self._running.pop(turn.id, None)
        self._sessions.own_turns.discard(turn.id)

    def _stop_if_deleted(self, record: SessionRecord) -> None:
        for turn in list(self._running.values()):
            if turn.session.id == record.id and turn.session.deletions < record.deletions:
                self._forget(turn)


def _checked(answer: Message, question: Message, warnings: Sequence[Notice]) -> Message:
    receipt, config = answer.receipt, answer.config
    assert receipt and config
    checked = check_answer(
        answer.text,
        receipt.sources,
        searched=receipt.searched,
        question=question.text,
        is_rewrite=config.settings.mode in WRITING_MODES,
    )
    skipped = _must_search(config) and not any(call.tool == WEB_SEARCH for call in receipt.calls)
    receipt = replace(
        receipt,
        cited=checked.cited,
        unsupported=checked.unsupported,
        warnings=[*warnings, *([_SEARCH_SKIPPED] if skipped else []), *checked.warnings],
    )
    return replace(answer, text=checked.text, status="answered", receipt=receipt)


def _must_search(config: TurnConfig) -> bool:
    return config.settings.mode == "search" and WEB_SEARCH in config.tools
