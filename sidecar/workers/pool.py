"""A pool of reused processes that call functions: readers, indexers, the renderer and the checker.

A hostile page can keep a parser busy for an hour, and only a process can be killed. The standard pools and
anyio's unpickle what a worker sends back, hand it the daemon's keys, and know nothing of clients.
"""

import asyncio
import pickle
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, TypeVar, TypeVarTuple, cast, get_type_hints
from weakref import WeakValueDictionary

import msgspec

from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line
from sidecar.workers import pool_worker
from sidecar.workers.pool_worker import REINSTALL_FIX, JobReply
from sidecar.workers.process import Process

T = TypeVar("T")
Args = TypeVarTuple("Args")

_START_SECONDS = 60


class Workers:
    """An instance belongs to the event loop that first uses it.

    A client's jobs queue behind its own, `per_client` at a time, so they leave the rest of the pool's `size`
    processes to other clients. A process starts only when a job finds none idle, and it keeps its
    state between jobs. So a pool of one holds a model that its function loads through `functools.cache`.
    """

    def __init__(
        self,
        *,
        per_client: int = 2,
        size: int = 16,
        memory_mib: int = 1024,
        idle_seconds: float = 120,
        low_priority: bool = False,
    ) -> None:
        self.per_client = per_client
        self._memory_mib = memory_mib
        self._idle_seconds = idle_seconds
        self._low_priority = low_priority
        self._slots = asyncio.Semaphore(size)
        self._client_slots: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._alive: set[_Worker] = set()
        self._idle: dict[_Worker, asyncio.TimerHandle] = {}
        self._is_closed = False

    async def run(self, client: Hashable, function: Callable[[*Args], T], *args: *Args, seconds: float) -> T:
        """Call a module-level function in a worker, and return its result or raise its SidecarError.

        The result is decoded as the function's return annotation, which must be a type that msgspec reads.
        `seconds` does not count the wait for a process. Cancelling kills the worker.
        The reason `internal` means that the job is not to blame.
        """
        client_slots = self._client_slots.setdefault(client, asyncio.Semaphore(self.per_client))
        async with client_slots, self._slots:
            job = pickle.dumps((function, args, seconds))
            worker = self._take()
            try:
                reply = await self._ask(worker, job, _decoder(function), seconds)
            except BaseException:
                worker.kill()
                raise
            if reply.is_last:
                worker.kill()
            else:
                self._rest(worker)
        if failure := reply.failure:
            fix = failure.fix and clean_line(failure.fix)
            raise SidecarError(failure.reason, clean_line(failure.message), fix)
        return cast(T, reply.result)

    def warm(self, *modules: str) -> None:
        """Start a worker unless one is idle, and have it import `modules` while the caller downloads."""
        if not self._idle and not self._is_closed:
            self._rest(self._start(*modules))

    async def aclose(self) -> None:
        self._is_closed = True
        for worker in self._alive:
            worker.kill()
        await asyncio.gather(*(worker.life for worker in self._alive))

    async def _ask(
        self, worker: "_Worker", job: bytes, decoder: "msgspec.msgpack.Decoder[Any]", seconds: float
    ) -> JobReply[Any]:
        await worker.ready()
        worker.send(job)
        try:
            async with asyncio.timeout(seconds):
                reply: JobReply[Any] = decoder.decode(await worker.receive())
                return reply
        except TimeoutError:
            raise SidecarError("timeout", f"Reading it took longer than {seconds:g} s.") from None
        except (EOFError, msgspec.DecodeError) as error:
            raise SidecarError(
                "bad_reply",
                f"The reader crashed: the file is broken, or needs over {self._memory_mib} MiB of memory.",
            ) from error

    def _take(self) -> "_Worker":
        if self._is_closed:
            raise RuntimeError("The pool is closed.")
        if not self._idle:
            return self._start()
        worker, timer = self._idle.popitem()  # Taking the newest lets the others time out.
        timer.cancel()
        return worker

    def _start(self, *modules: str) -> "_Worker":
        worker = _Worker(
            pool_worker.__name__, str(self._memory_mib), *modules, low_priority=self._low_priority
        )
        self._alive.add(worker)
        worker.life.add_done_callback(lambda _: self._forget(worker))
        return worker

    def _rest(self, worker: "_Worker") -> None:
        if worker in self._alive:
            self._idle[worker] = asyncio.get_running_loop().call_later(
                self._idle_seconds, self._retire, worker
            )

    def _retire(self, worker: "_Worker") -> None:
        del self._idle[worker]
        worker.kill()

    def _forget(self, worker: "_Worker") -> None:
        self._alive.remove(worker)
        if timer := self._idle.pop(worker, None):
            timer.cancel()


class _Worker(Process):
    _is_ready = False

    async def ready(self) -> None:
        """A process that ends before its first message has not seen the job, which is then not to blame."""
        if self._is_ready:
            return
        try:
            async with asyncio.timeout(_START_SECONDS):
                await self.receive()
        except (EOFError, TimeoutError):
            raise SidecarError("internal", "A process to read it could not start.", REINSTALL_FIX) from None
        except OSError as error:
            raise SidecarError("internal", f"A process to read it could not start: {error}.") from None
        self._is_ready = True


@cache
def _decoder(function: Callable[..., object]) -> "msgspec.msgpack.Decoder[Any]":
    return msgspec.msgpack.Decoder(JobReply[get_type_hints(function)["return"]])  # type: ignore[misc]
