"""One provider's part in one search, and the cache of what it found."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import TTLCache

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import (
    FilterName,
    Indexing,
    Outcome,
    OutcomeStatus,
    RankedBy,
    Result,
    SkippedFiles,
    Vectors,
)
from sidecar.providers.base import Query
from sidecar.search.plan import Target, by_words_alone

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


@dataclass(slots=True)
class Attempt:
    target: Target
    started: float | None = None
    ended: float | None = None
    sent: bool = False
    cached: bool = False
    http_status: int | None = None
    found: Found | None = None
    error: SidecarError | None = None

    @property
    def status(self) -> OutcomeStatus:
        if self.found is not None:
            return "ok" if self.found.results else "empty"
        if self.started is None:
            return "skipped"
        return "cancelled" if self.error is None else "failed"

    def outcome(self) -> Outcome:
        error, found, provider = self.error, self.found, self.target.provider
        elapsed = None if self.started is None else (self.ended or time.monotonic()) - self.started
        outcome = Outcome(
            provider=provider.name,
            origin=provider.origin,
            status=self.status,
            sent=self.sent,
            cached=self.cached,
            reason=error.reason if error else None,
            message=self._redact(error.message) if error else found.caveat if found else None,
            fix=self._redact(error.fix) if error and error.fix else None,
            remedy=error.remedy if error else None,
            http_status=self.http_status if error else None,
            ms=None if elapsed is None else round(elapsed * 1000),
            ignored_filters=list(found.ignored_filters) or None if found else None,
            indexing=found.indexing if found else None,
            skipped=list(found.skipped) or None if found else None,
            ranked_by=found.ranked_by if found else None,
            vectors=found.vectors if found else None,
        )
        return by_words_alone(outcome, found.embedder_error) if found and found.embedder_error else outcome

    def _redact(self, text: str) -> str:
        """A provider's error can repeat what it was sent."""
        secret = self.target.secret
        return text.replace(secret, "[hidden]") if secret and len(secret) > 3 else text
