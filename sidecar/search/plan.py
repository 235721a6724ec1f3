"""What crosses to the network loop: a frozen plan, with its keys."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from sidecar.config.provider import Provider
from sidecar.protocol.base import MAX_QUERY_CHARS
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Outcome, OutcomeStatus, Strategy
from sidecar.providers.base import Query
from sidecar.text import clean_line


class Target(Struct, frozen=True):
    """A provider with its key, or for SearXNG its `user:password`."""

    provider: Provider
    secret: str | None = None
    is_draft: bool = False

    def __repr__(self) -> str:
        return f"Target({self.provider.name})"


class Plan(Struct, frozen=True, kw_only=True):
    """`lineup` is in order. An outcome in it stands for a provider that cannot take part."""

    query: Query
    lineup: tuple[Target | Outcome, ...]
    strategy: Strategy
    deadline: float
    hedge_after: float
    cache_seconds: float
    judged_at: float
    embedder: Path | None = None
    spare_files: int = 0  # Under `rrf`, how many folders' results may follow the usual count.
    skips_cache: bool = False  # What it finds still replaces what was cached.

    @property
    def targets(self) -> list[Target]:
        return [entry for entry in self.lineup if isinstance(entry, Target)]

    @property
    def origins(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (target.provider.origin for target in self.targets))))

    def if_cut_short(self) -> list[Outcome]:
        """The outcomes of a search that was stopped at an unknown point: any target may have been reached."""
        return [
            Outcome(
                provider=entry.provider.name,
                origin=entry.provider.origin,
                status="cancelled",
                sent=True,
                cached=False,
            )
            if isinstance(entry, Target)
            else entry
            for entry in self.lineup
        ]


def check_query(text: str) -> str:
    """The query as it will be shown in a question, and sent."""
    if len(text) > MAX_QUERY_CHARS:
        raise SidecarError(
            "query_too_long",
            f"The query has {len(text):,} characters, and the limit is {MAX_QUERY_CHARS:,}.",
            "Search for its key words.",
        )
    if not (query := clean_line(text)):
        raise SidecarError("invalid_params", "The query is blank.", "Give some words to search for.")
    return query


def unasked(provider: Provider, status: OutcomeStatus, error: SidecarError) -> Outcome:
    return Outcome(
        provider=provider.name,
        origin=provider.origin,
        status=status,
        sent=False,
        cached=False,
        reason=error.reason,
        message=error.message,
        fix=error.fix,
        remedy=error.remedy,
    )


def by_words_alone(outcome: Outcome, error: SidecarError) -> Outcome:
    """The outcome of a search in which the embedder failed with `error`."""
    if error.message in (outcome.message or ""):
        return outcome
    message = " ".join(filter(None, [outcome.message, error.message, "So only words were compared."]))
    return replace(outcome, ranked_by="words", message=message, fix=error.fix, remedy=error.remedy)


def search_failure(outcomes: list[Outcome]) -> SidecarError:
    """The error of a search with no success. Its reason is the one its providers share."""
    causes = [outcome for outcome in outcomes if outcome.reason]
    reasons = {outcome.reason for outcome in causes if outcome.reason}
    reason = reasons.pop() if len(reasons) == 1 else "all_failed"
    if len(causes) == 1:
        only = causes[0]
        return SidecarError(reason, only.message or "", only.fix, remedy=only.remedy, outcomes=outcomes)
    message = " ".join(["No provider answered.", *(f"{cause.provider}: {cause.message}" for cause in causes)])
    fixes = dict.fromkeys(cause.fix for cause in causes if cause.fix)
    # A remedy stands for the whole fix. Where there are several, each outcome has its own.
    remedy = next(cause.remedy for cause in causes if cause.fix) if len(fixes) == 1 else None
    return SidecarError(reason, message, " ".join(fixes) or None, remedy=remedy, outcomes=outcomes)
