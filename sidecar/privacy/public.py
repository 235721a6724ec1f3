"""Names and wording that everyone knows, so that they say nothing about the user."""

import builtins
import errno
import hashlib
import keyword
import math
import os
import re
import sys
from collections.abc import Collection, Iterable
from functools import cache
from http import HTTPStatus
from typing import Protocol

# A stack frame in one of these packages is not the user's.
_PLATFORM_PACKAGE = re.compile(
    r"(?:javax?|jakarta|jdk|sun|kotlinx?|scala|androidx?|System|Microsoft|io\.netty"
    r"|org\.(?:apache|eclipse|gradle|hibernate|junit|postgresql|springframework)"
    r"|com\.(?:android|fasterxml|google|mysql|sun))\."
)
_SYSTEMS = ("linux", "windows", "macos", "ubuntu", "debian", "android", "node", "git", "github", "localhost")
_OTHER_BUILT_INS = ("NoneType", "Err", "Option::unwrap", "Result::unwrap", "null", "undefined", "utf-8")


class Provenance(Protocol):
    """What a workspace shows about names. Its methods block. An `ecosystem` is "python" or "node"."""

    @property
    def has_workspace(self) -> bool: ...

    def is_private_package(self, name: str) -> bool:
        """It is the workspace's own, shares its name or scope, or comes from a path or a repository."""

    def is_private(self, name: str) -> bool:
        """It is a private package's, or the workspace defines it."""

    def libraries(self, ecosystem: str, named: Collection[str], types: Collection[str]) -> list[str]:
        """The public packages among `named`, and then the one that defines most of the other `types`."""

    def defines(self, ecosystem: str, libraries: Iterable[str], name: str) -> bool:
        """Whether one of them does, or for a type any public package, and the name is not private."""

    def mentions(self, ecosystem: str, libraries: Iterable[str], name: str) -> bool:
        """The same for a name anywhere in their files, or for a dotted one in any public package's."""


def is_public_name(name: str) -> bool:
    """Every rule that keeps a name, or lets one through, asks here. In doubt, a name is private."""
    return name.casefold() in _public_names() or bool(_PLATFORM_PACKAGE.match(name))


def is_built_in(name: str) -> bool:
    """A type or a constant of the language itself, which an error quotes as part of its wording."""
    return isinstance(vars(builtins).get(name), type) or name in ("None", *_OTHER_BUILT_INS)


def standard_phrases_in(text: str) -> list[str]:
    """The operating system's and HTTP's own words for a failure, such as "Connection refused"."""
    return list(dict.fromkeys(_standard_phrases().findall(text)))


def language_named(name: str) -> str | None:
    """The usual name of a language, given one of its names or a file's extension."""
    by_name, by_extension = _languages()
    return by_name.get(name.lower()) or by_extension.get(name.lower())


@cache
def _public_names() -> frozenset[str]:
    of_modules = [name for each in (builtins, math, os, str, list, dict, set) for name in dir(each)]
    names = [*sys.stdlib_module_names, *keyword.kwlist, *hashlib.algorithms_guaranteed, *of_modules]
    return frozenset(map(str.casefold, [*names, *_languages()[0], *_SYSTEMS, *_OTHER_BUILT_INS]))


@cache
def _standard_phrases() -> re.Pattern[str]:
    phrases = [*map(os.strerror, errno.errorcode), *(each.phrase for each in HTTPStatus if each >= 400)]
    longest_first = sorted((each for each in phrases if " " in each), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b", re.IGNORECASE)


@cache
def _languages() -> tuple[dict[str, str], dict[str, str]]:
    from pygments.lexers import get_all_lexers

    lexers = [(names, files) for _, names, files, _ in get_all_lexers(plugins=False) if names]
    by_extension = {file.removeprefix("*."): names[0] for names, files in lexers[::-1] for file in files}
    return {name: names[0] for names, _ in lexers for name in names}, by_extension
