"""Splitting an answer into sentences, and deciding which of them claim something."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from sentencex import get_sentence_boundaries

from sidecar.checking.languages import detect
from sidecar.checking.markdown import CODE, OPAQUE, Block, blocks
from sidecar.checking.marks import CANDIDATE, Mark, marks_in
from sidecar.checking.terms import terms

# An admission that the sources are silent is the honest answer, not a claim.
_ADMISSION = re.compile(r"""(?ix)
    \b (?:results?|sources?|snippets?|text|information|pages?) \ (?:\w++\ ){0,2}
        (?:do|does|did) (?:\ not|n['’]t) \ (?:\w++\ )?
        (?:say|mention|state|specify|include|contain|provide|give|list|show|answer|cover|indicate|name)
  | \b I\ (?:do|did|could|can|am|was) (?:\ ?not|n?['’]t|\ unable) | \b I['’]m\ (?:sorry|not|unable)
  | \b no\ (?:\w++\ )?(?:information|mention|details) | \b none\ of\ the\ (?:\w++\ )?(?:results|sources)
  | \b not\ (?:\w++\ )?(?:mentioned|specified|stated|provided)
""")
_SMALL_TALK = re.compile(r"(?i)\b(?:I|me|hope|sure|certainly|here|feel free|you(?:['’]re| are) welcome)\b")
_CONTRAST = re.compile(r"(?i);|\b(?:but|however|though|although)\b")
_LABEL = re.compile(r"(\*\*|__)[^*\n]{1,80}?(?::\1|\1:|(?<![.!。])\1$)")
_NEW_LINE = re.compile(r"(?<!,)\n(?![ \t]*+[a-z])")
_HAS_BEGUN = re.compile(r"[\s*_|`\"“]*\w")
_CLOSED = re.compile(r"(?s)(`++).*?\1|\$[^$]*\$|\\[(\[].*?\\[)\]]")
_UNCLOSED = re.compile(r"`|\$(?!\d)|\\[(\[]")
_INLINE = re.compile(f"{CODE}+|{OPAQUE}+|`")


class Sentence(NamedTuple):
    """`words` is the sentence without its marks, with one backtick on each side of its inline code."""

    start: int
    text: str
    marks: list[Mark]
    words: str
    language: str


class Outline(NamedTuple):
    sentences: list[Sentence]
    code: list[Block]
    language: str


def outline(text: str, known: Collection[int], expected_language: str = "en") -> Outline:
    found = list(blocks(text, CANDIDATE.fullmatch))
    prose = [block for block in found if block.kind != "code"]
    language = detect(" ".join(block.masked for block in prose), expected_language)
    sentences = []
    for block in prose:
        for start, end in _spans(block, language):
            masked, written = block.masked[start:end], text[block.start + start : block.start + end]
            own_language = detect(masked, language)
            marks = marks_in(masked, known, own_language)
            words = _words(written, masked, marks)
            sentences.append(Sentence(block.start + start, written, marks, words, own_language))
    return Outline(sentences, [block for block in found if block.kind == "code"], language)


def finished_length(text: str, parts: Outline) -> int:
    """How much of an answer that is still being written can no longer change its meaning.

    A sentence is finished once the next has begun, since until then a citation may follow it. Inline code or
    maths that has not been closed yet may hold a full stop.
    """
    ends = [text.rfind("\n") + 1 for block in parts.code[-1:] if block.start + len(block.masked) == len(text)]
    for sentence in reversed(parts.sentences):
        paragraph = text[: sentence.start].rpartition("\n\n")[2]
        if _HAS_BEGUN.match(sentence.words) and not _UNCLOSED.search(_CLOSED.sub("", paragraph)):
            ends.append(sentence.start)
            break
    return max(ends, default=0)


def claim_in(sentence: Sentence) -> str:
    """What a sentence asserts, or nothing for a question, a label, an admission or a list of sources."""
    words = sentence.words
    # A bold label only names the topic, unless it is a flag or the like that the rest describes.
    if (label := _LABEL.match(words)) and ("`" not in label[0] or label.end() == len(words)):
        words = words[label.end() :]
    ending = words.rstrip("*_ ")[-1:]
    is_source_entry = sentence.marks and sentence.marks[0].start == 0 and not words[:1].islower()
    if is_source_entry or ending in ("?", "？") or (ending in (":", "：") and "`" not in words):
        return ""
    if _ADMISSION.search(words):
        # An admission excuses its own clause, and not the guess that follows it.
        words = "; ".join(clause for clause in _CONTRAST.split(words) if not _ADMISSION.search(clause))
        return words if has_facts(words, sentence.language) else ""
    return words if any(terms(words, sentence.language)) else ""


def has_facts(words: str, language: str) -> bool:
    return any(term.kind in ("exact", "name") for term in terms(words, language))


def is_small_talk(words: str, language: str) -> bool:
    return bool(_SMALL_TALK.search(words)) and not has_facts(words, language)


def _spans(block: Block, language: str) -> Iterator[tuple[int, int]]:
    edges = {0, len(block.masked)}
    if block.kind == "paragraph":
        # With marks turned into spaces, one that follows a full stop stays with the sentence before it.
        plain = CANDIDATE.sub(lambda found: " " * len(found[0]), block.masked)
        plain = re.sub(r"[*_\r\n]", " ", plain).replace(CODE, "X")
        lines = [0, *(found.end() for found in _NEW_LINE.finditer(block.masked)), len(plain)]
        edges.update(lines)
        for start, end in pairwise(lines):
            for sentence in get_sentence_boundaries(language, plain[start:end])[1:]:
                edge = start + sentence["start_index"]
                edge += len(plain[edge:end][:200]) - len(plain[edge:end][:200].lstrip())
                while edge > start and block.masked[edge - 1] in "*_":
                    edge -= 1
                edges.add(edge)
    for start, end in pairwise(sorted(edges)):
        piece = block.masked[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _words(written: str, masked: str, marks: list[Mark]) -> str:
    def restore(found: re.Match[str]) -> str:
        code = written[found.start() : found.end()].replace("`", "")
        return f"`{code}`" if found[0][0] == CODE else " "

    letters = list(masked)
    for mark in marks:
        letters[mark.start : mark.end] = "\0" * (mark.end - mark.start)
    return " ".join(_INLINE.sub(restore, "".join(letters)).replace("\0", "").split())
