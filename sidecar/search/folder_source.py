"""Asking a folder provider, in a thread."""

import threading
from pathlib import Path
from typing import get_args

import msgspec

from sidecar.offload import Threads
from sidecar.protocol.search import FilterName
from sidecar.providers.base import Hit, Query
from sidecar.search.attempt import Attempt
from sidecar.search.cache import Found
from sidecar.search.cleaning import clean_hits

_FOLDER_THREADS = 4


class FolderSource:
    def __init__(self, index_dir: Path) -> None:
        self._index_dir = index_dir
        self._threads = Threads("folder", _FOLDER_THREADS)

    async def ask(self, attempt: Attempt, folder: Path, query: Query) -> Found:
        """Nobody waits for a cancelled search: its thread stops by itself, at its next look at the flag."""
        cancelled = threading.Event()

        def search() -> list[Hit]:
            from sidecar.search.folder import search_folder

            attempt.sent = True
            return search_folder(folder, self._index_dir, query, cancelled)

        try:
            hits = await self._threads.run(search)
        finally:
            cancelled.set()
        asked_for = msgspec.to_builtins(query.filters)
        ignored = tuple(name for name in get_args(FilterName) if name in asked_for)
        return Found(clean_hits(hits, attempt.target.provider, query), ignored)

    def close(self) -> None:
        self._threads.close()
