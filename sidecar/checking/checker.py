"""The daemon's side of the process that runs the inference model."""

import asyncio
import os
from pathlib import Path

from sidecar.checking.inference import FILES, Scores, scores_in_worker
from sidecar.embedding.encoder import check_installed
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.text import clean_line
from sidecar.workers.pool import Workers

TOO_SLOW = Remedy("remove_checker")
_BROKEN = Remedy("set_checker")
_MEMORY_MIB = 8192
_IDLE_SECONDS = 900


class Checker:
    """One process, which loads the model on first use, and is replaced after any failure."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._workers = _one_worker()

    async def scores(
        self, folder: Path, language: str, premise: str, claim: str, seconds: float
    ) -> Scores | None:
        """None if the model does not know `language`."""
        check_runnable(folder)
        try:
            async with self._lock:
                job = folder, language, premise, claim
                return await self._workers.run(None, scores_in_worker, *job, seconds=seconds)
        except SidecarError as error:
            if error.reason == "timeout":
                raise _failure("did not answer in time", TOO_SLOW) from None
            if error.reason == "model_failed":
                raise _failure(
                    f"in {folder} could not be loaded: {error.message.rstrip('. ')}", _BROKEN
                ) from None
            raise _failure(f"in {folder} stopped without an answer", _BROKEN) from None

    async def unload(self) -> None:
        """Frees the model's memory."""
        async with self._lock:
            await self._workers.aclose()
            self._workers = _one_worker()

    async def aclose(self) -> None:
        await self._workers.aclose()


def check_runnable(folder: Path) -> None:
    check_installed("checker")
    if missing := [name for name in FILES if not os.path.isfile(folder / name)]:  # noqa: PTH113 (is_file can raise)
        raise _failure(f"has no {missing[0]} in {folder}", _BROKEN)


def _one_worker() -> Workers:
    return Workers(per_client=1, size=1, memory_mib=_MEMORY_MIB, idle_seconds=_IDLE_SECONDS)


def _failure(cause: str, remedy: Remedy) -> SidecarError:
    return SidecarError("model_failed", clean_line(f"The checker {cause}.", 500), remedy=remedy)
