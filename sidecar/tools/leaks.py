"""The guard of one chat: it scrubs Sidecar's own queries, and says when a model's need the user's consent."""

import asyncio
import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import blake2b
from itertools import chain
from typing import TypeVar

import msgspec

from sidecar.packages.provenance import provenance_in
from sidecar.privacy.asked import Asked, split_pasted
from sidecar.privacy.guard import Guard
from sidecar.privacy.keys import may_hold_a_key
from sidecar.privacy.marks import RULES, Marks, marks_of
from sidecar.privacy.public import Provenance
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.caller import Workspace
from sidecar.protocol.chat import Message
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.sessions.history import ChatHistory
from sidecar.sessions.marks import add_marks, marks_with_digests, read_unmarked
from sidecar.sessions.messages import messages_topic
from sidecar.sessions.records import SessionRecord
from sidecar.sessions.turn import Turn, turn_over
from sidecar.storage.database import Database

T = TypeVar("T")

# A few short messages cost less to study again than a write does.
_MOST_UNSTORED_MESSAGES = 12
_MOST_UNSTORED_CHARS = 2000
_MOST_RECENT_MARKS = 2_000_000
_LEAST_RECENT_CHARS = 2000


class RecentMarks:
    """An app that brings its own history sends the same files with each turn. Only their digests are kept."""

    def __init__(self) -> None:
        self._marks: OrderedDict[bytes, Marks] = OrderedDict()

    async def of(self, messages: Sequence[Message]) -> list[Marks]:
        short = [each for each in messages if _chars(each) < _LEAST_RECENT_CHARS]
        long = [await self._of_long(each) for each in messages if _chars(each) >= _LEAST_RECENT_CHARS]
        return [*long, *await asyncio.to_thread(lambda: [_marks_of(each) for each in short])]

    async def _of_long(self, message: Message) -> Marks:
        key = blake2b(msgspec.json.encode([message.text, message.attachments])).digest()
        marks = self._marks.pop(key, None) or await asyncio.to_thread(_marks_of, message)
        self._marks[key] = marks
        # Each entry is charged for its own upkeep too.
        while sum(len(each.sorted) + 1000 for each in self._marks.values()) > _MOST_RECENT_MARKS:
            self._marks.popitem(last=False)
        return marks


_recent = RecentMarks()


class LeakCheck:
    """For one request. A model still has the earlier messages, so the whole chat counts."""

    def __init__(self, database: Database, turn: Turn | None, workspace: Workspace) -> None:
        self.provenance = provenance_in(workspace)
        self._database = database
        self._turn = turn
        self._unstored: list[Marks] | None = None

    async def catch_up(self) -> None:
        """Have a turn pay for its own attachments, so that no later one does."""
        assert self._turn
        await self._marks(self._turn.session)

    async def scrubbed(self, text: str) -> str:
        assert self._turn
        return await self._with_guard(self._turn.session, Guard.scrubbed, text)

    async def query_warning(self, query: str, session: SessionRecord) -> str | None:
        noticed = await self._with_guard(session, Guard.noticed_in_query, query)
        return noticed and f"The query contains {noticed}."

    async def address_warning(self, url: str, session: SessionRecord, *, search_is_on: bool) -> str | None:
        noticed = await self._with_guard(
            session, partial(Guard.noticed_in_address, search_is_on=search_is_on), url
        )
        return noticed and f"The address contains {noticed}."

    async def _with_guard(self, session: SessionRecord, use: Callable[[Guard, str], T], text: str) -> T:
        lookups = [marks.with_digests for marks in await self._marks(session)]
        if not session.has_messages:
            is_slow = lookups or may_hold_a_key(text)
            return await asyncio.to_thread(use, Guard(*lookups), text) if is_slow else use(Guard(), text)

        def read(db: sqlite3.Connection) -> T:
            return use(Guard(*lookups, partial(marks_with_digests, db, session.id, RULES)), text)

        return await self._database.read(read, about=(), large=True)

    async def _marks(self, session: SessionRecord) -> list[Marks]:
        """Those that the database does not hold."""
        if self._unstored is None or not self._turn:  # Outside a turn, the chat may have grown meanwhile.
            given = _unstored_messages(self._turn.history) if self._turn else []
            marks = await _recent.of(given) if given else []
            self._unstored = marks + (await self._store_marks(session) if session.has_messages else [])
        return self._unstored

    async def _store_marks(self, session: SessionRecord) -> list[Marks]:
        while True:
            messages, position, has_more = await self._database.read(
                lambda db: read_unmarked(db, session.id, RULES),
                about=[messages_topic(session.id)],
                large=True,
            )
            marks = await asyncio.to_thread(list, (_marks_of(each, self.provenance) for each in messages))
            is_little = (
                len(messages) <= _MOST_UNSTORED_MESSAGES
                and sum(map(_chars, messages)) <= _MOST_UNSTORED_CHARS
            )
            if is_little and not has_more:
                return marks
            every = chain.from_iterable(each.sorted for each in marks)
            is_stored = await self._database.write(
                partial(add_marks, session=session, rules=RULES, position=position, marks=every), about=()
            )
            if not is_stored:
                raise turn_over()
            if not has_more:
                return []


def _unstored_messages(history: ChatHistory) -> list[Message]:
    """A front end puts the user's files and rules into its system message."""
    instructions = history.given.instructions
    attached = (Attachment(kind="file", text=instructions),)
    system = Message(id="", role="assistant", created="", text="", attachments=attached)
    return [*history.unstored, *([system] if instructions else ())]


def _marks_of(message: Message, provenance: Provenance | None = None) -> Marks:
    """Of an answer, only the attachments count: they are what a host's own tools found."""
    if message.role != "user":
        return marks_of(Asked("", message.attachments), provenance)
    config = message.config
    may_search = config is None or (
        WEB_SEARCH in (*config.tools, *config.deferred) and config.settings.mode not in WRITING_MODES
    )
    return marks_of(split_pasted(message.text, message.attachments), provenance, may_search=may_search)


def _chars(message: Message) -> int:
    return (len(message.text) if message.role == "user" else 0) + sum(
        len(each.text) for each in message.attachments
    )
