"""The documentation of the packages that a workspace has installed."""

from typing import Annotated

from msgspec import Meta

from sidecar.protocol.base import Notice, Params, Slot, Value
from sidecar.protocol.search import Outcome, Result


class DocsParams(Params, frozen=True, kw_only=True):
    """`query` is a name, such as `httpx.Client`, or a task in words that may name its package."""

    query: str
    package: Annotated[str, Meta(description="Search only this one.")] | None = None
    document: (
        Annotated[
            str,
            Meta(description="The `file:` URI in which the name stands. Its imports and language are used."),
        ]
        | None
    ) = None
    slot: Slot | None = None


class DocsResult(Value, frozen=True, kw_only=True):
    """There is one outcome for each environment that was searched."""

    results: list[Result]
    definitions: Annotated[
        int, Meta(description="How many of the first results define a name in the query. Those are whole.")
    ]
    outcomes: list[Outcome]
    warnings: list[Notice]


class DocsSettings(Params, frozen=True, kw_only=True):
    """`[docs]` in the user's config file: what the tool `search_docs` searches. Omitted fields stay."""

    packages: bool | None = None
    folders: Annotated[tuple[str, ...], Meta(description="Names of folder providers.")] | None = None
