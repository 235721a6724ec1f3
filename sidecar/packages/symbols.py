"""What a package defines, in terms that suit any language, and the names by which its users know each."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sidecar.packages.disk import read_inside
from sidecar.protocol.errors import SidecarError

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_PACKAGE_BYTES = 64 << 20
_MAX_MEAN_LINE_BYTES = 1000
_MAX_NAMES = 24  # Of one symbol. A method of a base class would get one from every subclass.
_MAX_VISITS = 3  # How many of its names a class or a module passes on to its members.


class Reference(NamedTuple):
    """A dotted `name` in a module, or the module itself. With no module, it is looked up where it stands."""

    module: str | None
    name: str = ""


@dataclass(eq=False, slots=True)
class Symbol:
    """A module, class, function or value. With no `path`, it has no source.

    `stars` are the modules whose every export it takes, and `bases` the types whose members it has.
    It exports `listed`, and unless it `is_closed`, also its members and what its stars bring.
    """

    name: str
    path: str = ""
    line: int = 1
    parent: "Symbol | None" = None
    signatures: list[str] = field(default_factory=list)
    doc: str = ""
    deprecation: str | None = None
    members: dict[str, "Symbol"] = field(default_factory=dict)
    imports: dict[str, Reference] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    is_closed: bool = False
    is_field: bool = False

    def member(self, name: str, path: str, line: int) -> "Symbol":
        """Overloads, stubs and merged declarations all add to one symbol."""
        if name not in self.members:
            self.members[name] = Symbol(name, path, line, self)
        return self.members[name]


class Named(NamedTuple):
    """The first of `names` is the one to show. `depth` is 0 for the package's main module, and then grows."""

    symbol: Symbol
    names: list[str]
    depth: int
    members: list[str]


class Root(NamedTuple):
    """A module, and the name under which it is imported. One that is private lends no names to others."""

    name: str
    module: str
    depth: int
    is_private: bool = False


