"""Whose words an error's message is: a compiler's, a tool's or a library's, or the user's own."""

import re
from collections.abc import Sequence

from sidecar.privacy.public import is_built_in, is_public_name
from sidecar.privacy.sensitive import What, sensitive_in
from sidecar.privacy.shapes import PATH, QUOTED, full_names_in

_NEARBY_LINES = 12
LIBRARY_PATH = re.compile(
    r"[/\\](?:(?:site|dist)-packages|node_modules|gems|vendor)[/\\](?!\.)(?P<library>(?:@[\w.-]++/)?[A-Za-z][\w-]*+)"
    r"|[/\\](?:python3\.\d++|Lib)[/\\](?!site-|dist-)|\bnode:\w|<frozen |/rustc/|/\.cargo/"
)
_PYTHON_FRAME = re.compile(r'\s*+File ".*", line \d')
_STACK_FRAME = re.compile(r"\s++at (?:async |new |[\w.@]++/++)?(\S.*)")
_THROWS = re.compile(r"[>\s]*+(?:.*[:;{)] *)?(?:raise|assert|throw)\b")
_TYPE = re.compile(r"(?:[\w$]++\.)*+([A-Z]\w*+)(?=:|$| \[)")
# A runtime's own errors have more particular types than these.
_FOR_ANYONE = frozenset({"Exception", "AssertionError", "RuntimeException"})
_ONLY_A_RUNTIME_THROWS = re.compile(
    r"(?:Type|Reference|Syntax|Range|Name|Attribute|Key|Index|Import|ModuleNotFound|ZeroDivision|Indentation"
    r"|Recursion|UnboundLocal|Unicode\w++|OutOfMemory|StackOverflow|NoClassDefFound)Error"
    r"|(?:NullPointer|NullReference|ClassCast|Arithmetic|\w*IndexOutOf(?:Bounds|Range)|InvalidCast)Exception"
)
_RUNTIMES_PANIC = re.compile(
    r"panic: (?:runtime error|assignment to entry|interface conversion|(?:send on|close of) (?:closed|nil))"
    r"|called `|index out of bounds|attempt to |already (?:mutably )?borrowed"
)
# These print their own errors as a log does.
_LOGGING_TOOLS = frozenset({"postgresql", "mysql", "nginx", "pip", "maven", "docker"})


def is_own(message: str, lines: Sequence[str], number: int, tool: str | None, *, is_logged: bool) -> bool:
    """The place that raised an error shows who wrote it. `number` is the message's place in `lines`."""
    above = [line[:400] for line in lines[max(number - _NEARBY_LINES, 0) : number]]
    below = [line[:400] for line in lines[number + 1 : number + _NEARBY_LINES]]
    if error_type := _TYPE.match(message):
        frame = next((n for n in range(len(above))[::-1] if _PYTHON_FRAME.match(above[n])), None)
        if frame is not None and above[-1].startswith(" "):
            return _is_raised_in_python(message, error_type[1], above[frame], above[frame + 1 :])
        if place := next(filter(None, map(_STACK_FRAME.match, below)), None):
            return _is_thrown(error_type[1], place[1], above)
        if lines[number].startswith("E  "):  # pytest marks the failing line, and names its file last.
            is_raised = any(line.startswith(">") and _THROWS.match(line) for line in above)
            return is_raised and not any(map(LIBRARY_PATH.search, below[:3]))
    if message.startswith("panic: ") or (above and " panicked at " in above[-1]):
        return not (_RUNTIMES_PANIC.match(message) or (above and LIBRARY_PATH.search(above[-1])))
    if tool == "ruby" and not re.search(
        r"\((?:NoMethod|Name|Type|Load|ZeroDivision)Error\)|wrong number", message
    ):
        return not LIBRARY_PATH.search(lines[number])
    if tool == "php" and re.search(r"Uncaught \S*Exception: ", message):
        return not LIBRARY_PATH.search(message)
    if tool == "postgresql" and any(line.endswith(" at RAISE") for line in below[:3]):
        return True
    if is_logged and not (error_type and _ONLY_A_RUNTIME_THROWS.fullmatch(error_type[1])):
        return tool not in _LOGGING_TOOLS and not re.match(r"error(?:\[| [A-Z]+\d)|npm |fatal: ", message)
    return bool(error_type and error_type[1] in _FOR_ANYONE) or (not tool and is_about_someone(message))


def is_about_someone(message: str) -> bool:
    """A tool quotes what it was given. A person's name or a password in its wording is an application's."""
    wording = PATH.sub(" ", QUOTED.sub(" ", message))
    is_personal = any(each.what in (What.PASSWORD, What.EMAIL, What.NUMBER) for each in sensitive_in(wording))
    return is_personal or bool(full_names_in(re.sub(r"(?:^|[:.] )\w+", " ", wording)))


def _is_raised_in_python(message: str, error_type: str, frame: str, source: Sequence[str]) -> bool:
    if LIBRARY_PATH.search(frame):
        return False
    if any(map(_THROWS.match, source)) or error_type in _FOR_ANYONE:
        return True
    if _ONLY_A_RUNTIME_THROWS.fullmatch(error_type) or "[Errno " in message:
        return False
    # A line that raises nothing has called compiled code. With no line shown, nothing says so.
    is_compiled = is_built_in(error_type) or not message.startswith((error_type, "__main__"))
    return not (source and is_compiled) or is_about_someone(message)


def _is_thrown(error_type: str, place: str, above: Sequence[str]) -> bool:
    if LIBRARY_PATH.search(place) or is_public_name(place) or "(<anonymous>)" in place:
        return False
    return not _ONLY_A_RUNTIME_THROWS.fullmatch(error_type) or any(map(_THROWS.match, above))
