"""The process that holds a local model. It serves one job at a time, and ends when its input does."""

import sys
import time
from queue import SimpleQueue
from typing import TYPE_CHECKING

import msgspec

from sidecar.models.failures import bad_model_file, prompt_too_long
from sidecar.models.jobs import LOADING, Job, Load, Report
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line
from sidecar.workers.pipe import Pipe

if TYPE_CHECKING:
    from sidecar.models.engine import Engine

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 1.0


class Worker:
    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self._running = self._newest = LOADING
        self._last_report = 0.0

    def serve(self, load: Load) -> None:
        self._pipe.listen(self._accept)
        try:
            from sidecar.models.engine import Engine

            engine = Engine(load, is_cancelled=self._is_cancelled, on_progress=self._show_life)
        except Exception as error:
            self._send(
                Report(LOADING, True, error=bad_model_file(load.path, clean_line(str(error), 200)).to_wire())
            )
            return
        self._send(Report(LOADING, True, traits=engine.traits))
        while job := self._jobs.get():
            self._running = job.number
            if not self._is_cancelled():
                self._send(self._attempt(engine, job))

    def _accept(self, message: bytes) -> None:
        job = msgspec.json.decode(message, type=Job)
        self._newest = job.number
        self._jobs.put(job)

    def _attempt(self, engine: "Engine", job: Job) -> Report:
        try:
            return self._run(engine, job)
        except OverflowError:
            failure = prompt_too_long()
        except Exception as error:  # A cancelled job ends here too, and nobody reads its report.
            failure = SidecarError("model_failed", f"The model failed: {clean_line(str(error), 200)}")
        return Report(job.number, True, error=failure.to_wire())

    def _run(self, engine: "Engine", job: Job) -> Report:
        match job.action:
            case "count":
                return Report(job.number, True, count=engine.count(job.prompt))
            case "weigh":
                return Report(job.number, True, shares=tuple(engine.weigh(job.prompt, job.words)))
            case "write":
                reply = engine.write(
                    job.prompt,
                    lambda text: self._send(Report(job.number, text=text)),
                    lambda thought: self._send(Report(job.number, thought=thought)),
                )
                return Report(job.number, True, reply=reply)
            case "read":
                engine.read(job.prompt)
        return Report(job.number, True)

    def _is_cancelled(self) -> bool:
        return self._running != self._newest

    def _show_life(self) -> None:
        if time.monotonic() - self._last_report > _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self._send(Report(self._running))

    def _send(self, report: Report) -> None:
        self._last_report = time.monotonic()
        self._pipe.send(msgspec.json.encode(report))


if __name__ == "__main__":
    Worker(Pipe()).serve(msgspec.json.decode(sys.argv[1], type=Load))
