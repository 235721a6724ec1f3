"""Where a name comes from: a public package, or the workspace. All of this blocks.

It scans the files that the indexes are built from. That takes a small part of the time, so that neither an
error's query nor the search for a bare name has to wait for an index.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath

from cachetools.func import ttl_cache

from sidecar.packages.base import Manifest, Package, normalised
from sidecar.packages.disk import read_inside, walk
from sidecar.packages.installed import ECOSYSTEMS, Installed
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError

_FRESH_SECONDS = 5  # One turn asks several times, and an editor whenever the cursor rests.
_MAX_OWN_FILES = 20_000
_MAX_SCANNED_BYTES = 64 << 20
_NOT_OWN = frozenset(
    {"node_modules", "site-packages", "venv", "env", "__pycache__", "target", "dist", "build"}
)


@ttl_cache(maxsize=16, ttl=_FRESH_SECONDS)
def provenance_in(workspace: Workspace) -> "WorkspaceProvenance":
    """This does not block: nothing is read until it is asked about."""
    return WorkspaceProvenance(workspace)


class WorkspaceProvenance:
    """The workspace's side of `privacy.public.Provenance`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @property
    def has_workspace(self) -> bool:
        return bool(self._workspace.roots)

    def has_environment(self, ecosystem: str) -> bool:
        return ecosystem in self._installed.environments

    def is_private_package(self, name: str) -> bool:
        packages, name = self._installed.named(name), normalised(name)
        names = {name, *(normalised(each.name) for each in packages)}
        if names & self._own_packages or any(each.origin == "local" for each in packages):
            return True
        if packages and not re.search("[-/]", "".join(names)):
            return False  # `django` is public, even to a project that is called `django-shop`.
        return any(_owner_of(each) in self._owners for each in names) or (
            not packages and name in self._own_files
        )

    def is_private(self, name: str) -> bool:
        return name in self._own_definitions or self.is_private_package(name)

    def libraries(self, ecosystem: str, named: Collection[str], types: Collection[str]) -> list[str]:
        names = [
            name for name in named if any(name in each.modules for each in self._packages(ecosystem, [name]))
        ]
        packages = self._packages(ecosystem, names)
        if others := {name for name in types if not (self._defines(packages, name) or self.is_private(name))}:
            counts = {each: len(defined_in(each) & others) for each in self._third_party(ecosystem)}
            best = [each for each, count in counts.items() if count and count == max(counts.values())]
            names += best[0].modules[:1] if len(best) == 1 else []
        return [name for name in dict.fromkeys(names) if not self.is_private_package(name)]

    def defines(self, ecosystem: str, libraries: Iterable[str], name: str) -> bool:
        others = self._third_party(ecosystem) if name[0].isupper() else []
        return self._defines([*self._packages(ecosystem, libraries), *others], name) and not self.is_private(
            name
        )

    def mentions(self, ecosystem: str, libraries: Iterable[str], name: str) -> bool:
        others = self._third_party(ecosystem) if "." in name else []
        packages = self._packages(ecosystem, libraries) or others
        return any(_mentions(each, name) for each in packages) and not self.is_private(name)

    def _defines(self, packages: Iterable[Package], name: str) -> bool:
        return any(name in defined_in(each) for each in packages if each.origin != "local")

    def _third_party(self, ecosystem: str) -> list[Package]:
        usable = self._installed.usable([ecosystem])
        return [
            each
            for each in usable
            if each.origin == "registry" and each.modules and not self.is_private_package(each.name)
        ]

    def _packages(self, ecosystem: str, libraries: Iterable[str]) -> list[Package]:
        return [each for name in libraries for each in self._installed.named(name, [ecosystem])]

    @cached_property
    def _installed(self) -> Installed:
        return Installed(self._workspace)

    @cached_property
    def _own_packages(self) -> set[str]:
        return {normalised(name) for manifest in self._manifests for name in (manifest.name, *manifest.local)}

    @cached_property
    def _owners(self) -> set[str]:
        return {_owner_of(normalised(manifest.name)) for manifest in self._manifests if manifest.name}

    @cached_property
    def _manifests(self) -> list[Manifest]:
        folders = [folder for project in self._installed.projects for folder in project.folders]
        return [ecosystem.manifest(folder) for ecosystem in ECOSYSTEMS.values() for folder in folders]

    @cached_property
    def _own_paths(self) -> list[tuple[Path, str]]:
        paths = (
            (project.top, path)
            for project in self._installed.projects
            for path in walk(project.top, "", lambda folder: folder.startswith(".") or folder in _NOT_OWN)
        )
        # A command may also run in a home folder.
        is_a_project = any(map(any, self._manifests)) or self._installed.environments
        return list(islice(paths, _MAX_OWN_FILES if is_a_project else _MAX_OWN_FILES // 20))

    @cached_property
    def _own_files(self) -> set[str]:
        """The names that would import or run each."""
        names = {name for _, path in self._own_paths for name in (*path.split("/"), PurePosixPath(path).stem)}
        return set(map(normalised, names))

    @cached_property
    def _own_definitions(self) -> set[str]:
        return {
            name
            for ecosystem in ECOSYSTEMS.values()
            for source in _sources(each for each in self._own_paths if each[1].endswith(ecosystem.suffixes))
            for name in _definitions(ecosystem.definition, source)
        }


def defined_in(package: Package) -> frozenset[str]:
    """Nearly all the names that its index would have, and some more."""
    return _defined_in.__wrapped__(package) if package.origin == "local" else _defined_in(package)


@lru_cache(maxsize=1024)
def _defined_in(package: Package) -> frozenset[str]:
    pattern = ECOSYSTEMS[package.ecosystem].definition
    return frozenset(name for source in _sources_of(package) for name in _definitions(pattern, source))


@lru_cache(maxsize=1024)
def _mentions(package: Package, name: str) -> bool:
    word = re.compile(rb"\b%b\b" % re.escape(name.encode()))
    return any(name.encode() in source and word.search(source) for source in _sources_of(package))


def _definitions(pattern: re.Pattern[bytes], source: bytes) -> Iterator[str]:
    return map(bytes.decode, {b"".join(groups) for groups in pattern.findall(b"\n" + source)})


def _sources_of(package: Package) -> Iterator[bytes]:
    return _sources((package.root, path) for path in ECOSYSTEMS[package.ecosystem].files(package))


def _sources(files: Iterable[tuple[Path, str]]) -> Iterator[bytes]:
    left = _MAX_SCANNED_BYTES
    for root, path in files:
        with suppress(SidecarError):
            yield (source := read_inside(root, path))
            if (left := left - len(source)) < 0:
                return


def _owner_of(name: str) -> str:
    """`acme`, for `@acme/shop` and for `acme-shop`."""
    return re.split("[-/]", name.removeprefix("@"))[0]
