"""What every wire type shares. `None` is never sent: it stands for a field that is left out."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from sidecar.protocol.remedies import Remedy

PROTOCOL_VERSION = 1

MAX_MESSAGE_BYTES = 4 * 2**20
MAX_REQUESTS_IN_FLIGHT = 256
MAX_UNREAD_BYTES = 16 * 2**20
MAX_QUERY_CHARS = 2000

RequestId = int | str
Slot = Annotated[str, Meta(description="Any name. A newer request with the same one cancels this request.")]
Timestamp = Annotated[str, Meta(description="ISO 8601, in UTC.")]


class Value(Struct, frozen=True, omit_defaults=True, rename="camel"):
    pass


class Params(Value, frozen=True, forbid_unknown_fields=True):
    pass


class Empty(Params, frozen=True):
    """An object with no fields."""


class Notice(Value, frozen=True, kw_only=True):
    """A warning: something that did not stop the request, but should be shown to the user."""

    code: str
    message: str
    fix: str | None = None
    remedy: Remedy | None = None

    def __post_init__(self) -> None:
        if self.remedy and not self.fix:
            force_setattr(self, "fix", self.remedy.advice)
