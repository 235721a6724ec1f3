"""Searching a workspace's packages: indexing those that a query needs, and saying what was searched."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sidecar.documents.ranking import blend
from sidecar.embedding.model import Gist
from sidecar.packages.base import Package, read_inside
from sidecar.packages.finding import Match, Matches, find, wanted_names
from sidecar.packages.index import PackageIndex, build, existing, path_of, sweep
from sidecar.packages.installed import ECOSYSTEMS, Installed, Subject
from sidecar.packages.provenance import defined_in
from sidecar.packages.results import gist_of
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Indexing, Outcome, SkippedFiles
from sidecar.search.folder.index_files import TemporaryIndexDir
from sidecar.search.plan import by_words_alone
from sidecar.text import MAX_TITLE_CHARS, clean_line
from sidecar.workers.pool import Workers

# How long a search waits for packages that it does not name. Their indexing then goes on without it.
_PATIENCE_SECONDS = 10
_BUILD_SECONDS = 180
_MEMORY_MIB = 2048
_MAX_BORROWED = 12
_EMBEDDED_AT_ONCE = 48
_EXAMPLES = 3


class PackageMatches(NamedTuple):
    by_name: list[Match]
    by_words: list[Match]
    outcomes: list[Outcome]
    warnings: list[Notice]


# How close each text is to a query in meaning, by its index. Empty if there is no embedder.
Closeness = Callable[[str, Sequence[Gist]], Awaitable[dict[int, float]]]
# An index, or why it could not be built.
_Built = PackageIndex | SidecarError
_Indexes = dict[Package, _Built | None]  # None for one that is not ready yet.


class Packages:
    """Lives on the main loop. Each index is built once, however many searches wait for it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scratch: TemporaryIndexDir | None = None
        self._workers = Workers(size=4, memory_mib=_MEMORY_MIB, low_priority=True)
        self._building: dict[tuple[Path, bool], asyncio.Task[_Built]] = {}
        self._has_swept = False

    async def search(
        self,
        query: str,
        package: str | None,
        workspace: Workspace,
        closeness: Closeness,
        document: Path | None = None,
    ) -> PackageMatches:
        """`document` is the file in which the user met the name. Raises if nothing could be searched."""
        started = time.monotonic()
        installed = await asyncio.to_thread(Installed, workspace, document)
        ecosystems = [
            name for name, each in ECOSYSTEMS.items() if document and document.suffix in each.suffixes
        ]
        if document and ecosystems and not package:
            query = await self._as_imported(query, installed, document, ecosystems[0])
        subject = await asyncio.to_thread(installed.subject_of, query, package, ecosystems)
        built, matches = await self._look_up(subject, installed, may_be_a_variable=bool(document))
        outcomes = _outcomes(installed, built, matches, round(1000 * (time.monotonic() - started)))
        failures = [each for each in built.values() if isinstance(each, SidecarError)]
        if failures and len(failures) == len(built):
            raise failures[0].restated(f"{next(iter(built))} could not be read. {failures[0].message}")
        by_words = matches.by_words
        if by_words and (" " in subject.query or not matches.by_name):  # A name alone needs no more.
            try:
                cosines = await _cosines(subject.query, by_words, closeness)
                by_words = [by_words[each] for each in blend(dict(enumerate(matches.points)), cosines)]
                outcomes = [replace(each, ranked_by="meaning" if cosines else "words") for each in outcomes]
            except SidecarError as error:
                outcomes = [by_words_alone(each, error) for each in outcomes]
        return PackageMatches(matches.by_name, by_words, outcomes, _warnings(subject, matches, installed))

    async def aclose(self) -> None:
        for task in self._building.values():
            task.cancel()
        await asyncio.gather(*self._building.values(), return_exceptions=True)
        await self._workers.aclose()
        if self._scratch:
            self._scratch.erase()

    async def _look_up(
        self, subject: Subject, installed: Installed, *, may_be_a_variable: bool
    ) -> tuple[_Indexes, Matches]:
        query, packages = subject.query.removesuffix("()"), subject.packages
        if subject.is_named:
            built = await self._indexes(packages, is_urgent=True)
            # A package may offer another's classes as its own.
            while lenders := _lenders(built, installed)[: _MAX_BORROWED + len(packages) - len(built)]:
                built |= await self._indexes(lenders, is_urgent=True)
            return built, await _find(built, query)
        if any(name.text == query for name in wanted_names(query)):
            last = query.rpartition(".")[2]
            built = await self._indexes(
                await asyncio.to_thread(_that_may_define, last, packages), is_urgent=True
            )
            if (matches := await _find(built, query)).by_name:
                return built, matches
            if last != query:
                if not may_be_a_variable:
                    raise installed.not_installed(query.partition(".")[0])
                return built, await _find(built, last)
        built = await self._indexes(packages, is_urgent=False)
        return built, await _find(built, query, is_strict=True)

    async def _indexes(self, packages: Sequence[Package], *, is_urgent: bool) -> _Indexes:
        """Urgent ones queue behind no others, and are waited for."""

        def look() -> dict[Package, PackageIndex | Path]:
            folder = self._scratch.path if self._scratch else self._folder
            return {each: existing(each, path := path_of(each, folder)) or path for each in packages}

        built: _Indexes = {}
        tasks: dict[Package, asyncio.Task[_Built]] = {}
        for package, index in (await asyncio.to_thread(look)).items():
            built[package] = None if isinstance(index, Path) else index
            tasks |= {package: self._task(package, index, is_urgent)} if isinstance(index, Path) else {}
        if tasks:
            await asyncio.wait(tasks.values(), timeout=None if is_urgent else _PATIENCE_SECONDS)
        for package, task in tasks.items():
            if task.done():
                # What was read may be another project's copy of the package.
                ready = task.result()
                built[package] = replace(ready, package=package) if isinstance(ready, PackageIndex) else ready
        return built

    def _task(self, package: Package, path: Path, is_urgent: bool) -> asyncio.Task[_Built]:
        key = path, is_urgent or (path, True) in self._building
        if key not in self._building:
            self._building[key] = asyncio.create_task(self._build(package, path, key[1]))
            self._building[key].add_done_callback(lambda _: self._building.pop(key))
        return self._building[key]

    async def _build(self, package: Package, path: Path, lane: Hashable) -> _Built:
        if not self._has_swept:
            self._has_swept = True
            await asyncio.to_thread(sweep, self._folder)
        try:
            return PackageIndex(
                package, path, await self._workers.run(lane, build, package, path, seconds=_BUILD_SECONDS)
            )
        except SidecarError as error:
            if error.reason == "storage" and path.parent == self._folder:  # The cache may be read-only.
                with suppress(OSError):
                    self._scratch = self._scratch or TemporaryIndexDir()
                    return await self._build(package, self._scratch.path / path.name, lane)
            return error

    async def _as_imported(self, name: str, installed: Installed, document: Path, ecosystem: str) -> str:
        if any(document.is_relative_to(project.top) for project in installed.projects):
            with suppress(SidecarError):
                return await self._workers.run(True, as_imported, name, document, ecosystem, seconds=10)
        return name


