"""A running turn: what it froze, what it has done, and the stored answer that says so."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import anyio
from msgspec.structs import asdict, replace

from sidecar.protocol.chat import Call, Message, Receipt, Source, TurnConfig
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Result
from sidecar.sessions.messages import rewrite_message
from sidecar.sessions.records import SessionRecord
from sidecar.storage.database import Database


class Turn:
    """Its answer is stored as `interrupted` from the start, so that a crash needs no clean-up."""

    def __init__(
        self, database: Database, turn_id: str, session: SessionRecord, question: Message, config: TurnConfig
    ) -> None:
        self._database = database
        self.id = turn_id
        self.session = session
        self.question = question
        self.config = config
        self.calls: list[Call] = []
        self.sources: list[Source] = []
        # What has been streamed of the answer, which an interrupted turn keeps.
        self.text = ""
        self.stopped = False
        self._scopes: set[anyio.CancelScope] = set()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Work that `stop` cuts short, with the error `cancelled`."""
        with anyio.CancelScope() as scope:
            self._scopes.add(scope)
            if self.stopped:
                scope.cancel()
            try:
                yield
            finally:
                self._scopes.remove(scope)
        if scope.cancelled_caught:
            raise turn_over()

    def stop(self) -> None:
        self.stopped = True
        for scope in self._scopes:
            scope.cancel()

    async def open_call(self, call: Call) -> int:
        """Record a call before it is sent. It counts as cancelled until `update_call` says otherwise."""
        self.calls.append(replace(call, reason="cancelled"))
        index = len(self.calls) - 1
        await self.save()
        return index

    async def update_call(self, index: int, call: Call, results: Sequence[Result]) -> None:
        self.calls[index] = call
        first = len(self.sources) + 1
        self.sources += [Source(n=n, **asdict(result)) for n, result in enumerate(results, first)]
        await self.save()

    async def save(self) -> None:
        answer = self.interrupted_answer()

        def save(db: sqlite3.Connection) -> None:
            rewrite_message(db, answer)

        if not self.stopped:
            await self._database.write(save)

    def receipt(self) -> Receipt:
        """What the calls show. What the answer made of them is added when the turn ends."""
        outcomes = [outcome for call in self.calls for outcome in call.outcomes or ()]
        via = [outcome.provider for outcome in outcomes if outcome.status in ("ok", "empty")]
        return Receipt(
            searched=bool(via),
            via=list(dict.fromkeys(via)),
            calls=list(self.calls),
            sources=list(self.sources),
            cited=[],
            unsupported=[],
            warnings=[],
        )

    def interrupted_answer(self) -> Message:
        return Message(
            id=self.id,
            role="assistant",
            created=self.question.created,
            text=self.text,
            status="interrupted",
            config=self.config,
            receipt=self.receipt(),
        )


def turn_over() -> SidecarError:
    return SidecarError("cancelled", "The turn has ended, or its session was deleted.")
