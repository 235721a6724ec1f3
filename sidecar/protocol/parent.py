"""LSP's rule that a server ends with the editor's process. `sidecar connect` imports this, so it is light."""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeGuard

_POLL_SECONDS = 1


def watch_process(pid: object, on_end: Callable[[], object]) -> None:
    """Call `on_end`, in another thread, once the process has gone. Anything but a process id is ignored."""

    def watch(pid: int) -> None:
        while _is_alive(pid):
            time.sleep(_POLL_SECONDS)
        on_end()

    if _is_process_id(pid):
        threading.Thread(target=watch, args=(pid,), name="sidecar-parent", daemon=True).start()


def watch_sender(pid: object, on_end: Callable[[], object]) -> None:
    """For the `processId` of `initialize`, whose sender has just shown that it is alive.

    If no process here has that id, the editor is beyond ssh or outside a container, and cannot be watched.
    """
    if _is_process_id(pid) and _is_alive(pid):
        watch_process(pid, on_end)


def _is_process_id(pid: object) -> TypeGuard[int]:
    return type(pid) is int and 0 < pid < 2**31


def _is_alive(pid: int) -> bool:
    try:
        if sys.platform == "win32":  # There, signal 0 is Ctrl-C.
            import _winapi

            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            try:
                return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
            finally:
                _winapi.CloseHandle(handle)
        else:
            os.kill(pid, 0)
            return True
    except OSError as error:
        return isinstance(error, PermissionError)
