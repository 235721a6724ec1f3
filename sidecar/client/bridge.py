"""`sidecar connect`: carries bytes, unchanged, between stdio and the shared daemon.

To an editor this process is the language server, so it ends as LSP says that a server does.
"""

import errno
import json
import os
import re
import select
import socket
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from sidecar.client import launch
from sidecar.paths import Paths
from sidecar.protocol.parent import watch_process, watch_sender

_CHUNK_BYTES = 2**16
_SILENCE_SECONDS = 5
_UNWRITABLE = (errno.EACCES, errno.EROFS, errno.ENOSPC, errno.EDQUOT)
# The protocol's own frame reader would load msgspec and the wire types at every start of an editor.
_HEADER = re.compile(rb"content-length:[ \t]*(\d{1,18})\b.*?\n\r?\n", re.IGNORECASE | re.DOTALL)


def bridge(client_pid: int | None = None) -> None:
    """Returns only if the home cannot be written, which leaves a daemon no place for its socket."""
    try:
        daemon = launch.shared_daemon(Paths.from_environment())
    except OSError as error:
        if error.errno in _UNWRITABLE:
            return
        _fail(str(error))
    _Bridge(daemon).run(client_pid)


class _Bridge:
    def __init__(self, daemon: socket.socket) -> None:
        self._daemon = daemon
        self._unread = bytearray()
        self._awaits_daemon = False
        self._is_shut_down = False
        self._status = 0

    def run(self, client_pid: int | None) -> NoReturn:
        watch_process(client_pid, self._end_with_editor)
        threading.Thread(target=self._carry_input, daemon=True).start()
        try:
            self._carry_output()
        except (OSError, KeyboardInterrupt):
            self._status = 1
        # With its output gone, Python's own exit would complain of the unflushed rest.
        os._exit(self._status)

    def _carry_output(self) -> None:
        path = self._daemon.getpeername()
        while True:
            if select.select([self._daemon], [], [], _SILENCE_SECONDS)[0]:
                try:
                    data = self._daemon.recv(_CHUNK_BYTES)
                except ConnectionResetError:  # The daemon hung up with some of our input unread.
                    return
                if not data:
                    return
                self._awaits_daemon = False
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
            elif self._awaits_daemon:
                self._awaits_daemon = False
                if launch.is_stuck(path, _SILENCE_SECONDS):
                    _fail(" ".join(launch.describe_silence(launch.peer_pid(self._daemon))))

    def _carry_input(self) -> None:
        with suppress(OSError):
            while data := os.read(0, _CHUNK_BYTES):
                self._awaits_daemon = True
                self._follow(data)
                self._daemon.sendall(data)
            self._awaits_daemon = True
            self._daemon.shutdown(socket.SHUT_WR)

    def _follow(self, data: bytes) -> None:
        """Note the lifecycle messages. Malformed ones are the daemon's to refuse."""
        self._unread += data
        while header := _HEADER.search(self._unread):
            start, end = header.end(), header.end() + int(header[1])
            if len(self._unread) < end:
                return
            body = self._unread[start:end]
            del self._unread[:end]
            with suppress(ValueError, RecursionError):
                match json.loads(body):
                    case {"method": "initialize", "params": {"processId": pid}}:
                        watch_sender(pid, self._end_with_editor)
                    case {"method": "shutdown", "id": _}:
                        self._is_shut_down = True
                    case {"method": "exit"}:
                        self._status = 0 if self._is_shut_down else 1

    def _end_with_editor(self) -> NoReturn:
        os._exit(0 if self._is_shut_down else 1)


def _fail(message: str) -> NoReturn:
    print(f"sidecar: {message}", file=sys.stderr, flush=True)
    os._exit(1)
