"""The exception that every failure becomes, and its form on the wire."""

from typing import Self

from sidecar.protocol.base import Value
from sidecar.protocol.reasons import Reason, code_of
from sidecar.protocol.search import Outcome
from sidecar.protocol.sessions import Session


class ErrorData(Value, frozen=True, kw_only=True):
    """`outcomes` comes with a failed search, and `session` with a stale `ifRevision`."""

    reason: Reason
    fix: str | None = None
    outcomes: list[Outcome] | None = None
    session: Session | None = None


class Error(Value, frozen=True, kw_only=True):
    """A JSON-RPC error. Branch on `data.reason`; `message` and `data.fix` are for a person."""

    code: int
    message: str
    data: ErrorData


class SidecarError(Exception):
    """A failure with a reason for programs, and a message and a fix for people."""

    def __init__(
        self,
        reason: Reason,
        message: str,
        fix: str | None = None,
        *,
        outcomes: list[Outcome] | None = None,
        session: Session | None = None,
    ) -> None:
        super().__init__(message)
        self.reason: Reason = reason
        self.message = message
        self.fix = fix
        self.outcomes = outcomes
        self.session = session

    def to_wire(self) -> Error:
        data = ErrorData(reason=self.reason, fix=self.fix, outcomes=self.outcomes, session=self.session)
        return Error(code=code_of(self.reason), message=self.message, data=data)

    @classmethod
    def from_wire(cls, error: Error) -> Self:
        data = error.data
        return cls(data.reason, error.message, data.fix, outcomes=data.outcomes, session=data.session)
