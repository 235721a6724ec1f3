"""Pages that were read lately, so that asking for another part of one does not download it again."""

import time
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from cachetools import TTLCache

from sidecar.documents.ranking import Prepared
from sidecar.fetch.hop import Reach

_MAX_CHARS = 12 * 2**20
_CHARS_FOR_AN_ENTRY = 20_000  # Counted on top of each page's text, which also bounds their number.


class Fetched(NamedTuple):
    """`hops` are the addresses that led to it, each with what it was allowed to reach."""

    page: Prepared
    hops: tuple[tuple[str, Reach], ...] = ()


class PageCache(TTLCache[Hashable, Fetched]):
    def __init__(self, seconds: float) -> None:
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        super().__init__(_MAX_CHARS, seconds, time.time, _size)

    def put(self, key: Hashable, fetched: Fetched) -> None:
        with suppress(ValueError):  # It is larger than the whole cache.
            self[key] = fetched

    def forget(self, url: str) -> None:
        """Also under any address that redirected to it."""
        for key in list(self):
            if (fetched := self.get(key)) and url in dict(fetched.hops):
                self.pop(key, None)


def _size(fetched: Fetched) -> int:
    return len(fetched.page.document.text) + _CHARS_FOR_AN_ENTRY
