"""What crosses to the network loop for one hop of a fetch, and what comes back."""

from typing import NamedTuple

from sidecar.config.snapshot import Network


class Reach(NamedTuple):
    """Which addresses a hop may dial, and how."""

    sandbox: bool
    network: Network


class Download(NamedTuple):
    content_type: str
    body: bytes
    may_keep: bool


class Redirect(NamedTuple):
    url: str
