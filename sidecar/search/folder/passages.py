"""A document as passages: its sections, with the long ones cut up so that they rank fairly."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sidecar.search.folder.formats import READERS, Blocks, Heading
from sidecar.text import clean_line

_PASSAGE_CHARS = 1500
_HEADING_CHARS = 200
# A sentence or a line; failing that, as many whole words as fit; failing that, as many characters.
_SENTENCE = re.compile(r".{1,160}?(?:[.!?]\s|[\n。！？]|\Z)|.{1,160}\s|.{1,160}", re.DOTALL)


class Passage(NamedTuple):
    """`context` is what the passage stands under: the file's name and the outer headings."""

    path: str
    anchor: str
    title: str
    text: str
    heading: str = ""
    context: str = ""


def sentences_of(text: str) -> list[str]:
    """Joined, they are the text again."""
    return _SENTENCE.findall(text)


def passages_of(path: str, source: str) -> Iterator[Passage]:
    stem, _, suffix = path.rpartition(".")
    name = clean_line(path.rpartition("/")[2])
    uses: Counter[str] = Counter()
    for trail, text in _sections(READERS[f".{suffix.lower()}"](source)):
        anchor = trail[-1].anchor if trail else ""
        repeats = uses[anchor]
        uses[anchor] += 1
        names = list(dict.fromkeys(heading.text[:_HEADING_CHARS] for heading in trail if heading.text))
        *outer, heading = names or [""]
        for part in _cut(text):
            yield Passage(
                path=path,
                anchor=f"{anchor}-{repeats}" if repeats else anchor,
                title=" › ".join([*outer[:1], heading]) or name,
                text=part,
                heading=heading,
                context=" ".join([clean_line(stem), *outer]),
            )


def _sections(blocks: Blocks) -> Iterator[tuple[list[Heading], str]]:
    """Each text with the headings above it. A heading with only subsections is found through those."""
    trail: list[Heading] = []
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            lines += filter(None, map(str.strip, block.split("\n")))
            continue
        if lines or (trail and block.level <= trail[-1].level):
            yield trail, "\n".join(lines)
        trail, lines = [*(outer for outer in trail if outer.level < block.level), block], []
    if lines or trail:
        yield trail, "\n".join(lines)


def _cut(text: str) -> Iterator[str]:
    """Parts of about equal size. Each repeats the last sentence of the one before, so no phrase is split."""
    if len(text) <= _PASSAGE_CHARS:
        yield text
        return
    size = len(text) / (len(text) // _PASSAGE_CHARS + 1)
    part = last = ""
    for sentence in sentences_of(text):
        if len(part) - len(last) >= size:
            yield part
            part = last
        part, last = part + sentence, sentence
    yield part
