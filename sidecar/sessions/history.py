"""The chat that a turn belongs to: a stored one, or one that a caller brings with each request."""

import sqlite3
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from sidecar.protocol.attachments import Attachment
from sidecar.protocol.chat import Message
from sidecar.sessions.messages import Part, PartKey, Past, messages_topic, put_parts, read_turns_before
from sidecar.sessions.records import SessionRecord, read_session
from sidecar.storage.database import Database


class Given(Struct, frozen=True, kw_only=True):
    """What a caller supplies for a turn outside any stored chat. `instructions` join the system prompt."""

    history: Sequence[Message] = ()
    instructions: str = ""
    attachments: Sequence[Attachment] = ()
    temperature: float | None = None
    max_tokens: int | None = None


class ChatHistory(Protocol):
    """`session` is as the turn began. `given` and `unstored` are what the database does not hold."""

    session: SessionRecord
    given: Given
    unstored: Sequence[Message]

    def session_now(self, stored: SessionRecord) -> SessionRecord:
        """The session, given what the database has under its id."""

    async def past(self, enough_chars: int) -> Past:
        """The turns before this one. The recent ones fill `enough_chars` of a prompt, if they can."""

    async def save(self, turn_id: str, parts: Mapping[PartKey, Part]) -> None:
        """Keep what the turn has done so far."""


class StoredHistory:
    def __init__(self, database: Database, session: SessionRecord, question: Message) -> None:
        self.session = session
        self.given = Given()
        self.unstored: Sequence[Message] = ()
        self._database = database
        self._question_id = question.id
        self._topics = [messages_topic(session.id)]

    def session_now(self, stored: SessionRecord) -> SessionRecord:
        return stored

    async def past(self, enough_chars: int) -> Past:
        return await self._database.read(
            lambda db: read_turns_before(db, self.session.id, self._question_id, enough_chars),
            about=self._topics,
            large=True,
        )

    async def save(self, turn_id: str, parts: Mapping[PartKey, Part]) -> None:
        def save(db: sqlite3.Connection) -> None:
            if read_session(db, self.session.id).turn_id == turn_id:
                put_parts(db, self.session.id, turn_id, parts)

        await self._database.write(save, about=self._topics)


class UnstoredHistory:
    """Its answers have no receipt, so it is not known what was searched for them."""

    def __init__(self, session: SessionRecord, question: Message, given: Given) -> None:
        self.session = session
        self.given = given
        self.unstored: Sequence[Message] = [*given.history, question]

    def session_now(self, stored: SessionRecord) -> SessionRecord:
        return self.session

    async def past(self, enough_chars: int) -> Past:
        unanswered = Message(id="", role="assistant", created="", text="", status="interrupted")
        turns = [
            # A caller's messages have no ids, so each goes by its index.
            (
                replace(question, id=str(index)),
                replace(after, status="answered") if after.role == "assistant" else unanswered,
            )
            for index, (question, after) in enumerate(pairwise(self.unstored))
            if question.role == "user"
        ]
        return Past(older=[], recent=turns)

    async def save(self, turn_id: str, parts: Mapping[PartKey, Part]) -> None:
        pass
