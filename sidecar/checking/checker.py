"""The daemon's side of the process that runs the inference model."""

import asyncio
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

import msgspec

from sidecar.checking.inference import FILES, Greeting, Scores, is_installed
from sidecar.paths import environment_without_keys
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

DEADLINE_SECONDS = 10.0

INSTALL_FIX = "In a clone of Sidecar, run `uv tool install --force '.[check]'`."
_PULL_FIX = "Run `sidecar model pull --checker`, or correct `path` under [check]."
_SLOW_FIX = "Use a smaller model, or remove `path` under [check] to stop waiting for it."


class Checker:
    """One worker process, started on first use and replaced after any failure."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._folder: Path | None = None
        self._languages: list[str] = []

    async def scores(
        self, folder: Path, language: str, pairs: Sequence[tuple[str, str]]
    ) -> list[Scores] | None:
        """A score for each (premise, claim), or None if the model does not know `language`."""
        try:
            async with asyncio.timeout(DEADLINE_SECONDS), self._lock:
                try:
                    return await self._ask(folder, language, pairs)
                except BaseException:
                    # A late reply would be taken for the answer to the next request.
                    await self.aclose()
                    raise
        except TimeoutError:
            raise _failure(f"took more than {DEADLINE_SECONDS:g} s", _SLOW_FIX) from None
        except (OSError, ValueError, msgspec.DecodeError):
            raise _failure(f"in {folder} stopped without an answer", _PULL_FIX) from None

    async def unload(self) -> None:
        """Frees the model's memory, once a check that is running has ended."""
        async with self._lock:
            await self.aclose()

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _ask(
        self, folder: Path, language: str, pairs: Sequence[tuple[str, str]]
    ) -> list[Scores] | None:
        if not self._process or self._process.returncode is not None or folder != self._folder:
            await self.aclose()
            await self._start(folder)
        if language not in self._languages:
            return None
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(pairs).encode() + b"\n")
        return msgspec.json.decode(await self._process.stdout.readline(), type=list[Scores])

    async def _start(self, folder: Path) -> None:
        check_runnable(folder)
        # With -P, a file in the working folder cannot stand in for a library.
        command = (sys.executable, "-P", "-m", "sidecar.checking.inference", str(folder))
        self._process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment_without_keys(), limit=2**20
        )
        assert self._process.stdout
        greeting = msgspec.json.decode(await self._process.stdout.readline(), type=Greeting)
        if greeting.problem:
            raise _failure(f"in {folder} could not be loaded: {greeting.problem.rstrip('. ')}", _PULL_FIX)
        self._folder, self._languages = folder, greeting.languages


def check_runnable(folder: Path) -> None:
    if not is_installed():
        raise _failure("needs Sidecar's `check` extra, which is not installed", INSTALL_FIX)
    if missing := [name for name in FILES if not os.path.isfile(folder / name)]:  # noqa: PTH113 (is_file can raise)
        raise _failure(f"has no {missing[0]} in {folder}", _PULL_FIX)


def _failure(cause: str, fix: str) -> SidecarError:
    return SidecarError("model_failed", clean_line(f"The checker {cause}.", 500), fix)
