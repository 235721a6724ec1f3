"""The names in a piece of code that other people would know too: what it calls, but does not define.

This is a rough reading that serves most languages. The user sees the result before anything is sent.
"""

import re

_NAME = r"[A-Za-z_]\w{0,60}+"
_PATH = rf"{_NAME}(?:(?:\.|::){_NAME}){{0,5}}+"
_CALL = re.compile(rf"(?<![\w$])({_PATH})(?=!?\()")
_ONE_NAME = re.compile(rf"({_PATH})(?:\(\))?")
_DEFINED = re.compile(rf"\b(?:def|class|function|fn|func|fun|sub|struct|const|let|var)[ \t]++({_NAME})")
_IMPORT = re.compile(
    r"^[ \t]*+(?:import|from|use|using)\b(?:[^\n({]*+[({][^)}]{0,2000}+)?.*|^.{0,200}\brequire\b.*",
    re.MULTILINE,
)
# One that is never closed runs to the end, so that half a string is not taken for code.
_STRING_OR_COMMENT = re.compile(
    r'''(?P<long>"""|\'\'\'|`)(?s:.*?)(?:(?P=long)|\Z) | /\*(?s:.*?)(?:\*/|\Z)
      | (?P<short>["'])(?:\\.|(?!(?P=short)).)*+(?P=short)? | (?:\#|//|--\ ).*''',
    re.VERBOSE | re.MULTILINE,
)
# Keywords that a bracket may follow, and calls too common to say anything about the code.
_SAYS_NOTHING = frozenset({
    "if", "elif", "for", "while", "switch", "catch", "return", "and", "or", "not", "in", "with", "function",
    "func", "fn", "assert", "sizeof", "super", "print", "println", "console.log", "len", "str", "int",
})  # fmt: skip


def is_in_a_string(before: str) -> bool:
    """Whether what follows this code is inside quotation marks."""
    last = [*_STRING_OR_COMMENT.finditer(before + "\0")][-1:]
    return any(found[0].endswith("\0") and bool(found["long"] or found["short"]) for found in last)


def one_name(selection: str) -> str | None:
    found = _ONE_NAME.fullmatch(selection.strip())
    return found[1] if found else None


def name_at(before: str, text: str, after: str) -> str | None:
    """The selected name, or the word at the cursor with what qualifies it: `os.path` in `os.path.join`."""
    if len(text) > 1:  # Helix always has one character selected.
        return one_name(text)
    rest = re.match(r"\w+", text + after[:60])
    found = rest and re.search(rf"(?<!\w){_PATH}$", before[-300:] + rest[0])
    return found[0] if found else None


def imported_names(source: str) -> set[str]:
    return set(re.findall(_NAME, " ".join(_IMPORT.findall(source))))


def called_names(before: str, selection: str, source: str) -> list[str]:
    """Those of an imported module come first. `before` leads up to the selection, in the file `source`."""
    code = _STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]), before + selection)[len(before) :]
    own = set(_DEFINED.findall(source))
    imported = imported_names(source)
    names: dict[str, bool] = {}
    for path in _CALL.findall(code):
        parts = re.split(r"\.|::", path)
        if parts[-1] in own - imported or path in _SAYS_NOTHING:
            continue
        # Any other start of a path is a variable of the user's own.
        is_known = parts[0] in imported or (parts[0] not in own and (path[0].isupper() or "::" in path))
        names[path if is_known else parts[-1]] = is_known
    return sorted(names, key=lambda name: not names[name])
