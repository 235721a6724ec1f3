"""One provider's recent successes, in memory."""

import time
from collections import OrderedDict
from typing import NamedTuple

from sidecar.protocol.search import FilterName, Indexing, Result, SkippedFiles
from sidecar.providers.base import Query
from sidecar.search.plan import Target

_MAX_ENTRIES = 256


class Found(NamedTuple):
    results: list[Result]
    ignored_filters: tuple[FilterName, ...]
    indexing: Indexing | None = None
    skipped: tuple[SkippedFiles, ...] = ()

    @property
    def caveat(self) -> str | None:
        """What part of a folder was not searched, in words."""
        unfinished = [f"{self.indexing} The rest was not searched yet."] if self.indexing else []
        return " ".join([*unfinished, *map(str, self.skipped)]) or None


class Cache:
    """Keyed by the provider's settings and the whole request. The least recently used goes first."""

    def __init__(self) -> None:
        self._entries: OrderedDict[tuple[Target, Query], tuple[float, Found]] = OrderedDict()

    def get(self, target: Target, query: Query, max_age: float) -> Found | None:
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        entry = self._entries.get((target, query))
        if entry is None or not 0 <= time.time() - entry[0] < max_age:
            return None
        self._entries.move_to_end((target, query))
        return entry[1]

    def forget(self, text: str) -> None:
        """Every provider's answer to these words, since any of them could win the next search."""
        for key in [key for key in self._entries if key[1].text == text]:
            del self._entries[key]

    def put(self, target: Target, query: Query, found: Found) -> None:
        self._entries[target, query] = time.time(), found
        self._entries.move_to_end((target, query))
        if len(self._entries) > _MAX_ENTRIES:
            self._entries.popitem(last=False)
