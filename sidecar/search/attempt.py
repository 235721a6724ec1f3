"""One provider's part in one search. It is filled in as it goes, so a cancelled one still tells the truth."""

import time
from dataclasses import dataclass

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Outcome, OutcomeStatus
from sidecar.search.cache import Found
from sidecar.search.plan import Target, by_words_alone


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
