"""Getting slow work off the main event loop."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, Self, TypeVar

if sys.platform == "win32":
    from asyncio import new_event_loop as new_event_loop
else:
    # uvloop holds the GIL during socket calls, so the two loops do not keep handing it to each other.
    from uvloop import new_event_loop as new_event_loop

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
        self._jobs: SimpleQueue[tuple[asyncio.Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        """Queue the call at once, so that calls keep the order in which they were made."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((future, partial(function, *args, **kwargs)))
        if self._started < self._size:
            self._started += 1
            threading.Thread(target=self._work, name=f"sidecar-{self._name}", daemon=True).start()
        return future

    def close(self) -> None:
        for _ in range(self._started):
            self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            _settle(*job)
            del job


class WorkerLoop:
    """A second event loop, in its own thread, for requests to search engines and sites."""

    def __init__(self) -> None:
        self._main = asyncio.get_running_loop()
        self._loop = new_event_loop()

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

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` over there. Cancelling the wait cancels the work."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    async def run_on_main(self, work: Coroutine[Any, Any, T]) -> T:
        """The other direction, for work over there that needs what the main loop owns."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._main))


def _settle(future: asyncio.Future[T], function: Callable[[], T]) -> None:
    """Call `function` in this thread, and hand what comes of it to the future's own."""
    if future.cancelled():
        return
    finish: Callable[[], object]
    try:
        finish = partial(future.set_result, function())
    except BaseException as error:
        finish = partial(future.set_exception, error)
    with suppress(RuntimeError):  # An abandoned call can outlast its loop.
        future.get_loop().call_soon_threadsafe(lambda: future.cancelled() or finish())
