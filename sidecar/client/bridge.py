"""`sidecar connect`: carries bytes between stdio and the shared daemon, and understands none of them."""

import os
import socket
import sys
import threading

from sidecar.client.launch import shared_daemon
from sidecar.paths import Paths

_CHUNK_BYTES = 2**16


def bridge() -> int:
    try:
        daemon = shared_daemon(Paths.from_environment())
    except OSError as error:
        print(f"sidecar: {error}", file=sys.stderr)
        return 1
    threading.Thread(target=_carry_input, args=(daemon,), daemon=True).start()
    try:
        while data := daemon.recv(_CHUNK_BYTES):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
    except (OSError, KeyboardInterrupt):
        os._exit(1)  # With its output gone, Python's own exit would complain of the unflushed rest.
    return 0


def _carry_input(daemon: socket.socket) -> None:
    try:
        while data := os.read(0, _CHUNK_BYTES):
            daemon.sendall(data)
        daemon.shutdown(socket.SHUT_WR)
    except OSError:
        return
