"""Finding the shared daemon, and starting it if need be. It imports next to nothing."""

import os
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from sidecar.paths import ACTIVATION_VARIABLES, Paths, has_unix_sockets, make_private_folder, path_variables

# `-P` keeps the working folder off the import path: a project must not supply Sidecar's modules.
SERVE_COMMAND = (sys.executable, "-P", "-m", "sidecar", "serve")

# No daemon has this method. Each refuses it at once, in any state, and so shows that it is alive.
PING = b'{"jsonrpc":"2.0","id":"ping","method":"$/ping"}'

_DIAL_SECONDS = 5
_IDLE_SECONDS = 600
_START_SECONDS = 30
_POLL_SECONDS = 0.005


def dial(path: os.PathLike[str] | str) -> socket.socket | None:
    """None if nothing is listening there."""
    if sys.platform == "win32" or not has_unix_sockets():
        return None
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(_DIAL_SECONDS)
    try:
        connection.connect(os.fspath(path))
    except OSError:
        connection.close()
        return None
    connection.settimeout(None)
    return connection


def peer_pid(connection: socket.socket) -> int | None:
    """The system knows who listens on a socket, even if that process is suspended."""
    with suppress(OSError):
        if sys.platform == "linux":
            credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            return int.from_bytes(credentials[:4], sys.byteorder) or None
        if sys.platform == "darwin":
            sol_local, local_peerpid = 0, 2
            return connection.getsockopt(sol_local, local_peerpid)
    return None


def is_stuck(path: str, seconds: float) -> bool:
    """Whether a daemon takes a connection and then says nothing."""
    if (probe := dial(path)) is None:
        return False
    with probe:
        probe.settimeout(seconds)
        try:
            probe.sendall(b"Content-Length: %d\r\n\r\n%b" % (len(PING), PING))
            probe.recv(1)
        except OSError as error:
            return isinstance(error, TimeoutError)
    return False


def describe_silence(pid: int | None) -> tuple[str, str]:
    """A message and its fix."""
    if pid is None:
        return "Sidecar does not answer.", "End its process, and try again."
    return (
        f"Sidecar (process {pid}) does not answer.",
        f"If it is suspended, resume it with `kill -CONT {pid}`. Otherwise end it with `kill -9 {pid}`.",
    )


def running_daemon(paths: Paths) -> socket.socket | None:
    return dial(path) if has_unix_sockets() and _is_ours(path := paths.socket) else None


def daemon_sockets(paths: Paths) -> list[Path]:
    """The sockets of this home's daemons. One that was killed leaves its socket behind."""
    return [path for path in paths.sockets() if _is_ours(path)] if has_unix_sockets() else []


def _is_ours(path: Path) -> bool:
    if not path.exists():
        return False
    make_private_folder(path.parent)  # A socket in somebody else's folder is not our daemon.
    return True


def shared_daemon(paths: Paths) -> socket.socket:
    """Raises OSError, in words for a person, if none can be started."""
    if connection := running_daemon(paths):
        return connection
    if sys.platform == "win32":
        raise OSError("This system has no Unix sockets.")
    import fcntl  # Importing filelock, and asyncio with it, would add a tenth to an editor's wait.

    path = paths.socket
    make_private_folder(path.parent)
    # Of two editors that start at once, the second waits here and then finds the first one's daemon.
    with path.with_suffix(".starting").open("w") as lock:
        deadline = time.monotonic() + _START_SECONDS + _DIAL_SECONDS
        while (connection := dial(path)) is None:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise OSError(f"Another process holds {lock.name}, but has started no daemon.") from None
                time.sleep(_POLL_SECONDS)
            else:
                return dial(path) or _start(paths)
        return connection


def _start(paths: Paths) -> socket.socket:
    import subprocess

    make_private_folder(paths.daemon_log.parent)
    # It will serve other projects than the one whose environment happens to be active here.
    shared = {name: value for name, value in os.environ.items() if name not in ACTIVATION_VARIABLES}
    with paths.daemon_log.open("wb") as log:
        daemon = subprocess.Popen(
            [*SERVE_COMMAND, "--idle-exit", str(_IDLE_SECONDS)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            env=shared | path_variables(),
            start_new_session=True,
        )
    path, deadline = paths.socket, time.monotonic() + _START_SECONDS
    while (connection := dial(path)) is None:
        if daemon.poll() is not None or time.monotonic() > deadline:
            daemon.kill()
            raise OSError(f"The daemon did not start. Its log is {paths.daemon_log}.")
        time.sleep(_POLL_SECONDS)
    daemon.returncode = 0  # It is meant to outlive us, so Popen must not warn of that.
    return connection
