"""Judging permission again at the moment of sending."""

import time
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

from sidecar.net.errors import NotSentError
from sidecar.offload import WorkerLoop
from sidecar.protocol.errors import SidecarError

T = TypeVar("T")

# Reads the session, the files and the grants afresh, and raises if a recipient may not be sent to.
Judge = Callable[[T], Coroutine[Any, Any, None]]

_SAME_MOMENT_SECONDS = 0.05


class Withheld(NotSentError):
    """Permission was lost, or could not be read, before a request had left."""


class Gate(Generic[T]):
    """It is used on the network loop, and asks its judge on the main loop.

    The judgement that started the work, made at `judged_at`, serves for a first request that leaves at once.
    """

    def __init__(self, network: WorkerLoop, judge: Judge[T], judged_at: float) -> None:
        self._network = network
        self._judge = judge
        self._valid_until = judged_at + _SAME_MOMENT_SECONDS

    async def check(self, recipient: T) -> None:
        if time.monotonic() < self._valid_until:
            return
        try:
            await self._network.run_on_main(self._judge(recipient))
        except SidecarError as error:
            raise Withheld(error.reason, error.message, error.fix, remedy=error.remedy) from None

    async def pass_through(self, recipient: T) -> None:
        """Call this just before each request is written."""
        await self.check(recipient)
        self._valid_until = 0
