"""The exception that every failure becomes, and its form on the wire."""

from typing import Self

from sidecar.protocol.base import Notice, Value
from sidecar.protocol.reasons import Reason, code_of
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Outcome
from sidecar.protocol.sessions import Session


class ErrorData(Value, frozen=True, kw_only=True):
    """`outcomes` comes with a failed search, and `session` with a stale `ifRevision`."""

    reason: Reason
    fix: str | None = None
    remedy: Remedy | None = None
    outcomes: list[Outcome] | None = None
    session: Session | None = None


class Error(Value, frozen=True, kw_only=True):
    """A JSON-RPC error. Branch on `data.reason` or `data.remedy`; `message` and `data.fix` are for people."""

    code: int
    message: str
    data: ErrorData


class SidecarError(Exception):
    """A failure with a reason for programs, and a message and a fix for people.

    A `remedy` is the fix as data, for clients that have a control for it. It brings its own `fix`.
    """

    def __init__(
        self,
        reason: Reason,
        message: str,
        fix: str | None = None,
        *,
        remedy: Remedy | None = None,
        outcomes: list[Outcome] | None = None,
        session: Session | None = None,
    ) -> None:
        super().__init__(message)
        self.reason: Reason = reason
        self.message = message
        self.fix = fix or (remedy.advice if remedy else None)
        self.remedy = remedy
        self.outcomes = outcomes
        self.session = session

    def restated(self, message: str | None = None, reason: Reason | None = None) -> "SidecarError":
        """A new error with the same fix and remedy."""
        return SidecarError(reason or self.reason, message or self.message, self.fix, remedy=self.remedy)

    def as_notice(self, code: str | None = None, message: str | None = None) -> Notice:
        return Notice(
            code=code or self.reason, message=message or self.message, fix=self.fix, remedy=self.remedy
        )

    def to_wire(self) -> Error:
        data = ErrorData(
            reason=self.reason, fix=self.fix, remedy=self.remedy, outcomes=self.outcomes, session=self.session
        )
        return Error(code=code_of(self.reason), message=self.message, data=data)

    @classmethod
    def from_wire(cls, error: Error) -> Self:
        data = error.data
        return cls(
            data.reason,
            error.message,
            data.fix,
            remedy=data.remedy,
            outcomes=data.outcomes,
            session=data.session,
        )
