"""One provider's recent successes, in memory."""

import time
from typing import NamedTuple

from cachetools import TTLCache

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import FilterName, Indexing, RankedBy, Result, SkippedFiles, Vectors
from sidecar.providers.base import Query
from sidecar.search.plan import Target

_MAX_ENTRIES = 256


class Found(NamedTuple):
    results: list[Result]
    ignored_filters: tuple[FilterName, ...]
    indexing: Indexing | None = None
    skipped: tuple[SkippedFiles, ...] = ()
    ranked_by: RankedBy | None = None
    vectors: Vectors | None = None
    embedder_error: SidecarError | None = None

    @property
    def caveat(self) -> str | None:
        """What part of a folder was not searched, in words."""
        unfinished = [f"{self.indexing} The rest was not searched yet."] if self.indexing else []
        return " ".join([*unfinished, *map(str, self.skipped)]) or None


class SearchCache(TTLCache[tuple[Target, Query], Found]):
    """Keyed by the provider's settings and the whole request."""

    def __init__(self, seconds: float) -> None:
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        super().__init__(_MAX_ENTRIES, seconds, time.time)

    def forget(self, text: str) -> None:
        """Every provider's answer to these words, since any of them could win the next search."""
        for key in [key for key in self if key[1].text == text]:
            self.pop(key, None)
