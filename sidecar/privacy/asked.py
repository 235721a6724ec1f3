"""What a message asks, apart from what was pasted into it. In doubt, text is pasted."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from sidecar.privacy.authors import is_about_someone
from sidecar.privacy.blocks import Block, blocks_in
from sidecar.privacy.errors import is_error_line
from sidecar.privacy.lines import (
    introduces,
    is_a_record,
    is_list_item,
    is_log,
    is_pasted,
    is_statement,
    speaks,
)
from sidecar.privacy.shapes import PATH, hosts_in
from sidecar.protocol.attachments import MAX_ATTACHMENTS, Attachment
from sidecar.text import clean_text

# People type no more than this before they paste, so later lines need not be studied.
_MOST_TYPED_LINES = 200
_MOST_CLOSING_LINES = 6
# Beside a line that introduces it, this much prose is a document.
_LEAST_DOCUMENT_CHARS = 200
_IN_A_SENTENCE = re.compile(r"`([^`\n]{8,2000})`|\"([^\"\n]{8,2000})\"|(?<=[:?：？] )(?=([^\n]{8,400}))")
_BRINGS_A_TEXT = re.compile(
    r"(?is)(?:please |can you )*(?:summari[sz]e|translate|proofread|rewrite|rephrase)"
    r"\b[^:\n]{0,40}[:\n](?=.{60})"
)
_CLOSING_QUESTION = re.compile(r"(?i)(?<=\s)(?:why|what|how (?:do|can|to)|any idea)\b[^\n?]{0,200}\?$")


class Asked(NamedTuple):
    """A message without what was pasted into it, and its attachments, with that included."""

    prose: str
    attachments: tuple[Attachment, ...] = ()

    def for_searching(self) -> "Asked":
        """Code or a log inside a sentence stays there for the model, but is no part of a query."""
        typed, pasted, done = [], [], 0
        if request := _BRINGS_A_TEXT.match(self.prose):
            brought = Attachment(kind="text", text=self.prose[request.end() :])
            return Asked(request[0], (*self.attachments, brought))
        for found in islice(_IN_A_SENTENCE.finditer(self.prose), _MOST_TYPED_LINES):
            text = found[found.lastindex or 0]
            if found.start() >= done and _is_pasted_into_a_sentence(text):
                end = self.prose.find("\n", found.end()) if found[3] else found.end()
                typed.append(self.prose[done : found.start()])
                done = end if end >= 0 else len(self.prose)
                pasted.append(Attachment(kind="text", text=self.prose[found.start() : done].strip('`"')))
        return Asked(" ".join([*typed, self.prose[done:]]), (*self.attachments, *pasted))


def split_pasted(text: str, attachments: Sequence[Attachment] = ()) -> Asked:
    """The same text always gives the same attachments, in the same order."""
    cleaned = clean_text(text)
    among_lines = "\n" in cleaned.strip()
    parts = [part for block in blocks_in(cleaned) for part in _parts(block, among_lines)]
    pasted = [_attachment(part) for part in parts if isinstance(part, Block) and part.text.strip()]
    if not pasted:
        return Asked(text, tuple(attachments))
    if len(pasted) > MAX_ATTACHMENTS:  # Each would get too small a share of a prompt.
        pasted = [replace(pasted[0], text="\n\n".join(each.text for each in pasted))]
    prose = "\n".join(dict.fromkeys(part.strip() for part in parts if isinstance(part, str) and part.strip()))
    return Asked(prose, (*attachments, *pasted))


def _is_pasted_into_a_sentence(text: str) -> bool:
    """An error is a topic like any other, until it names a person, a machine or a file."""
    if is_error_line(text) and (is_about_someone(text) or any(hosts_in(text)) or PATH.search(text)):
        return True
    return is_statement(text) or is_log(text)


def _attachment(block: Block) -> Attachment:
    name = block.name or ("Pasted code" if block.language else "Pasted text")
    return Attachment(kind="text", text=block.text.lstrip("\n").rstrip(), name=name, language=block.language)


def _parts(part: Block | str, among_lines: bool) -> Iterator[Block | str]:
    if isinstance(part, Block):
        yield from [part] if part.is_closed else _until_the_question(part)
        return
    lines = part.strip("\n").split("\n", _MOST_TYPED_LINES)
    start = _start_of_paste(lines, among_lines)
    yield "\n".join(lines[:start])
    if start < len(lines):
        yield from _until_the_question(Block("\n".join(lines[start:])))


def _start_of_paste(lines: Sequence[str], among_lines: bool) -> int:
    chars_left = sum(map(len, lines))
    for number, (line, following) in enumerate(pairwise([*lines, ""])):
        if (
            number == _MOST_TYPED_LINES
            or is_a_record(line, following)
            or is_pasted(line, among_lines=among_lines)
        ):
            # Output often starts with lines of plain words.
            while (
                number
                and (before := lines[number - 1]).strip()
                and not (speaks(before) or introduces(before))
            ):
                number -= 1
            return number
        chars_left -= len(line)
        if chars_left >= _LEAST_DOCUMENT_CHARS and (
            introduces(line) or (_points_at_it(line) and not following)
        ):
            opening = next(filter(str.strip, lines[number + 1 :]), "")
            if not is_list_item(opening):
                return number + 1
    is_a_document = len(lines) > 2 and not lines[-2] and sum(map(len, lines[:-1])) >= _LEAST_DOCUMENT_CHARS
    return 0 if is_a_document and _points_at_it(lines[-1]) and not speaks(lines[0]) else len(lines)


def _points_at_it(line: str) -> bool:
    """Such as "Is this polite?", in a paragraph of its own."""
    return (
        len(line) < 100
        and bool(re.search(r"(?i)\b(?:this|these|above|below|following)\b", line))
        and speaks(line)
    )


def _until_the_question(block: Block) -> Iterator[Block | str]:
    """Nothing marks this block's end, so it runs up to the closing lines that speak to the reader."""
    first, *lines = block.text.rstrip().rsplit("\n", _MOST_CLOSING_LINES)
    closing = list(takewhile(speaks, lines[::-1]))[::-1]
    pasted = "\n".join([first, *lines[: len(lines) - len(closing)]])
    if not closing and (question := _CLOSING_QUESTION.search(pasted, max(len(pasted) - 250, 0))):
        pasted, closing = pasted[: question.start()], [question[0]]
    yield from _around_questions(block._replace(text=pasted))
    yield "\n".join(closing)


def _around_questions(block: Block) -> Iterator[Block | str]:
    """Between two pastes, a paragraph of one line may ask about them."""
    done = 0
    for found in re.finditer(r"\n\n([^\n]{1,300}[?:])\n(?=\n)", block.text) if block.is_closed else ():
        if speaks(found[1]):
            yield from (block._replace(text=block.text[done : found.start()]), found[1])
            done = found.end()
    yield block._replace(text=block.text[done:])
