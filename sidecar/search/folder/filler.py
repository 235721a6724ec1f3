"""Having the embedder make one folder's vectors in the background, once its words are indexed."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from sidecar.embedding.embedder import Embedder
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Vectors
from sidecar.search.folder.index import Index
from sidecar.search.folder.vectors import add_vectors

_REST_SECONDS = 60  # After a failure. Or each search would start a process that crashes again.


class Filler:
    """Lives on the network loop. `indexed` gives the folder's index once no file is being added to it."""

    def __init__(
        self, embedder: Embedder, indexed: Callable[[], Awaitable[Index]], on_progress: Callable[[], object]
    ) -> None:
        self.progress: Vectors | None = None
        self.failure: SidecarError | None = None
        self._embedder = embedder
        self._indexed = indexed
        self._on_progress = on_progress
        self._model: Path | None = None
        self._is_behind = False
        self._rests_until = 0.0
        self._task: asyncio.Task[None] | None = None

    def use(self, model: Path | None, *, starts: bool = False) -> None:
        """Work with another model stops after its present batch."""
        if model != self._model:
            self._model, self._rests_until, self.failure = model, 0.0, None
            if starts:
                self.catch_up()

    def catch_up(self) -> None:
        self._is_behind = True
        if self._model and not self.progress and time.monotonic() >= self._rests_until:
            self.progress, self.failure = Vectors(done=0, total=0), None
            self._task = asyncio.create_task(self._fill())

    async def aclose(self) -> None:
        self._model = None
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _fill(self) -> None:
        try:
            while self._is_behind:
                self._on_progress()
                index = await self._indexed()
                if not self._model:
                    break
                self._is_behind = False
                self.progress = await self._embedder.work(self, self._model, add_vectors, index)
                self._is_behind |= self.progress.done < self.progress.total
        except SidecarError as error:
            self.failure, self._rests_until = error.restated(), time.monotonic() + _REST_SECONDS
        finally:
            self.progress = None
        self._on_progress()
