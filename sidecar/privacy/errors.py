"""Recognising a program's output: which tool wrote it, and which of its lines are errors."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sidecar.privacy.authors import is_own
from sidecar.protocol.attachments import Attachment
from sidecar.text import clean_text

_MOST_CHARS = 400
_OUTPUT_LANGUAGES = frozenset({"text", "txt", "plaintext", "log", "console", "output", "terminal", "pytb"})
_TRACEBACK = "Traceback (most recent"

_TIME = r"(?:[\d/-]{8,10}[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d"
# What docker compose, journalctl, kubectl or a CI service puts before each line of a program's output.
_RUNNERS_PREFIX = re.compile(
    rf"""^(?:[a-z][\w.-]{{0,80}}+\ ++\|(?:\ |$) | \[pod/\S++\]\ | \#\d++\ \d++\.\d++[ ]
        | (?-x:{_TIME})\S*+\ (?:[\w.-]++\ [\w.@-]++(?:\[\d++\])?|\w++\[[\w.]++\]):(?:\ |$)
        | (?:[^\t\n]{{1,100}}+\t[^\t\n]{{1,100}}+\t)?[\d-]{{10}}T[\d:.]++Z(?:\ |$)
            (?:\#\#\[error\])?){{1,2}}""",
    re.VERBOSE,
)
_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|SEVERE|FATAL|CRITICAL)"
LOG_LINE = re.compile(
    rf"[\[(]?(?:{_TIME}\S*+ (?!(?i:to|in|[ap]m|utc)\b)|[\d/-]{{10}} [\d: ]*+\[?{_LEVEL}\b)"
    rf"|\[(?i:{_LEVEL}) ?\]|{_LEVEL}(?::\S++:"
    rf"| ++(?!\d|vs\b|or\b|level\b)(?:[^\s?]++ ++){{3}}[^\n?]++$)|(?:time|ts|level)=\S++ "
    r"|[IWEF]\d{4} \d\d:\d\d|\S++ \S++ \S++ \[\d\d/\w{3}/\d{4}:"  # Go's, and a web server's
    r"|[\w.-]+[-_]\d ++\| "
)

# Up to three prefixes, such as a program's name, a place in a file or a time, and then a word for failure.
_USUAL_FORM = r"""
    (?:Uncaught\ |Caused\ by:\ |E\ {3}|PHP\ |│\ |Exception\ in\ thread\ "[^"\n]*+"\ )?
    (?:[^\s=]{1,300}:\ |\[[^\]\n]{1,60}\]\ |\d[\d:.,TZ+-]{4,30}\ |\S{1,300}\ -\ ){0,3}?
    (
        (?:[\w$]++\.){0,9}+ (?:[A-Z]\w*(?:Error|Exception|Warning)|Error|Exception)
            (?:\ \[\w++\])? (?::\ \S.*|$)
      | (?:(?i:(?:fatal\ |parse\ |runtime\ )?error|fatal|panic)|warning)
            (?:\[\w++\]|\ [A-Z]{0,3}\d++(?:\ \(\w++\))?|\ near\ line\ \d++)? :\ ++\S.*
      | (?:(?:ERROR|FATAL|CRITICAL)|\[(?:ERROR|FATAL|error|emerg|crit)\]) (?:\ ++|:(?=\S++:)) [^\s=].*
      | (?<=:\ ) (?:undefined\ reference|command\ not\ found|Permission\ denied|No\ such\ file) .*
      | (?:Segmentation\ fault|CONFLICT\ \(|Error\ response\ from\ daemon:|Error\ from\ server\b) .*
    )"""
