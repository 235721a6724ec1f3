"""Getting slow work off the main event loop."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, Self, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Threads:
    """A bounded, first-in, first-out pool for one kind of blocking call.

    Unlike the standard pools, its threads never delay the end of the process: a keyring may wait
    for ever on its unlock dialog. Cancelling drops a queued call, and abandons a running one.
    """

    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._size = size
        self._started = 0
        self._idle = threading.Semaphore(0)
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        """Queue the call at once, so that calls keep the order in which they were made."""
        future: Future[T] = Future()
        self._jobs.put((future, partial(function, *args, **kwargs)))
        if self._started < self._size and not self._idle.acquire(blocking=False):
            self._started += 1
            threading.Thread(target=self._work, name=f"sidecar-{self._name}", daemon=True).start()
        return asyncio.wrap_future(future)

    def close(self) -> None:
        for _ in range(self._started):
            self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            _settle(*job)
            del job
            self._idle.release()


def _settle(future: Future[T], function: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)


class WorkerLoop:
    """A second event loop, in its own thread, for all that concerns a remote host."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()

    @classmethod
    @asynccontextmanager
    async def start(cls) -> AsyncIterator[Self]:
        worker = cls()
        thread = threading.Thread(target=worker._loop.run_forever, name="sidecar-network", daemon=True)
        thread.start()
        try:
            yield worker
        finally:
            worker._loop.call_soon_threadsafe(worker._loop.stop)
            thread.join()
            worker._loop.close()

    def run(self, work: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
        """Run `work` over there. Cancelling the result cancels the work."""
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))
