"""What the pool's tests run in its processes."""

import itertools
import os
import socket

from sidecar.protocol.errors import SidecarError

_calls = itertools.count(1)


def calls_so_far() -> int:
    return next(_calls)


def process_id() -> int:
    print("Noise from a library.", flush=True)
    return os.getpid()


def hold(port: int) -> int:
    """Tell the test that the job has begun, and return when the test hangs up."""
    with socket.create_connection(("127.0.0.1", port)) as test:
        test.sendall(b"!")
        test.recv(1)
    return os.getpid()


def allocate(mib: int) -> int:
    return len(bytearray(mib << 20)) >> 20


def variable(name: str) -> str | None:
    return os.environ.get(name)


def refuse() -> None:
    raise SidecarError("bad_reply", "It is \x1b[31mbad.", "Mend \x1b[31mit.")


def fail() -> None:
    raise ValueError("private words")


def crash() -> None:
    os.abort()
