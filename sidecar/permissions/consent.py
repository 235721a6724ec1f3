"""Asking the user, and making sure that the answer still holds when it comes."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import anyio
from msgspec import Struct

from sidecar.permissions.grants import put_answer, times_deleted
from sidecar.permissions.policy import Policy
from sidecar.protocol.caller import Caller
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Action, Choice, Grant, Question
from sidecar.storage.database import Database

T = TypeVar("T")

_ANSWER_SECONDS = 300
_EVERY_CHOICE: list[Choice] = ["once", "session", "always", "deny", "never"]
_EACH_TIME: list[Choice] = ["once", "deny"]
_ACTS: dict[Action, str] = {
    "web.search": "a search",
    "net.fetch": "reading a page",
    "web.read": "reading the results",
}


class Proposal(Struct, Generic[T], frozen=True, kw_only=True):
    """What a call would do as things stand. None of its origins is refused.

    With a `warning`, something private would be sent, so the user is asked whatever they have granted.
    """

    plan: T
    policy: Policy
    origins: list[str]
    session_id: str
    session_deletions: int
    query: str | None = None
    url: str | None = None
    urls: list[str] | None = None
    warning: str | None = None

    @property
    def unsettled(self) -> list[str]:
        return [
            origin for origin in self.origins if self.warning or self.policy.standing(origin) != "allowed"
        ]

    @property
    def choices(self) -> list[Choice]:
        each_time = any(self.policy.standing(origin) == "ask_each_time" for origin in self.origins)
        return _EACH_TIME if each_time or self.warning else _EVERY_CHOICE


class Agreed(Struct, Generic[T], frozen=True):
    """`once` are the origins that the user allowed for this call alone, of which nothing is stored."""

    plan: T
    once: frozenset[str]


# Looks at the session, the files and the grants afresh, and raises if the call is refused.
Propose = Callable[[], Awaitable[Proposal[T]]]


class Consent:
    def __init__(self, database: Database, on_stored: Callable[[], None]) -> None:
        self._database = database
        self._on_stored = on_stored
        self._changed = asyncio.Event()

    def review(self) -> None:
        """Something has changed: have each open question check that it still matters."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def obtain(self, caller: Caller, propose: Propose[T]) -> Agreed[T]:
        """A plan that reaches only origins which are allowed, or which the user has just agreed to."""
        changed = self._changed
        proposal = await propose()
        once: frozenset[str] = frozenset()
        unanswered: Proposal[T] | None = None
        # A question is settled by an answer, a grant or a refusal, and never by an edit that loosens a rule.
        while set(proposal.unsettled) - once or (unanswered and not _is_granted_since(unanswered, proposal)):
            if not caller.can_ask:
                raise _refusal(proposal, "There is no permission for {}, and this client cannot ask.")
            choice = await self._ask_while_it_matters(caller, proposal, propose, changed)
            unanswered = proposal if choice is None else None
            if choice is not None:
                await self._remember(choice, proposal)
            if choice == "once":
                once |= set(proposal.origins)
            changed = self._changed
            proposal = await propose()
        return Agreed(proposal.plan, once)

    async def _ask_while_it_matters(
        self, caller: Caller, asked: Proposal[T], propose: Propose[T], changed: asyncio.Event
    ) -> Choice | None:
        """The user's choice, or None if the question was withdrawn."""
        question = Question(
            request_id=caller.request_id,
            session_id=asked.session_id,
            action=asked.policy.action,
            query=asked.query,
            url=asked.url,
            urls=asked.urls,
            origins=asked.origins,
            choices=asked.choices,
            warning=asked.warning,
        )
        answer: Choice | None = None
        withdrawn = False

        async def withdraw_when_outdated() -> None:
            nonlocal withdrawn
            await self._until_outdated(asked, propose, changed)
            withdrawn = True
            group.cancel_scope.cancel()

        with anyio.move_on_after(_ANSWER_SECONDS):
            async with anyio.create_task_group() as group:
                group.start_soon(withdraw_when_outdated)
                answer = await caller.ask(question)
                group.cancel_scope.cancel()
        if answer is None and withdrawn:
            return None
        if answer is None or answer not in question.choices:
            raise _refusal(
                asked, "The app gave no answer to the question about {}, and may not have shown it."
            )
        return answer

    async def _until_outdated(self, asked: Proposal[T], propose: Propose[T], changed: asyncio.Event) -> None:
        while True:
            await changed.wait()
            changed = self._changed
            try:
                now = await propose()
            except SidecarError:
                return
            # With fewer origins than were asked about, an answer still covers them all.
            if _is_granted_since(asked, now) or not set(now.origins) <= set(asked.origins):
                return

    async def _remember(self, choice: Choice, asked: Proposal[T]) -> None:
        if choice in ("session", "always", "never"):
            grants = [
                Grant(
                    action=asked.policy.action,
                    origin=origin,
                    state="denied" if choice == "never" else "granted",
                    session_id=asked.session_id if choice == "session" else None,
                )
                for origin in asked.policy.scope_of(asked.origins)
            ]

            def store(db: sqlite3.Connection) -> None:
                if choice != "session" or times_deleted(db, asked.session_id) == asked.session_deletions:
                    put_answer(db, grants)

            await self._database.write(store)
            self._on_stored()
        if choice in ("deny", "never"):
            raise _refusal(asked, "Permission for {} was refused.")


def _is_granted_since(asked: Proposal[T], now: Proposal[T]) -> bool:
    """Whether the user has in effect answered elsewhere, or nothing would leave the machine any more."""
    grants = [grant for origin in now.origins for grant in now.policy.grants_at(origin)]
    return not now.origins or (
        not now.unsettled and any(grant not in asked.policy.grants for grant in grants)
    )


def _refusal(proposal: Proposal[T], sentence: str) -> SidecarError:
    message = sentence.format(f"{_ACTS[proposal.policy.action]} at {', '.join(proposal.origins)}")
    if proposal.warning:
        fix = "Use general words, with nothing private in them."
        return SidecarError("not_permitted", f"{proposal.warning} {message}", fix)
    return proposal.policy.not_granted(message, proposal.unsettled)
