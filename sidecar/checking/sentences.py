"""Splitting an answer into sentences, each with the citations that the model wrote in it."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise
from typing import NamedTuple

from sentencex import get_sentence_boundaries

from sidecar.checking.markdown import CODE, OPAQUE, Kind, MarkdownBlock, blocks
from sidecar.checking.marks import BRACKETS, RUN, Citation, citations_in, has_lists
from sidecar.documents.words import language_of

_MAX_ANSWER_CHARS = 60_000
_NEW_LINE = re.compile(r"(?<!,)\n(?![ \t]*+[a-z])")
# A sign that stands alone or inside a sentence, such as Rust's ? or println!, does not end it.
_INNER_SIGN = re.compile(r"(?<=[\s(\"'“])[?!](?=.{0,9}\w)|[?!](?=[\"'”)]? ?[a-z(,])")
_INLINE = re.compile(f"{CODE}+|{OPAQUE}+|`")


class Sentence(NamedTuple):
    """`words` is the sentence without marks, maths and link targets, with one backtick around its code."""

    start: int
    text: str
    citations: list[Citation]
    words: str
    kind: Kind


class Outline(NamedTuple):
    """`is_whole` is false if the answer was too long to be read to its end."""

    sentences: list[Sentence]
    code: list[MarkdownBlock]
    language: str
    is_whole: bool


def outline(text: str, known: Container[int]) -> Outline:
    """`known` has the numbers of the sources."""
    is_whole = len(text) <= _MAX_ANSWER_CHARS
    # Half of a word or a number would be in no source.
    text = text if is_whole else text[: max(text.rfind(" ", 0, _MAX_ANSWER_CHARS), _MAX_ANSWER_CHARS - 100)]
    found = list(blocks(text, BRACKETS.fullmatch))
    prose = [block for block in found if block.kind != "code"]
    all_prose = " ".join(block.masked for block in prose)
    language, among_lists = language_of(all_prose), has_lists(all_prose, known)
    sentences = []
    for block in prose:
        for start, end in _spans(block, language):
            masked, written = block.masked[start:end], text[block.start + start : block.start + end]
            citations = list(citations_in(masked, known, among_lists=among_lists))
            words = _words(written, masked, citations)
            sentences.append(Sentence(block.start + start, written, citations, words, block.kind))
    code = [block for block in found if block.kind == "code"]
    return Outline(sentences, code, language, is_whole)


def without_citations(text: str, highest_number: int) -> str:
    """An earlier answer for a later prompt, in which the numbers of its sources would name others."""
    pieces, done = [], 0
    for sentence in outline(text, range(1, highest_number + 1)).sentences if highest_number else ():
        for citation in sentence.citations:
            before = text[done : sentence.start + citation.start]
            pieces += [before, "(an earlier source)"] if citation.is_a_noun else [before.rstrip(", ")]
            done = sentence.start + citation.end
    return "".join(pieces) + text[done:]


def sentence_starts(line: str, language: str) -> Iterator[int]:
    """Where each sentence after the first begins."""
    for sentence in get_sentence_boundaries(language, _INNER_SIGN.sub("x", line))[1:]:
        yield sentence["start_index"]


def _spans(block: MarkdownBlock, language: str) -> Iterator[tuple[int, int]]:
    edges = {0, len(block.masked)}
    if block.kind == "paragraph":
        # With marks turned into spaces, one that follows a full stop stays with the sentence before it.
        plain = RUN.sub(lambda found: " " * len(found[0]), block.masked)
        plain = re.sub(r"[*_\r\n]", " ", plain).replace(CODE, "X")
        lines = [0, *(found.end() for found in _NEW_LINE.finditer(block.masked)), len(plain)]
        edges.update(lines)
        for start, end in pairwise(lines):
            for offset in sentence_starts(plain[start:end], language):
                ahead = plain[start + offset : min(start + offset + 200, end)]
                edge = start + offset + len(ahead) - len(ahead.lstrip())
                while edge > start and block.masked[edge - 1] in "*_":
                    edge -= 1
                edges.add(edge)
    for start, end in pairwise(sorted(edges)):
        piece = block.masked[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _words(written: str, masked: str, citations: list[Citation]) -> str:
    def restore(found: re.Match[str]) -> str:
        code = written[found.start() : found.end()].replace("`", "")
        return f"`{code}`" if found[0][0] == CODE else " "

    letters = list(masked)
    for start, end, *_ in citations:
        letters[start:end] = "\0" * (end - start)
    words = re.sub(r" ?\0+", "", _INLINE.sub(restore, "".join(letters)))
    return " ".join(words.split())
