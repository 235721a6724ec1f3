"""The program that each of the pool's processes runs: one job after another.

A job is pickled, since it comes from the daemon. A reply is plain data, since a file may have taken over the
process that sends it.
"""

import importlib
import math
import pickle
import signal
import sys
from contextlib import suppress
from queue import SimpleQueue
from typing import Generic, TypeVar

import msgspec

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.reasons import Reason
from sidecar.workers.pipe import Pipe

T = TypeVar("T")

REINSTALL_FIX = "If Sidecar was being upgraded, try again. Otherwise install it again."
_ALARM_MARGIN_SECONDS = 5


class JobFailure(msgspec.Struct):
    reason: Reason
    message: str
    fix: str | None = None


class JobReply(msgspec.Struct, Generic[T], omit_defaults=True):
    """`is_last` asks the pool to replace the worker, whose state can no longer be trusted."""

    result: T | None = None
    failure: JobFailure | None = None
    is_last: bool = False


def main(memory_mib: int, modules: list[str]) -> None:
    pipe, jobs = Pipe(), SimpleQueue[bytes]()
    pipe.listen(jobs.put)
    _limit_memory(memory_mib)
    for module in modules:
        importlib.import_module(module)
    pipe.send(b"ready")
    while True:
        pipe.send(_answer(jobs.get(), memory_mib))


def _answer(job: bytes, memory_mib: int) -> bytes:
    function = None
    try:
        function, args, seconds = pickle.loads(job)
        _set_alarm(math.ceil(seconds) + _ALARM_MARGIN_SECONDS)
        return msgspec.msgpack.encode(JobReply(function(*args)))
    except SidecarError as error:
        failure, is_last = JobFailure(error.reason, error.message, error.fix), False
    except MemoryError:
        failure, is_last = JobFailure("too_large", f"Reading it needs over {memory_mib} MiB of memory."), True
    except Exception as error:
        failure, is_last = JobFailure("bad_reply", f"The reader failed with {type(error).__name__}."), True
        if function is None or isinstance(error, ImportError):  # Its code is missing, or of two versions.
            failure = JobFailure("internal", "A part of Sidecar's reader could not be loaded.", REINSTALL_FIX)
    finally:
        _set_alarm(0)
    return msgspec.msgpack.encode(JobReply(failure=failure, is_last=is_last))


def _set_alarm(seconds: int) -> None:
    """Ends an orphaned worker whose job holds the GIL, so that the pipe's thread cannot run."""
    if sys.platform != "win32":
        signal.alarm(seconds)


def _limit_memory(mib: int) -> None:
    if sys.platform != "win32":
        with suppress(ImportError, ValueError, OSError):  # macOS refuses, and a lower limit may be in force.
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (mib << 20, mib << 20))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
