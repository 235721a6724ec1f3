"""A package as entries: one for each definition, and for each section of its README and changelog."""

import re
import textwrap
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from sidecar.documents.draft import DocumentDraft
from sidecar.documents.names import ENTRY, Name
from sidecar.documents.plain import read_markdown, read_rest
from sidecar.documents.ranking import Prepared, prepare_document
from sidecar.documents.words import language_of
from sidecar.packages.base import PROSE_FILE, Package, spelt_out
from sidecar.packages.symbols import Named, Reader
from sidecar.text import MAX_SNIPPET_CHARS, clean_line, clean_text

_MAX_SIGNATURES = 4
_LONG_SIGNATURE_CHARS = 1200
_MAX_MEMBERS = 60
_LANGUAGE_SAMPLE = 200
# How much a match counts. Users mostly want what a package offers at its top, and how it is now.
_SHARE_PER_LEVEL = 0.93
_UNDOCUMENTED_SHARE = 0.8
_OUTDATED_SHARE = 0.85
_SHARE_PER_RELEASE = 0.98
_LEAST_SHARE = 0.5

_FENCE_OR_HEADING = re.compile(
    r"""^(?: \ {0,3}(?P<fence>```|~~~).*
           | (?P<hashes>\#{1,6})\ +(?P<marked>.+)
           | (?P<underlined>\w.{0,100})\n(?P<rule>[-=~^*+])(?P=rule){2,}\ * )$""",
    re.MULTILINE | re.VERBOSE,
)


class PackageEntry(NamedTuple):
    """`path` is empty for a definition that has no source. `weight` is at most 1."""

    title: str
    path: str
    line: int
    weight: float
    has_prose: bool
    names: list[Name]
    deprecation: str | None
    page: Prepared


def entries_of(package: Package, reader: Reader) -> Iterator[PackageEntry]:
    everything = [each for each in reader.named() if each.names]
    language = language_of(
        " ".join([each.symbol.doc for each in everything if each.symbol.doc][:_LANGUAGE_SAMPLE])
    )
    for named in everything:
        if named.symbol.doc or named.symbol.signatures:
            yield _definition(named, reader.language, language)
    for path in reader.files:
        is_description = path == package.manifest
        if is_description or PROSE_FILE.fullmatch(path.rpartition("/")[2]):
            yield from _sections(package, reader, path, is_description)


def _definition(named: Named, code_language: str, language: str) -> PackageEntry:
    symbol, title = named.symbol, clean_line(named.names[0])
    signatures = list(dict.fromkeys(symbol.signatures))
    code = "\n".join(signatures[:_MAX_SIGNATURES])
    deprecation = None if symbol.deprecation is None else clean_line(symbol.deprecation, MAX_SNIPPET_CHARS)
    draft = DocumentDraft()
    draft.add_heading(1, title)
    if deprecation is not None:
        draft.add(f"Deprecated: {deprecation}" if deprecation else "Deprecated.")
    # A page of parameters must not push the summary out of the opening passage.
    is_code_first = len(code) <= _LONG_SIGNATURE_CHARS
    draft.add_code(code if is_code_first else "", code_language)
    if doc := clean_text(symbol.doc).strip():
        draft.add(doc)
    draft.add_code("" if is_code_first else code, code_language)
    if len(signatures) > _MAX_SIGNATURES:
        draft.add(f"The source has {len(signatures) - _MAX_SIGNATURES} more overloads.")
    page = prepare_document(draft.finish(), spelt_out(title), language)
    if members := clean_text(_members_of(named, code_language)):
        page = _with_members(page, members)
    weight = _SHARE_PER_LEVEL**named.depth * (1 if doc else _UNDOCUMENTED_SHARE ** (1 + symbol.is_field))
    weight *= 1 if deprecation is None and "@internal" not in doc else _OUTDATED_SHARE
    names = [Name(clean_line(name), ENTRY) for name in named.names]
    return PackageEntry(title, symbol.path, symbol.line, weight, bool(doc), names, deprecation, page)


def _members_of(named: Named, code_language: str) -> str:
    """A type's own fields are shown as code, since they are often all that it says. The rest are named."""
    own = named.symbol.members if named.symbol.parent else {}
    shown = {
        name: own[name].signatures[0]
        for name in named.members
        if name in own and own[name].is_field and own[name].signatures
    }
    fields = {name: line for name, line in shown.items() if "\n" not in line and "```" not in line}
    fields = dict(islice(fields.items(), _MAX_MEMBERS))
    others = [name for name in named.members if name.isidentifier() and name not in fields]
    blocks = ["\n".join([f"```{code_language}", *fields.values(), "```"])] if fields else []
    rest = ", …" if len(others) > _MAX_MEMBERS else "."
    blocks += [f"Members: {', '.join(others[:_MAX_MEMBERS])}{rest}"] if others else []
    return "\n\n".join(blocks)


def _with_members(page: Prepared, members: str) -> Prepared:
    """They are for whoever reads the whole entry. They get no stems, since each has an entry of its own."""
    text = f"{page.document.text}\n\n{members}"
    last = page.passages[-1]
    passage = replace(last, start=last.end, end=len(text), term="", names=(), opening=0)
    stems = replace(page.stems[-1], context="", heading="", body="")
    return Prepared(
        replace(page.document, text=text), (*page.passages, passage), (*page.stems, stems), page.language
    )


def _sections(package: Package, reader: Reader, path: str, is_description: bool) -> Iterator[PackageEntry]:
    source = reader.source(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    # A description follows a distribution's fields, which say how it is marked up.
    fields = source.partition("\n\n")[0] if is_description else ""
    is_rest = "text/markdown" not in fields if is_description else path.endswith(".rst")
    label = "README" if is_description else path.rpartition("/")[2].partition(".")[0].upper()
    summary = "".join(re.findall(r"^Summary: (.*)", fields, re.MULTILINE))
    language, line, trail = language_of(source), 1 + fields.count("\n"), list[tuple[int, str]]()
    starts = [(len(fields), 0), *_headings(source, len(fields)), (len(source), 0)]
    for age, ((start, level), (end, _)) in enumerate(pairwise(starts)):
        text = source[start:end] if level else f"{summary}\n\n{textwrap.dedent(source[start:end])}"
        document = read_rest(text) if is_rest else read_markdown(text)
        if level and document.headings:
            trail = [*(each for each in trail if each[0] < level), (level, document.headings[0].text)]
        if document.text.partition("\n")[2] if document.headings else document.text:
            headings = [heading for _, heading in trail]
            title = " › ".join([f"{package.name} {label}", *headings[-2:]])
            page = prepare_document(document, " ".join([package.name, *headings[:-1]]), language=language)
            weight = 1 if label == "README" else max(_SHARE_PER_RELEASE**age, _LEAST_SHARE)
            yield PackageEntry(
                clean_line(title), path, line, weight, True, [*page.passages[0].names], None, page
            )
        line += source.count("\n", start, end)


def _headings(source: str, start: int) -> Iterator[tuple[int, int]]:
    """Where each starts, and its level. A document's own offsets would not give the line in its file."""
    fence, rules = "", ["=", "-"]
    for found in _FENCE_OR_HEADING.finditer(source, start):
        if found["fence"]:
            fence = "" if found["fence"] == fence else fence or found["fence"]
        elif found["hashes"] and not fence:
            yield found.start(), len(found["hashes"])
        elif not fence:
            rules += [] if found["rule"] in rules else [found["rule"]]
            yield found.start(), rules.index(found["rule"]) + 1
