"""Searching a workspace's packages: indexing those that a query needs, and saying what was searched."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sidecar.documents.ranking import blend
from sidecar.embedding.model import Gist
from sidecar.packages.base import Package
from sidecar.packages.building import Builder, Indexes
from sidecar.packages.disk import read_inside
from sidecar.packages.finding import Match, Matches, find, is_like, wanted_names
from sidecar.packages.index import PackageIndex
from sidecar.packages.installed import ECOSYSTEMS, Installed, QuerySubject
from sidecar.packages.provenance import defined_in
from sidecar.packages.results import gist_of
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Indexing, Outcome, SkippedFiles
from sidecar.search.plan import by_words_alone
from sidecar.text import MAX_TITLE_CHARS, clean_line
from sidecar.workers.pool import Workers

# How long a search waits for packages that it does not name.
_PATIENCE_SECONDS = 5
_PATIENCE_FOR_A_NAME_SECONDS = 15  # Only those that may define it are indexed.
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


class Packages:
    """Lives on the main loop."""

    def __init__(self, folder: Path) -> None:
        self._workers = Workers(size=5, memory_mib=_MEMORY_MIB, low_priority=True)
        self._builder = Builder(folder, self._workers)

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
        document = document and Path(await asyncio.to_thread(os.path.realpath, document))
        installed = await asyncio.to_thread(Installed, workspace, document)
        ecosystems = [
            name for name, each in ECOSYSTEMS.items() if document and document.suffix in each.suffixes
        ]
        imported = None
        if document and ecosystems and not package and installed.has_file(document):
            with suppress(SidecarError):
                imported = await self._workers.run(
                    None, as_imported, query, document, ecosystems[0], seconds=10
                )
        subject = await asyncio.to_thread(installed.subject_of, imported or query, package, ecosystems)
        built, matches = await self._look_up(
            subject, installed, may_be_a_variable=bool(document and not imported)
        )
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
        await self._builder.aclose()
        await self._workers.aclose()

    async def _look_up(
        self, subject: QuerySubject, installed: Installed, *, may_be_a_variable: bool
    ) -> tuple[Indexes, Matches]:
        query, packages, indexes = subject.query.removesuffix("()"), subject.packages, self._builder.indexes
        if subject.is_named:
            built = await indexes(packages, is_urgent=True)
            # A package may offer another's classes as its own.
            while lenders := _lenders(built, installed)[: _MAX_BORROWED + len(packages) - len(built)]:
                built |= await indexes(lenders, is_urgent=True)
            return built, await _find(built, query)
        if any(name.text == query for name in wanted_names(query)):
            first, last = query.partition(".")[0], query.rpartition(".")[2]
            # `np` or `z` may be short for a package, and then no other need be read.
            likely = [
                each for each in packages if last != query and len(first) <= 2 and is_like(first, each.name)
            ]
            for candidates in (likely, packages):
                defining = await asyncio.to_thread(_that_may_define, last, candidates)
                built = await indexes(defining, is_urgent=True, patience=_PATIENCE_FOR_A_NAME_SECONDS)
                if (matches := await _find(built, query)).by_name or None in built.values():
                    return built, matches
            if last != query and may_be_a_variable:
                return built, await _find(built, last)
            if last != query:
                raise installed.not_installed(first)
        built = await indexes(packages, is_urgent=False, patience=_PATIENCE_SECONDS)
        return built, await _find(built, query, is_strict=True)


def as_imported(name: str, document: Path, ecosystem: str) -> str | None:
    """`np.where` is `numpy.where` in a file that imports it so. Run this in a worker."""
    first, *rest = name.split(".")
    parsed = ECOSYSTEMS[ecosystem].parse(read_inside(document.parent, document.name))
    module, imported = parsed.imports.get(first, (None, ""))
    if not module or module.startswith("."):
        return None
    return ".".join([module, *([imported] if imported not in ("", "default") else []), *rest])


def _that_may_define(name: str, packages: Sequence[Package]) -> list[Package]:
    """One that shows no definitions is compiled, and quickly indexed."""
    return [each for each in packages if name in (names := defined_in(each)) or not names]


async def _find(built: Indexes, query: str, *, is_strict: bool = False) -> Matches:
    indexes = [each for each in built.values() if isinstance(each, PackageIndex)]
    return await asyncio.to_thread(find, indexes, query, is_strict=is_strict)


async def _cosines(query: str, matches: list[Match], closeness: Closeness) -> dict[int, float]:
    """Everyday words rarely lead to the right name, so batches go on while the embedder keeps up."""
    cosines: dict[int, float] = {}
    for start in range(0, len(matches), _EMBEDDED_AT_ONCE):
        gists = [*map(gist_of, matches[start : start + _EMBEDDED_AT_ONCE])]
        batch = await closeness(query, gists)
        for index, cosine in batch.items():
            cosines[start + index] = cosine * matches[start + index].entry.weight
        if len(batch) < len(gists):
            break
    return cosines


def _lenders(built: Indexes, installed: Installed) -> list[Package]:
    lenders = [
        lender
        for package, index in built.items()
        if isinstance(index, PackageIndex)
        for module in index.about.borrowed
        for lender in installed.leading(module, [package.ecosystem])
    ]
    return [each for each in dict.fromkeys(lenders) if each not in built and each.origin != "standard"]


def _outcomes(installed: Installed, built: Indexes, matches: Matches, ms: int) -> list[Outcome]:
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


def _skipped(built: Indexes) -> list[SkippedFiles]:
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


def _warnings(subject: QuerySubject, matches: Matches, installed: Installed) -> list[Notice]:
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
