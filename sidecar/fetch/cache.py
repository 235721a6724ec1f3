"""Pages that were read lately, so that asking for another part of one does not download it again."""

import time
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

from sidecar.documents.ranking import Prepared
from sidecar.fetch.hop import Reach

_MAX_CHARS = 12 * 2**20
_CHARS_FOR_AN_ENTRY = 20_000  # Counted on top of each page's text, which also bounds their number.


class Fetched(NamedTuple):
    """`hops` are the addresses that led to it, each with what it was allowed to reach."""

    page: Prepared
    hops: tuple[tuple[str, Reach], ...] = ()


class PageCache:
    """The least recently used goes first."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[float, Fetched]] = OrderedDict()

    def get(self, key: Hashable, max_age: float) -> Fetched | None:
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        entry = self._entries.get(key)
        if entry is None or not 0 <= time.time() - entry[0] < max_age:
            return None
        self._entries.move_to_end(key)
        return entry[1]

    def forget(self, url: str) -> None:
        """Also under any address that redirected to it."""
        for key, (_, fetched) in list(self._entries.items()):
            if any(hop == url for hop, _ in fetched.hops):
                del self._entries[key]

    def put(self, key: Hashable, fetched: Fetched) -> None:
        self._entries[key] = time.time(), fetched
        self._entries.move_to_end(key)
        while sum(_size(each) for _, each in self._entries.values()) > _MAX_CHARS:
            self._entries.popitem(last=False)


def _size(fetched: Fetched) -> int:
    return len(fetched.page.document.text) + _CHARS_FOR_AN_ENTRY
