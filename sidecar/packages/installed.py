"""What a workspace has installed, and which of it a query is about. All of this blocks."""

import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sidecar.documents.words import dictionary
from sidecar.packages import node, python
from sidecar.packages.base import Environment, Package, ProjectFolder, normalised
from sidecar.packages.disk import names_in_folder, read_inside
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

ECOSYSTEMS = {each.name: each for each in (python.ECOSYSTEM, node.ECOSYSTEM)}

_MANIFESTS = frozenset(name for each in ECOSYSTEMS.values() for name in each.manifests)
_MAX_SUBFOLDERS = 200
_PACKAGE_LIKE = re.compile(r"(?:@[\w-]+/)?[a-z][a-z\d-]+")


class QuerySubject(NamedTuple):
    """What a query asks of which packages.

    If it names none, `is_named` is false and `packages` are all that the project itself may use.
    `stranger` is a word that stands where a package's name would, but is not installed.
    """

    query: str
    packages: list[Package]
    is_named: bool
    stranger: str | None = None


class Installed:
    """The environments of a workspace, as they are now. `near` is a file whose own folders come first."""

    def __init__(self, workspace: Workspace, near: Path | None = None) -> None:
        self.projects = [_project(root, near, workspace.python_environment) for root in workspace.roots]
        self.projects.sort(key=lambda project: not (near and near.is_relative_to(project.top)))
        self.environments: dict[str, list[Environment]] = {}
        for name, ecosystem in ECOSYSTEMS.items():
            found = {each.path: each for each in map(ecosystem.find, self.projects) if each}
            self.environments |= {name: list(found.values())} if found else {}

    @cached_property
    def packages(self) -> list[Package]:
        """Where two roots have one package, the first root's counts."""
        every = (each for group in self.environments.values() for found in group for each in found.packages)
        first: dict[tuple[str, str], Package] = {}
        for package in every:
            first.setdefault((package.ecosystem, package.name), package)
        return list(first.values())

    def has_file(self, file: Path) -> bool:
        return any(file.is_relative_to(project.top) for project in self.projects)

    def named(self, name: str, ecosystems: Collection[str] = ECOSYSTEMS) -> list[Package]:
        """By the name that installs or imports it. One name may mean a package and its `@types`."""
        return [each for each in self._by_name.get(normalised(name), ()) if each.ecosystem in ecosystems]

    def is_declared(self, package: Package) -> bool:
        """A project that lists no dependencies may use any that is installed."""
        declared = self._declared[package.ecosystem]
        return package.origin != "standard" and (not declared or normalised(package.name) in declared)

    def usable(self, ecosystems: Collection[str]) -> list[Package]:
        """Those that the project itself may use. Types often come from the `@types` of a dependency's own."""
        packages = [each for each in self.packages if each.ecosystem in ecosystems]
        others = [each for each in packages if each.name.startswith("@types/") or each.origin == "standard"]
        return list(dict.fromkeys([*filter(self.is_declared, packages), *others]))

    def subject_of(self, query: str, package: str | None, ecosystems: Collection[str] = ()) -> QuerySubject:
        """Raises if there is nothing to search, or the package is not installed."""
        if not self.environments:
            raise self._no_environment()
        words = [(word, _bare(word)) for word in query.split()]
        said = {name.lower() for _, name in words}
        if len(words) > 1 and (hinted := [each for each in ECOSYSTEMS.values() if each.words & said]):
            ecosystems = [each.name for each in hinted]
            words = [
                (word, name) for word, name in words if not any(name.lower() in each.words for each in hinted)
            ]
        ecosystems = [name for name in ecosystems if name in self.environments] or list(self.environments)
        names = [name for _, name in words]
        if package and not self.leading(package, ECOSYSTEMS):
            raise self.not_installed(package)
        if package:
            meant = self.leading(package, ecosystems) or self.leading(package, ECOSYSTEMS)
        else:
            meant = self._meant_by(names, ecosystems)
        if meant:  # The first package's name says where to look, and not what for.
            query = " ".join(word for word, name in words if meant[0] not in self.named(name))
            return QuerySubject(query, meant, is_named=True)
        first = "".join(names[:1])
        if any(normalised(first) in declared for declared in self._declared.values()):
            raise self.not_installed(first)
        is_strange = len(names) > 1 and _PACKAGE_LIKE.fullmatch(first) and first not in dictionary()
        possible = [each for name in names for each in self.named(name, ecosystems)]
        packages = list(dict.fromkeys([*possible, *self.usable(ecosystems)]))
        query = " ".join(word for word, _ in words)
        return QuerySubject(query, packages, is_named=False, stranger=first if is_strange else None)

    def _meant_by(self, names: list[str], ecosystems: Collection[str]) -> list[Package]:
        """Many packages are named after an everyday word, such as `send`, or a topic, such as `enum`."""
        meant: list[Package] = []
        for name in names:
            found = self.leading(name, ecosystems)
            is_plain = len(names) == 1 or not self.named(name) or any(map(self.is_declared, found))
            if found and (is_plain or not (meant or name.lower() in dictionary())):
                meant += found
        return list(dict.fromkeys(meant))

    def not_installed(self, name: str) -> SidecarError:
        places = " or ".join(str(each.path) for group in self.environments.values() for each in group)
        return SidecarError(
            "not_found",
            clean_line(f'No package named "{clean_line(name, 100)}" is installed in {places}.'),
            "Install it, or search the web.",
        )

    def read(self, file: Path) -> bytes | None:
        """A file that a search may link to, and no other."""
        for package in self.packages:
            if file.is_relative_to(package.root):
                path = file.relative_to(package.root).as_posix()
                if ECOSYSTEMS[package.ecosystem].is_document(package, path):
                    return read_inside(package.root, path)
        return None

    def leading(self, name: str, ecosystems: Collection[str]) -> list[Package]:
        """Those that a name starts with, as `httpx.Client` and `zod/mini` do."""
        ends = [found.start() for found in re.finditer(r"[./]|$", name[:200])]
        return next(filter(None, (self.named(name[:end], ecosystems) for end in ends[::-1])), [])

    @cached_property
    def _by_name(self) -> dict[str, list[Package]]:
        by_name: dict[str, list[Package]] = {}
        for package in self.packages:
            for name in {*map(normalised, (package.name, *package.modules))}:
                by_name.setdefault(name, []).append(package)
        return by_name

    @cached_property
    def _declared(self) -> dict[str, set[str]]:
        return {
            name: {normalised(each) for found in group for each in found.declared}
            for name, group in self.environments.items()
        }

    def _no_environment(self) -> SidecarError:
        if not self.projects:
            return SidecarError(
                "not_found",
                "This client has no workspace, so there are no installed packages to search.",
                "Open a project's folder, or run `sidecar docs` in one.",
            )
        sought = " and ".join(each.sought for each in ECOSYSTEMS.values())
        places = ", ".join(str(folder) for project in self.projects for folder in project.folders[:8])
        active = self.projects[0].active
        return SidecarError(
            "not_found",
            clean_line(
                f"No installed packages were found. Sidecar looked for {sought} in {places}. "
                + (
                    f"The active environment, {active}, has none."
                    if active
                    else "No Python environment is active."
                )
            ),
            "Install the project's dependencies, activate its environment, or change to its folder.",
        )


