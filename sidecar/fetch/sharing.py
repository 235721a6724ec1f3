"""Bounding how many pages are in memory at once, without letting one client keep another waiting."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

_MOST_FOR_ONE_CLIENT = 3
_MOST_IN_ALL = 8


class FairShare:
    """Every client may always have one page under way. It may have more while the total is low."""

    def __init__(self) -> None:
        self._held: Counter[Hashable] = Counter()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def place_for(self, client: Hashable) -> AsyncIterator[None]:
        while (own := self._held[client]) and (
            own >= _MOST_FOR_ONE_CLIENT or self._held.total() >= _MOST_IN_ALL
        ):
            await self._freed.wait()
        self._held[client] += 1
        try:
            yield
        finally:
            self._held -= Counter([client])
            self._freed.set()
            self._freed = asyncio.Event()
