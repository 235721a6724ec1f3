"""The daemon's end of a local model's process. Unlike a pool's, its jobs stream, and stop without a kill."""

import asyncio
import signal
from collections.abc import Callable

import msgspec

from sidecar.models.base import SILENCE_SECONDS, Traits
from sidecar.models.failures import bad_model_file, built_for_another_processor, went_silent
from sidecar.models.jobs import LOADING, Job, Load, Report
from sidecar.protocol.errors import SidecarError
from sidecar.workers.process import Process


class WorkerProcess:
    """Starts loading at once. `on_change` is called when it has loaded, and when it has ended."""

    def __init__(self, load: Load, on_change: Callable[[], None]) -> None:
        self.traits: Traits | None = None
        self.failure: SidecarError | None = None
        self._load = load
        self._on_change = on_change
        self._number = LOADING
        self._reports: asyncio.Queue[Report | None] = asyncio.Queue()
        self._settled = asyncio.Event()
        self._process = Process(
            "sidecar.models.worker",
            msgspec.json.encode(load).decode(),
            env={"GGML_NO_BACKTRACE": "1"},  # Without it, a failed assertion starts a debugger.
        )
        self._life = asyncio.create_task(self._live())

    async def loaded(self) -> Traits:
        await self._settled.wait()
        if self.failure or not self.traits:
            raise self.failure or _stopped()
        return self.traits

    def post(self, job: Job) -> None:
        """Start a job, which stops the one before."""
        self._number += 1
        self._reports = asyncio.Queue()
        self._process.send(msgspec.json.encode(msgspec.structs.replace(job, number=self._number)))

    async def run(self, job: Job, on_report: Callable[[Report], None] | None = None) -> Report:
        await self.loaded()
        self.post(job)
        try:
            while not (report := await self._next_report()).done:
                if on_report:
                    on_report(report)
        except BaseException:
            self.post(Job(0, "stop"))
            raise
        if report.error:
            raise SidecarError.from_wire(report.error)
        return report

    def stop(self, failure: SidecarError | None = None) -> None:
        if not self.failure:
            self.failure = failure or _stopped()
            self._process.kill()
        self._settled.set()

    async def ended(self) -> None:
        await asyncio.wait([self._life, self._process.life])

    async def _next_report(self) -> Report:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                report = await self._reports.get()
        except TimeoutError:
            self.stop(went_silent())
            report = None
        if report is None:
            raise self.failure or _stopped()
        return report

    async def _live(self) -> None:
        try:
            await self._listen()
        except EOFError:
            if not self.failure and await self._process.exit_status() == -signal.SIGILL:
                self.failure = built_for_another_processor()
        except TimeoutError:
            self.failure = went_silent()
        except OSError as error:
            self.failure = SidecarError(
                "model_failed", f"The model's process cannot start: {error.strerror}."
            )
        finally:
            crash = _stopped() if self.traits else bad_model_file(self._load.path, "llama.cpp crashed on it")
            self.failure = self.failure or crash
            self._settled.set()
            self._reports.put_nowait(None)
            self._on_change()
            self._process.kill()

    async def _listen(self) -> None:
        async with asyncio.timeout(SILENCE_SECONDS) as loading:
            while not self.failure:
                report = msgspec.json.decode(await self._process.receive(), type=Report)
                if report.number == LOADING and report.error:
                    self.failure = SidecarError.from_wire(report.error)
                elif report.number == LOADING:
                    loading.reschedule(None)
                    self.traits = report.traits
                    self._settled.set()
                    self._on_change()
                elif report.number == self._number:
                    self._reports.put_nowait(report)


def _stopped() -> SidecarError:
    return SidecarError(
        "model_failed",
        "The model's process ended unexpectedly.",
        "Send the message again: the model restarts. If memory is short, use a smaller model or context.",
    )
