"""Outside programs that a test starts and ends."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest


def require(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@contextmanager
def running(command, **options):
    """In a process group of its own, so that whatever it starts ends with it."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until_ready(process, is_ready, seconds=60):
    deadline = time.monotonic() + seconds
    while not is_ready():
        assert process.poll() is None, f"{process.args[0]} exited with status {process.returncode}"
        assert time.monotonic() < deadline, f"{process.args[0]} did not start"
        time.sleep(0.05)