# Each has one group: the message.
_FORMS = (
    r"[\w./-]{0,200}sh:\ (?:(?:line\ )?\d++:\ )?(\S+:\ (?:command\ )?not\ found|command\ not\ found:\ \S++)$",
    _USUAL_FORM,
    r"(npm\ (?:ERR!|error)\ (?!code\ |errno\ |syscall\ |path\ )\S.*)",
    r"E\ {7}(fixture\ '\w++'\ not\ found)",  # pytest
    r"\S*\bld:\ (cannot\ find\ -l[\w+-]++).*",
    r"(merge:\ \S++\ -\ not\ something.*)",
    r"(ssh:\ Could\ not\ .*)",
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
# Under this heading, pytest gives a plugin's reason in plain words.
_FAILED_TEST = re.compile(r"_{3,} test\S++ _{3,}$")
_WARNING = re.compile(r"[\w.]*[Ww]arning\b")

# What each tool's output looks like, for an attachment that names no language. The first match counts.
_TOOLS = {
    "python": r'^Traceback \(most recent|^ +File ".+", line \d',
    "pytest": r"^=+ (?:test session starts|FAILURES|ERRORS) =",
    "pip": r"^ERROR: (?:Could not (?:find a version|install|build)|No matching dist|Cannot install|pip's)",
    "maven": r"^\[ERROR\] Failed to execute goal",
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
    "postgresql": r"^psql:|^LINE \d+:|\b(?:ERROR|FATAL):  [a-z]",
    "mysql": r"^ERROR \d+ \(\w+\)",
    "sqlite": r"^(?:Parse|Runtime) error|^Error: (?:in prepare|stepping)",
    "docker": r"Error response from daemon:|^ERROR: failed to (?:solve|build)",
    "kubectl": r"^Error from server\b",
    "terraform": r"\.tf line \d",
    "nginx": r"^nginx: \[|\] \d+#\d+: ",
    "make": r"^g?make(?:\[\d+\])?: \*\*\* ",
    "ssh": r"^ssh: |denied \(publickey",
    "git": r"^(?:fatal|hint): |^CONFLICT \(|^error: (?:src refspec|pathspec|failed to push)|\bgit\b",
}


class ErrorLine(NamedTuple):
    """`number` counts the lines of an attachment's cleaned text from 0. `message` is part of that line."""

    number: int
    message: str
    is_own: bool = False


class ProgramOutput(NamedTuple):
    """An attachment's lines as their program wrote them. Among its `errors`, the likeliest cause is first."""

    lines: list[str]
    tool: str | None
    errors: list[ErrorLine]


def read_output(attachment: Attachment) -> ProgramOutput:
    """Source code has no errors, whatever its lines look like."""
    shown = clean_text(attachment.text).split("\n")  # Without the colour codes of a terminal.
    lines = [_RUNNERS_PREFIX.sub("", line) for line in shown]
    if all(line.startswith(">") for line in lines if line):  # Quoted, as in an e-mail.
        lines = [line[2:] for line in lines]
    text = "\n".join(line[: 3 * _MOST_CHARS] for line in dict.fromkeys(lines))
    tool = next((tool for tool, sign in _TOOLS.items() if re.search(sign, text, re.MULTILINE)), None)
    if attachment.kind == "diagnostic":
        first = next(
            (ErrorLine(n, line.strip()[:_MOST_CHARS]) for n, line in enumerate(lines) if line.strip()), None
        )
        return ProgramOutput(lines, tool, [first] if first else [])
    if language_of(attachment) and not (attachment.kind == "text" and tool):
        return ProgramOutput(shown, None, [])
    errors = [
        ErrorLine(n, message, is_own(message, lines, n, tool, is_logged=_is_logged(shown[n], message)))
        for n, message in _messages(lines, _TRACEBACK in text)
    ]
    # Python prints the error that ended the program last. Compilers print the first cause first.
    if _TRACEBACK in text:
        errors.reverse()
    return ProgramOutput(lines, tool, sorted(errors, key=lambda error: bool(_WARNING.match(error.message))))


def error_lines(attachment: Attachment) -> list[ErrorLine]:
    return read_output(attachment).errors


def is_error_line(line: str) -> bool:
    """Not a question that only starts like one, such as "Python: TypeError: ..." or "ERROR 42: why?"."""
    found = _ERROR_LINE.match(line)
    is_a_topic = re.match(r"[A-Z][\w+#]*+(?::| -) ", line) and found and found.start(found.lastindex or 0) > 0
    return bool(found and " " in line and not is_a_topic and not line.startswith(("ERROR ", "FATAL ")))


def language_of(attachment: Attachment) -> str | None:
    language = (attachment.language or "").lower()
    is_a_name = re.fullmatch(r"[a-z][a-z+#-]{0,23}\d?", language)
    return language if is_a_name and language not in _OUTPUT_LANGUAGES else None


def _is_logged(line: str, message: str) -> bool:
    return bool(LOG_LINE.match(line.lstrip()) or re.match(r"\[?(?:ERROR|FATAL|CRITICAL)\b", message))


def _messages(lines: list[str], has_traceback: bool) -> Iterator[tuple[int, str]]:
    starts = (line[: 3 * _MOST_CHARS].rstrip() for line in ["", *lines])
    for number, (before, line) in enumerate(pairwise(starts)):
        if not line:
            continue
        if found := _ERROR_LINE.match(line):
            yield number, found[found.lastindex or 0][:_MOST_CHARS]
        elif (
            _PANIC.match(before)
            or (has_traceback and before.startswith(" ") and _EXCEPTION.match(line))
            or (_FAILED_TEST.match(before) and re.fullmatch(r"[A-Za-z ]++\.", line))
        ):
            yield number, line[:_MOST_CHARS]
