"""Whether a model's query or address holds something private, so that the user must be asked."""

import asyncio
from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.privacy.asked import may_have_fences, split_pasted
from sidecar.privacy.guard import Guard
from sidecar.privacy.secrets import may_hold_secret
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.chat import Message
from sidecar.sessions.messages import messages_topic, read_with_attachments
from sidecar.sessions.records import SessionRecord
from sidecar.sessions.turn import Turn
from sidecar.storage.database import Database


class LeakCheck:
    """A model still has the attachments of earlier messages, so those of the whole chat count."""

    def __init__(self, database: Database, turn: Turn | None) -> None:
        self._database = database
        self._turn = turn
        self._guard: Guard | None = None

    async def guard(self, session: SessionRecord) -> Guard:
        if self._guard is None:
            messages = await self._messages(session)
            has_any = any(each.attachments or may_have_fences(each.text) for each in messages)
            self._guard = await asyncio.to_thread(_guard_of, messages) if has_any else Guard()
        return self._guard

    async def warning_for(self, text: str, session: SessionRecord, *, is_url: bool = False) -> str | None:
        guard = await self.guard(session)
        if guard.is_empty and not may_hold_secret(text):
            return None
        what = await asyncio.to_thread(guard.leak_in, text, is_url=is_url)
        return what and f"The {'address' if is_url else 'query'} contains {what}."

    async def _messages(self, session: SessionRecord) -> Sequence[Message]:
        if self._turn and (given := self._turn.given):
            # A front end puts the user's files and rules into its system message.
            instructions = (Attachment(kind="file", text=given.instructions),) if given.instructions else ()
            return [*given.history, replace(self._turn.question, attachments=instructions)]
        if not session.has_messages:
            return []
        stored = await self._database.read(
            lambda db: read_with_attachments(db, session.id), about=[messages_topic(session.id)], large=True
        )
        return [*stored, self._turn.question] if stored and self._turn else stored


def _guard_of(messages: Sequence[Message]) -> Guard:
    typed = [split_pasted(message.text) for message in messages if message.role == "user"]
    attachments = [each for message in messages for each in message.attachments]
    attachments += [each for split in typed for each in split.attachments]
    return Guard(list(dict.fromkeys(attachments)), " ".join(split.prose for split in typed))
