"""The daemon's side of the processes that run the embedding model."""

import asyncio
import os
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

import anyio

from sidecar.embedding.encoder import FILES, check_installed
from sidecar.embedding.model import Asking, try_in_worker
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.text import clean_line
from sidecar.workers.pool import Workers

T = TypeVar("T")
Args = TypeVarTuple("Args")

_MEMORY_MIB = 4096
_PATIENCE_SECONDS = 6.0  # Time enough to start a process, load the model and wait for a few other queries.
_DEADLINE_SHARE = 0.5  # The rest of a search's time is kept for ranking by words instead.
_STUCK_SECONDS = 120


class Embedder:
    """Lives on the network loop. Its methods raise SidecarError if the model is broken or late.

    Queries have their own processes, so none waits behind a folder's vectors.
    """

    def __init__(self) -> None:
        self._for_queries = Workers(per_client=2, size=2, memory_mib=_MEMORY_MIB, idle_seconds=900)
        self._for_folders = Workers(
            per_client=1, size=1, memory_mib=_MEMORY_MIB, idle_seconds=10, low_priority=True
        )
        self._jobs: set[asyncio.Task[Any]] = set()

    async def check(self, folder: Path) -> None:
        await self.ask(folder, try_in_worker, patience=_STUCK_SECONDS)

    async def ask(
        self,
        folder: Path,
        function: Callable[[Asking, *Args], T],
        *args: *Args,
        patience: float = _PATIENCE_SECONDS,
    ) -> T:
        """Calls `function` in a worker. It runs on if the caller leaves, or each keystroke would kill one."""
        check_runnable(folder)
        seconds = min(patience, _DEADLINE_SHARE * (anyio.current_effective_deadline() - anyio.current_time()))
        asking = Asking(folder, time.time() + seconds * _DEADLINE_SHARE)
        job = asyncio.create_task(
            self._for_queries.run(None, function, asking, *args, seconds=_STUCK_SECONDS)
        )
        self._jobs.add(job)
        job.add_done_callback(self._forget)
        await asyncio.wait([job], timeout=seconds)
        if not job.done():
            raise SidecarError("timeout", "The embedder did not answer in time.")
        with _blaming(folder):
            return job.result()

    async def work(
        self, client: Hashable, folder: Path, function: Callable[[Path, *Args], T], *args: *Args
    ) -> T:
        """Calls `function` at low priority, on one core. Clients take turns."""
        check_runnable(folder)
        with _blaming(folder):
            return await self._for_folders.run(client, function, folder, *args, seconds=_STUCK_SECONDS)

    async def aclose(self) -> None:
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
        await asyncio.gather(self._for_queries.aclose(), self._for_folders.aclose())

    def _forget(self, job: asyncio.Task[Any]) -> None:
        self._jobs.discard(job)
        if not job.cancelled():
            job.exception()  # Or asyncio would log that of a job whose caller has left.


def check_runnable(folder: Path) -> None:
    check_installed("embedder")
    if missing := [name for name in FILES if not os.path.isfile(folder / name)]:  # noqa: PTH113 (is_file can raise)
        raise _failure(f"has no {missing[0]} in {folder}")


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    try:
        yield
    except SidecarError as error:
        if error.reason == "storage":
            raise
        if error.reason == "model_failed":
            raise _failure(f"in {folder} could not be loaded: {error.message.rstrip('. ')}") from None
        raise _failure(f"in {folder} stopped without an answer") from None


def _failure(cause: str) -> SidecarError:
    message = clean_line(f"The embedder {cause}.", 500)
    return SidecarError("model_failed", message, remedy=Remedy("set_embedder"))
