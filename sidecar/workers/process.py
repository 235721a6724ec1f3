"""The daemon's end of one worker process. No other module starts, kills or reaps one."""

import asyncio
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from sidecar.paths import environment_without_keys
from sidecar.protocol.errors import SidecarError
from sidecar.workers.pipe import LENGTH

_MAX_MESSAGE_BYTES = 128 << 20
_LOW_PRIORITY = 10
_EXIT_SECONDS = 1


class Process:
    """Runs a module that talks through a `Pipe`, without the daemon's keys. It starts at once.

    `life` is the task that starts the process and, in the end, reaps it.
    """

    def __init__(
        self, module: str, *arguments: str, env: Mapping[str, str] | None = None, low_priority: bool = False
    ) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._start_error: OSError | None = None
        self._started = asyncio.Event()
        self._is_killed = False
        self.life = asyncio.create_task(self._live([module, *arguments], env or {}, low_priority))

    def send(self, message: bytes) -> None:
        """Does nothing before the process has started, or once it has ended, which `receive` tells of."""
        if self._process and self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.writelines([LENGTH.pack(len(message)), message])

    async def receive(self) -> bytes:
        """Raises OSError if there never was a process, and EOFError once it has ended."""
        await self._started.wait()
        if self._start_error:
            raise self._start_error
        assert self._process and self._process.stdout
        try:
            (length,) = LENGTH.unpack(await self._process.stdout.readexactly(LENGTH.size))
            if length > _MAX_MESSAGE_BYTES:
                raise SidecarError("too_large", f"Its text is larger than {_MAX_MESSAGE_BYTES >> 20} MiB.")
            return await self._process.stdout.readexactly(length)
        except OSError as error:
            raise EOFError from error

    async def exit_status(self) -> int | None:
        """For after `receive` has told of the end. It is None if the process lingers."""
        await asyncio.wait([self.life], timeout=_EXIT_SECONDS)
        return self._process.returncode if self._process else None

    def kill(self) -> None:
        self._is_killed = True
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _live(self, command: list[str], env: Mapping[str, str], low_priority: bool) -> None:
        try:
            self._process = await asyncio.create_subprocess_exec(
                # With -P, a file in the current folder cannot pose as a module.
                *(sys.executable, "-P", "-m", *command),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                # Above any message: asyncio never reports the end of a process whose pipe it has paused.
                limit=_MAX_MESSAGE_BYTES,
                env={**environment_without_keys(), **env},
                # Linux gives each session an equal share, so a priority counts only within the daemon's own.
                start_new_session=not low_priority,
            )
        except OSError as error:
            self._start_error = error
            return
        finally:
            self._started.set()
        try:
            if low_priority and sys.platform != "win32":
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, self._process.pid, _LOW_PRIORITY)
            if self._is_killed:
                self.kill()
            await self._process.wait()
        finally:
            self.kill()
