"""The general part of an error: what other people who met the same error saw too."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from sidecar.privacy.authors import LIBRARY_PATH, is_about_someone
from sidecar.privacy.errors import ErrorLine, ProgramOutput
from sidecar.privacy.libraries import LibraryParts, library_parts
from sidecar.privacy.public import Provenance, is_built_in, is_public_name, standard_phrases_in
from sidecar.privacy.sensitive import sensitive_in
from sidecar.privacy.shapes import (
    NAMED_THING,
    NAMED_VALUE,
    PATH,
    QUOTED,
    URL,
    full_names_in,
    hosts_in,
    inside,
    is_wording,
)

_MOST_ERRORS = 50
_MOST_LOOKED_UP = 5
_NEARBY_LINES = 60
# What is left around the names that were taken out.
_LEFT_OVER = re.compile(r" ?\((?:\w+ )?[\s:,]*\)| :[\d:]*| ?\.? Did you mean:? \?")
_PLACE = re.compile(r"(?i) ?\b(?:(?:at|on|near|in) )?(?:line|column|char|position) \d+|\b0x[0-9a-f]+")
_MODULE_PREFIX = re.compile(r"^(?:[\w$]+\.)+(?=[A-Z])")
_QUALIFIED_EXCEPTION = re.compile(r"(?:[a-z_]\w*+\.)++([A-Z][A-Za-z]*+)(?::|$)")
_CLOSING_VALUE = re.compile(r"(?<=[a-z]): ([^\sA-Z]\S*)$")
# Where a path has been taken out. Words that then end the clause may be the rest of its last name.
_AFTER_A_PATH = re.compile(r"\0((?: [^\s:\0]++){1,3}(?=:|$)|)")
_ERROR_CODE = re.compile(r"[A-Z]{1,3}\d{3,5}|\d{1,3}|E[A-Z]+|ERR_[A-Z_]+|(?:error|Error)\[\w+|-[\w=+-]+")
_OWN_NAME = re.compile(r"[_\d@=$]|\w\.\w|[a-z][A-Z]|\w\(\)")
_ERROR_NAME = re.compile(r"\b[A-Z]\w*(?:Error|Exception|Warning)\b")
_SYSTEM_CODE = re.compile(r"\b(?!ERROR)E(?:[A-Z]{4,12}|RR_[A-Z_]+)\b")
_COMPOUND = re.compile(
    r"(?i)(?:non|un|re|pre|sub|multi|cross|self|read|top|well)-.*|.*-(?:in|up|out|only|like|\w+ed)"
)
_MISSING = re.compile(
    r"""No\ module\ named\ '(\w++)
      | Cannot\ find\ (?:module|package)\ '(?:@types/)?((?:@\w[\w.-]*+/)?\w[\w.-]*+)
      | Can't\ resolve\ '(\w[\w.-]*+) | fixture\ '([a-z]++)'\ not\ found
      | ([\w/+-]++\.h(?:pp)?)'?(?::\ No\ such|\ file\ not)
      | ^([a-z][\w+-]*+):\ (?:command\ )?not\ found | command\ not\ found:\ ([a-z][\w+-]*+)$
      | cannot\ find\ -(l[\w+-]++)
      | (?:the\ requirement|distribution\ found\ for|locate\ package)\ (\w[\w.-]*+)""",
    re.VERBOSE,
)


class GeneralError(NamedTuple):
    """`text` may be searched for. `names` are the public names of libraries and their parts in it.

    `library` is the installed one that the error is about, and `subject` what of it, if that is known.
    """

    line: ErrorLine
    text: str
    names: frozenset[str] = frozenset()
    library: str = ""
    subject: str = ""


def general_errors(
    output: ProgramOutput, provenance: Provenance | None = None, language: str | None = None
) -> Iterator[GeneralError]:
    """Other people's wording comes first, since it says more than an error's type does."""
    distinct = {error.message: error for error in output.errors[::-1]}
    errors = sorted(dict.fromkeys(distinct[each.message] for each in output.errors), key=lambda e: e.is_own)
    known = provenance if provenance and provenance.has_workspace else None
    for place, error in enumerate(errors[:_MOST_ERRORS]):
        above = [line[:400] for line in output.lines[max(error.number - _NEARBY_LINES, 0) : error.number]]
        below = [line[:400] for line in output.lines[error.number + 1 : error.number + _NEARBY_LINES]]
        library = _library_of(error.message, above, below)
        if error.is_own or (known and library and known.is_private_package(library)):
            yield GeneralError(error._replace(is_own=True), _type_of(error.message))
            continue
        own = _own_words([*above, output.lines[error.number][:400], *below], error.message)
        missing = {name for name in _missing_names(error.message, below) if known or name[0] != "@"}
        missing = {name for name in missing if not (known and known.is_private(name))}
        names = {library, *missing, *_library_wording(error.message, above)}
        found = LibraryParts()
        if known and place < _MOST_LOOKED_UP:
            found = library_parts(error.message, library, above, below, language or output.tool, known)
        installed = "".join(found.libraries[:1])
        library = library or installed
        names = {name for name in names if name and (is_public_name(name) or own.isdisjoint(_parts(name)))}
        names |= {*found.libraries, *found.names, *found.detail.split()}
        text = f"{general_part(error.message, frozenset(names))} {found.detail}".strip()
        text = f"{library} {text}" if library in names and library not in text.split() else text
        subjects = sorted(found.names, key=lambda name: bool(_ERROR_NAME.fullmatch(name)))
        yield GeneralError(error, text, frozenset(names), installed, "".join(subjects[:1]))


def general_part(message: str, public: frozenset[str] = frozenset()) -> str:
    """The message without its values, paths, hosts and names, but for those that are `public`."""
    qualified = _QUALIFIED_EXCEPTION.match(message)
    public |= {qualified[1]} if qualified else set()
    message = _MODULE_PREFIX.sub("", message)
    message = QUOTED.sub(partial(_unless_a_value, public), message)
    private = [message[start:end] for start, end, _ in sensitive_in(message)]
    private += full_names_in(message) if is_about_someone(message) else []
    message = NAMED_VALUE.sub(lambda found: found[0].removesuffix(found["value"]), message)
    if ": " in message.partition(": ")[2]:
        message = _CLOSING_VALUE.sub(lambda found: found[0] if found[1] in public else "", message)
    message = NAMED_THING.sub(lambda found: found[0] if is_wording(found["name"]) else found["noun"], message)
    message = PATH.sub(lambda found: found[0] if found[0] in public else "\0", URL.sub(" ", message))
    message = _AFTER_A_PATH.sub(
        lambda found: found[1] if any(map(is_wording, found[1].split())) else " ", message
    )
    for each in [*private, *set(hosts_in(message)) - public]:
        message = message.replace(each, " ")
    general = (word for word in _PLACE.sub("", message).split() if _is_general(word, public))
    # Engines read a leading hyphen as "without this word".
    words = [(word if "[" in word[1:] else re.sub(r"[][]", "", word)).lstrip("-") for word in general]
    return _LEFT_OVER.sub("", " ".join(filter(None, words))).strip(" :,.;(")


def is_error_code(word: str) -> bool:
    return bool(_ERROR_CODE.fullmatch(word))


def _type_of(message: str) -> str:
    """What is not the user's in the user's own message: its type, and the system's words that it repeats."""
    types = [
        found[0]
        for found in _ERROR_NAME.finditer(message)
        if is_built_in(found[0]) or is_public_name(message[: found.end()].rpartition(" ")[2])
    ]
    return " ".join(
        dict.fromkeys([*types, *_SYSTEM_CODE.findall(message), *standard_phrases_in(message)][:4])
    )


