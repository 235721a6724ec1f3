"""Node: `node_modules` as npm and pnpm lay it out, and TypeScript's declarations with their JSDoc."""

import json
import os
import posixpath
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sidecar.packages.base import PROSE_FILE, Ecosystem, Environment, Manifest, Origin, Package, ProjectFolder
from sidecar.packages.disk import names_in_folder, stamp_of, text_inside, walk
from sidecar.packages.symbols import Reader, Reference, Root, Symbol, field_of, text_of, tree_of

if TYPE_CHECKING:
    from tree_sitter import Node

_MODULES = "node_modules"
_MANIFEST = "package.json"
_TYPES = "@types/"
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_PACKAGE_NAME = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*")
# How a manifest, npm's lock file and pnpm's folders each say that a package is not from a registry.
_NOT_A_VERSION = re.compile(r"(?!npm:|catalog:)(?:\w[\w+]*:|[./~]*[\w.-]*/)")
_NOT_A_REGISTRY = re.compile(r"file[:+]|git[:+@]|github\.com")
_REFERENCED_FILE = re.compile(r"""/// *<reference path=["']([^"']+)""")
# Forms that the grammar lacks, each with one that it knows.
_NEWER_SYNTAX = (
    (re.compile(rb"(?<=\bexport )type(?= \*)"), b""),
    (re.compile(rb"""\bimport\(["'][^"'\n]*["']\)\."""), b""),
    (re.compile(rb"(?<=  )global \{"), b"module _ {"),
    (re.compile(rb"(?<=\bexport )default function ?(?=[(<])"), b"default function _default"),
)
_TYPE_KINDS = frozenset({"type_identifier", "nested_type_identifier", "identifier", "member_expression"})
_TYPE_WRAPPERS = frozenset({
    "type_annotation", "intersection_type", "parenthesized_type", "type_query", "class_heritage",
    "extends_clause", "extends_type_clause",
})  # fmt: skip
_MAX_SIGNATURE_CHARS = 1000


def find(project: ProjectFolder) -> Environment | None:
    """As in Node, the nearest `node_modules` that has a package wins."""
    folders = [folder for folder in project.folders if (folder / _MODULES).is_dir()]
    if not folders:
        return None
    manifests = [manifest(folder) for folder in project.folders]
    local = {name for each in manifests for name in each.local}
    packages: dict[str, Package] = {}
    stores = [Path(os.path.realpath(folder / _MODULES)) for folder in folders]
    stores = [store for store in stores if store.name == _MODULES]
    # pnpm keeps the dependencies of dependencies there.
    for store in (*stores, *(store / ".pnpm" / _MODULES for store in stores)):
        unregistered = _unregistered(store, stamp_of(store / ".package-lock.json"))
        for name in _installed_in(store):
            root = Path(os.path.realpath(store / name))
            is_installed = any(map(root.is_relative_to, stores))
            if name not in packages and (is_installed or root.is_relative_to(project.top)):
                is_local = not is_installed or name in unregistered or name in local
                if package := _package(
                    name, root, "local" if is_local else "registry", stamp_of(root / _MANIFEST)
                ):
                    packages[name] = package
    declared = frozenset(name for each in manifests for name in each.dependencies)
    return Environment(folders[0] / _MODULES, list(packages.values()), declared)


def manifest(folder: Path) -> Manifest:
    file = _json(folder, _MANIFEST)
    wanted = {name: str(spec) for key in _DEPENDENCY_TABLES for name, spec in _table(file, key).items()}
    local = frozenset(name for name, spec in wanted.items() if _NOT_A_VERSION.match(spec))
    return Manifest(str(file.get("name", "")), frozenset(wanted), local)


def _installed_in(store: Path) -> Iterator[str]:
    for name in names_in_folder(store):
        names = [f"{name}/{each}" for each in names_in_folder(store / name)] if name[0] == "@" else [name]
        yield from filter(_PACKAGE_NAME.fullmatch, names)


@lru_cache(maxsize=16)
def _unregistered(store: Path, stamp: tuple[int, ...]) -> frozenset[str]:
    locked = _table(_json(store, ".package-lock.json"), "packages")
    sources = {
        path.rpartition(f"{_MODULES}/")[2]: str(_table(locked, path).get("resolved")) for path in locked
    }
    return frozenset(name for name, source in sources.items() if _NOT_A_REGISTRY.search(source))


