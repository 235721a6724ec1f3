"""Finding the error in a program's output, and the part of it that other people have met too."""

import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from sidecar.privacy.secrets import secrets_in
from sidecar.privacy.shapes import HOST, NAMED_VALUE, PATH, QUOTED, URL, inside
from sidecar.protocol.attachments import Attachment

_MOST_CHARS = 400
_MOST_ERRORS = 50
_OUTPUT_LANGUAGES = frozenset({"text", "txt", "plaintext", "log", "console", "output", "terminal"})

# Up to three prefixes, such as a program's name, a place in a file or a time, and then a word for failure.
_ERROR_LINE = re.compile(
    r"""^[ \t]*+ (?:Uncaught\ |Caused\ by:\ |E\ {3}|npm\ |Exception\ in\ thread\ "[^"\n]*+"\ )?
    (?:[^\s=]{1,300}:\ |\[[^\]\n]{1,60}\]\ |\d[\d:.,TZ+-]{4,30}\ |\S{1,300}\ -\ ){0,3}?
    (?P<message>
        (?:[\w$]++\.){0,9}+ (?:[A-Z]\w*(?:Error|Exception|Warning)|Error|Exception)
            (?:\ \[\w++\])? (?::\ \S.*|$)
      | (?i:(?:fatal\ |parse\ |runtime\ )?error|fatal|panic)
            (?:\[\w++\]|\ [A-Z]{0,3}\d++(?:\ \(\w++\))?|\ near\ line\ \d++)? :\ ++\S.*
      | (?<=:\ ) (?:undefined\ reference|command\ not\ found|Permission\ denied|No\ such\ file) .*
      | (?:Segmentation\ fault|CONFLICT\ \() .*
    )""",
    re.VERBOSE,
)
# What each tool's output looks like, for an attachment that names no language. The first match counts.
_TOOLS = {
    "python": r'^Traceback \(most recent|^ +File ".+", line \d',
    "node": r"^Node\.js v\d|\(node:|^ +at .*\.[cm]?js:\d",
    "typescript": r"\berror TS\d",
    "rust": r"^error\[E\d|\.rs:\d",
    "java": r"^\s+at .*\.java:\d",
    "go": r"\.go:\d",
    "c++": r"\.(?:cpp|cc|hpp):\d",
    "c": r"\.[ch]:(?:\d|\(\.text)",
    "postgresql": r"^psql:|^LINE \d+:|^ERROR:  ",
    "sqlite": r"^(?:Parse|Runtime) error|^Error: (?:in prepare|stepping)",
    "git": r"^(?:fatal|hint): |^CONFLICT \(|\bgit\b",
}
_TYPE_NAMES = {name for name, value in vars(builtins).items() if isinstance(value, type)} | {"NoneType"}
_PLACE = re.compile(r"(?i) ?\b(?:(?:at|on|near|in) )?(?:line|column|char|position) \d+|\b0x[0-9a-f]+")
_MODULE_PREFIX = re.compile(r"^(?:[\w$]+\.)+(?=[A-Z])")
_CLOSING_VALUE = re.compile(r"(?<=[a-z]): [^\sA-Z]\S*$")
_ERROR_CODE = re.compile(r"[A-Z]{1,3}\d{3,5}|\d{1,3}|E[A-Z]+|ERR_[A-Z_]+|(?:error|Error)\[\w+|-[\w=+-]+")
_OWN_NAME = re.compile(r"[_\d@=]|\w\.\w|[a-z][A-Z]|\w\(\)")
_ERROR_NAME = re.compile(r"[A-Z]\w*(?:Error|Exception|Warning)|NoneType")


class ErrorLine(NamedTuple):
    """`number` counts an attachment's lines from 0, and `message` is the end of that line."""

    number: int
    message: str


def error_lines(attachment: Attachment) -> list[ErrorLine]:
    """The likeliest cause comes first. Source code has none, whatever its lines look like."""
    if attachment.kind == "diagnostic":
        lines = enumerate(attachment.text.splitlines())
        return [ErrorLine(number, line.strip()[:_MOST_CHARS]) for number, line in lines if line.strip()][:1]
    is_code = (attachment.language or "text").lower() not in _OUTPUT_LANGUAGES
    if is_code and not (attachment.kind == "text" and tool_of(attachment.text)):
        return []
    found = list(_matching_lines(attachment.text))
    # Python prints the error that ended the program last. Compilers print the first cause first.
    return (found[::-1] if "Traceback (most recent" in attachment.text else found)[:_MOST_ERRORS]


def tool_of(output: str) -> str | None:
    return next((tool for tool, sign in _TOOLS.items() if re.search(sign, output, re.MULTILINE)), None)


def language_of(attachment: Attachment) -> str | None:
    language = (attachment.language or "").lower()
    is_a_name = re.fullmatch(r"[a-z][a-z+#-]{0,23}\d?", language)
    return language if is_a_name and language not in _OUTPUT_LANGUAGES else None


def general_part(message: str) -> str:
    """The message without its values, paths, hosts and names from the user's own code."""
    for secret in secrets_in(message):
        message = message.replace(secret, " ")
    message = QUOTED.sub(_unless_a_value, _MODULE_PREFIX.sub("", message))
    message = _CLOSING_VALUE.sub("", message) if ": " in message.partition(": ")[2] else message
    message = NAMED_VALUE.sub(lambda found: found[0].removesuffix(found["value"]), message)
    message = _PLACE.sub("", message)
    for pattern in (URL, PATH, HOST):
        message = pattern.sub(" ", message)
    # Engines read a leading hyphen as "without this word".
    words = [word.strip("[]").lstrip("-") for word in message.split() if _is_general(word)]
    return re.sub(r" ?\([\s:,]*\)| :", "", " ".join(filter(None, words))).strip(" :,.;(")


def is_error_code(word: str) -> bool:
    return bool(_ERROR_CODE.fullmatch(word))


def _matching_lines(text: str) -> Iterator[ErrorLine]:
    for number, line in enumerate(text.splitlines()):
        if found := _ERROR_LINE.match(line[: 3 * _MOST_CHARS].rstrip()):
            yield ErrorLine(number, found["message"][:_MOST_CHARS])


def _unless_a_value(quotation: re.Match[str]) -> str:
    """A built-in type or a sign, as in `'NoneType' object` or `expected ';'`, is part of the message."""
    text = inside(quotation)
    if text in _TYPE_NAMES:
        return text
    return f"'{text}'" if re.fullmatch(r"[^\w\s]{1,2}", text) else " "


def _is_general(word: str) -> bool:
    if re.search(r"""(?<![a-z])['"`‘“]\w|\w["`”]""", word):  # The rest of a quotation that was cut off.
        return False
    bare = word.removesuffix("(s):").strip(".,:;[]").removeprefix("(")
    bare = bare if bare.endswith("()") else bare.rstrip(")")
    return is_error_code(bare) or bool(_ERROR_NAME.fullmatch(bare) or not _OWN_NAME.search(bare))
