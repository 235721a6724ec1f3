"""Keeping one client's reads and writes in the order sent, without making it wait for another's."""

import asyncio
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

# Set once by each connection, and inherited by the tasks that run its requests.
current_client: ContextVar[Hashable] = ContextVar("current_client", default=None)

# What a read or a write is about, such as one session's settings. None means everything.
Topics = Collection[Hashable] | None


@dataclass(eq=False)
class Place:
    """A read's or a write's position among those of its client."""

    topics: Topics
    writes: bool
    ahead: list["Place"] = field(default_factory=list)
    is_with_writer: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)

    def must_follow(self, earlier: "Place") -> bool:
        if not (self.writes or earlier.writes):
            return False
        if self.topics is None or earlier.topics is None:
            return True
        return any(topic in earlier.topics for topic in self.topics)

    async def reached(self) -> None:
        for earlier in self.ahead:
            # The writer thread keeps the order of the writes that it already has.
            if not (self.writes and earlier.is_with_writer):
                await earlier.done.wait()
        self.ahead.clear()


class Order:
    def __init__(self) -> None:
        self._lines: dict[Hashable, list[Place]] = {}

    @contextmanager
    def place(self, topics: Topics, *, writes: bool) -> Iterator[Place]:
        client, place = current_client.get(), Place(topics, writes)
        line = self._lines.setdefault(client, [])
        place.ahead = [earlier for earlier in line if place.must_follow(earlier)]
        line.append(place)
        try:
            yield place
        finally:
            place.done.set()
            line.remove(place)
            if not line:
                del self._lines[client]
