"""The main loop's side of a fetch: its deadline, its redirects, the cache, and reading what came."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

import anyio
from cachetools import TTLCache

from sidecar.documents.formats import WEB_MODULES, Refresh
from sidecar.documents.ranking import Prepared, prepare
from sidecar.fetch.address import redirect_target
from sidecar.fetch.hop import Download, Reach, Redirect
from sidecar.offload import WorkerLoop
from sidecar.permissions.gate import Gate
from sidecar.protocol.errors import SidecarError
from sidecar.workers.pool import Workers

if TYPE_CHECKING:
    from sidecar.fetch.download import Chain
    from sidecar.net.http import Http

# Reads the permissions afresh. It raises if an address may not be opened, and else says what it may reach.
JudgeHop = Callable[[str], Awaitable[Reach]]

_PAGE_SECONDS = 20
_MAX_REDIRECTS = 5
_FILE_CACHE_SECONDS = 3600
# It bounds the memory that one client's pages take. No limit is shared, so no client waits for another.
_PAGES_AT_ONCE = 3

_CACHE_CHARS = 12 * 2**20
_CHARS_FOR_AN_ENTRY = 20_000  # Counted on top of each page's text, which also bounds their number.


class Fetched(NamedTuple):
    """`hops` are the addresses that led to it, each with what it was allowed to reach."""

    page: Prepared
    hops: tuple[tuple[str, Reach], ...] = ()


class PageCache(TTLCache[Hashable, Fetched]):
    def __init__(self, seconds: float) -> None:
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        super().__init__(_CACHE_CHARS, seconds, time.time, _size)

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


@dataclass
class Trace:
    """It is filled in as a fetch goes, so it is true of one that failed or was cancelled too."""

    was_sent: bool = False


class Fetcher:
    def __init__(self, network: WorkerLoop, workers: Workers) -> None:
        self._network = network
        self._workers = workers
        self._places: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._pages = PageCache(0)
        self._files = PageCache(_FILE_CACHE_SECONDS)
        self._http: Http | None = None

    async def fetch(
        self,
        url: str,
        client: Hashable,
        judge: JudgeHop,
        *,
        max_age: float,
        seconds: float | None = None,
        trace: Trace | None = None,
    ) -> tuple[str, Prepared]:
        """The last address, and its page. A cached page is given only if each hop is still allowed."""
        if not max_age:  # Whatever comes of this fetch, no other should be given an older copy.
            self._pages.forget(url)
        elif max_age != self._pages.ttl:
            self._pages = PageCache(max_age)
        fetched = self._pages.get(url)
        if not fetched or [await judge(hop) for hop, _ in fetched.hops] != [
            reach for _, reach in fetched.hops
        ]:
            async with self._place_for(client, seconds, trace := trace or Trace()):
                fetched = await self._follow(url, client, judge, trace, keep=max_age > 0)
        return fetched.hops[-1][0], fetched.page

    async def read_file(
        self,
        client: Hashable,
        load: Callable[[], tuple[bytes, str]],
        *,
        seconds: float | None = None,
        trace: Trace | None = None,
    ) -> Prepared:
        """`load` gives its content and name, and may block. It is cached by content, so an edit is seen."""
        # Files queue apart, so that slow sites and many files do not use up each other's time.
        async with self._place_for((client, "files"), seconds, trace := trace or Trace()):
            trace.was_sent = True
            body, name = await asyncio.to_thread(load)
            digest = (await asyncio.to_thread(hashlib.sha256, body)).digest()
            if fetched := self._files.get((name, digest)):
                return fetched.page
            page = await self._prepare(client, body, "", name)
        if isinstance(page, Refresh):
            raise SidecarError("redirected", "The file only redirects to another.", "Open that one.")
        self._files.put((name, digest), Fetched(page))
        return page

    async def aclose(self) -> None:
        if self._http is not None:
            await self._network.run(self._http.aclose())

    @asynccontextmanager
    async def _place_for(self, client: Hashable, seconds: float | None, trace: Trace) -> AsyncIterator[None]:
        seconds = seconds or _PAGE_SECONDS
        places = self._places.setdefault(client, asyncio.Semaphore(_PAGES_AT_ONCE))
        with anyio.move_on_after(seconds) as clock:
            async with places:
                yield
        if clock.cancelled_caught:
            message = (
                f"Reading the page timed out after {seconds:g} s."
                if trace.was_sent
                else f"The page was not requested: other pages or a slow connection took the {seconds:g} s."
            )
            raise SidecarError("timeout", message, "Try again later.")

    async def _follow(
        self, first_url: str, client: Hashable, judge: JudgeHop, trace: Trace, *, keep: bool
    ) -> Fetched:
        chain = await self._network.run(self._new_chain())
        url, hops = first_url, list[tuple[str, Reach]]()
        for _ in range(_MAX_REDIRECTS + 1):
            reach = await judge(url)
            hops.append((url, reach))
            gate = Gate(self._network, partial(_check_unchanged, judge, reach), time.monotonic())
            reply: Download | Redirect = await self._network.run(
                chain.download(url, reach, partial(_before_sending, gate, url, trace))
            )
            if isinstance(reply, Redirect):
                url = reply.url
                continue
            page = await self._prepare(client, reply.body, reply.content_type, url)
            if isinstance(page, Refresh):
                url = redirect_target(url, page.url)
                continue
            fetched = Fetched(page, tuple(hops))
            self._pages.pop(url, None)  # A copy under its last address would now be the older one.
            if keep and reply.may_keep:
                self._pages.put(first_url, fetched)
            return fetched
        raise SidecarError("redirected", f"The page redirects more than {_MAX_REDIRECTS} times.")

    async def _prepare(
        self, client: Hashable, body: bytes, content_type: str, name: str
    ) -> Prepared | Refresh:
        """The pool belongs to the network loop."""
        return await self._network.run(
            self._workers.run(client, prepare, body, content_type, name, seconds=_PAGE_SECONDS)
        )

    async def _new_chain(self) -> "Chain":
        """It runs on the network loop, so that importing the HTTP library holds no client up."""
        from sidecar.fetch.download import Chain
        from sidecar.net.http import Http

        self._workers.warm(*WEB_MODULES, prepare.__module__)
        self._http = self._http or Http()
        return Chain(self._http)


async def _before_sending(gate: Gate[str], url: str, trace: Trace) -> None:
    await gate.pass_through(url)
    trace.was_sent = True


async def _check_unchanged(judge: JudgeHop, reach: Reach, url: str) -> None:
    if await judge(url) != reach:
        raise SidecarError(
            "not_permitted", "The sandbox or [network] changed while the page was being opened.", "Try again."
        )
