"""Blocks whose two ends are marked: fences, and the tags in which other apps wrap files and documents."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sidecar.privacy.lines import introduces, speaks
from sidecar.privacy.public import language_named

# Wider than Markdown's rule: people open a fence in the middle of a line, and forget to close it.
_OPENING = re.compile(
    r"(?P<fence>`{3,}+|^[ \t]*+~{3,}+)|^[ \t]*+<(?P<tag>[A-Za-z][\w:-]{0,40}+)(?:\s[^<>]{0,2000}+)?>"
    r"|^(?P<terminal>Current terminal contents:)\n",
    re.MULTILINE,
)
_FENCES = {sign: re.compile(rf"{sign}{{3,}}+") for sign in "`~"}
_REST_OF_LINE = re.compile(r"[^\n]{0,300}+")
# Apps put the user's own words in one of these.
_QUESTION_TAG = re.compile(r"(?i)user_?(?:query|message|request|input)|question|task")
_FILE = re.compile(
    r"""(?:\d+:\d+:|\w+=")?(?P<path>[^="(){};]*?\.(?P<extension>\w{1,10}))"?(?: ?\([\d-]+\)|:[\d-]+)?"""
)
# Files in these formats hold fences of their own, and any words between them.
_DOCUMENTS = ("markdown", "restructuredtext")
_MOST_OPENINGS = 200


class Block(NamedTuple):
    text: str
    name: str | None = None
    language: str | None = None
    is_closed: bool = True


def blocks_in(text: str) -> Iterator[Block | str]:
    """The blocks, and the text between them, in order."""
    done = position = openings = 0
    may_have_any = any(sign in text for sign in ("```", "~~~", "</", "Current terminal"))  # Far quicker.
    while may_have_any and (found := _OPENING.search(text, position)):
        if (openings := openings + 1) > _MOST_OPENINGS:
            yield from (text[done : found.start()], Block(text[found.start() :], is_closed=False))
            return
        position = found.end()
        block: Block | str
        if found["fence"]:
            if found.start() and text.find("\n", position) < 0 and found["fence"] not in text[position:]:
                break  # A sentence that mentions one.
            block, end = _fenced(text, found)
        elif found["terminal"]:  # Continue marks no end, and puts the question on a new line.
            end = max(text.rstrip().rfind("\n"), position)
            block = Block(text[position:end], "Terminal")
        elif (end := text.rfind(f"</{found['tag']}>", position)) >= 0:
            inner, end = text[position:end], end + len(found["tag"]) + 3
            if "\n" not in text and text[end:].strip() and end < 40:
                continue  # A question about a tag.
            block = inner if _QUESTION_TAG.fullmatch(found["tag"]) else Block(text[found.start() : end])
        else:
            continue
        yield text[done : found.start()]
        if isinstance(block, str) and _OPENING.search(block):
            done = position  # The question has blocks of its own.
            text = text[: position + len(block)] + text[end:]
        else:
            yield block
            done = position = end
    yield text[done:]


def _fenced(text: str, opening: re.Match[str]) -> tuple[Block, int]:
    """The block, and where it ends. Apps wrap a file in a fence no longer than those inside it."""
    fence = opening["fence"].strip()
    first_line = _rest_of_line(text, opening.end())
    info = _info(first_line.strip()) if fence not in first_line else None
    start = opening.end() + (len(first_line) if info else 0)
    name, language = info or (None, None)
    marks = (each for each in _FENCES[fence[0]].finditer(text, start) if len(each[0]) >= len(fence))
    depth, closing = 1, None
    for mark in marks:
        after = _rest_of_line(text, mark.end()).strip()
        starts_line = not text[max(mark.start() - 20, 0) : mark.start()].rpartition("\n")[2].strip()
        if mark.start() <= start + len(first_line) and not info:
            return Block(text[start : mark.start()]), mark.end()
        if closing:
            is_a_document = name and language in _DOCUMENTS
            if (
                after
                or not starts_line
                or (not is_a_document and _is_typed(text[closing.end() : mark.start()]))
            ):
                break
            depth, closing = 1, None  # What seemed to close the block had opened one inside it.
        elif starts_line and after and _info(after):
            depth += 1
        elif not after or starts_line or speaks(after):
            depth -= 1
            closing = None if depth else mark
    if closing:
        return Block(text[start : closing.start()], name, language), closing.end()
    return Block(text[start:], name, language, is_closed=False), len(text)


def _is_typed(between: str) -> bool:
    lines = between.strip().split("\n", 5)
    return not lines[0] or (len(lines) <= 5 and (speaks(lines[0]) or introduces(lines[-1])))


def _info(line: str) -> tuple[str | None, str | None] | None:
    """The file and the language that a fence's line names. None if the line is code."""
    first, _, rest = re.sub(r"^([a-z]+):(?=\w)", r"\1 ", line).partition(" ")
    named = language_named(first) if "." not in first else None
    if file := _FILE.fullmatch(rest if named else line):
        return file["path"], named or language_named(file["extension"])
    return (None, named) if re.fullmatch(r"[\w+#.-]{0,24}(?: ?\([\d-]+\))?", line) else None


def _rest_of_line(text: str, position: int) -> str:
    found = _REST_OF_LINE.match(text, position)
    return found[0] if found else ""
