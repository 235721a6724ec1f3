"""Which addresses the searches of each chat have returned. A model cannot have hidden anything in those."""

from collections.abc import Iterable
from contextlib import suppress

from cachetools import LRUCache

from sidecar.fetch.address import page_url
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Result
from sidecar.sessions.records import SessionRecord
from sidecar.sessions.store import SessionStore

_MAX_CHATS = 256
_MAX_SEARCHES_A_CHAT = 50


class ReturnedAddresses:
    """A call outside a turn is stored nowhere, so recent searches are remembered here as well."""

    def __init__(self, sessions: SessionStore) -> None:
        self._sessions = sessions
        self._recent = LRUCache[tuple[str, int], list[list[str]]](_MAX_CHATS)

    def add(self, session: SessionRecord, results: Iterable[Result]) -> None:
        searches = self._recent.get(chat := (session.id, session.deletions), [])
        self._recent[chat] = [*searches, [result.url for result in results]][-_MAX_SEARCHES_A_CHAT:]

    async def include(self, session: SessionRecord, url: str) -> bool:
        """`url` is in the spelling of `page_url`."""
        searches = self._recent.get((session.id, session.deletions), ())
        if any(_is_same(each, url) for search in searches for each in search):
            return True
        receipts = [message.receipt for message in (await self._sessions.history(session.id)).messages]
        sources = [source for receipt in receipts if receipt for source in receipt.sources]
        return any(source.providers and _is_same(source.url, url) for source in sources)


def _is_same(returned: str, url: str) -> bool:
    with suppress(SidecarError):
        return page_url(returned) == url
    return False
