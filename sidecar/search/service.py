"""The main loop's side of search."""

import asyncio
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys
from sidecar.config.provider import Provider
from sidecar.config.snapshot import Config
from sidecar.embedding.embedder import Embedder
from sidecar.embedding.model import Gist
from sidecar.offload import WorkerLoop
from sidecar.permissions.gate import Gate
from sidecar.permissions.rights import ReadRights, Rights
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import DEFAULT_COUNT, Filters, SearchResult
from sidecar.providers.base import Query
from sidecar.search.folder_source import FolderSource, FolderState
from sidecar.search.lineup import check_may_be_asked, plan_search
from sidecar.search.plan import Plan, Target
from sidecar.workers.pool import Workers

if TYPE_CHECKING:
    from sidecar.search.engine import SearchEngine

_INDEXERS_PER_FOLDER = min(4, os.cpu_count() or 1)


class Searcher:
    def __init__(
        self,
        files: ConfigFiles,
        keys: Keys,
        network: WorkerLoop,
        index_dir: Path,
        on_indexing: Callable[[], None],
    ) -> None:
        """`on_indexing` is called on this loop when there is news for `folder_state`."""
        self._files = files
        self._keys = keys
        self._network = network
        loop = asyncio.get_running_loop()
        # Not the pool that reads pages, which many folders would fill. One folder takes at most half of it.
        self._indexers = Workers(per_client=_INDEXERS_PER_FOLDER, size=2 * _INDEXERS_PER_FOLDER)
        self._embedder = Embedder()
        self._folders = FolderSource(
            index_dir, self._indexers, self._embedder, lambda: loop.call_soon_threadsafe(on_indexing)
        )
        self._reviewing = asyncio.Lock()
        self._may_have_changed = asyncio.Event()
        self._engine: SearchEngine | None = None

    async def plan(
        self, text: str, rights: Rights, *, count: int = DEFAULT_COUNT, draft: Target | None = None
    ) -> Plan:
        query = Query(text=text, count=count, filters=rights.settings.filters or Filters())
        plan = None
        try:
            return (plan := await plan_search(query, rights, draft, self._keys))
        finally:
            if plan is None or len(plan.targets) < len(plan.lineup):  # Perhaps a folder has gone.
                self.review_folders()

    async def run(self, plan: Plan, read_rights: ReadRights, agreed: Collection[str]) -> SearchResult:
        """`agreed` are the origins that the user has allowed for this search alone."""

        async def judge(target: Target) -> None:
            check_may_be_asked(target, await read_rights(), agreed)

        return await self._network.run(self._search(plan, Gate(self._network, judge, plan.judged_at)))

    def folder_state(self, provider: Provider) -> FolderState:
        return self._folders.state_of(provider)

    @property
    def is_making_vectors(self) -> bool:
        return self._folders.is_making_vectors

    async def closeness(self, config: Config, query: str, gists: Sequence[Gist]) -> dict[int, float]:
        """How close each text is to the query in meaning, by its index. Raises if the embedder fails.

        Give the best by words first: of those that no folder has a vector for, only the first are compared.
        """
        if (model := config.user.embedder) is None:
            return {}
        return await self._network.run(self._folders.closeness(model, query, gists))

    async def try_embedder(self, model: Path) -> None:
        await self._network.run(self._embedder.check(model))

    def review_folders(self) -> None:
        self._may_have_changed.set()

    async def follow_folders(self) -> None:
        """Keeps the indexes in step with the config file, whoever changes it, until it is cancelled."""
        while True:
            await self.erase_unwanted_indexes()
            await self._may_have_changed.wait()
            self._may_have_changed.clear()

    async def erase_unwanted_indexes(self) -> None:
        async with self._reviewing:  # Or an older reading of the file could be applied last.
            with suppress(SidecarError):  # A broken file does not mean that no folder is wanted.
                config, _ = await self._files.settled()
                await self._network.run(self._folders.keep_only(list(config.user.providers.values())))
                await self._network.run(self._folders.use_embedder(config.user.embedder))

    async def aclose(self) -> None:
        if self._engine is not None:
            await self._network.run(self._engine.aclose())
        await self._network.run(self._indexers.aclose())
        await self._network.run(self._embedder.aclose())

    async def _search(self, plan: Plan, gate: Gate[Target]) -> SearchResult:
        if self._engine is None:  # Loaded over there, so that importing an HTTP library holds nobody up.
            from sidecar.search.engine import SearchEngine

            self._engine = SearchEngine(self._folders)
        return await self._engine.search(plan, gate)
