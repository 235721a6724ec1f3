"""A worker's end of its pipes to the daemon. Each message is its length, and then its bytes."""

import os
import signal
import struct
import threading
from collections.abc import Callable

LENGTH = struct.Struct("!Q")


class Pipe:
    """Make it before importing anything that may print."""

    def __init__(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The daemon decides what Ctrl-C stops.
        # Copies, since a library may print to the standard streams, or close them.
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)

    def listen(self, on_message: Callable[[bytes], object]) -> None:
        """From a thread. The pipe closes however the daemon ends, and the worker then ends, even in a job."""

        def receive() -> None:
            try:
                while header := self._incoming.read(LENGTH.size):
                    on_message(self._incoming.read(*LENGTH.unpack(header)))
            finally:
                os._exit(0)

        threading.Thread(target=receive, daemon=True).start()

    def send(self, message: bytes) -> None:
        self._outgoing.write(LENGTH.pack(len(message)) + message)
        self._outgoing.flush()