def _library_of(message: str, above: list[str], below: list[str]) -> str:
    """The one that the error's type belongs to, or else the one whose frame raised it."""
    frames = [line for line in above[::-1] if line.lstrip().startswith('File "')]
    frames = frames or [line for line in below if line.lstrip().startswith("at ")]
    libraries = [(found["library"] or "") if (found := LIBRARY_PATH.search(line)) else "" for line in frames]
    owner = message.partition(".")[0]
    return owner if owner in libraries else next(iter(libraries), "")


def _missing_names(message: str, below: list[str]) -> Iterator[str]:
    for found in _MISSING.finditer(message):
        name = found[found.lastindex or 0]
        if not any(f'#include "{name}"' in line for line in below):  # That is a project's own header.
            yield name


def _library_wording(message: str, above: list[str]) -> list[str]:
    """A name that stands in the library's own `raise` was quoted by its authors, and is no value."""
    is_a_librarys = len(above) > 1 and LIBRARY_PATH.search(above[-2])
    return [inside(each) for each in QUOTED.finditer(message) if is_a_librarys and each[0] in above[-1]]


def _own_words(lines: list[str], message: str) -> set[str]:
    """The words of the user's folders and files. A name that shares one is taken to be the user's too."""
    missing = set(_missing_names(message, []))
    paths = {
        path for line in lines for path in PATH.findall(line.replace("file://", " ")) if path not in missing
    }
    own = (path[: found.start()] if (found := LIBRARY_PATH.search(path)) else path for path in paths)
    return {part for path in own for part in _parts(path) if len(part) > 3 and not is_public_name(part)}


def _parts(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _unless_a_value(public: frozenset[str], quotation: re.Match[str]) -> str:
    """A built-in type or a sign, as in `'NoneType' object` or `expected ';'`, is part of the message."""
    text = inside(quotation)
    is_a_key = quotation.string.startswith("KeyError")
    if text and all(part in public for part in text.split(".")):
        return text
    for name in (text, re.split(r"[./<]", text.strip('"'))[0]):
        if name in public or is_built_in(name.removesuffix("()")):
            return name
    if not is_a_key and all(map(is_public_name, text.split("."))) and len(text) > 2:
        return text
    return f"'{text}'" if re.fullmatch(r"[^\w\s]{1,2}", text) else " "


def _is_general(word: str, public: frozenset[str]) -> bool:
    if re.search(r"""(?<![a-z])['"`‘“]\w|\w["`”]""", word):  # The rest of a quotation that was cut off.
        return False
    bare = word.removesuffix("(s):").strip(".,:;[]").removeprefix("(")
    bare = bare if bare.endswith("()") else bare.rstrip(")")
    name = bare.removesuffix("()")
    if name.lstrip("-") in public or is_built_in(name) or is_error_code(bare) or _ERROR_NAME.fullmatch(bare):
        return True
    parts = name.replace("(...)", "").split(".")  # Node shortens the calls in a chain so.
    parts = parts[1:] if len(parts[0]) == 1 and public.intersection(parts) else parts  # As in `z.string`.
    if name and all(part in public or is_public_name(part) for part in parts):
        return True
    return not (_OWN_NAME.search(bare) or (re.search(r"\w-\w", bare) and not _COMPOUND.fullmatch(bare)))
