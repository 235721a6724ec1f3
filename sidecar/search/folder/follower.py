"""Keeping one folder's index up to date in the background, for all the searches that want it."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio

from sidecar.embedding.embedder import Embedder
from sidecar.offload import Threads
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Indexing, RankedBy, SkippedFiles
from sidecar.providers.base import Hit, Query
from sidecar.search.folder.filler import Filler
from sidecar.search.folder.index import Index, Survey, add_files
from sidecar.search.folder.index_files import Scope, TemporaryIndexDir, renew_lease
from sidecar.search.folder.ranking import search, search_with_meaning
from sidecar.search.folder.tree import SUFFIXES, File, Skipped
from sidecar.workers.pool import Workers

# A search waits for indexing until that has run this long, and later ones wait only briefly.
_PATIENCE_SECONDS = 5.0
_BRIEF_WAIT_SECONDS = 1.0
_DEADLINE_SHARE = 0.7  # The rest of a search's time is kept for the query itself.
_PROGRESS_SECONDS = 1.0

# A batch is one job for a worker and one transaction, and so the most work that a killed process loses.
_BATCH_BYTES = 2 << 20
_BATCH_FILES = 200
_BATCH_SECONDS = 60
_SECONDS_PER_MIB = 10


class Ranking(NamedTuple):
    hits: list[Hit]
    ranked_by: RankedBy = "words"
    embedder_error: SidecarError | None = None


class Follower:
    """Lives on the network loop. Each folder has its own threads, so a slow one delays no other."""

    def __init__(
        self,
        scope: Scope,
        index_dir: Path,
        workers: Workers,
        embedder: Embedder,
        on_progress: Callable[[], object],
    ) -> None:
        self.skipped: list[SkippedFiles] = []
        self.files: int | None = None  # As of the last whole pass.
        self.index: Index | None = None  # As of the last search.
        self.filler = Filler(embedder, self._once_indexed, on_progress)
        self._embedder = embedder
        self._index_in = partial(Index.of, *scope)
        self._index_dir = index_dir
        self._scratch: TemporaryIndexDir | None = None
        self._workers = workers
        self._on_progress = on_progress
        self._surveys = Threads("folder", 1)
        self._queries = Threads("folder", 1)
        self._scrubs = Threads("folder", 1)
        self._progress = Indexing(done=0, total=0)
        self._skipped_by_walk: list[Skipped] = []
        self._began = self._announced = 0.0
        self._rebuilds = 0
        self._is_damaged = self._is_closed = False
        self._next: asyncio.Future[SidecarError | None] | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def backlog(self) -> Indexing | None:
        progress = self._progress
        return progress if self.is_busy and progress.done < progress.total else None

    async def search(
        self, query: Query, model: Path | None, *, is_draft: bool
    ) -> tuple[Ranking, Indexing | None]:
        """The hits, and the progress if they come from only part of the folder. `model` is the embedder."""
        self.filler.use(model)
        if is_draft:
            await self._queries.run(self._renew_lease)
        indexing = await self._catch_up()
        rebuilds = self._rebuilds
        try:
            return await self._look_up(query, model), indexing
        except SidecarError:
            self._is_damaged |= rebuilds == self._rebuilds  # Unless another search has had it rebuilt.
            indexing = await self._catch_up()
            return await self._look_up(query, model), indexing

    async def aclose(self) -> None:
        """Searches that still wait will fail. The work that is done stays in the index."""
        self._is_closed = True
        await self.filler.aclose()
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        for threads in (self._surveys, self._queries, self._scrubs):
            threads.close()
        if self._scratch:
            self._scratch.erase()

    def _renew_lease(self) -> None:
        index = self._index_in(self._index_dir)
        renew_lease(index.path, index.folder)

    def _check_open(self) -> None:
        if self._is_closed:
            raise SidecarError(
                "not_configured",
                "The folder was removed or changed while the search was running.",
                "Search again.",
            )

    async def _catch_up(self) -> Indexing | None:
        """Waits for a pass that begins after this call, so that a search sees every edit made before it.

        All the searches that arrive during one pass share the next.
        """
        self._check_open()
        ending = self._next = self._next or asyncio.get_running_loop().create_future()
        if not self.is_busy:
            self._began = self._announced = time.monotonic()
            self._task = asyncio.create_task(self._follow())
        patience = max(_BRIEF_WAIT_SECONDS, self._began + _PATIENCE_SECONDS - time.monotonic())
        with anyio.move_on_after(
            _DEADLINE_SHARE * (anyio.current_effective_deadline() - anyio.current_time())
        ):
            await asyncio.wait([ending], timeout=patience)
            while self.is_busy and not (ending.done() or self.backlog):  # Only the look for changes is left.
                await asyncio.wait([ending], timeout=_BRIEF_WAIT_SECONDS)
        self._check_open()
        if not ending.done():
            return self._progress
        if error := ending.result():
            raise error.restated()  # A copy, as other searches share it.
        return None

    async def _look_up(self, query: Query, model: Path | None) -> Ranking:
        index = self.index = await self._queries.run(self._index_in, self._index_dir)
        self.skipped = await self._queries.run(index.skipped, self._skipped_by_walk)
        if model is None:
            return Ranking(await self._queries.run(search, index, query))
        try:
            hits, ranked_by, is_behind = await self._embedder.ask(model, search_with_meaning, index, query)
        except SidecarError as error:
            if error.reason == "storage":
                raise
            if error.reason == "timeout":
                self.filler.catch_up()
            return Ranking(await self._queries.run(search, index, query), "words", error.restated())
        if is_behind:
            self.filler.catch_up()
        return Ranking(hits, ranked_by, self.filler.failure)

    async def _once_indexed(self) -> Index:
        while self._task and self.is_busy:
            await asyncio.wait([self._task])
        return await self._surveys.run(self._index_in, self._index_dir)

    async def _follow(self) -> None:
        before = self.skipped, self.files
        while ending := self._next:
            self._next = None
            try:
                await self._pass_with_repairs()
            except SidecarError as error:
                ending.set_result(error)
            except Exception as error:  # A bug is raised in the searches that wait.
                ending.set_exception(error)
            else:
                ending.set_result(None)
        if self._announced > self._began or (self.skipped, self.files) != before:
            self._on_progress()

    async def _pass_with_repairs(self) -> None:
        """A failing index is built again, and then in a temporary folder, as the cache may be read-only."""
        has_rebuilt = False
        while True:
            try:
                return await self._pass()
            except SidecarError as error:
                if error.reason != "storage" or (has_rebuilt and self._scratch):
                    raise
                if has_rebuilt:
                    try:
                        self._scratch = TemporaryIndexDir()
                    except OSError:
                        raise error from None
                    self._index_dir = self._scratch.path
                self._is_damaged = has_rebuilt = True

    async def _pass(self) -> None:
        index = await self._surveys.run(self._index_in, self._index_dir)
        if self._is_damaged:
            self._is_damaged = False
            self._rebuilds += 1
            await self._surveys.run(index.discard)
        survey = await self._read_changes(index)
        if survey.stale and await self._surveys.run(index.file_count) < survey.total:
            survey = await self._read_changes(index)  # The index was deleted meanwhile.
        # A large index takes seconds to scrub, and can be searched meanwhile.
        await asyncio.wait([self._scrubs.run(_try_to_scrub, index)], timeout=_BRIEF_WAIT_SECONDS)
        self.skipped = await self._surveys.run(index.skipped, survey.skipped)
        is_all_skipped = survey.total + len(survey.skipped) == sum(group.count for group in self.skipped)
        if is_all_skipped and not await self._surveys.run(index.has_passages):  # Some are skipped in part.
            self.files = 0
            raise _no_documents(index.folder, self.skipped)
        self.files = survey.total

    async def _read_changes(self, index: Index) -> Survey:
        survey = await self._surveys.run(index.survey)
        self._skipped_by_walk = survey.skipped
        self._progress = Indexing(done=survey.total - len(survey.stale), total=survey.total)
        batches = _batches(survey.stale)

        async def work() -> None:
            for batch in batches:
                await self._add(index, batch)
                self._advance(len(batch))

        lanes = [work() for _ in range(self._workers.per_client)]
        for failure in await asyncio.gather(*lanes, return_exceptions=True):
            if failure:
                raise failure
        return survey

    async def _add(self, index: Index, batch: list[File]) -> None:
        """If a worker crashes or hangs, the files are tried one by one, to find the one that is to blame."""
        seconds = _BATCH_SECONDS + _SECONDS_PER_MIB * (sum(file.size for file in batch) >> 20)
        try:
            await self._workers.run(self, add_files, index, batch, seconds=seconds)
        except SidecarError as error:
            if error.reason in ("storage", "internal"):
                raise
            if len(batch) == 1:
                await self._surveys.run(index.give_up_on, batch[0], error.message)
                return
            for file in batch:
                await self._add(index, [file])

    def _advance(self, files: int) -> None:
        self._progress = Indexing(done=self._progress.done + files, total=self._progress.total)
        if (now := time.monotonic()) - self._announced > _PROGRESS_SECONDS:
            self._announced = now
            self._on_progress()


def _try_to_scrub(index: Index) -> None:
    with suppress(SidecarError):  # Every pass tries again.
        index.scrub()


def _batches(stale: list[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for file in stale:
        if batch and (size + file.size > _BATCH_BYTES or len(batch) == _BATCH_FILES):
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += file.size
    if batch:
        yield batch


def _no_documents(folder: Path, skipped: list[SkippedFiles]) -> SidecarError:
    """Nothing was searched, which must not read as nothing found."""
    return SidecarError(
        "invalid_config",
        " ".join([f"The folder {folder} holds no document that Sidecar can read.", *map(str, skipped)]),
        f"Check the provider's path and `exclude`, and any .gitignore there. Files such as "
        f"{', '.join(SUFFIXES)} are read.",
    )
