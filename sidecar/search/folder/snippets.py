"""The part of each passage that shows why it was found."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

from sidecar.search.folder.passages import sentences_of
from sidecar.search.folder.ranking import Weights
from sidecar.search.folder.terms import TOKENIZER, indexable

_SNIPPET_CHARS = 396  # With an ellipsis at each end, it is a whole result's snippet.
_OPENING_BONUS = 0.01  # Of equally good excerpts, the one that opens with the match wins.


class _Excerpt(NamedTuple):
    passage: int
    opening: str
    text: str


def snippets_of(passages: list[str], weights: Weights) -> list[str]:
    excerpts = [excerpt for number, text in enumerate(passages) for excerpt in _excerpts(number, text)]
    scores = _scores(excerpts, weights)
    best: dict[int, str] = {}
    for row in sorted(range(len(excerpts)), key=lambda row: -scores[row]):
        best.setdefault(excerpts[row].passage, excerpts[row].text)
    return [" ".join(best.get(number, "").split()) for number in range(len(passages))]


def _excerpts(passage: int, text: str) -> list[_Excerpt]:
    """The longest run of sentences that fits, from each sentence on, until one reaches the end."""
    sentences = sentences_of(text)
    excerpts = []
    end = size = 0
    for start, opening in enumerate(sentences):
        while end < len(sentences) and size + len(sentences[end]) <= _SNIPPET_CHARS:
            size += len(sentences[end])
            end += 1
        is_last = end == len(sentences)
        run = "".join(sentences[start:end]).strip()
        excerpts.append(_Excerpt(passage, opening, f"{'… ' if start else ''}{run}{'' if is_last else ' …'}"))
        if is_last:
            break
        size -= len(opening)
    return excerpts


def _scores(excerpts: list[_Excerpt], weights: Weights) -> defaultdict[int, float]:
    """FTS5 does the matching here too, so that a word has the same stem as it has in the index."""
    scores: defaultdict[int, float] = defaultdict(float)
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(f'CREATE VIRTUAL TABLE excerpts USING fts5 (opening, text, tokenize = "{TOKENIZER}")')
        scratch.executemany(
            "INSERT INTO excerpts (rowid, opening, text) VALUES (?, ?, ?)",
            ((row, indexable(each.opening), indexable(each.text)) for row, each in enumerate(excerpts)),
        )
        for expression, weight in weights.items():
            for column, share in (("text", 1), ("opening", _OPENING_BONUS)):
                for (row,) in scratch.execute(
                    "SELECT rowid FROM excerpts(?)", (f"{column}: ({expression})",)
                ):
                    scores[row] += weight * share
    return scores
