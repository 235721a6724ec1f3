"""The flags and identifiers of an answer that no source holds.

An example also has names that the model was free to choose: its variables, arguments and values. They prove
nothing, so only what must exist is looked up: commands, flags, functions, attributes and parameters.
"""

import builtins
import keyword
import re
from collections.abc import Iterator, Sequence

from sidecar.documents.words import stems_in

_FLAG = r"(?<![\w)\]-])--?[A-Za-z]\w*+(?:-\w++)*+"
_NAME = r"(?<![A-Za-z\d_])[A-Za-z_][A-Za-z\d_]*+"
LONG_FLAG = re.compile(r"(?<![\w(-])--[a-z][a-z\d]++(?:-[a-z\d]++)*+(?![\w:;)])", re.ASCII)
_TOKEN = re.compile(rf"{_FLAG}|(?<![\w-])[a-z]++(?:-[a-z]++)++(?!\w)|{_NAME}", re.ASCII)
_IN_PROSE = re.compile(
    r"(?<![\w-])--[a-z][\w-]*\w|(?<![^\s(])-[A-Za-z](?![\w-])"
    r"|(?<![A-Za-z\d])(?:[A-Za-z][A-Za-z\d]*+(?:_[A-Za-z\d]++)++|[a-z]{2,}+(?:[A-Z][a-z]++)++|[A-Za-z]++(?=\(\)))",
    re.ASCII,
)
# Strings, placeholders, comments, paths and files' names.
_VALUE = re.compile(
    r"""(?<!\w)[a-z]?(?:"[^"]*"|'[^']*')|<[\w -]+>|\s(?:#|//|--)\s.*"""
    r"|(?<!\S)[\w.~:@-]*+/\S*|(?<=\s)[\w*-]++\.\w{1,4}(?!\S)"
    r"|^[\w.*-]+\.(?:txt|csv|json|xml|log|md|html|py|js|ts|rs|go|c|sh|sql|toml|ya?ml|conf|cfg|ini)$"
)
# One of a setting's fixed values, as in errors="strict" or --format=short.
_CHOICE = re.compile(r"""[\w-]+=["']?([a-z]+)["']?""")
_PLACEHOLDER = re.compile(
    r"(?:my|your|some|example|feature|foo|bar|baz)(?:[-_A-Z\d].*)?|.*-(?:name|branch|file)"
    r"|main|master|origin|true|false|null|self|\w"
)
_BUILT_IN = frozenset([*keyword.kwlist, *(name for name in dir(builtins) if name.islower())])
_DEFINED = re.compile(r"\b(?:def|class|function|fn|func)\s+(\w+)")
_COMMAND_WORDS = 3  # As in `git stash pop`. Later words are its arguments.


class Names:
    def __init__(self, known: str, code_blocks: Sequence[str]) -> None:
        """`known` is all that the model was given. `code_blocks` are the answer's own."""
        known = known.replace("\\_", "_").replace("\\-", "-")
        # Manuals write a flag and its opposite as one: --[no-]verify.
        known = re.sub(r"--\[no-?\]-?([\w-]+)", r"--\1 --no-\1", known)
        self._flags = set(re.findall(_FLAG, known, re.ASCII))
        self._names = {*re.findall(_NAME, known.lower()), *re.findall(r"\b\w++(?:-\w++)++", known.lower())}
        self._stems = set(stems_in(known))
        self._own: set[str] = set()
        for code in code_blocks:
            self._own.update(_DEFINED.findall(code), re.findall(rf"(?<![.-]){_NAME}(?![(=])", code))
            self._own.update(re.findall(r"(?<![\w-])\w++(?:-\w++)++", code))
            self._own.update(re.findall(rf"(?m)(?:^\s*|self\.|this\.)({_NAME}) ?=", code))

    def missing(self, words: str) -> Iterator[str]:
        """Backticks enclose the code in `words`."""
        for index, part in enumerate(words.split("`")):
            for name in self._needed_by(part) if index % 2 else _IN_PROSE.findall(part):
                if not self.holds(name):
                    yield name

    def holds(self, name: str) -> bool:
        if name.startswith("-"):
            # Short flags can be joined, and can have a value attached: -rf, -j4.
            letters = name[1:].rstrip("0123456789")
            return name in self._flags or all(f"-{letter}" in self._flags for letter in letters)
        if name.lower() in self._names or name in self._own or name in _BUILT_IN:
            return True
        is_a_word = name.isalpha() and name.islower()
        return bool(_PLACEHOLDER.fullmatch(name)) or (is_a_word and self._stems.issuperset(stems_in(name)))

    def _needed_by(self, code: str) -> Iterator[str]:
        if chosen := _CHOICE.fullmatch(code):
            yield chosen[1]
        code = _VALUE.sub(" ", code).strip()
        is_command = not re.search(r"[(\[{]|\s[=<>+*/%]", code)
        is_sql = bool(re.match(r"[A-Z]{2,} ", code))
        has_had_flag = False
        for position, token in enumerate(_TOKEN.finditer(code)):
            name, before, after = token[0], code[token.start() - 1 : token.start()], code[token.end() :][:3]
            if name.startswith("-"):
                has_had_flag = True
                is_needed = is_command or name.startswith("--")
            elif after.startswith(("(", "=")) or (before == "." and after[:1] != "."):
                is_needed = True
            elif after.startswith((".", "[", "-")) or before in ("=", "-", "$"):
                is_needed = False
            elif is_sql:
                is_needed = name.isupper() or bool(re.match(rf"(?:SET|SHOW|GRANT) {name}", code))
            elif is_command:
                is_needed = position < _COMMAND_WORDS and not has_had_flag
            else:  # A setting and its value, unless it is the result of a call.
                is_needed = position == 0 and after == " = "[: len(after)] and "(" not in code
            if is_needed:
                yield name
