"""Markdown as a tree of elements, for clients that show answers but parse no markup."""

from typing import Annotated

from msgspec import Meta

from sidecar.protocol.base import Params, Value

MAX_RENDERED_CHARS = 200_000


class RenderParams(Params, frozen=True, kw_only=True):
    text: Annotated[str, Meta(max_length=MAX_RENDERED_CHARS)]


class Node(Value, frozen=True, kw_only=True):
    """An HTML or MathML element with a `tag`, or else a run of `text`. No element loads or runs anything."""

    tag: str | None = None
    attributes: dict[str, str] | None = None
    children: "tuple[Node, ...]" = ()
    text: str | None = None
    start: (
        Annotated[
            int,
            Meta(
                description="In UTF-16 code units: where the source has this `text` letter for letter, or "
                "where the first line of this outermost block begins."
            ),
        ]
        | None
    ) = None


class Rendering(Value, frozen=True, kw_only=True):
    blocks: list[Node]
