"""Finding the shared daemon, and starting it if need be. It imports next to nothing."""

import os
import socket
import sys
import time

from sidecar.paths import Paths, make_private_folder

# `-P` keeps the working folder off the import path: a project must not supply Sidecar's modules.
SERVE_COMMAND = (sys.executable, "-P", "-m", "sidecar", "serve")

_IDLE_SECONDS = 600
_START_SECONDS = 30
_POLL_SECONDS = 0.005


def dial(path: os.PathLike[str]) -> socket.socket | None:
    """None if nothing is listening there."""
    if not hasattr(socket, "AF_UNIX"):
        return None
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(os.fspath(path))
    except OSError:
        connection.close()
        return None
    return connection


def running_daemon(paths: Paths) -> socket.socket | None:
    path = paths.socket
    if not path.parent.is_dir():
        return None
    make_private_folder(path.parent)  # A socket in somebody else's folder is not our daemon.
    return dial(path)


def shared_daemon(paths: Paths) -> socket.socket:
    """Raises OSError, in words for a person, if none can be started."""
    if connection := running_daemon(paths):
        return connection
    import fcntl

    path = paths.socket
    make_private_folder(path.parent)
    # Of two editors that start at once, the second waits here and then finds the first one's daemon.
    with path.with_suffix(".starting").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return dial(path) or _start(paths)


def _start(paths: Paths) -> socket.socket:
    import subprocess

    make_private_folder(paths.daemon_log.parent)
    with paths.daemon_log.open("wb") as log:
        daemon = subprocess.Popen(
            [*SERVE_COMMAND, "--idle-exit", str(_IDLE_SECONDS)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,
        )
    path, deadline = paths.socket, time.monotonic() + _START_SECONDS
    while (connection := dial(path)) is None:
        if daemon.poll() is not None or time.monotonic() > deadline:
            raise OSError(f"The daemon did not start. Its log is {paths.daemon_log}.")
        time.sleep(_POLL_SECONDS)
    daemon.returncode = 0  # It is meant to outlive us, so Popen must not warn of that.
    return connection