@lru_cache(maxsize=8192)
def _package(name: str, root: Path, origin: Origin, stamp: tuple[int, ...]) -> Package | None:
    fields = _json(root, _MANIFEST)
    if not re.fullmatch(r"[\w.+-]{1,100}", version := str(fields.get("version", ""))):
        return None
    if fields.get("private") is True or _NOT_A_REGISTRY.search(str(root).partition(".pnpm")[2]):
        origin = "local"
    modules = [_typed_by(name)]
    if name == f"{_TYPES}node":
        origin = "standard"
        modules += [
            file.removesuffix(".d.ts") for file in names_in_folder(root) if re.fullmatch(r"\w+\.d\.ts", file)
        ]
    return Package("node", name, version, root, _MANIFEST, tuple(modules), origin, stamp)


def _typed_by(name: str) -> str:
    """`@types/babel__core` describes `@babel/core`."""
    if not name.startswith(_TYPES):
        return name
    scope, _, rest = name.removeprefix(_TYPES).partition("__")
    return f"@{scope}/{rest}" if rest else scope


def _json(folder: Path, name: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text_inside(folder, name)), dict):
            return value
    return {}


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := parent.get(key), dict) else {}


def files(package: Package) -> list[str]:
    paths = walk(package.root, "", lambda folder: folder == _MODULES or folder.startswith("."))
    return [path for path in paths if path.endswith(_DECLARATIONS) or PROSE_FILE.fullmatch(path)]


class _NodeReader(Reader):
    """A module is named by its file, or else as in `declare module "fs"`."""

    language = "ts"

    def __init__(self, package: Package) -> None:
        super().__init__(package.root, files(package))
        self._package = package
        self._declared: dict[str, Symbol] = {}
        self._wanted: dict[str, None] = {}

    def roots(self) -> Iterator[Root]:
        """Only what the entry points lead to, since packages ship copies for each kind of module."""
        name, fields = self._package.modules[0], _json(self.root, _MANIFEST)
        exports = _table(fields, "exports")
        entries = {key: target for key, target in exports.items() if key.startswith("./")}
        main = [
            exports.get(".", fields.get("exports")),
            *map(fields.get, ("types", "typings", "main")),
            "index",
        ]
        for subpath, target in {".": main, **entries}.items():
            for key, file in self._entries(subpath, target):
                self._wanted[file] = None
                yield Root(name + key[1:], file, 2 * key.count("/"))
        done: list[str] = []
        while rest := list(self._wanted)[len(done) :]:
            for file in rest:
                done.append(file)
                self.load(file)
                yield Root(name, file, 0, is_private=True)
        yield from (Root(each.name, key, each.name.count("/")) for key, each in self._declared.items())
        if self._package.name.startswith(_TYPES):  # Their authors split one library over several.
            self.borrowed |= {_typed_by(each) for each in _table(fields, "dependencies")} - {"node"}

    def parse_module(self, module: str) -> Symbol | None:
        if module not in self.files:
            return self._declared.get(module)
        symbol = Symbol(module, module)
        if not _NodeFile(self, module, self.source(module)).read_into(symbol):
            self.skipped[module] = "It is not valid TypeScript, so some or all of it was left out."
        return symbol

    def declared_module(self, name: str, path: str, line: int) -> Symbol:
        name = name.removeprefix("node:")
        # What a package adds to another's module must not stand in for that module.
        is_own = self._package.origin == "standard" or f"{name}/".startswith(f"{self._package.modules[0]}/")
        return self._declared.setdefault(name if is_own else f"+{name}", Symbol(name, path, line))

    def module_named(self, specifier: str, importer: str) -> str:
        if not specifier.startswith("."):
            return specifier.removeprefix("node:")
        if file := self._file_for(posixpath.join(posixpath.dirname(importer), specifier)):
            self._wanted[file] = None
        return file or "."

    def _entries(self, subpath: str, target: object) -> Iterator[tuple[str, str]]:
        for path in _strings_in(target):
            if "*" in path and "*" in subpath:
                before, _, after = posixpath.normpath(path).partition("*")
                matching = [
                    each for each in self.files if each.startswith(before) and each.endswith(after or ".d.ts")
                ]
                found = [
                    (subpath.replace("*", each[len(before) :].partition(".")[0]), each) for each in matching
                ]
            else:
                found = [(subpath, file)] if (file := self._file_for(path)) else []
            if found:
                yield from found
                return

    def _file_for(self, path: str) -> str | None:
        path = posixpath.normpath(path)
        stem, kind = (
            found.groups() if (found := re.fullmatch(r"(.*?)(?:\.d)?\.([cm]?)[jt]s", path)) else (path, "")
        )
        choices = [f"{stem}.d.{kind}ts", f"{stem}.d.ts", posixpath.normpath(f"{path}/index.d.ts")]
        return next((each for each in choices if each in self.files), None)


