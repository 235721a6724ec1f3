"""The requests in flight on one connection, and the three things that stop one early."""

import asyncio
from collections.abc import Hashable
from typing import Literal

import anyio

from sidecar.protocol.base import MAX_REQUESTS_IN_FLIGHT, RequestId
from sidecar.protocol.errors import SidecarError

StopReason = Literal["cancelled", "superseded"]

_STOP_MESSAGES: dict[StopReason, str] = {
    "cancelled": "The request was cancelled.",
    "superseded": "A newer request with the same `slot` replaced this one.",
}


class Pending:
    """`$/cancelRequest`, a newer request in its slot and a lost connection all share this one scope."""

    def __init__(self, request_id: RequestId, slot: Hashable | None, *, stoppable: bool) -> None:
        self.id = request_id
        self.slot = slot
        self.scope = anyio.CancelScope()
        self.stopped: StopReason | None = None
        self._stoppable = stoppable

    def stop(self, reason: StopReason) -> None:
        if self._stoppable and self.stopped is None:
            self.stopped = reason
            self.scope.cancel()

    def stop_error(self) -> SidecarError:
        reason = self.stopped or "cancelled"
        return SidecarError(reason, _STOP_MESSAGES[reason])


class RequestTable:
    def __init__(self) -> None:
        self._pending: dict[RequestId, Pending] = {}
        self._slots: dict[Hashable, Pending] = {}
        self._empty = asyncio.Event()

    def __len__(self) -> int:
        return len(self._pending)

    def add(self, pending: Pending) -> None:
        if pending.id in self._pending:
            raise SidecarError("invalid_request", "A request with this id is still running.", "Use a new id.")
        older = self._slots.get(pending.slot)
        if older is None and len(self._pending) >= MAX_REQUESTS_IN_FLIGHT:
            raise SidecarError(
                "overloaded",
                f"This connection has {MAX_REQUESTS_IN_FLIGHT} requests in flight already.",
                "Wait for some replies, then send it again.",
            )
        if older is not None:
            older.stop("superseded")
        if pending.slot is not None:
            self._slots[pending.slot] = pending
        self._pending[pending.id] = pending
        self._empty.clear()

    def remove(self, pending: Pending) -> None:
        del self._pending[pending.id]
        if self._slots.get(pending.slot) is pending:
            del self._slots[pending.slot]
        if not self._pending:
            self._empty.set()

    def cancel(self, request_id: RequestId) -> None:
        if pending := self._pending.get(request_id):
            pending.stop("cancelled")

    async def drain(self) -> None:
        """Cancel what can be, and wait until the rest is done and answered."""
        for pending in self._pending.values():
            pending.stop("cancelled")
        if self._pending:
            await self._empty.wait()
        await asyncio.sleep(0)  # pygls writes a reply one turn of the loop after its handler returns.
