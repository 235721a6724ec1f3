"""The main loop's side of a fetch: the deadline, and the rule for redirects."""

from collections.abc import Awaitable, Callable

import anyio

from sidecar.fetch.download import Download, download
from sidecar.fetch.reading import Article, read_article
from sidecar.offload import WorkerLoop
from sidecar.protocol.errors import SidecarError

_PAGE_SECONDS = 20
_MAX_REDIRECTS = 5
_PAGES_READ_AT_ONCE = 4


class Fetcher:
    def __init__(self, network: WorkerLoop) -> None:
        self._network = network
        self._readers = anyio.Semaphore(_PAGES_READ_AT_ONCE)

    async def fetch(
        self, url: str, *, sandbox: bool, check_hop: Callable[[str], Awaitable[bool]]
    ) -> tuple[str, Article]:
        """The last address, and its text. `check_hop` refuses a redirect, or says if the sandbox is on."""
        with anyio.move_on_after(_PAGE_SECONDS):
            for _ in range(_MAX_REDIRECTS + 1):
                reply = await self._network.run(download(url, sandbox=sandbox))
                if isinstance(reply, Download):
                    async with self._readers:
                        return url, await read_article(reply)
                url = reply.url
                sandbox = await check_hop(url) or sandbox
            raise SidecarError("redirected", f"The page redirects more than {_MAX_REDIRECTS} times.")
        raise SidecarError(
            "timeout", f"The page had not been read after {_PAGE_SECONDS} s.", "Try again later."
        )
