"""A refusal from the validator, before it is known whether a file or a request is at fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sidecar.protocol.errors import SidecarError

# A person who filled in a form reads this too.
_IN_REQUESTS = {
    "provider": "`vendor`",
    "base_url": "The address (`baseUrl`)",
    "allow_http": "`allowHttp`",
    "ca_file": "The certificate file (`caFile`)",
}


class Problem(Exception):
    """`complaint` completes a sentence that starts with the key. It never repeats a possible secret."""

    def __init__(self, key: str, complaint: str, fix: str) -> None:
        self.key = key
        self.complaint = complaint
        self.fix = fix

    def under(self, table: str) -> "Problem":
        return Problem(f"{table}.{self.key}", self.complaint, self.fix)

    def in_file(self, path: Path) -> SidecarError:
        return SidecarError("invalid_config", f"{path}: `{self.key}` {self.complaint}.", self.fix)

    def in_request(self) -> SidecarError:
        field = self.key.rpartition(".")[2]
        subject = _IN_REQUESTS.get(field, f"`{field}`")
        return SidecarError("invalid_params", f"{subject} {self.complaint}.", self.fix)


@contextmanager
def blaming_request() -> Iterator[None]:
    """A `Problem` raised in the block becomes `invalid_params`."""
    try:
        yield
    except Problem as problem:
        raise problem.in_request() from None
