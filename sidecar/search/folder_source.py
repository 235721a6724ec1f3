"""Asking a folder provider. A search waits a little for the index, and says so if it is not complete."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import msgspec

from sidecar.config.provider import Provider
from sidecar.documents.workers import Workers
from sidecar.protocol.search import FilterName, Indexing, SkippedFiles
from sidecar.providers.base import Query
from sidecar.search.attempt import Attempt
from sidecar.search.cache import Found
from sidecar.search.cleaning import clean_hits

if TYPE_CHECKING:
    from sidecar.search.folder.follower import Follower

_MAX_IDLE_FOLDERS = 32


class FolderSource:
    """Lives on the network loop, except for `state_of`."""

    def __init__(self, index_dir: Path, workers: Workers, on_progress: Callable[[], object]) -> None:
        self._index_dir = index_dir
        self._workers = workers
        self._on_progress = on_progress
        self._followers: dict[tuple[Path | None, tuple[str, ...]], Follower] = {}

    async def ask(self, attempt: Attempt, folder: Path, query: Query) -> Found:
        """Indexing goes on if the search is cancelled."""
        provider = attempt.target.provider
        follower = await self._follower(folder, provider.exclude)
        attempt.sent = True
        hits, indexing = await follower.search(query)
        asked_for = msgspec.to_builtins(query.filters)
        ignored = tuple(name for name in get_args(FilterName) if name in asked_for)
        return Found(clean_hits(hits, provider, query), ignored, indexing, tuple(follower.skipped))

    def state_of(self, provider: Provider) -> tuple[Indexing | None, list[SkippedFiles]]:
        """What is known without touching the disk. It only reads finished values, so any thread may ask."""
        follower = self._followers.get((provider.path, provider.exclude))
        return (follower.backlog, follower.skipped) if follower else (None, [])

    async def stop(self, provider: Provider) -> None:
        if follower := self._followers.get((provider.path, provider.exclude)):
            await follower.stop()

    async def aclose(self) -> None:
        await asyncio.gather(*(follower.aclose() for follower in self._followers.values()))

    async def _follower(self, folder: Path, exclude: tuple[str, ...]) -> "Follower":
        from sidecar.search.folder.follower import Follower

        idle = [key for key, follower in self._followers.items() if not follower.is_busy]
        if len(idle) > _MAX_IDLE_FOLDERS:
            await self._followers.pop(idle[0]).aclose()
        follower = self._followers.pop((folder, exclude), None) or Follower(
            folder, exclude, self._index_dir, self._workers, self._on_progress
        )
        self._followers[folder, exclude] = follower  # The most recently used is last.
        return follower