def _strings_in(target: object) -> Iterator[str]:
    """The paths under any conditions of an export, those for `import` first."""
    if isinstance(target, str):
        yield target
    elif isinstance(target, dict):
        keys = sorted((key for key in target if not key.startswith(".")), key=lambda key: key != "import")
        yield from _strings_in([target[key] for key in keys])
    elif isinstance(target, list):
        for each in target:
            yield from _strings_in(each)


class _NodeFile:
    """One file of declarations. With no reader, it is the user's own, and its imports stay as written."""

    def __init__(self, reader: _NodeReader | None, path: str, source: bytes) -> None:
        self._reader = reader
        self._path = path
        for newer, older in _NEWER_SYNTAX:
            source = newer.sub(older, source)
        self._source = source

    def read_into(self, module: Symbol) -> bool:
        """Whether most of it could be parsed. The grammar stumbles over rare types, and recovers."""
        root = tree_of(self._source, _grammar)
        try:
            self._read(root, module)
        except RecursionError:
            return False
        lost = sum(each.end_byte - each.start_byte for each in root.children if each.is_error)
        return not (root.is_error or 10 * lost > len(self._source))

    def _read(self, block: "Node", owner: Symbol) -> None:
        doc = ""
        for node in block.named_children:
            if node.type == "comment":
                if (comment := text_of(node)).startswith("/**"):
                    doc = _jsdoc(comment)
                elif referenced := _REFERENCED_FILE.match(comment):
                    self._module(f"./{referenced[1]}")
            elif node.type != "decorator":
                self._declare(node, owner, doc)
                doc = ""

    def _declare(self, node: "Node", owner: Symbol, doc: str) -> list[str]:
        """Returns the names that it defines."""
        match node.type:
            case "import_statement":
                self._import(node, owner)
            case "export_statement":
                self._export(node, owner, doc)
            case "import_alias":
                name, target = map(text_of, node.named_children[:2])
                owner.imports[name] = Reference(None, target)
                return [name]
            case "statement_block" if self._reader:  # That of `declare global`.
                self._read(node, self._reader.declared_module("", "", 0))
            case (
                "ambient_declaration"
                | "expression_statement"
                | "lexical_declaration"
                | "variable_declaration"
            ):
                return [name for child in node.named_children for name in self._declare(child, owner, doc)]
            case "call_signature" | "construct_signature":
                self._describe(owner, node, text_of(node), "" if owner.doc else doc)
            case _ if name_node := node.child_by_field_name("name"):
                return self._define(node, name_node, owner, doc)
        return []

    def _define(self, node: "Node", name_node: "Node", owner: Symbol, doc: str) -> list[str]:
        name, line = text_of(name_node).strip("\"'"), node.start_point.row + 1
        body = node.child_by_field_name("body")
        if name_node.type == "computed_property_name" or text_of(node.child(0)) in ("private", "protected"):
            return []
        if node.type == "module" and self._reader and body and (name_node.type == "string" or name == "_"):
            module = self._reader.declared_module("" if name == "_" else self._module(name), self._path, line)
            module.doc = module.doc or doc
            self._read(body, module)
            module.stars[:] = [star for star in module.stars if star != module.name]
            return []
        symbol = owner
        for part in [] if name == "constructor" else name.split("."):
            symbol = symbol.member(part, self._path, line)
        head = self._source[node.start_byte : body.start_byte if body else node.end_byte].decode(
            errors="replace"
        )
        if node.type == "variable_declarator":
            head = f"{text_of(node.parent and node.parent.child(0))} {head}"
        symbol.is_field = node.type in ("property_signature", "public_field_definition", "enum_assignment")
        self._describe(symbol, node, head, doc)
        if not node.type.startswith(("function", "method")):
            for child in node.named_children:
                if child != name_node and child != body:
                    self._take_type(child, symbol)
            if body:
                self._read(body, symbol)
        return [name.partition(".")[0]]

    def _describe(self, symbol: Symbol, node: "Node", head: str, doc: str) -> None:
        """An overload's documentation is kept if it says something new."""
        head = re.sub(r"(?s)/\*.*?\*/\s*", "", head).strip()
        first, _, rest = head[:_MAX_SIGNATURE_CHARS].partition("\n")
        head = f"{first}\n{textwrap.dedent(rest)}".strip() + (
            " …" if len(head) > _MAX_SIGNATURE_CHARS else ""
        )
        deprecated = re.search(r"(?s)(?:^|\s)@deprecated\b(.*?)(?:\n\s*\n|\n@|$)", doc)
        if not symbol.signatures:
            symbol.deprecation = deprecated[1] if deprecated else None
        elif not deprecated and node.type.startswith(("function", "method")) and symbol.name in head:
            symbol.deprecation = None
        symbol.signatures.append(head)
        if doc and not symbol.doc:
            symbol.doc, symbol.line = doc, node.start_point.row + 1
        elif doc.partition("\n")[0] not in symbol.doc:
            symbol.doc += f"\n\n{doc}"

    def _take_type(self, node: "Node", symbol: Symbol) -> None:
        """A value has the members of its type, and a type has those of what it extends."""
        if node.type == "object_type":
            self._read(node, symbol)
        elif node.type in _TYPE_KINDS:
            symbol.bases += [] if symbol.is_field else [text_of(node)]
        elif node.type in _TYPE_WRAPPERS or node.type == "generic_type":
            for child in node.named_children:
                self._take_type(child, symbol)

    def _import(self, node: "Node", owner: Symbol) -> None:
        clause = node.named_children[0]
        source = self._module(
            text_of(node.child_by_field_name("source") or clause.child_by_field_name("source"))[1:-1]
        )
        for part in clause.named_children if clause.type != "string" else ():
            if part.type == "identifier":
                owner.imports[text_of(part)] = Reference(
                    source, "default" if clause.type == "import_clause" else ""
                )
            elif part.type == "namespace_import":
                owner.imports[text_of(part.named_children[-1])] = Reference(source)
            elif part.type == "named_imports":
                owner.imports |= {alias: Reference(source, name) for name, alias in _specifiers(part)}

    def _export(self, node: "Node", owner: Symbol, doc: str) -> None:
        signs = {child.type for child in node.children}
        specifier = node.child_by_field_name("source")
        source = self._module(text_of(specifier)[1:-1]) if specifier else None
        first = next((each for each in node.named_children if each.type != "comment"), node)
        if declaration := node.child_by_field_name("declaration"):
            names = self._declare(declaration, owner, doc)
            if "default" in signs and names:
                owner.imports["default"] = Reference(None, names[0])
        elif first.type == "export_clause":
            for name, alias in _specifiers(first):
                owner.listed.append(alias)
                if source or name != alias:
                    owner.imports[alias] = Reference(source, name)
        elif first.type == "namespace_export" and source:
            owner.listed.append(name := text_of(first.named_children[-1]))
            owner.imports[name] = Reference(source)
        elif source:
            owner.stars.append(source)
        elif signs & {"=", "default"} and first.type in _TYPE_KINDS:
            owner.imports["default"] = Reference(None, text_of(first))
        if "default" in owner.imports and "default" not in owner.bases:
            # Users know the default export by the module's name, as in `axios.get`.
            owner.bases.append("default")

    def _module(self, specifier: str) -> str:
        return self._reader.module_named(specifier, self._path) if self._reader else specifier


