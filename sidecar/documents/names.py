"""Look-up by name: which names an entry defines, which a query asks for, and how well two of them agree."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_NAME = r"[^\W\d][\w$]*+(?:(?:\.|::|-)[\w$]++)*+"
_FLAG = r"--?(?:\[no-\])?\w[\w-]*+"
_FLAGS = re.compile(rf"(?<![\w\]-]){_FLAG}")
# A name after any keywords, such as `class` or `pub fn`, and before its parameters, type or summary.
_SIGNATURE = re.compile(rf"(?:[\w*&]+ +){{0,4}}?[@*&]*({_NAME})(?:<[^()]*>)?\(")
_DECLARATION = re.compile(rf"(?:[a-z]+ )?@?({_NAME})(?: *[(\[=:<,]| [—–-] |$)")
_SECTION_NUMBER = re.compile(r"^(?:[A-Z]\.)?[\d.]+ ")
# A row or an item that opens with code, as in a table of functions or a list of options.
_ITEM = re.compile(rf"^ *[|*-] `({_FLAG}|{_NAME})", re.MULTILINE)
_IN_QUERY = re.compile(rf"(?<![\w.-])(`?)({_FLAG}|{_NAME})(\(?)")
_CODE_LIKE = re.compile(r"^-|_|\w(?:\.|::)[^\W\d]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_SEPARATOR = re.compile(r"\.|::")
_MAX_LABEL_CHARS = 300
_MAX_TITLE_WORDS = 4
_MAX_NAMES = 40

# What a name stands for, from the weakest claim to define it to the strongest.
# The last is an entry's qualified name that is also an anchor of it.
TITLE, ITEM, ENTRY, ANCHOR = range(4)


class Name(NamedTuple):
    text: str
    kind: int

    @property
    def key(self) -> str:
        """What all the ways to write it have in common."""
        return key_of(self.text)


def key_of(name: str) -> str:
    return _SEPARATOR.split(name)[-1].casefold()


def names_of_entry(terms: Iterable[str], anchors: Iterable[str]) -> list[Name]:
    """A manual often shows a short name, and has the whole one only in the anchor."""
    terms = [term[:_MAX_LABEL_CHARS].replace("`", "") for term in terms][:_MAX_NAMES]
    words = {word for term in terms for word in re.findall(r"\w+", term)}
    whole = [each for each in anchors if _SEPARATOR.split(each)[-1] in words and re.fullmatch(_NAME, each)]
    shown = [name for term in terms for name in _declared_in(term)]
    shown = [name for name in shown if not any(_is_short_for(name, each) for each in whole)]
    linked = [name for name in whole if _SEPARATOR.search(name)]
    return [Name(name, ANCHOR if name in linked else ENTRY) for name in dict.fromkeys(whole + shown)][
        :_MAX_NAMES
    ]


def names_of_heading(heading: str, anchors: Iterable[str]) -> list[Name]:
    """One that looks like code opens an entry. Any other is a title, if it is short."""
    heading = _SECTION_NUMBER.sub("", heading)
    names = names_of_entry([heading], anchors)
    if code := [name for name in names if f"{name.text}(" in heading or _is_code_in_heading(name.text)]:
        return code
    title = heading.partition(" — ")[0]
    return [Name(title, TITLE)] if len(title.split()) <= _MAX_TITLE_WORDS else []


def names_of_items(text: str) -> list[Name]:
    if not any(start in text for start in ("| `", "- `", "* `")):  # Many times faster than the pattern.
        return []
    return [Name(name, ITEM) for name in dict.fromkeys(_ITEM.findall(text))]


def names_in(query: str) -> list[Name]:
    """The whole query, and each word of it that looks like code. `kind` is the weakest that may answer it."""
    whole = " ".join(query.split()).strip("`\"'?@").removesuffix("()")
    held = [name for tick, name, call in _IN_QUERY.findall(query) if tick or call or _CODE_LIKE.search(name)]
    names = [Name(whole, TITLE), *(Name(name, ITEM) for name in dict.fromkeys(held) if name != whole)]
    return names[:_MAX_NAMES]


def agreement(wanted: Name, defined: Iterable[Name]) -> int:
    """0 if none of them is the name. It is more for the whole name than for its end, and with its case."""

    def points(name: Name) -> int:
        asked, given, kind = wanted.text, name.text, min(name.kind, ENTRY)
        if asked == given:
            return 6 + name.kind
        if asked.casefold() == given.casefold() and not asked.startswith("-"):
            return 3 + kind
        return 2 + kind if kind != TITLE and _is_short_for(asked, given) else 0

    return max((points(name) for name in defined if name.kind >= wanted.kind), default=0)


def _declared_in(term: str) -> list[str]:
    if term.startswith("-"):
        return [flag.replace("[no-]", no) for flag in _FLAGS.findall(term) for no in ("", "no-")]
    declared = _SIGNATURE.match(term) or _DECLARATION.match(term)
    return [declared[1]] if declared else []


def _is_code_in_heading(name: str) -> bool:
    """Capitals inside a word prove nothing here, since products such as GitHub have them too."""
    return bool(_CODE_LIKE.search(name if name[0].islower() else name.lower()))


def _is_short_for(short: str, whole: str) -> bool:
    return whole.endswith((f".{short}", f"::{short}"))
