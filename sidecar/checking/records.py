"""What goes into the check, and what comes out."""

from collections.abc import Sequence

from msgspec import Struct

from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Source
from sidecar.protocol.claims import CheckedBy, Claim


class Answer(Struct, frozen=True, kw_only=True):
    """A model's text, and what really happened in its turn.

    `is_from_memory`: nothing was looked up, so the model was not told to keep to its sources, if it had any.
    For a stream, the first `settled` characters were checked before, and the text may be `is_unfinished`.
    """

    text: str
    question: str
    sources: Sequence[Source] = ()
    searched: bool = False
    read_page: bool = False
    is_rewrite: bool = False
    is_from_memory: bool = False
    settled: int = 0
    is_unfinished: bool = False


class CheckedAnswer(Struct, frozen=True):
    """Each claim, and each of `unsupported`, is an exact substring of `text`.

    `rest` is the end of an unfinished answer, which is left out of `text` because it may still change.
    """

    text: str
    claims: Sequence[Claim] = ()
    cited: Sequence[int] = ()
    unsupported: Sequence[str] = ()
    warnings: Sequence[Notice] = ()
    checked_by: CheckedBy | None = None
    rest: str = ""
