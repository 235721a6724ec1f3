"""Searches and their results."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import Notice, Params, Slot, Value
from sidecar.protocol.reasons import Reason
from sidecar.protocol.remedies import Remedy

Kind = Literal["self_hosted", "api", "scrape", "folder"]
Strategy = Literal["single", "fallback", "race", "rrf"]
Recency = Literal["day", "week", "month", "year"]
OutcomeStatus = Literal["ok", "empty", "failed", "cancelled", "skipped"]
RankedBy = Literal["words", "meaning"]
FilterName = Literal["recency", "language", "region", "safeSearch", "includeDomains", "excludeDomains"]

SessionId = Annotated[
    str, Meta(min_length=1, max_length=128, description="Chosen by the client. A random value is best.")
]
Language = Annotated[
    str,
    Meta(
        pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}$",
        description="A language tag, such as `de` or `zh-TW`.",
    ),
]
Region = Annotated[str, Meta(pattern=r"^[A-Za-z]{2}$", description="A two-letter country code.")]
Domain = Annotated[str, Meta(pattern=r"^[\w-]+(\.[\w-]+)*$", max_length=253)]
Domains = Annotated[tuple[Domain, ...], Meta(max_length=100, description="Each covers its subdomains.")]
Patterns = Annotated[tuple[str, ...], Meta(description="Files to skip in a folder, as .gitignore patterns.")]

DEFAULT_COUNT = 8


class Filters(Params, frozen=True, kw_only=True):
    """A filter that a provider lacks is named in its outcome's `ignoredFilters`."""

    recency: Recency | None = None
    language: Language | None = None
    region: Region | None = None
    safe_search: bool | None = None
    safe_search_level: (
        Annotated[
            Literal["moderate", "strict"],
            Meta(description="With `safeSearch`, for a provider that has levels. Left out, it is strict."),
        ]
        | None
    ) = None
    include_domains: Domains = ()
    exclude_domains: Domains = ()


class Draft(Params, frozen=True, kw_only=True):
    """A provider that is not saved."""

    kind: Kind
    vendor: str | None = None
    base_url: str | None = None
    path: str | None = None
    exclude: Patterns | None = None
    ca_file: str | None = None
    key: str | None = None
    basic_auth: Annotated[str, Meta(description="`user:password`")] | None = None


class SearchParams(Params, frozen=True, kw_only=True):
    """With `provider` or `draft`, only that provider is used. Omitted fields come from the session."""

    query: str
    session_id: SessionId | None = None
    provider: str | None = None
    draft: Draft | None = None
    strategy: Strategy | None = None
    count: Annotated[int, Meta(ge=1, le=20)] = DEFAULT_COUNT
    filters: Filters | None = None
    slot: Slot | None = None


class SourcePassage(Value, frozen=True, kw_only=True):
    """A part of a page that a model was given, as Markdown. It is untrusted text."""

    text: str
    url: Annotated[str, Meta(description="Links to the passage, if the page has an anchor for it.")]
    heading: str | None = None


class Result(Value, frozen=True, kw_only=True):
    """Untrusted text: show it as text, never as markup. Each field except `passages` is one line."""

    title: str
    url: str
    snippet: str
    published: str | None = None
    providers: list[str]
    passages: (
        Annotated[list[SourcePassage], Meta(description="In page order, if the page was read.")] | None
    ) = None
    package: Annotated[str, Meta(description="The installed package that it is from.")] | None = None
    version: Annotated[str, Meta(description="That package's.")] | None = None
    deprecated: Annotated[str, Meta(description="What a deprecated definition says about that.")] | None = (
        None
    )


class Indexing(Value, frozen=True, kw_only=True):
    """Present only while a folder's index is behind its files. `total` is 0 until they have been counted."""

    done: int
    total: int

    def __str__(self) -> str:
        if self.done == self.total:
            return "The folder is still being checked for new and changed files."
        return f"The folder is still being indexed: {self.done:,} of {self.total:,} files so far."


class Vectors(Value, frozen=True, kw_only=True):
    """Present only while the embedder goes through a folder's passages. `total` is 0 until it has begun."""

    done: int
    total: int

    def __str__(self) -> str:
        so_far = f": {self.done:,} of {self.total:,} passages so far" if self.total else ""
        return f"The folder is being prepared for search by meaning{so_far}."


class SkippedFiles(Value, frozen=True, kw_only=True):
    """Files of a folder that could not be searched, for one cause. `examples` names up to three."""

    cause: str
    count: int
    examples: list[str]

    def __str__(self) -> str:
        more = self.count - len(self.examples)
        return f"Skipped {', '.join(self.examples)}{f' and {more:,} more' if more else ''}: {self.cause}"


class Outcome(Value, frozen=True, kw_only=True):
    """What happened with one provider in one search.

    With `indexing` or `skipped`, only part of a folder was searched, and `message` says so in words.
    """

    provider: str
    origin: str | None = None
    environment: (
        Annotated[
            str, Meta(description="For installed packages, their folder. `indexing` then counts packages.")
        ]
        | None
    ) = None
    status: OutcomeStatus
    sent: Annotated[bool, Meta(description="False only if the query was certainly not sent.")]
    cached: bool
    reason: Reason | None = None
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None
    http_status: int | None = None
    ms: int | None = None
    ignored_filters: list[FilterName] | None = None
    indexing: Indexing | None = None
    skipped: list[SkippedFiles] | None = None
    ranked_by: (
        Annotated[
            RankedBy, Meta(description="`words` if no embedder took part. `message` says why one failed.")
        ]
        | None
    ) = None
    vectors: Vectors | None = None

    @property
    def progress(self) -> str:
        """`indexing`, in words."""
        if self.indexing and self.environment:
            return f"{self.indexing.done:,} of {self.indexing.total:,} packages are indexed so far."
        return str(self.indexing or "")


class SearchResult(Value, frozen=True, kw_only=True):
    results: list[Result]
    outcomes: list[Outcome]


def partly_searched(outcomes: Iterable[Outcome]) -> list[Notice]:
    """A warning for each folder that was searched only in part. It names no file, so a model may read it."""
    notices = {}
    for outcome in outcomes:
        gaps = [outcome.progress] if outcome.indexing else []
        if skipped := sum(files.count for files in outcome.skipped or ()):
            gaps.append(f"{skipped:,} of its files could not be searched.")
        if gaps:
            notices[outcome.provider] = Notice(
                code="partly_searched",
                message=" ".join([f'Only part of "{outcome.provider}" was searched.', *gaps]),
                fix="Ask again shortly." if outcome.indexing else None,
                remedy=None
                if outcome.indexing or outcome.environment
                else Remedy("test_provider", outcome.provider),
            )
    return list(notices.values())


def without_meaning(outcomes: Iterable[Outcome]) -> list[Notice]:
    """A warning if the embedder is set, but broken."""
    message = "The embedder does not work, so passages were chosen by their words alone."
    broken = [each for each in outcomes if each.ranked_by == "words" and each.fix]
    return [
        Notice(code="words_only", message=message, fix=each.fix, remedy=each.remedy) for each in broken[:1]
    ]


def nothing_found(outcomes: Sequence[Outcome]) -> str:
    """What a search without results amounts to. It names no file, so a model may be told it too."""
    if progress := next((outcome.progress for outcome in outcomes if outcome.indexing), None):
        return f"The search is incomplete, with no match so far. {progress} Search again shortly."
    if skipped := sum(files.count for outcome in outcomes for files in outcome.skipped or ()):
        return f"No match in the files that could be read, but {skipped:,} had to be skipped."
    return "The search ran and found nothing."
