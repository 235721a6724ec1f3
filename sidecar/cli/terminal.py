"""Writing to a terminal and asking at one. Nothing is read as markup, so foreign text stays text."""

import getpass
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from sidecar.offload import Threads
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line, clean_text

T = TypeVar("T")

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_PIPE_WIDTH = 10_000
_YES, _NO = ("y", "yes"), ("n", "no")

# Waiting for a person must not stop the event loop, nor keep the process from ending.
_keyboard = Threads("keyboard", 1)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def print_problem(
    message: str, fix: str | None, *, label: str = "error", style: str = "red", console: Console = err
) -> None:
    console.print(Text.assemble((f"{label}: ", f"bold {style}"), clean_text(message)))
    if fix:
        console.print(Text.assemble(("fix: ", "bold"), clean_text(fix)))


def print_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, header_style="bold", pad_edge=False)
    for name in head:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(Text(clean_line(cell)) for cell in row))
    print_folded(table)


def print_folded(content: RenderableType) -> None:
    """Lay it out to the terminal's width, with no padding at the ends of lines. A pipe has no width."""
    options = out.options if out.is_terminal else out.options.update_width(_PIPE_WIDTH)
    for line in out.render_lines(content, options, pad=False):
        while line and not line[-1].text.strip():
            line.pop()
        if line:
            line[-1] = Segment(line[-1].text.rstrip(), line[-1].style)
        out.print(Segments([*line, Segment.line()]))


def waiting(doing: str) -> AbstractContextManager[object]:
    """A spinner that leaves no trace, and only on a terminal."""
    return err.status(Text(doing, "dim")) if err.is_interactive else nullcontext()


async def ask_text(prompt: str, default: str | None = None) -> str:
    """Asks until it has an answer."""
    while True:
        err.print(clean_line(f"{prompt} [{default}]:" if default else f"{prompt}:"), end=" ", style="bold")
        if answer := (await _read(input)).strip() or default:
            return answer


async def ask_secret(prompt: str) -> str:
    """Not echoed. From a pipe, it is the first line."""
    if not sys.stdin.isatty():
        return (await _read(sys.stdin.readline)).strip("\ufeff\r\n")
    with _echo_restored():
        return await _read(lambda: getpass.getpass(f"{prompt} (not shown): "))


async def confirm(question: str, *, default: bool) -> bool:
    while (
        answer := (await ask_text(f"{question} (y/n)", "y" if default else "n")).lower()
    ) not in _YES + _NO:
        err.print("Answer y or n.")
    return answer in _YES


async def choose(question: str, options: Sequence[tuple[str, T]], default: int | None = 1) -> T:
    """`options` are labels with their values, and `default` counts from 1."""
    err.print(question, style="bold")
    for number, (label, _) in enumerate(options, 1):
        err.print(f"  {number}. {clean_line(label)}")
    numbers = {str(number): value for number, (_, value) in enumerate(options, 1)}
    while (answer := await ask_text("Number", str(default) if default else None)) not in numbers:
        err.print(f"Enter a number from 1 to {len(options)}.")
    return numbers[answer]


async def _read(read_line: Callable[[], str]) -> str:
    try:
        return await _keyboard.run(read_line)
    except EOFError:
        err.print()
        raise SidecarError("cancelled", "The input ended before the question was answered.") from None
    except UnicodeDecodeError:
        raise SidecarError("invalid_params", "The input is not valid text.", "Give it in UTF-8.") from None


@contextmanager
def _echo_restored() -> Iterator[None]:
    """After Ctrl-C, getpass is left waiting in its thread and would never turn the echo back on."""
    if sys.platform == "win32":
        yield
        return
    import termios

    attributes = termios.tcgetattr(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, attributes)
