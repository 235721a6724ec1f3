"""Asking a folder provider. A search waits a little for the index, and says so if it is not complete."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, get_args

import msgspec

from sidecar.config.provider import Provider
from sidecar.embedding.embedder import Embedder
from sidecar.embedding.model import Gist
from sidecar.protocol.search import FilterName, Indexing, SkippedFiles, Vectors
from sidecar.providers.base import Query
from sidecar.search.attempt import Attempt, Found
from sidecar.search.cleaning import clean_hits
from sidecar.search.folder.index_files import Scope, erase_abandoned, sweep
from sidecar.workers.pool import Workers

if TYPE_CHECKING:
    from sidecar.search.folder.follower import Follower

_MAX_IDLE_FOLDERS = 32


class FolderState(NamedTuple):
    indexing: Indexing | None
    skipped: list[SkippedFiles]
    files: int | None
    vectors: Vectors | None


class FolderSource:
    """Lives on the network loop, except for the methods that only describe a folder."""

    def __init__(
        self, index_dir: Path, workers: Workers, embedder: Embedder, on_progress: Callable[[], object]
    ) -> None:
        self._index_dir = index_dir
        self._workers = workers
        self._embedder = embedder
        self._on_progress = on_progress
        self._followers: dict[Scope, Follower] = {}
        self._saved: set[Scope] = set()
        self._has_swept = False

    async def ask(self, attempt: Attempt, folder: Path, query: Query, model: Path | None) -> Found:
        """Indexing goes on if the search is cancelled."""
        provider = attempt.target.provider
        scope, is_draft = Scope(folder, provider.exclude), attempt.target.is_draft
        if not is_draft:
            self._saved.add(scope)
        follower = await self._follower(scope)
        attempt.sent = True
        (hits, ranked_by, trouble), indexing = await follower.search(query, model, is_draft=is_draft)
        asked_for = msgspec.to_builtins(query.filters)
        ignored = tuple(name for name in get_args(FilterName) if name in asked_for)
        return Found(
            clean_hits(hits, provider, query),
            ignored,
            indexing,
            tuple(follower.skipped),
            ranked_by=ranked_by,
            vectors=follower.filler.progress,
            embedder_error=trouble,
        )

    def state_of(self, provider: Provider) -> FolderState:
        """What is known without touching the disk. It only reads finished values, so any thread may ask."""
        follower = self._followers.get(Scope(provider.path, provider.exclude)) if provider.path else None
        if follower is None:
            return FolderState(None, [], None, None)
        return FolderState(follower.backlog, follower.skipped, follower.files, follower.filler.progress)

    @property
    def is_making_vectors(self) -> bool:
        return any(follower.filler.progress for follower in list(self._followers.values()))

    async def closeness(self, model: Path, query: str, gists: Sequence[Gist]) -> dict[int, float]:
        from sidecar.search.folder.vectors import closeness_with_stored

        followers = [follower for scope, follower in self._followers.items() if scope in self._saved]
        indexes = [follower.index for follower in followers if follower.index]
        return await self._embedder.ask(model, closeness_with_stored, query, gists, indexes)

    async def use_embedder(self, model: Path | None) -> None:
        """A folder that is indexed already need not wait for its next search."""
        for follower in self._followers.values():
            follower.filler.use(model, starts=True)

    async def keep_only(self, providers: list[Provider]) -> None:
        """Stops and erases the index of each folder that was removed, has gone, or now excludes otherwise."""
        before = set(self._saved)  # What is searched from now on may be newer than `providers`.
        saved = await asyncio.to_thread(_scopes_on_disk, providers)
        if not self._has_swept:
            await asyncio.to_thread(erase_abandoned)
        elif saved == before:
            return
        changed = {scope.folder for scope in before - saved}
        for scope in self._followers.keys() - saved:
            if scope.folder in changed and (follower := self._followers.pop(scope, None)):
                await follower.aclose()
        self._saved = self._saved - before | saved
        await asyncio.to_thread(sweep, self._index_dir, set(self._saved), before)
        self._has_swept = True

    async def aclose(self) -> None:
        await asyncio.gather(*(follower.aclose() for follower in self._followers.values()))

    async def _follower(self, scope: Scope) -> "Follower":
        from sidecar.search.folder.follower import Follower

        idle = [key for key, follower in self._followers.items() if not follower.is_busy]
        if len(idle) > _MAX_IDLE_FOLDERS:
            await self._followers.pop(idle[0]).aclose()
        follower = self._followers.pop(scope, None) or Follower(
            scope, self._index_dir, self._workers, self._embedder, self._on_progress
        )
        self._followers[scope] = follower  # The most recently used is last.
        return follower


def _scopes_on_disk(providers: list[Provider]) -> set[Scope]:
    return {Scope(each.path, each.exclude) for each in providers if each.path and not each.missing_folder()}
