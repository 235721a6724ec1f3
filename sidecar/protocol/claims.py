"""What the citation check found, sentence by sentence."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import Value

Verdict = Literal["supported", "unsupported", "contradicted", "unchecked"]
CheckedBy = Literal["words", "model"]


class Quote(Value, frozen=True, kw_only=True):
    """A few sentences, word for word from what the model was given."""

    n: Annotated[int, Meta(description="The number of the source.")]
    text: str
    url: Annotated[str, Meta(description="Links to the quote, by an anchor, a PDF page or a text fragment.")]


class Claim(Value, frozen=True, kw_only=True):
    """A sentence, a flag in a code block, or all of an unfinished answer. `unsupported` means not found in
    the sources, which is not the same as false."""

    text: str
    start: Annotated[int, Meta(description="Where `text` starts in the message, in UTF-16 code units.")]
    verdict: Verdict
    quotes: Annotated[list[Quote], Meta(description="The text that supports or contradicts the claim.")]
