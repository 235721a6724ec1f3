"""The process that holds a local model. It serves one job at a time, and ends when its input does."""

import os
import signal
import sys
import threading
import time
from queue import SimpleQueue
from typing import TYPE_CHECKING, BinaryIO

import msgspec

from sidecar.models.failures import bad_model_file, prompt_too_long
from sidecar.models.jobs import LOADING, Job, Load, Report
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

if TYPE_CHECKING:
    from sidecar.models.engine import Engine

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 1.0


class Worker:
    def __init__(self, reports: BinaryIO) -> None:
        self._reports = reports
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self._running = self._newest = LOADING
        self._last_report = 0.0

    def listen(self, jobs: BinaryIO) -> None:
        try:
            for line in jobs:
                job = msgspec.json.decode(line, type=Job)
                self._newest = job.number
                self._jobs.put(job)
        finally:
            os._exit(0)  # The daemon is gone, and llama.cpp may be minutes from returning.

    def serve(self, load: Load) -> None:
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
        self._reports.write(msgspec.json.encode(report) + b"\n")
        self._reports.flush()


def main() -> None:
    # Ctrl-C reaches the whole process group, and it is the daemon that decides what to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # llama.cpp prints to the standard output, and its binding closes it while loading.
    reports = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    worker = Worker(reports)
    threading.Thread(target=worker.listen, args=(os.fdopen(os.dup(0), "rb"),), daemon=True).start()
    worker.serve(msgspec.json.decode(sys.argv[1], type=Load))


if __name__ == "__main__":
    main()
