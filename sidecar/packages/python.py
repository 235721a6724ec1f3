"""Python: virtual and conda environments, their distributions and standard library, and docstrings."""

import ast
import importlib.machinery
import importlib.util
import inspect
import os
import re
import sys
import textwrap
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sidecar.packages.base import (
    PROSE_FILE,
    Ecosystem,
    Environment,
    Manifest,
    Package,
    ProjectFolder,
    normalised,
)
from sidecar.packages.disk import names_in_folder, stamp_of, text_inside, walk
from sidecar.packages.symbols import (
    Named,
    Reader,
    Reference,
    Root,
    Symbol,
    field_of,
    is_public,
    text_of,
    tree_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FOLDERS = (".venv", "venv", "env")
_NOT_FOR_USERS = frozenset({"test", "tests", "_vendor", "__pycache__", "site-packages", "idlelib", "lib2to3"})
_SOURCE_FILE = re.compile(r"(?:[^\W\d]\w*/)*[^\W\d]\w*\.pyi?")
_REQUIREMENT = re.compile(r" *([A-Za-z0-9][\w.-]*)(?:\[.*\])? *(@)?")
_BRANCHES = frozenset({
    "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "with_statement", "block",
})  # fmt: skip
_SHOWN_DECORATORS = ("property", "method", "manager", "dataclass", "fixture")
_DEPRECATED = re.compile(r"^\.\. deprecated:: *(.*(?:\n+ +\S.*)*)", re.MULTILINE)
_MAX_VALUE_CHARS = 200


def find(project: ProjectFolder) -> Environment | None:
    """The project's own comes before an active one, as with uv."""
    own = [(folder, folder / name) for folder in project.folders for name in _FOLDERS]
    for folder, path in [*own, *([(project.folders[0], project.active)] if project.active else [])]:
        real = Path(os.path.realpath(path))
        config = dict(re.findall(r"^(\S+) *= *(.*?)\s*$", text_inside(real, "pyvenv.cfg"), re.MULTILINE))
        library = next((each for each in _libraries(real) if (each / "site-packages").is_dir()), None)
        if library and (config or (real / "conda-meta").is_dir()):
            site = library / "site-packages"
            infos = [name for name in names_in_folder(site) if name.endswith((".dist-info", ".egg-info"))]
            stamps = [stamp_of(site / info, site / info / "METADATA") for info in infos]
            packages = [*filter(None, map(_distribution, [site] * len(infos), infos, stamps))]
            return Environment(
                path, packages + _standard_library(real, library, config), manifest(folder).dependencies
            )
    return None


def _libraries(prefix: Path) -> list[Path]:
    """Such as lib/python3.12, or Lib on Windows."""
    names = [
        f"lib/{name}" for name in names_in_folder(prefix / "lib") if name.startswith(("python3", "pypy3"))
    ]
    return [each for name in (*names, "Lib") if Path(os.path.realpath(each := prefix / name)) == each]


@lru_cache(maxsize=8192)
def _distribution(site: Path, info: str, stamp: tuple[int, ...]) -> Package | None:
    metadata = f"{info}/{'METADATA' if info.endswith('.dist-info') else 'PKG-INFO'}"
    fields = dict(re.findall(r"^(Name|Version): *([\w.+!-]{1,100})", text_inside(site, metadata), re.M)[::-1])
    if len(fields) < 2:
        return None
    tops = [path.partition("/")[0].partition(".")[0] for path in _recorded(site, info) if _is_source(path)]
    tops = (
        tops
        or text_inside(site, f"{info}/top_level.txt").split()
        or [fields["Name"].lower().replace("-", "_")]
    )
    modules = tuple(top for top in dict.fromkeys(tops) if top.isidentifier() and not top.startswith("__"))
    is_local = (site / info / "direct_url.json").exists() and "conda" not in text_inside(
        site, f"{info}/INSTALLER"
    )
    return Package(
        "python",
        fields["Name"],
        fields["Version"],
        site,
        metadata,
        modules,
        "local" if is_local else "registry",
        stamp,
    )


def _recorded(site: Path, info: str) -> list[str]:
    return [line.partition(",")[0] for line in text_inside(site, f"{info}/RECORD").splitlines()]


def _standard_library(environment: Path, library: Path, config: dict[str, str]) -> list[Package]:
    """Each module is a package. The config may point anywhere, so only the library's own names are read."""
    home = Path(os.path.realpath(config.get("home", str(environment)).replace("\0", "")))
    places = [
        each for prefix in (home, home.parent) for each in _libraries(prefix) if each.name == library.name
    ]
    if not (root := next((each for each in places if (each / "os.py").is_file()), None)):
        return []
    records = " ".join(names_in_folder(environment / "conda-meta"))
    said = f"python-{config.get('version') or config.get('version_info')} {records} {root.name}"
    version = found[1] if (found := re.search(r"(?<!\S)python-?(3\.\d+(?:\.\d+)?)", said)) else "3"
    present = {name.removesuffix(".py") for name in names_in_folder(root)}
    names = [name for name in sorted(sys.stdlib_module_names - _NOT_FOR_USERS) if is_public(name)]
    stamp = stamp_of(root / "os.py")
    return [
        Package("python", name, version, root, "", (name,), "standard", stamp)
        for name in names
        if name in present or _is_compiled(name)
    ]


@cache
def _is_compiled(module: str) -> bool:
    """Whether it is a part of Sidecar's own Python that has no source."""
    spec = importlib.util.find_spec(module) if module in sys.stdlib_module_names else None
    loader = spec and spec.loader
    return module in sys.builtin_module_names or isinstance(loader, importlib.machinery.ExtensionFileLoader)


def manifest(folder: Path) -> Manifest:
    lists = [name for name in names_in_folder(folder) if re.fullmatch(r"requirements.*\.txt", name)]
    wanted, name, local = [line for each in lists for line in text_inside(folder, each).splitlines()], "", []
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        file: dict[str, Any] = tomllib.loads(text_inside(folder, "pyproject.toml"))
        project, tools = file.get("project", {}), file.get("tool", {})
        name = str(project.get("name") or tools.get("poetry", {}).get("name", ""))
        groups = [project.get("dependencies", ()), tools.get("poetry", {}).get("dependencies", ())]
        groups += [
            *project.get("optional-dependencies", {}).values(),
            *file.get("dependency-groups", {}).values(),
        ]
        wanted += [each for group in groups for each in group if isinstance(each, str)]
        local = [
            key
            for key, source in tools.get("uv", {}).get("sources", {}).items()
            if "index" not in str(source)
        ]
    requirements = list(filter(None, map(_REQUIREMENT.match, wanted)))
    local += [each[1] for each in requirements if each[2]]
    return Manifest(name, frozenset(each[1] for each in requirements), frozenset(local))


def files(package: Package) -> list[str]:
    root, info = package.root, package.manifest.partition("/")[0]
    paths = _recorded(root, info) if info else []
    if not any(map(_is_source, paths)):
        for module in package.modules:
            paths += [name for name in (f"{module}.py", f"{module}.pyi") if os.path.lexists(root / name)]
            paths += [] if (root / module).is_symlink() else walk(root, module, _NOT_FOR_USERS.__contains__)
    prose = [
        path
        for path in paths
        if PROSE_FILE.fullmatch(name := path.partition("/")[2])
        and path in (f"{top}/{name}" for top in (info, *package.modules))
    ]
    return [*filter(None, [package.manifest]), *prose, *filter(_is_source, paths)]


def is_document(package: Package, path: str) -> bool:
    top = path.partition("/")[0]
    if package.origin == "standard":  # Its modules are made of each other's parts.
        return _is_source(path) and top.partition(".")[0] in sys.stdlib_module_names
    is_near = top.partition(".")[0] in package.modules or package.manifest.startswith(f"{top}/")
    return is_near and path in files(package)


def _is_source(path: str) -> bool:
    return bool(_SOURCE_FILE.fullmatch(path)) and _NOT_FOR_USERS.isdisjoint(path.split("/"))


class _PythonReader(Reader):
    language = "python"

    def __init__(self, package: Package) -> None:
        super().__init__(package.root, files(package))
        self._package = package

    def roots(self) -> Iterator[Root]:
        paths = (path.rpartition(".")[0].removesuffix("/__init__") for path in self.files if _is_source(path))
        modules = dict.fromkeys([*self._package.modules, *(path.replace("/", ".") for path in paths)])
        # Of two top modules, such as `attrs` and `attr`, the one with the distribution's name comes first.
        for module in sorted(modules, key=lambda each: normalised(each) != normalised(self._package.name)):
            parts = module.split(".")
            yield Root(module, module, len(parts) - 1, not all(map(is_public, parts)))
        if self._package.name == "builtins":
            yield Root("", "builtins", 0)

    def named(self) -> list[Named]:
        for root in self.roots():
            module = self.load(root.module)
            for added in [each for key, each in module.members.items() if ":" in key] if module else ():
                self._document(added)
        return super().named()

    def member_of(self, owner: Symbol, name: str, seen: frozenset[object] = frozenset()) -> Symbol | None:
        found = super().member_of(owner, name, seen)
        return found or (None if owner.parent else self.load(f"{owner.name}.{name}"))

    def parse_module(self, module: str) -> Symbol | None:
        stem = module.replace(".", "/")
        paths = [f"{stem}/__init__.py", f"{stem}.py", f"{stem}/__init__.pyi", f"{stem}.pyi"]
        if is_standard := self._package.origin == "standard":
            paths = [
                path for path in paths if is_document(self._package, path) and (self.root / path).is_file()
            ]
        else:
            paths = [path for path in paths if path in self.files]
        if not paths:
            return _described(module, self._package.version) if is_standard and _is_compiled(module) else None
        symbol = Symbol(module, paths[0])
        for path in paths:
            if not _PythonFile(path, self.source(path)).read_into(symbol):
                self.skipped[path] = "It is not valid Python, so some or all of it was left out."
        return symbol

    def _document(self, added: Symbol) -> None:
        """Gives a docstring from an `add_newdoc` call to the symbol that it names."""
        module, _, name = added.name.partition(":")
        owner = self.load(module)
        *outer, last = name.split(".")
        for part in outer:
            owner = owner and (self.member_of(owner, part) or owner.member(part, added.path, added.line))
        if owner:
            symbol = self.member_of(owner, last) or owner.member(last, added.path, added.line)
            symbol.doc, symbol.path, symbol.line, added.doc = added.doc, added.path, added.line, ""


def _described(module: str, version: str) -> Symbol | None:
    """A compiled module has its docstrings only in memory, so those of Sidecar's own Python stand in."""
    own_version = "{}.{}".format(*sys.version_info)
    caveat = "" if f"{version}.".startswith(f"{own_version}.") else f"\n\n(As in Python {own_version}.)"

    def describe(symbol: Symbol, value: Any) -> Symbol:
        is_value = not (callable(value) or inspect.ismodule(value) or inspect.isdatadescriptor(value))
        symbol.is_field = is_value
        symbol.doc = "" if is_value or not value.__doc__ else inspect.cleandoc(value.__doc__) + caveat
        with suppress(TypeError, ValueError):
            symbol.signatures.append(f"{symbol.name}{inspect.signature(value)}")
        if not symbol.parent or (inspect.isclass(value) and not symbol.parent.parent):
            for name in [*filter(is_public, vars(value))]:
                with suppress(AttributeError):
                    describe(symbol.member(name, "", 0), getattr(value, name))
        return symbol

    try:
        return describe(Symbol(module), importlib.import_module(module))
    except ImportError:
        return None


class _PythonFile:
    """One source file, whose definitions are added to a module."""

    def __init__(self, path: str, source: bytes) -> None:
        self._path = path
        self._source = source
        self._package = path.split("/")[:-1]
        self._has_open_exports = False

    def read_into(self, module: Symbol) -> bool:
        """Whether all of it could be parsed."""
        root = tree_of(self._source, _grammar)
        module.doc = module.doc or _docstring(root)
        try:
            self._read(root, module)
        except RecursionError:
            return False
        module.is_closed &= not self._has_open_exports
        if not module.is_closed and "/__init__." in self._path:
            top = self._package[0].lstrip("_")
            inner = [
                name
                for name, (source, _) in module.imports.items()
                if (source or top).lstrip("_").startswith(top)
            ]
            module.listed += filter(is_public, inner)
        return not root.has_error or _compiles(self._source)

    def _read(self, block: "Node", owner: Symbol) -> None:
        for node in block.named_children:
            match node.type:
                case "function_definition" | "class_definition":
                    self._define(node, [], owner)
                case "decorated_definition":
                    *decorators, definition = node.named_children
                    self._define(definition, decorators, owner)
                case "import_statement" | "import_from_statement":
                    self._import(node, owner)
                case "expression_statement" | "type_alias_statement":
                    self._assign(node, owner)
                case kind if kind in _BRANCHES and not field_of(node, "condition").startswith("__name__"):
                    self._read(node, owner)

    def _define(self, node: "Node", decorators: list["Node"], owner: Symbol) -> None:
        name, body, line = field_of(node, "name"), node.child_by_field_name("body"), node.start_point.row + 1
        marks = [text_of(each).partition("(")[0].rpartition(".")[2].lstrip("@") for each in decorators]
        if not body or {"setter", "deleter"} & {*marks}:
            return
        head, doc, is_overload = self._head_of(node, marks), _docstring(body), "overload" in marks
        if name == "__init__" and owner.parent:  # Users call the class.
            owner.signatures += [head] if owner.path == self._path and not is_overload else []
            owner.doc = owner.doc if doc in owner.doc else f"{owner.doc}\n\n{doc}".strip()
            return
        symbol = owner.member(name, self._path, line)
        is_stubbed = symbol.path != self._path  # The source was read first, and its word stands.
        if not (is_stubbed and symbol.signatures):
            # An implementation says in one signature what its overloads say in many.
            symbol.signatures = [*symbol.signatures, head] if is_overload else [head]
            symbol.is_field = False
        if doc and not (is_stubbed and symbol.doc):
            symbol.doc, symbol.path, symbol.line = doc, self._path, line
        if not is_overload and symbol.deprecation is None:
            symbol.deprecation = _deprecation(decorators, marks, body, doc)
        if bases := node.child_by_field_name("superclasses"):
            symbol.bases += [text_of(each).partition("[")[0] for each in bases.named_children]
        if node.type == "class_definition":
            self._read(body, symbol)

    def _head_of(self, node: "Node", marks: list[str]) -> str:
        """With the decorators that change how it is called."""
        colon = next((child for child in node.children if child.type == ":"), node)
        head = " " * node.start_point.column + self._between(node.start_byte, colon.start_byte)
        return "".join(f"@{mark}\n" for mark in marks if mark.endswith(_SHOWN_DECORATORS)) + textwrap.dedent(
            head
        )

    def _import(self, node: "Node", owner: Symbol) -> None:
        source = field_of(node, "module_name")
        if self._package and (dots := len(source) - len(source.lstrip("."))):
            source = ".".join(filter(None, [*self._package[: len(self._package) - dots + 1], source[dots:]]))
        if node.named_children and node.named_children[-1].type == "wildcard_import":
            owner.stars.append(source)
        for each in node.children_by_field_name("name"):
            name, alias = (
                text_of(each.child_by_field_name("name") or each),
                field_of(each, "alias"),
            )
            name = name if source or alias else name.partition(".")[0]
            owner.imports.setdefault(alias or name, Reference(source, name) if source else Reference(name))
            if alias == name:
                owner.listed.append(name)

    def _assign(self, statement: "Node", owner: Symbol) -> None:
        node = statement if statement.type == "type_alias_statement" else statement.named_children[0]
        name, value = field_of(node, "left"), node.child_by_field_name("right")
        if node.type == "call":
            self._call(node, owner)
        elif name == "__all__":
            items = [each for each in value.named_children if each.type != "comment"] if value else []
            owner.listed += filter(None, map(_string, items))
            owner.is_closed = True
            self._has_open_exports |= not (
                value and value.type in ("list", "tuple") and all(map(_string, items))
            )
        elif name.isidentifier() and node.type != "augmented_assignment":
            if value and value.type in ("identifier", "attribute") and text_of(value) != name:
                owner.imports.setdefault(name, Reference(None, text_of(value)))
            if name in owner.members or not is_public(name):
                return
            symbol = owner.member(name, self._path, node.start_point.row + 1)
            is_long = value and value.end_byte - value.start_byte > _MAX_VALUE_CHARS
            symbol.signatures.append(
                f"{self._between(node.start_byte, value.start_byte)}..."
                if value and is_long
                else text_of(node)
            )
            symbol.is_field = True
            symbol.doc = _string(statement.next_named_sibling) or _comment_above(statement)

    def _call(self, node: "Node", owner: Symbol) -> None:
        function, arguments = (
            field_of(node, "function"),
            node.child_by_field_name("arguments"),
        )
        self._has_open_exports |= function.startswith("__all__.")
        # NumPy and libraries like it keep the docstrings of compiled code in such calls.
        if function == "add_newdoc" and arguments and len(parts := arguments.named_children) == 3:
            *member, doc = map(_string, parts[2].named_children if parts[2].type == "tuple" else parts[2:])
            key = f"{_string(parts[0])}:{'.'.join([_string(parts[1]), *member])}"
            owner.member(key, self._path, node.start_point.row + 1).doc = doc

    def _between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")


def _deprecation(decorators: list["Node"], marks: list[str], body: "Node", doc: str) -> str | None:
    """A warning counts only if every call gives it."""
    signs = [each for each, mark in zip(decorators, marks, strict=True) if mark == "deprecated"]
    statements = (each for each in body.named_children[:3] if each.type == "expression_statement")
    signs += [each for each in statements if re.match(r"(?s)(?:warnings\.)?warn\(.*Deprecat", text_of(each))]
    if written := _DEPRECATED.search(doc):
        return written[1]
    if not signs:
        return None
    arguments = signs[0].named_children[0].child_by_field_name("arguments")
    return max(map(_string, arguments.named_children if arguments else ()), key=len, default="")


def _docstring(block: "Node") -> str:
    first = block.named_child(0) if block.named_child_count else None
    while first and first.type == "comment":
        first = first.next_named_sibling
    return _string(first)


def _string(node: "Node | None") -> str:
    """The text of a string literal, or of a statement that is one. Empty for anything else."""
    if node and node.type == "expression_statement":
        node = node.named_child(0)
    if node and node.type in ("string", "concatenated_string"):
        with suppress(ValueError, SyntaxError):
            if isinstance(value := ast.literal_eval(f"({text_of(node)})"), str):
                return inspect.cleandoc(value).strip()
    return ""


def _comment_above(node: "Node") -> str:
    """Sphinx takes comments that open with `#:` for a value's documentation."""
    lines: list[str] = []
    above = node.prev_named_sibling or (node.parent and node.parent.prev_named_sibling)
    while above and above.type == "comment" and text_of(above).startswith("#:"):
        lines.insert(0, text_of(above)[3:])
        above = above.prev_named_sibling
    return "\n".join(lines)


def _compiles(source: bytes) -> bool:
    """The grammar stumbles over a few valid forms, nearly always in a function's body."""
    try:
        ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _grammar() -> object:
    import tree_sitter_python

    return tree_sitter_python.language()


def _parse(source: bytes) -> Symbol:
    _PythonFile("", source).read_into(module := Symbol(""))
    return module


ECOSYSTEM = Ecosystem(
    name="python",
    words=frozenset({"python", "python3", "pip", "pypi"}),
    sought=".venv, venv, env",
    manifests=("pyproject.toml", "requirements.txt", "setup.py"),
    suffixes=(".py", ".pyi"),
    manifest=manifest,
    find=find,
    files=files,
    is_document=is_document,
    reader=_PythonReader,
    definition=re.compile(
        rb"\n(?: *+(?:async )?(?:def|class) (\w+)|(?:    | *+self\.)?(\w++)(?:: | = (?!None)))"
    ),
    parse=_parse,
)
