"""Recognising a program's output: which tool wrote it, and which of its lines are errors."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sidecar.protocol.attachments import Attachment
from sidecar.text import clean_text

_MOST_CHARS = 400
_MOST_ERRORS = 50
_OUTPUT_LANGUAGES = frozenset({"text", "txt", "plaintext", "log", "console", "output", "terminal"})
_TRACEBACK = "Traceback (most recent"

# Up to three prefixes, such as a program's name, a place in a file or a time, and then a word for failure.
_USUAL_FORM = r"""
    (?:Uncaught\ |Caused\ by:\ |E\ {3}|PHP\ |│\ |Exception\ in\ thread\ "[^"\n]*+"\ )?
    (?:[^\s=]{1,300}:\ |\[[^\]\n]{1,60}\]\ |\d[\d:.,TZ+-]{4,30}\ |\S{1,300}\ -\ ){0,3}?
    (
        (?:[\w$]++\.){0,9}+ (?:[A-Z]\w*(?:Error|Exception|Warning)|Error|Exception)
            (?:\ \[\w++\])? (?::\ \S.*|$)
      | (?:(?i:(?:fatal\ |parse\ |runtime\ )?error|fatal|panic)|warning)
            (?:\[\w++\]|\ [A-Z]{0,3}\d++(?:\ \(\w++\))?|\ near\ line\ \d++)? :\ ++\S.*
      | (?:(?:ERROR|FATAL|CRITICAL)|\[(?:ERROR|FATAL|error|emerg|crit)\]) \ ++ [^\s=].*
      | (?<=:\ ) (?:undefined\ reference|command\ not\ found|Permission\ denied|No\ such\ file) .*
      | (?:Segmentation\ fault|CONFLICT\ \(|Error\ response\ from\ daemon:|Error\ from\ server\b) .*
    )"""
# Each has one group: the message.
_FORMS = (
    _USUAL_FORM,
    r"(npm\ (?:ERR!|error)\ (?!code\ |errno\ |syscall\ |path\ )\S.*)",
    r"(curl:\ \(\d++\)\ .*)",
    r"(E:\ (?:Unable\ to|Could\ not|Failed\ to|Sub-process|Unmet)\ .*)",  # apt
    r"g?make(?:\[\d++\])?:\ \*\*\*\ ([^\[].*)",
    r"\S{1,300}\.go:\d++:\d++:\ (\S.*?)(?::\ \w++)?$",
    r"\S{1,300}\.rb:\d++:in\ [`'][^']*+':\ (.*\ \([A-Z][\w:]*+\))$",
    r"[A-Z]:\\[^:]{1,300}\):\ ((?:fatal\ )?error\ .*)",  # Microsoft's compilers, whose paths have spaces
    r"[^'\"=]*?:\ (Connection\ (?:refused|timed\ out)|No\ route\ to\ host|No\ space\ left\ on\ device)$",
)
_ERROR_LINE = re.compile(rf"[ \t]*+(?:{'|'.join(_FORMS)})", re.VERBOSE)
# Python's exception can have any name, and Rust puts a panic's message on a line of its own.
_EXCEPTION = re.compile(r"(?:[a-z_]\w*+\.)++[A-Z]\w*+(?::\ |$)")
_PANIC = re.compile(r"thread '[^']*+' (?:\(\d++\) )?panicked at \S+:$")
_WARNING = re.compile(r"[\w.]*[Ww]arning\b")

# What each tool's output looks like, for an attachment that names no language. The first match counts.
_TOOLS = {
    "python": r'^Traceback \(most recent|^ +File ".+", line \d',
    "node": r"^Node\.js v\d|\(node:|^ +at .*\.[cm]?js:\d",
    "typescript": r"\berror TS\d",
    "c#": r"\berror CS\d",
    "rust": r"^error\[E\d|\.rs:\d",
    "java": r"^[ \t]+at .*\.java:\d",
    "go": r"\.go:\d",
    "ruby": r"\.rb:\d",
    "php": r"\.php(?::| on line )\d",
    "c++": r"\.(?:cpp|cc|hpp)[:(]\d",
    "c": r"\.[ch]:(?:\d|\(\.text)",
    "postgresql": r"^psql:|^LINE \d+:|^ERROR:  ",
    "mysql": r"^ERROR \d+ \(\w+\)",
    "sqlite": r"^(?:Parse|Runtime) error|^Error: (?:in prepare|stepping)",
    "docker": r"Error response from daemon:",
    "kubectl": r"^Error from server\b",
    "terraform": r"\.tf line \d",
    "nginx": r"^nginx: \[",
    "make": r"^g?make(?:\[\d+\])?: \*\*\* ",
    "ssh": r"^ssh: |denied \(publickey",
    "git": r"^(?:fatal|hint): |^CONFLICT \(|\bgit\b",
}


class ErrorLine(NamedTuple):
    """`number` counts the lines of an attachment's cleaned text from 0. `message` is part of that line."""

    number: int
    message: str


def error_lines(attachment: Attachment) -> list[ErrorLine]:
    """The likeliest cause comes first. Source code has none, whatever its lines look like."""
    text = clean_text(attachment.text)  # Without the colour codes of a terminal.
    if attachment.kind == "diagnostic":
        lines = enumerate(text.splitlines())
        return [ErrorLine(number, line.strip()[:_MOST_CHARS]) for number, line in lines if line.strip()][:1]
    is_code = (attachment.language or "text").lower() not in _OUTPUT_LANGUAGES
    if is_code and not (attachment.kind == "text" and tool_of(text)):
        return []
    found = list(_matching_lines(text))
    # Python prints the error that ended the program last. Compilers print the first cause first.
    if _TRACEBACK in text:
        found.reverse()
    return sorted(found, key=lambda error: bool(_WARNING.match(error.message)))[:_MOST_ERRORS]


def tool_of(output: str) -> str | None:
    output = clean_text(output)
    return next((tool for tool, sign in _TOOLS.items() if re.search(sign, output, re.MULTILINE)), None)


def language_of(attachment: Attachment) -> str | None:
    language = (attachment.language or "").lower()
    is_a_name = re.fullmatch(r"[a-z][a-z+#-]{0,23}\d?", language)
    return language if is_a_name and language not in _OUTPUT_LANGUAGES else None


def _matching_lines(text: str) -> Iterator[ErrorLine]:
    has_traceback = _TRACEBACK in text
    lines = (line[: 3 * _MOST_CHARS].rstrip() for line in ["", *text.splitlines()])
    for number, (before, line) in enumerate(pairwise(lines)):
        if not line:
            continue
        if found := _ERROR_LINE.match(line):
            yield ErrorLine(number, found[found.lastindex or 0][:_MOST_CHARS])
        elif _PANIC.match(before) or (has_traceback and before.startswith(" ") and _EXCEPTION.match(line)):
            yield ErrorLine(number, line[:_MOST_CHARS])