def _specifiers(clause: "Node") -> Iterator[tuple[str, str]]:
    for each in clause.named_children:
        if name := field_of(each, "name"):
            yield name, field_of(each, "alias") or name


def _jsdoc(comment: str) -> str:
    first, _, rest = comment[3:-2].partition("\n")
    lines = [line for line in rest.splitlines() if line.strip()]
    if all(line.lstrip().startswith("*") for line in lines):
        rest = re.sub(r"(?m)^[ \t]*\* ?", "", rest)
    return f"{first.strip()}\n{textwrap.dedent(rest)}".strip()


def _grammar() -> object:
    import tree_sitter_typescript

    return tree_sitter_typescript.language_typescript()


def _parse(source: bytes) -> Symbol:
    _NodeFile(None, "", source).read_into(module := Symbol(""))
    return module


ECOSYSTEM = Ecosystem(
    name="node",
    words=frozenset({"node", "nodejs", "node.js", "npm", "pnpm", "javascript", "js"}),
    sought=_MODULES,
    manifests=(_MANIFEST,),
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
    manifest=manifest,
    find=find,
    files=files,
    is_document=lambda package, path: path in files(package),
    reader=_NodeReader,
    definition=re.compile(
        rb"\n[ \t]*+(?:(?:export|declare|default|abstract|async|static|readonly) )*+"
        rb"(?:(?:class|interface|type|enum|namespace|function|const|let|var) ([\w$]++)(?! = require)"
        rb"|([\w$]++)\??(?::|[(<].*[:(]))"
    ),
    parse=_parse,
)
