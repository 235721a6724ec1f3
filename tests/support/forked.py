"""Runs the command line in a fork of a process that has already imported its libraries.

Those imports are nine tenths of a command's time, and the tests run hundreds of commands.
"""

import multiprocessing
import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from sidecar.__main__ import main

# Nothing of `sidecar.cli`: it looks at its terminal when it is imported.
_LIBRARIES = ["pytest", "typer", "rich.live", "rich.status", "rich.table", "sidecar.client", __name__]
_STREAMS = {"stdin": "r", "stdout": "w", "stderr": "w"}


def start_fork_server():
    """Call it before a test has changed the environment, or it would be taken for that test's process."""
    multiprocessing.set_forkserver_preload(_LIBRARIES)
    multiprocessing.forkserver.ensure_running()


def run_forked(arguments, *, input, env, cwd, timeout):
    """Like `subprocess.run`, for `sidecar ARGUMENTS`."""
    with tempfile.TemporaryDirectory() as name:
        streams = Path(name)
        (streams / "stdin").write_text(input, "utf-8")
        process = multiprocessing.get_context("forkserver").Process(
            target=_become_command, args=(arguments, streams, env, cwd)
        )
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        printed = [(streams / each).read_text("utf-8") for each in ("stdout", "stderr")]
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _become_command(arguments, streams, env, cwd):
    for descriptor, (name, mode) in enumerate(_STREAMS.items()):
        with (streams / name).open(mode) as file:
            os.dup2(file.fileno(), descriptor)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115 (multiprocessing has replaced it)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = ["sidecar", *arguments]
    main()