def as_imported(name: str, document: Path, ecosystem: str) -> str:
    """`np.where` is `numpy.where` in a file that imports it so. Run this in a worker."""
    first, *rest = name.split(".")
    module, imported = (
        ECOSYSTEMS[ecosystem]
        .parse(read_inside(document.parent, document.name))
        .imports.get(first, (None, ""))
    )
    if not module or module.startswith("."):
        return name
    return ".".join([module, *([imported] if imported not in ("", "default") else []), *rest])


def _that_may_define(name: str, packages: Sequence[Package]) -> list[Package]:
    """One that shows no definitions is compiled, and quickly indexed."""
    return [each for each in packages if name in (names := defined_in(each)) or not names]


async def _find(built: _Indexes, query: str, *, is_strict: bool = False) -> Matches:
    indexes = [each for each in built.values() if isinstance(each, PackageIndex)]
    return await asyncio.to_thread(find, indexes, query, is_strict=is_strict)


async def _cosines(query: str, matches: list[Match], closeness: Closeness) -> dict[int, float]:
    """Everyday words rarely lead to the right name, so batches go on while the embedder keeps up."""
    cosines: dict[int, float] = {}
    for start in range(0, len(matches), _EMBEDDED_AT_ONCE):
        gists = [*map(gist_of, matches[start : start + _EMBEDDED_AT_ONCE])]
        batch = await closeness(query, gists)
        cosines |= {start + index: cosine for index, cosine in batch.items()}
        if len(batch) < len(gists):
            break
    return cosines


def _lenders(built: _Indexes, installed: Installed) -> list[Package]:
    lenders = [
        lender
        for package, index in built.items()
        if isinstance(index, PackageIndex)
        for module in index.about.borrowed
        for lender in installed.leading(module, [package.ecosystem])
    ]
    return [each for each in dict.fromkeys(lenders) if each not in built and each.origin != "standard"]


def _outcomes(installed: Installed, built: _Indexes, matches: Matches, ms: int) -> list[Outcome]:
    """One for each environment that was searched."""
    answering = {match.entry.package for match in (*matches.by_name, *matches.by_words)}
    outcomes = []
    for ecosystem, environments in installed.environments.items():
        for environment in environments:
            own = {each: built[each] for each in environment.packages if each in built}
            done = sum(index is not None for index in own.values())
            indexing = Indexing(done=done, total=len(own)) if done < len(own) else None
            skipped = _skipped(own)
            outcome = Outcome(
                provider=f"{ecosystem} packages",
                environment=clean_line(str(environment.path)),
                status="ok" if answering & own.keys() else "empty",
                sent=True,
                cached=False,
                ms=ms,
                indexing=indexing,
                skipped=skipped or None,
            )
            message = " ".join([outcome.progress, *map(str, skipped)]).strip()
            outcomes += [replace(outcome, message=message or None)] if own else []
    return outcomes


def _skipped(built: _Indexes) -> list[SkippedFiles]:
    groups: dict[str, list[str]] = {}
    for package, index in built.items():
        if isinstance(index, SidecarError):
            groups.setdefault(index.message, []).append(str(package))
        elif index:
            for path, cause in index.about.skipped.items():
                groups.setdefault(cause, []).append(f"{path} of {package.name}")
    return [
        SkippedFiles(
            cause=clean_line(cause),
            count=len(paths),
            examples=[clean_line(path, MAX_TITLE_CHARS) for path in paths[:_EXAMPLES]],
        )
        for cause, paths in groups.items()
    ]


def _warnings(subject: Subject, matches: Matches, installed: Installed) -> list[Notice]:
    warnings = []
    if subject.stranger:
        warnings.append(
            Notice(code="not_installed", message=installed.not_installed(subject.stranger).message)
        )
    for name in matches.unknown:
        if owners := installed.leading(name, ECOSYSTEMS):
            message = f"No definition of {clean_line(name, 100)} was found in {owners[0]}."
            warnings.append(Notice(code="not_defined", message=message))
    return warnings
