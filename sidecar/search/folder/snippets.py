"""The part of a passage that shows why it was found, as one line of text."""

import re
import textwrap
from functools import cache
from typing import TYPE_CHECKING

from sidecar.documents.ranking import joined_stems

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_SNIPPET_CHARS = 396  # With an ellipsis at each end, it is a whole result's snippet.
_SENTENCE_CHARS = 190
_OPENING_BONUS = 0.01  # Of equally good excerpts, the one that opens with the match wins.

_HEADINGS = re.compile(r"\A(?:\s*#{1,6} .*)+")
# A snippet is one line, so the ends of a code block's lines get a sign.
_CODE_BLOCK = re.compile(r"^((`{3,}).*\n)((?s:.*?))(\n\2$|\Z)", re.MULTILINE)
_TABLE_SIGNS = {"th_close": "|", "td_close": "|", "tr_close": ";"}
_LAYOUT = re.compile(r"^[ >]*(?:(?:`{3,}|~{3,}).*|\|[-:| ]+$|: )", re.MULTILINE)


def snippet_of(
    passage: str, language: str, needles: dict[str, float], signs: str, *, is_markdown: bool
) -> str:
    """The run of sentences that holds most of the query: its weighted `needles`, or else its `signs`."""
    from sentencex import segment

    body = _HEADINGS.sub("", passage)  # The result's title has the heading already.
    body = _CODE_BLOCK.sub(
        lambda code: code[1] + " ⏎ ".join(filter(str.strip, code[3].split("\n"))) + code[4], body
    )
    text = " ".join((_without_markup(body) if is_markdown else _LAYOUT.sub("", body)).split())
    if len(text) <= _SNIPPET_CHARS:
        return text
    sentences = [
        part for sentence in segment(language, text) for part in textwrap.wrap(sentence, _SENTENCE_CHARS)
    ]
    stems = [joined_stems(sentence, language) for sentence in sentences]

    def worth(start: int, end: int) -> float:
        words = "".join(stems[start:end])
        has_signs = bool(signs) and signs in " ".join(sentences[start:end])
        return has_signs + sum(weight for needle, weight in needles.items() if needle in words)

    runs = []
    for start in range(len(sentences)):
        end = start + 1
        while end < len(sentences) and len(" ".join(sentences[start : end + 1])) <= _SNIPPET_CHARS:
            end += 1
        runs.append((start, end))
        if end == len(sentences):
            break
    start, end = max(runs, key=lambda run: worth(*run) + _OPENING_BONUS * worth(run[0], run[0] + 1))
    return f"{'… ' if start else ''}{' '.join(sentences[start:end])}{' …' if end < len(sentences) else ''}"


def _without_markup(markdown: str) -> str:
    """HTML and emphasis are not parsed, or `vector<int>` and `2*3*4` would lose a part."""
    text = " ".join(
        _TABLE_SIGNS.get(block.type)
        or "".join(" " if part.type.endswith("break") else part.content for part in block.children or [block])
        for block in _parser().parse(markdown)
    )
    return text.replace(" | ;", ";")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("emphasis")
