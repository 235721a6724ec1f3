"""What the citation check found, sentence by sentence. It is annotation: the answer's text is the model's."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import Value

Verdict = Literal["supported", "unsupported", "contradicted", "unchecked"]
CheckedBy = Literal["words", "model"]

_VERDICTS = (
    "`supported`: it repeats a whole sentence of a source, or the inference model is sure that it follows. "
    "`unsupported`: it names something that is in no source, attachment or question; see `missing`. "
    "`contradicted`: the inference model is sure that the first quote says otherwise. "
    "`unchecked`: anything else. This is the usual verdict, and no fault."
)
_MISSING = (
    "With `unsupported`: the flags, identifiers, numbers and versions that no source holds, "
    "each as it is written in `text`."
)
_MARKS = (
    "The citations that the model wrote in `text`, in order. Any other brackets are plain text. "
    "Absent from an unfinished answer, and from one that an earlier release stored."
)
_QUOTES = "The closest passages, best first. Only the verdict says whether the first one bears the claim out."


class Quote(Value, frozen=True, kw_only=True):
    """A few sentences, word for word from what the model was given."""

    n: Annotated[int, Meta(description="The number of the source.")]
    text: str
    url: Annotated[str, Meta(description="Links to the quote, by an anchor, a PDF page or a text fragment.")]


class Mark(Value, frozen=True, kw_only=True):
    """One citation as the model wrote it, such as `[1]`, `[1, 2]` or `(Source 3)`. `[1][2]` is two."""

    text: str
    start: Annotated[int, Meta(description="Where `text` starts in the message, in UTF-16 code units.")]
    numbers: Annotated[list[int], Meta(description="Each is the `n` of one of the receipt's sources.")]


class Claim(Value, frozen=True, kw_only=True):
    """A sentence, a heading, a table's row, a flag in a code block, or all of an unfinished answer."""

    text: str
    start: Annotated[int, Meta(description="Where `text` starts in the message, in UTF-16 code units.")]
    verdict: Annotated[Verdict, Meta(description=_VERDICTS)]
    quotes: Annotated[list[Quote], Meta(description=_QUOTES)]
    missing: Annotated[list[str], Meta(description=_MISSING)] | None = None
    marks: Annotated[list[Mark], Meta(description=_MARKS)] | None = None
