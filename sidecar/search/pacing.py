"""Keeping to what a provider has said of its limits."""

import math
import time
from collections import deque
from contextlib import suppress
from email.utils import parsedate_to_datetime

import anyio

from sidecar.net.errors import NotSentError
from sidecar.protocol.errors import SidecarError
from sidecar.providers.base import RateLimit

_REST_SECONDS = 15 * 60
_UNSTATED_RETRY_SECONDS = 1.0
# Requests do not all take equally long to arrive, so two sent a window apart can land within one.
_MARGIN = 1.05
_MAX_REMEMBERED = 1000


class Pacer:
    """The state of one account with one provider. Times are those of `anyio.current_time`."""

    def __init__(self) -> None:
        self._limit: RateLimit | None = None
        self._sent: deque[float] = deque(maxlen=_MAX_REMEMBERED)
        self._not_before = -math.inf
        self._rest: tuple[float, SidecarError] | None = None

    def next_turn(self) -> float:
        if self._limit is None or not 0 < self._limit.limit <= len(self._sent):
            return self._not_before
        return max(self._not_before, self._sent[-self._limit.limit] + self._limit.window * _MARGIN)

    async def take_turn(self, deadline: float, label: str) -> None:
        while (wait := self.next_turn() - anyio.current_time()) > 0:
            if self.next_turn() >= deadline:
                raise NotSentError(
                    "rate_limited",
                    f"{label}'s rate limit allows the next search in {math.ceil(wait)} s, which is too late.",
                    "Try again then, or add a second provider and use the `fallback` strategy.",
                )
            await anyio.sleep(wait)
        if self._limit is not None:
            self._sent.append(anyio.current_time())

    def learn(self, limit: RateLimit | None) -> None:
        if limit is not None:
            if self._limit is None:
                self._sent.append(anyio.current_time())
            self._limit = limit

    def back_off(self, retry_after: str | None) -> None:
        seconds = _seconds_in(retry_after)
        if seconds is None:
            seconds = self._limit.window if self._limit else _UNSTATED_RETRY_SECONDS
        self._not_before = max(self._not_before, anyio.current_time() + min(seconds, _REST_SECONDS))

    def rest(self, cause: SidecarError | None) -> None:
        """Begin a rest, or with None end it."""
        self._rest = None if cause is None else (anyio.current_time() + _REST_SECONDS, cause)

    def resting_from(self) -> SidecarError | None:
        return self._rest[1] if self._rest and anyio.current_time() < self._rest[0] else None


def _seconds_in(retry_after: str | None) -> float | None:
    """`Retry-After` is a number of seconds or a date."""
    if retry_after is None:
        return None
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