def _bare(word: str) -> str:
    return word.strip("`'\"?!.,;:()").removesuffix("'s").removeprefix("node:")


def _project(root: Path, near: Path | None, active: Path | None) -> ProjectFolder:
    """A command may run in any folder of a project, and a repository may hold several projects."""
    root = Path(os.path.realpath(root))
    upwards = [root, *root.parents]
    top = next((each for each in upwards if os.path.lexists(each / ".git")), None)
    top = top or next(filter(_has_manifest, upwards), root)
    start = near.parent if near and near.is_relative_to(root) else root
    folders = [each for each in (start, *start.parents) if each.is_relative_to(top)]
    if _has_manifest(root) or os.path.lexists(root / ".git"):
        children = _subfolders([root])
        folders += filter(_has_manifest, [*children, *_subfolders(children)])
    return ProjectFolder(top, tuple(dict.fromkeys(folders)), active)


def _has_manifest(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in _MANIFESTS)


def _subfolders(folders: Sequence[Path]) -> list[Path]:
    found: list[Path] = []
    for folder in folders:
        names = [name for name in names_in_folder(folder) if "." not in name and name != "node_modules"]
        found += [folder / name for name in names[:_MAX_SUBFOLDERS] if not os.path.islink(folder / name)]  # noqa: PTH114
    return found[:_MAX_SUBFOLDERS]
