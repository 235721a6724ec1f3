"""What an error has from an installed public library, which other people with that error see too."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sidecar.privacy.public import Provenance, is_built_in
from sidecar.privacy.shapes import PATH, QUOTED, URL, inside

# By a tool's or a language's name.
_ECOSYSTEMS = dict.fromkeys(("python", "pytest"), "python") | dict.fromkeys(
    ("node", "javascript", "typescript", "javascriptreact", "typescriptreact"), "node"
)
_SOURCE_LINES = 5
_DETAIL_LINES = 12
_QUALIFIER_OR_IMPORT = re.compile(r"""(?<![\w.])(\w++)\.\w|(?:from |require\()["']([\w@/.-]++)""")
_WORD = re.compile(r"[A-Za-z_]\w++")
_AS_CODE = re.compile(r"""(?<=['"`.<])\w++|\b\w++(?=[.(<])|\b\w*(?:_|[a-z][A-Z])\w*""")
_CALLED_A_NAME = re.compile(
    r"""\b(?:arguments?|attribute|named?|member|option|parameter|property):?\ ['"]([\w.]++)
      | `([\w.-]++)` | ([\w.]++)\ is\ not\ a\ (?:function|constructor)""",
    re.VERBOSE | re.IGNORECASE,
)
_PHRASE = re.compile(r"\b[A-Z][a-z]++(?::? [a-z]++){1,7}")


class LibraryParts(NamedTuple):
    """`libraries` are those that the error is about, and `names` the words of its message that are theirs.

    `detail` is the first library's own wording, from the lines below the message.
    """

    libraries: Sequence[str] = ()
    names: Sequence[str] = ()
    detail: str = ""


def library_parts(
    message: str, raiser: str, above: list[str], below: list[str], language: str | None, known: Provenance
) -> LibraryParts:
    """`raiser` is the library whose frame raised it, if any.

    A value can be any word, so a library's mere mention counts only where the message calls it a name.
    """
    if not (ecosystem := _ECOSYSTEMS.get(language or "")):
        return LibraryParts()
    text = "" if message.startswith("KeyError") else PATH.sub(" ", URL.sub(" ", message))
    source = [
        line for line in above[-_SOURCE_LINES:] if not line.lstrip().startswith(("File ", "file:", "/"))
    ]
    used = [one or other for one, other in _QUALIFIER_OR_IMPORT.findall(" ".join([text, *source[::-1]]))]
    quoted = [inside(each).strip('"') for each in QUOTED.finditer(text)]
    called = ["".join(groups) for groups in _CALLED_A_NAME.findall(text)]
    called = [name.strip(".") for name in called]
    called = [*called, *_WORD.findall(" ".join(called))]
    code = [word for word in dict.fromkeys([*_AS_CODE.findall(text), *called]) if not is_built_in(word)]
    types = [word for word in code if word[0].isupper()]
    libraries = known.libraries(ecosystem, list(filter(None, [raiser, *quoted, *used])), types)
    names = [
        word
        for word in code
        if (known.mentions if word in called else known.defines)(ecosystem, libraries, word)
    ]
    phrases = _phrases_in(below) if libraries else ()
    detail = next((each for each in phrases if known.mentions(ecosystem, libraries[:1], each)), "")
    return LibraryParts(libraries, names, detail)


def _phrases_in(lines: list[str]) -> Iterator[str]:
    """The start of the first indented sentence, where a validator explains itself. Then ever less of it."""
    indented = (line for line in lines[:_DETAIL_LINES] if line.startswith(" ") and not PATH.search(line))
    if found := next(filter(None, map(_PHRASE.search, indented)), None):
        words = found[0].split()
        yield from (" ".join(words[:count]) for count in range(len(words), 1, -1))
