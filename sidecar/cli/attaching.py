"""Piped input and `--file`, as attachments."""

import asyncio
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from sidecar.cli.terminal import print_problem
from sidecar.offload import Threads
from sidecar.protocol.attachments import MAX_ATTACHED_CHARS, Attachment
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

_PIPED = "Piped input"
_MOST_BYTES = 4 * MAX_ATTACHED_CHARS
# A program that starts Sidecar may leave it a pipe that it never writes to or closes.
_FIRST_BYTE_SECONDS = 5

_reader = Threads("input", 1)


async def attachments_from(files: list[Path]) -> list[Attachment]:
    """The files, and what is piped in. The file `-` is the pipe, waited for however long it takes."""
    named = [file for file in files if str(file) != "-"]
    attachments = await _reader.run(lambda: [_of_file(file) for file in named])
    if len(named) < len(files):
        attachments += await _of_pipe(None)
    elif _is_piped():
        attachments += await _of_pipe(_FIRST_BYTE_SECONDS)
    return attachments


def _of_file(path: Path) -> Attachment:
    from pygments.lexers import find_lexer_class_for_filename

    with path.expanduser().open("rb") as file:
        text = _decoded(file.read(_MOST_BYTES + 1), str(path))
    if not text.strip():
        raise SidecarError("invalid_params", f"{path} is empty.", "Save it first, or leave it out.")
    # The name as written comes first, since `Makefile` and `.C` depend on their case.
    lexer = find_lexer_class_for_filename(path.name) or find_lexer_class_for_filename(path.name.lower())
    language = lexer.aliases[0] if lexer and lexer.aliases else None
    return Attachment(kind="file", text=text, name=clean_line(path.name), language=language)


def _is_piped() -> bool:
    with suppress(OSError, ValueError):
        mode = os.fstat(sys.stdin.fileno()).st_mode
        # A file that is partly read belongs to the caller, as in `while read line; do ...; done < file`.
        return os.lseek(0, 0, os.SEEK_CUR) == 0 if stat.S_ISREG(mode) else not stat.S_ISCHR(mode)
    return False


async def _of_pipe(patience: float | None) -> list[Attachment]:
    try:
        async with asyncio.timeout(patience):
            content = bytearray(await _reader.run(lambda: os.read(0, 2**16)))
    except TimeoutError:
        message = f"Nothing was piped in within {patience} s, so only the question is sent."
        print_problem(message, "To wait for a slow command, add `--file -`.", label="note", style="yellow")
        return []
    while len(content) <= _MOST_BYTES and (more := await _reader.run(lambda: os.read(0, 2**16))):
        content += more
    _listen_to_keyboard()
    text = _decoded(bytes(content), _PIPED)
    return [Attachment(kind="text", text=text, name=_PIPED)] if text.strip() else []


def _listen_to_keyboard() -> None:
    """The pipe is used up, but a permission question can still be answered at the terminal."""
    if sys.stderr.isatty():
        with suppress(OSError):
            os.dup2(os.open("CON" if sys.platform == "win32" else "/dev/tty", os.O_RDONLY), 0)


def _decoded(content: bytes, name: str) -> str:
    from sidecar.documents.formats import decode

    try:
        text = decode(content, "text/plain", "text")
    except SidecarError as error:
        raise SidecarError(
            "invalid_params", f"{name} cannot be attached. {error.message}", error.fix
        ) from None
    if len(content) > _MOST_BYTES or len(text) > MAX_ATTACHED_CHARS:
        raise SidecarError(
            "too_large",
            f"{name} is over the limit of {MAX_ATTACHED_CHARS:,} characters.",
            "Attach only the part that matters, for example with `tail`.",
        )
    return text
