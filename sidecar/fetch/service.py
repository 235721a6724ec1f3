"""The main loop's side of a fetch: its deadline, its redirects, the cache, and reading what came."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

import anyio

from sidecar.documents.formats import WEB_MODULES, Refresh
from sidecar.documents.ranking import Prepared, prepare
from sidecar.documents.workers import Workers
from sidecar.fetch.address import redirect_target
from sidecar.fetch.cache import Fetched, PageCache
from sidecar.fetch.hop import Download, Reach, Redirect
from sidecar.fetch.sharing import FairShare
from sidecar.offload import WorkerLoop
from sidecar.permissions.gate import Gate
from sidecar.protocol.errors import SidecarError

if TYPE_CHECKING:
    from sidecar.fetch.download import Chain
    from sidecar.net.http import Http

# Reads the permissions afresh. It raises if an address may not be opened, and else says what it may reach.
JudgeHop = Callable[[str], Awaitable[Reach]]

_PAGE_SECONDS = 20
_MAX_REDIRECTS = 5
_FILE_CACHE_SECONDS = 3600


class Fetcher:
    def __init__(self, network: WorkerLoop, workers: Workers) -> None:
        self._network = network
        self._workers = workers
        self._share = FairShare()
        self._cache = PageCache()
        self._http: Http | None = None

    async def fetch(
        self, url: str, client: Hashable, judge: JudgeHop, *, max_age: float, seconds: float | None = None
    ) -> tuple[str, Prepared]:
        """The last address, and its page. A cached page is given only if each hop is still allowed."""
        fetched = self._cache.get(url, max_age)
        if not fetched or [await judge(hop) for hop, _ in fetched.hops] != [
            reach for _, reach in fetched.hops
        ]:
            async with self._place_for(client, seconds):
                fetched = await self._follow(url, client, judge, keep=max_age > 0)
        return fetched.hops[-1][0], fetched.page

    async def read_file(
        self, client: Hashable, load: Callable[[], tuple[bytes, str]], *, seconds: float | None = None
    ) -> Prepared:
        """`load` gives its content and name, and may block. It is cached by content, so an edit is seen."""
        async with self._place_for(client, seconds):
            body, name = await asyncio.to_thread(load)
            digest = (await asyncio.to_thread(hashlib.sha256, body)).digest()
            if fetched := self._cache.get((name, digest), _FILE_CACHE_SECONDS):
                return fetched.page
            page = await self._prepare(client, body, "", name)
        if isinstance(page, Refresh):
            raise SidecarError("redirected", "The file only redirects to another.", "Open that one.")
        self._cache.put((name, digest), Fetched(page))
        return page

    async def aclose(self) -> None:
        if self._http is not None:
            await self._network.run(self._http.aclose())

    @asynccontextmanager
    async def _place_for(self, client: Hashable, seconds: float | None) -> AsyncIterator[None]:
        seconds = seconds or _PAGE_SECONDS
        with anyio.move_on_after(seconds) as clock:
            async with self._share.place_for(client):
                yield
        if clock.cancelled_caught:
            raise SidecarError(
                "timeout", f"Reading the page timed out after {seconds:g} s.", "Try again later."
            )

    async def _follow(self, first_url: str, client: Hashable, judge: JudgeHop, *, keep: bool) -> Fetched:
        chain = await self._network.run(self._new_chain())
        url, hops = first_url, list[tuple[str, Reach]]()
        for _ in range(_MAX_REDIRECTS + 1):
            reach = await judge(url)
            hops.append((url, reach))
            gate = Gate(self._network, partial(_check_unchanged, judge, reach), time.monotonic())
            reply: Download | Redirect = await self._network.run(
                chain.download(url, reach, partial(gate.pass_through, url))
            )
            if isinstance(reply, Redirect):
                url = reply.url
                continue
            page = await self._prepare(client, reply.body, reply.content_type, url)
            if isinstance(page, Refresh):
                url = redirect_target(url, page.url)
                continue
            fetched = Fetched(page, tuple(hops))
            if keep and reply.may_keep:
                self._cache.put(first_url, fetched)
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


async def _check_unchanged(judge: JudgeHop, reach: Reach, url: str) -> None:
    if await judge(url) != reach:
        raise SidecarError(
            "not_permitted", "The sandbox or [network] changed while the page was being opened.", "Try again."
        )
