"""A running turn: what it froze, what it has done, and the stored answer that says so."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import anyio
from msgspec.structs import asdict, replace

from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import Call, Message, ModelUsed, Receipt, Source, TurnConfig
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Result, partly_searched, without_meaning
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.sessions.history import ChatHistory
from sidecar.sessions.messages import (
    Part,
    PartKey,
    as_unchecked,
    receipt_of,
)
from sidecar.sessions.store import Unsaved

TurnState = Literal[
    "running",
    "halted",  # Its work is cut short, but it has yet to be ended.
    "ending",  # Its last message is being checked and stored.
    "interrupting",  # It is being stored as it stands.
    "overtaken",  # Another request has ended it in the database, with only the text that was known there.
    "over",
]


class Turn:
    """Its answer is stored as `interrupted` from the start, so that a crash needs no clean-up.

    `unsaved_choices` restrict it, though they are not stored. `caller` is the request that runs it, if
    Sidecar's own model answers. `replaces` is the answer that `chat/retry` is replacing.
    """

    def __init__(
        self,
        turn_id: str,
        history: ChatHistory,
        question: Message,
        config: TurnConfig,
        unsaved_choices: Unsaved,
        *,
        caller: Caller | None = None,
        replaces: Message | None = None,
    ) -> None:
        self.id = turn_id
        self.history = history
        self.session = history.session
        self.question = question
        self.config = config
        self.unsaved_choices = unsaved_choices
        self.caller = caller
        self.replaces = replaces
        self.state: TurnState = "running"
        self.warnings: list[Notice] = []
        self.calls: list[Call] = []
        self.sources: list[Source] = []
        # What has been streamed of the answer, which an interrupted turn keeps.
        self.text = ""
        # The same before any vendor's marker in it was rewritten.
        self.written = ""
        self.earlier_attachments: Sequence[Source] = ()
        # What else the model may draw on from earlier turns.
        self.background = ""
        self.model: ModelUsed | None = None
        self._unsaved: set[PartKey] = set()
        self._saved_chars = 0
        self._text_pieces: list[str] = []
        self._scopes: set[anyio.CancelScope] = set()

    @property
    def is_open(self) -> bool:
        """Whether it can still be ended."""
        return self.state in ("running", "halted")

    def enter(self, state: TurnState) -> None:
        """No state leads back to `running`, so any change cuts its work short."""
        self.state = state
        for scope in self._scopes:
            scope.cancel()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Work that a change of state cuts short, with the error `cancelled`."""
        with anyio.CancelScope() as scope:
            self._scopes.add(scope)
            if self.state != "running":
                scope.cancel()
            try:
                yield
            finally:
                self._scopes.remove(scope)
        if scope.cancelled_caught:
            raise turn_over()

    def offers(self, tool: str) -> bool:
        return tool in self.config.tools or tool in self.config.deferred

    async def open_call(self, call: Call) -> int:
        """Record a call before it is sent. It counts as cancelled until `update_call` says otherwise."""
        self.calls.append(replace(call, reason="cancelled"))
        index = len(self.calls) - 1
        self._unsaved.add(("call", index))
        await self.save()
        return index

    async def update_call(self, index: int, call: Call) -> None:
        self.calls[index] = call
        self._unsaved.add(("call", index))
        await self.save()

    def add_sources(self, results: Sequence[Result]) -> None:
        """Number the results, after all that the turn has so far. The next save stores them."""
        before, first = len(self.sources), self.next_number
        self.sources += [Source(n=n, **asdict(result)) for n, result in enumerate(results, first)]
        self._unsaved.update(("source", index) for index in range(before, len(self.sources)))

    async def attach(self, excerpts: Sequence[Result], warnings: Sequence[Notice]) -> None:
        self.add_sources(excerpts)
        self.warnings += warnings
        await self.save()

    def withdraw_sources(self) -> None:
        """No model took the prompt that held them. Others will be stored in their place."""
        self.sources = []
        self.warnings[:] = [each for each in self.warnings if each.code != "attachment_cut"]
        self._unsaved = {key for key in self._unsaved if key[0] != "source"}

    @property
    def citable(self) -> list[Source]:
        return [*self.earlier_attachments, *self.sources]

    @property
    def next_number(self) -> int:
        return max((source.n for source in self.citable), default=0) + 1

    @property
    def findings(self) -> list[Source]:
        """The sources that a search or a page gave, as against those that were attached."""
        return [source for source in self.sources if not is_attachment(source.url)]

    def use_model(self, model: ModelUsed) -> None:
        self.model = model
        self._unsaved.add(("model", 0))

    def cut_text(self, length: int) -> None:
        """The next save blanks the stored pieces, and stores what is left."""
        self.text = self.text[:length]
        self._text_pieces, self._saved_chars = [""] * len(self._text_pieces), 0
        self._unsaved.update(("text", index) for index in range(len(self._text_pieces)))

    async def save(self) -> None:
        """Store only what is new, so that a long turn does not write its earlier calls again."""
        if not self.is_open:
            return
        if piece := self.text[self._saved_chars :]:
            self._unsaved.add(("text", len(self._text_pieces)))
            self._text_pieces.append(piece)
            self._saved_chars = len(self.text)
        lists: dict[str, Sequence[Part]] = {
            "call": self.calls,
            "source": self.sources,
            "text": self._text_pieces,
            "model": [self.model] if self.model else [],
        }
        parts = {key: lists[key[0]][key[1]] for key in self._unsaved}
        self._unsaved.clear()
        try:
            await self.history.save(self.id, parts)
        except SidecarError:
            self._unsaved.update(parts)
            raise

    def receipt(self) -> Receipt:
        before = self.replaces.receipt.calls if self.replaces and self.replaces.receipt else []
        earlier = [replace(call, earlier=True) for call in before]
        receipt = receipt_of([*earlier, *self.calls], list(self.sources), self.model)
        outcomes = [outcome for call in self.calls for outcome in call.outcomes or ()]
        return replace(
            receipt, warnings=[*partly_searched(outcomes), *without_meaning(outcomes), *self.warnings]
        )

    def interrupted_answer(self) -> Message:
        return Message(
            id=self.id,
            role="assistant",
            created=self.question.created,
            text=self.text,
            status="interrupted",
            config=self.config,
            receipt=as_unchecked(self.receipt(), self.text),
        )


def must_search(config: TurnConfig) -> bool:
    return config.settings.mode == "search" and WEB_SEARCH in config.tools


def turn_over() -> SidecarError:
    return SidecarError("cancelled", "The turn has ended or was stopped, or its session was deleted.")
