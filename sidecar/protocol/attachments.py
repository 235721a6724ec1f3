"""Text that comes with a message: code, an error, a file."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import Params

MAX_ATTACHMENTS = 16
MAX_ATTACHED_CHARS = 1_000_000

AttachmentKind = Literal["selection", "file", "diagnostic", "text"]
# As a source, an attachment has a `url` such as `attachment:1`, and its passages `attachment:1#L40`.
ATTACHMENT_SCHEME = "attachment:"


class Attachment(Params, frozen=True, kw_only=True):
    """Text that the model reads and may cite. Only the general part of an error may go into a query."""

    kind: AttachmentKind
    text: str
    name: Annotated[str, Meta(description="Such as a file's name. It is never searched for.")] | None = None
    language: (
        Annotated[str, Meta(description="The programming language or tool, such as `python`.")] | None
    ) = None


Attachments = Annotated[
    tuple[Attachment, ...],
    Meta(description=f"At most {MAX_ATTACHMENTS}, with {MAX_ATTACHED_CHARS:,} characters in all."),
]


def is_attachment(url: str) -> bool:
    return url.startswith(ATTACHMENT_SCHEME)
