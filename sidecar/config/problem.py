"""A refusal from the validator, before it is known whether a file or a request is at fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy

# A person who filled in a form reads this too.
_SUBJECTS = {"baseUrl": "The address", "caFile": "The certificate file", "path": "The path"}
_WIRE_NAMES = {"provider": "vendor", "base_url": "baseUrl", "allow_http": "allowHttp", "ca_file": "caFile"}


class Problem(Exception):
    """`complaint` completes a sentence that starts with the key. It never repeats a possible secret."""

    def __init__(self, key: str, complaint: str, fix: str | Remedy) -> None:
        self.key = key
        self.complaint = complaint
        self.fix = fix

    def under(self, table: str) -> "Problem":
        return Problem(f"{table}.{self.key}", self.complaint, self.fix)

    def in_file(self, path: Path) -> SidecarError:
        """With no remedy, since no control works while the file is broken."""
        fix = self.fix.advice if isinstance(self.fix, Remedy) else self.fix
        return SidecarError("invalid_config", f"{path}: `{self.key}` {self.complaint}.", fix)

    def in_request(self) -> SidecarError:
        key = self.key.rpartition(".")[2]
        field = _WIRE_NAMES.get(key, key)
        message = f"{_SUBJECTS.get(field, f'`{field}`')} {self.complaint}."
        if isinstance(self.fix, Remedy):
            return SidecarError("invalid_params", message, remedy=self.fix)
        return SidecarError("invalid_params", message, self.fix, remedy=Remedy("edit_field", field))


@contextmanager
def blaming_request() -> Iterator[None]:
    """A `Problem` raised in the block becomes `invalid_params`."""
    try:
        yield
    except Problem as problem:
        raise problem.in_request() from None
