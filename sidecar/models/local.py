"""A GGUF file as a model: loaded on first use, restarted after a crash, and unloaded when idle."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path

from sidecar.models.base import OnText, OnThinking, Prompt, Reply, Sampling, Traits
from sidecar.models.failures import bad_model_file, missing_extra, no_model_file, require_substance
from sidecar.models.jobs import Job, Load, Report
from sidecar.models.process import WorkerProcess
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import ModelState

IDLE_SECONDS = 600.0


def check_runnable(path: Path) -> None:
    """The checks that need no running llama.cpp."""
    check_gguf(path)
    check_local_extra()


def check_local_extra() -> None:
    if not find_spec("llama_cpp"):
        raise missing_extra()


def check_gguf(path: Path) -> None:
    try:
        if not path.is_file():
            raise no_model_file(str(path))
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise bad_model_file(str(path), "it is not a GGUF file")
    except OSError as error:
        raise bad_model_file(str(path), str(error.strerror)) from None


class LocalModel:
    def __init__(
        self,
        load: Load,
        on_change: Callable[[], None],
        *,
        sampling: Sampling | None = None,
        idle_seconds: float = IDLE_SECONDS,
    ) -> None:
        self._load = load
        self._on_change = on_change
        self._sampling = sampling or Sampling()
        self._idle_seconds = idle_seconds
        self._one_at_a_time = asyncio.Lock()
        self._process: WorkerProcess | None = None
        self._unloading: asyncio.TimerHandle | None = None
        self._is_unloaded = False

    @property
    def state(self) -> ModelState:
        if not self._process or self._is_unloaded:
            return "idle"
        return "failed" if self._process.failure else "ready" if self._process.traits else "loading"

    @property
    def failure(self) -> SidecarError | None:
        return self._process.failure if self._process and not self._is_unloaded else None

    async def traits(self) -> Traits:
        if self.state == "ready" and self._process:
            return await self._process.loaded()
        async with self._turn() as process:
            return await process.loaded()

    async def count(self, prompt: Prompt) -> int:
        return (await self._run(Job(0, "count", prompt))).count

    async def weigh(self, prompt: Prompt, words: Sequence[str]) -> Sequence[float]:
        return (await self._run(Job(0, "weigh", prompt, tuple(words)))).shares

    async def write(
        self, prompt: Prompt, on_text: OnText | None = None, on_thinking: OnThinking | None = None
    ) -> Reply:
        prompt = prompt if prompt.is_short_step else self._sampling.applied_to(prompt)

        def pass_on(report: Report) -> None:
            if report.thought and on_thinking:
                on_thinking(report.thought)
            if report.text and on_text:
                on_text(report.text)

        reply = (await self._run(Job(0, "write", prompt), pass_on)).reply
        assert reply
        return require_substance(reply)

    def anticipate(self, prompt: Prompt) -> None:
        if self._process and self.state == "ready" and not self._one_at_a_time.locked():
            self._process.post(Job(0, "read", prompt))

    async def aclose(self) -> None:
        self._unload()
        if self._process:
            await self._process.ended()

    async def _run(self, job: Job, on_report: Callable[[Report], None] | None = None) -> Report:
        async with self._turn() as process:
            return await process.run(job, on_report)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[WorkerProcess]:
        async with self._one_at_a_time:
            if self._process and self._process.failure:
                await self._process.ended()
            if not self._process or self._process.failure:
                check_runnable(Path(self._load.path))
                self._process, self._is_unloaded = WorkerProcess(self._load, self._on_change), False
                self._on_change()
            if self._unloading:
                self._unloading.cancel()
            try:
                yield self._process
            finally:
                self._unloading = asyncio.get_running_loop().call_later(self._idle_seconds, self._unload)

    def _unload(self) -> None:
        if self._unloading:
            self._unloading.cancel()
        if self._process and not self._process.failure:
            self._is_unloaded = True
            self._process.stop()
