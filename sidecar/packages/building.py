"""Having indexes built in the supervised workers, each once, however many searches wait for it."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cachetools import TTLCache
from msgspec.structs import replace

from sidecar.packages.base import Package
from sidecar.packages.index import PackageIndex, build, existing, path_of, sweep
from sidecar.protocol.errors import SidecarError
from sidecar.search.folder.index_files import TemporaryIndexDir
from sidecar.workers.pool import Workers

_BUILD_SECONDS = 180
_RETRY_SECONDS = 3600  # A crash or a timeout may be the machine's fault, and not the package's.
_BRIEF_WAIT_SECONDS = 1.0

# For each package: its index, why it could not be built, or None if it is not ready yet.
Indexes = dict[Package, PackageIndex | SidecarError | None]


class Builder:
    """Lives on the main loop. Building goes on when a search stops waiting for it."""

    def __init__(self, folder: Path, workers: Workers) -> None:
        self._folder = folder
        self._workers = workers
        self._scratch: TemporaryIndexDir | None = None
        self._building: dict[tuple[Path, bool], asyncio.Task[PackageIndex | SidecarError]] = {}
        self._failures = TTLCache[str, SidecarError](1024, _RETRY_SECONDS)
        self._has_swept = False

    async def indexes(
        self, packages: Sequence[Package], *, is_urgent: bool, patience: float = math.inf
    ) -> Indexes:
        """Urgent ones queue behind no others. For the others, only the search that starts them waits long."""

        def look() -> dict[Package, PackageIndex | Path]:
            folder = self._scratch.path if self._scratch else self._folder
            return {each: existing(each, path := path_of(each, folder)) or path for each in packages}

        found = await asyncio.to_thread(look)
        built: Indexes = {
            package: self._failures.get(index.name) if isinstance(index, Path) else index
            for package, index in found.items()
        }
        missing = {each: path for each, path in found.items() if isinstance(path, Path) and not built[each]}
        if not is_urgent and all((path, False) in self._building for path in missing.values()):
            patience = _BRIEF_WAIT_SECONDS
        tasks = {package: self._task(package, path, is_urgent) for package, path in missing.items()}
        if tasks:
            await asyncio.wait(tasks.values(), timeout=None if patience == math.inf else patience)
        for package, task in tasks.items():
            if task.done():
                ready = task.result()  # What was read may be another project's copy of the package.
                built[package] = replace(ready, package=package) if isinstance(ready, PackageIndex) else ready
        return built

    async def aclose(self) -> None:
        for task in self._building.values():
            task.cancel()
        await asyncio.gather(*self._building.values(), return_exceptions=True)
        if self._scratch:
            self._scratch.erase()

    def _task(
        self, package: Package, path: Path, is_urgent: bool
    ) -> asyncio.Task[PackageIndex | SidecarError]:
        key = path, is_urgent or (path, True) in self._building
        if key not in self._building:
            self._building[key] = asyncio.create_task(self._build(package, *key))
            self._building[key].add_done_callback(lambda _: self._building.pop(key))
        return self._building[key]

    async def _build(self, package: Package, path: Path, is_urgent: bool) -> PackageIndex | SidecarError:
        if not self._has_swept:
            self._has_swept = True
            await asyncio.to_thread(sweep, self._folder)
        try:
            about = await self._workers.run(is_urgent, build, package, path, seconds=_BUILD_SECONDS)
        except SidecarError as error:
            if error.reason == "storage" and path.parent == self._folder:  # The cache may be read-only.
                with suppress(OSError):
                    self._scratch = self._scratch or TemporaryIndexDir()
                    return await self._build(package, self._scratch.path / path.name, is_urgent)
            if error.reason not in ("storage", "internal"):
                self._failures[path.name] = error
            return error
        return PackageIndex(package, path, about)