class Reader(ABC):
    """Reads the modules of one package as they are asked for. Run it in a worker.

    `skipped` has the cause for each file that was not read, and `borrowed` the modules of other packages
    that this one offers as its own.
    """

    language: str

    def __init__(self, root: Path, files: Iterable[str]) -> None:
        self.root = root
        self.files = dict.fromkeys(files)
        self.skipped: dict[str, str] = {}
        self.borrowed: set[str] = set()
        self._depth = 0
        self._bytes_left = _MAX_PACKAGE_BYTES
        self._modules: dict[str, Symbol | None] = {}
        self._starred: dict[Symbol, dict[str, Symbol]] = {}

    @abstractmethod
    def roots(self) -> Iterable[Root]: ...

    @abstractmethod
    def parse_module(self, module: str) -> Symbol | None:
        """None for a module that is not the package's."""

    def load(self, module: str) -> Symbol | None:
        if module not in self._modules:
            self._modules[module] = self.parse_module(module)
        return self._modules[module]

    def source(self, path: str) -> bytes:
        """Empty if the file is skipped."""
        try:
            if self._bytes_left < 0:
                raise SidecarError(
                    "too_large", f"The package has over {_MAX_PACKAGE_BYTES >> 20} MiB of source."
                )
            source = read_inside(self.root, path)
            if len(source) > _MAX_MEAN_LINE_BYTES * (source.count(b"\n") + 10):
                raise SidecarError(
                    "bad_reply", "It is generated: its lines are too long for a person to read."
                )
        except SidecarError as error:
            self.skipped[path] = error.message
            return b""
        self._bytes_left -= len(source)
        return source

    def named(self) -> list[Named]:
        """Everything that users can reach, shortest name first, and then what else is documented."""
        roots = list(self.roots())
        found: dict[Symbol, Named] = {}
        self._spread([root for root in roots if not root.is_private], found)
        self._spread(list(self._unreached(roots)), found, is_private=True)
        return list(found.values())

    def find(
        self, owner: Symbol, reference: Reference, seen: frozenset[object] = frozenset()
    ) -> Symbol | None:
        parts = reference.name.split(".") if reference.name else []
        found: Symbol | None = None
        if reference.module is not None:
            found = self.load(reference.module)
        else:
            scope, first = owner, parts.pop(0)
            while not (found := self.member_of(scope, first, seen)) and scope.parent:
                scope = scope.parent
        for part in parts:
            found = found and self.member_of(found, part, seen)
        return found

    def member_of(self, owner: Symbol, name: str, seen: frozenset[object] = frozenset()) -> Symbol | None:
        """A stub often repeats what an import brings, but without its documentation."""
        own = owner.members.get(name)
        if (own and own.doc) or (owner, name) in seen:
            return own
        seen |= {(owner, name)}
        if reference := owner.imports.get(name):
            brought = self.find(owner, reference, seen)
        else:
            star = self._stars_of(owner).get(name)
            brought = star and self.member_of(star, name, seen)
        return brought if brought and (brought.doc or not own or own.is_field) else own

    def _unreached(self, roots: list[Root]) -> Iterator[Root]:
        """The modules whose members are still wanted if they are documented, such as a plugin's fixtures."""
        return (root._replace(depth=root.depth + 3) for root in roots)

    def _spread(self, roots: list[Root], found: dict[Symbol, Named], *, is_private: bool = False) -> None:
        order, offers = count(), cache(lambda owner: list(self._offered(owner)))
        queue = [
            (root.depth, 0, next(order), root.name, module)
            for root in roots
            if (module := self.load(root.module))
        ]
        heapq.heapify(queue)
        while queue:
            depth, nesting, _, name, symbol = heapq.heappop(queue)
            self._depth = depth
            named = found.setdefault(symbol, Named(symbol, [], depth, []))
            is_new = name not in named.names and len(named.names) < _MAX_NAMES
            if is_new and name and not (is_private and named.names):
                named.names.append(name)
            if is_private:
                members = [each for each in symbol.members.values() if each not in found]
                offered = [(each.name, each, 0) for each in members if _is_worth_finding(each)]
            else:
                offered = offers(symbol) if is_new and len(named.names) <= _MAX_VISITS else []
            if not named.members:
                named.members.extend(key for key, *_ in offered)
            for key, member, is_inherited in offered:
                whole = f"{name}.{key}" if name and key else name or key
                steps = nesting + 2 + is_inherited
                heapq.heappush(queue, (depth + (not member.parent), steps, next(order), whole, member))

    def _offered(self, owner: Symbol) -> Iterator[tuple[str, Symbol, int]]:
        given = set()
        for distance, each in enumerate(self._with_bases(owner)):
            for name in self._exports_of(each):
                if name not in given and (member := self.member_of(each, name)):
                    given.add(name)
                    yield name, member, min(distance, 1)
                reference = each.imports.get(name)
                if reference and not reference.module:  # As in `Error = other.Error`.
                    reference = each.imports.get(reference.name.partition(".")[0])
                if reference and reference.module and not self.load(reference.module):
                    self._borrow(reference.module)

    def _borrow(self, module: str) -> None:
        """Only the main module's count. What some corner of a package passes on would be noise."""
        if self._depth == 0:
            self.borrowed.add(module)

    def _with_bases(self, symbol: Symbol) -> list[Symbol]:
        line = [symbol]
        for each in line:
            for base in each.bases:
                if (found := self.find(each.parent or each, Reference(None, base))) and found not in line:
                    line.append(found)
        return line

    def _exports_of(self, owner: Symbol) -> list[str]:
        if owner.is_closed:
            return owner.listed
        return [
            *owner.listed,
            *(name for name in (*owner.members, *self._stars_of(owner)) if is_public(name)),
        ]

    def _stars_of(self, owner: Symbol) -> dict[str, Symbol]:
        if not owner.stars:
            return {}
        if owner not in self._starred:
            starred = self._starred[owner] = {}  # It is there already if the imports go in a circle.
            # A compiled module often has a twin in source, which says more.
            for star in sorted(owner.stars, key=lambda each: not getattr(self.load(each), "path", "")):
                if module := self.load(star):
                    starred |= {name: module for name in self._exports_of(module) if name not in starred}
                else:
                    self._borrow(star)
        return self._starred[owner]


def tree_of(source: bytes, grammar: Callable[[], object]) -> "Node":
    from tree_sitter import Language, Parser

    return Parser(Language(grammar())).parse(source).root_node


def text_of(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_of(node: "Node", name: str) -> str:
    return text_of(node.child_by_field_name(name))


def is_public(name: str) -> bool:
    return bool(name) and not name.startswith(("_", "#"))


def _is_worth_finding(symbol: Symbol) -> bool:
    return is_public(symbol.name) and bool(symbol.doc or any(map(_is_worth_finding, symbol.members.values())))
