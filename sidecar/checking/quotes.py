"""Finding the passage of the sources that is closest to a sentence."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from sidecar.checking.sentences import sentence_starts
from sidecar.documents.words import language_of, stem, stop_words, words_in
from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Source
from sidecar.protocol.claims import Quote
from sidecar.protocol.search import SourcePassage

_MOST_SENTENCES = 3
# These keep the work for one claim bounded, however long the sources are.
_MOST_PLACES = 200
_MOST_CANDIDATES = 40
_MOST_KEYS = 200
# A passage's score is the share of a sentence's words that it holds, with rare words counting for more.
_LEAST_SCORE = 0.25
_LEAST_SCORE_IF_CITED = 0.15
_CLEARLY_BETTER = 1.4
_PAIR_OF_WORDS = 0.4
_IN_HEADING = 0.6
_IN_SAME_SOURCE = 0.2
_NOT_PROSE = 0.55
_EACH_FURTHER_SENTENCE = 0.95
_CHARS_THAT_HALVE = 1000

_BLOCK = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,}).*\n(?P<code>(?s:.*?))(?:^[ \t]*(?P=fence)|\Z)"
    r"|^#{1,6} (?P<heading>.*)"
    # A paragraph, a list item, a table's row or a definition. Other line breaks may be only wrapping.
    r"|^[ \t>]*+(?:(?:[-*+:]|\d{1,3}[.)]) ++)*+"
    r"(?P<text>\S.*+(?:\n(?![ \t]*+(?:[|#]|```|~~~|[-*+:] |\d+\. |$)).*+)*+)",
    re.MULTILINE,
)
_PIECE = re.compile(r"(?s)\S.{0,600}(?<=\S)(?=\s|$)|\S{1,600}")
_ENDS_AS_PROSE = re.compile(r"(?:(?<!\.)[.!?。！？।]|\w:)[\"'”’)*_]{0,3}[\s|]*$")
_CODE_SPAN = re.compile(r"`[^`\n]{1,200}`")
_LINK_TARGET = re.compile(r"(?<=\])\([^\s()]{1,500}\)")
_DIGIT_SEPARATOR = re.compile(r"(?<=\d)[.,](?=\d)")
_EXACT = re.compile(r"(?<![\w-])(?:--?[A-Za-z][\w-]*|[A-Za-z\d]++_\w+)")
_PARAMETERS = re.compile(r"(?<=\w)\(.*")
_BARE_TERM = re.compile(r"(?:(?:`[^`\n]+`|--?\w\S*),?\s*)+")
_WORD_OR_SIGN = re.compile(r"\w+(?:[.,]\d+)*|[^\w\s.,;:!`*'’\"“”。，]")

# A fragment must match what the page shows. So it stops at anything that may be Markdown, or that a reader
# may have written in place of the page's own markup.
_NOT_AS_SHOWN = re.compile(
    r"\]\([^\s()]*\)|\[\^?\d+\]|\$[^$\n]+\$|\w*[\^_]\{[^}]*\}|\w*\^\(?[\w+-]*\)?|\w*[²³¹⁰-₟]+\w*|&\w+;"
    r"|[*\[\]|\\\n]|~~|(?<!\w)_+|_+(?!\w)|\w*…|\.\.\."
)
_WORDS = re.compile(r"\w(?:.{0,160}\w)?(?![\w'’]|[.,]\w)")
_LONG_ENOUGH = 40
_REFERS_BACK = re.compile(r"\b[Tt]h(?:is|ese)\b|^(?:That|It|The default|Defaults?)\b")


@dataclass(eq=False, slots=True)
class Section:
    """A stretch of a passage about one thing. `label` is its heading, or the term that it defines."""

    source: Source
    passage: SourcePassage
    language: str
    label: str
    keys: set[str]
    term_start: int | None = None


class Unit(NamedTuple):
    """A sentence of a source, or a line of code or of a table. `block` is where its paragraph starts."""

    section: Section
    start: int
    end: int
    block: int
    is_prose: bool
    keys: set[str]


class Excerpt(NamedTuple):
    """A few units in a row. `at` is the index of the first."""

    units: Sequence[Unit]
    at: int
    score: float = 1

    @property
    def section(self) -> Section:
        return self.units[0].section

    @property
    def end(self) -> int:
        return self.at + len(self.units)

    @property
    def text(self) -> str:
        return self.section.passage.text[self.units[0].start : self.units[-1].end]

    def quote(self) -> Quote:
        """The start of a definition is quoted with the term that it defines."""
        section, start = self.section, self.units[0].start
        text = section.passage.text
        if (
            section.term_start is not None
            and text[section.term_start : start].rstrip(": \n") == section.label
        ):
            start = section.term_start
        url = link_to(section.passage, [(unit.start, unit.end) for unit in self.units])
        return Quote(n=section.source.n, text=text[start : self.units[-1].end], url=url)


class Passages:
    """The sources, cut into sentences that can be looked up by their words."""

    def __init__(self, sources: Sequence[Source], language: str) -> None:
        self._language = language
        self.units = [unit for source in sources for unit in self._units_of(source)]
        self._places: dict[str, list[int]] = defaultdict(list)
        self._by_wording: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._keys_of: dict[int, set[str]] = defaultdict(set)
        for at, unit in enumerate(self.units):
            self._keys_of[unit.section.source.n] |= unit.keys
            is_first = at == 0 or self.units[at - 1].section is not unit.section
            for key in unit.keys | unit.section.keys if is_first else unit.keys:
                self._places[key].append(at)
            if unit.is_prose:
                self._by_wording[_wording(Excerpt([unit], at).text)].append(at)

    def repeated_by(self, words: str, cited: Collection[int]) -> Excerpt | None:
        """The whole sentence of a source that says the same, word for word."""
        found = [Excerpt([self.units[at]], at) for at in self._by_wording.get(_wording(words), ())]
        return max(found, key=lambda each: each.section.source.n in cited, default=None)

    def closest(self, words: str, cited: Collection[int]) -> list[Excerpt]:
        """Passages that are about the sentence, best first. A cited one wins unless it is clearly worse."""
        weights = {key: self._weight(key) for key in sorted(self._keys(words))[:_MOST_KEYS]}
        votes: dict[int, float] = defaultdict(float)
        for key, weight in weights.items():
            for at in self._places.get(key, [])[:_MOST_PLACES]:
                votes[at] += weight * (_CLEARLY_BETTER if self.units[at].section.source.n in cited else 1)
        runs = {
            (first, first + length)
            for at in nlargest(_MOST_CANDIDATES, votes, key=votes.__getitem__)
            for length in range(1, _MOST_SENTENCES + 1)
            for first in range(max(at - length + 1, 0), at + 1)
        }
        ranked = []
        for first, end in sorted(runs):
            units = self.units[first:end]
            if (units[0].section, units[0].block) == (units[-1].section, units[-1].block):
                is_cited = units[0].section.source.n in cited
                score = self._score(Excerpt(units, first), weights, is_cited)
                if score >= (_LEAST_SCORE_IF_CITED if is_cited else _LEAST_SCORE):
                    score *= 1 if all(unit.is_prose for unit in units) else _NOT_PROSE
                    ranked.append(Excerpt(units, first, score * (_CLEARLY_BETTER if is_cited else 1)))
        return sorted(ranked, key=lambda each: -each.score)

    def _score(self, excerpt: Excerpt, weights: dict[str, float], is_cited: bool) -> float:
        units, section = excerpt.units, excerpt.section
        shared = set[str]().union(*(unit.keys.intersection(weights) for unit in units))
        implied = section.keys.intersection(weights)
        # One shared word may be chance, unless the sentence is little more than a number, or cites it.
        words = sum(key.isalpha() for key in weights)
        is_short = words <= (2 if any(key.isdigit() for key in weights) else 1)
        if sum(" " not in key for key in shared | implied) < (1 if is_cited or is_short else 2):
            return 0
        # The opening of a section is about its heading, and later sentences less so.
        is_opening = section.label and (excerpt.at == 0 or self.units[excerpt.at - 1].section is not section)
        credit = dict.fromkeys(self._keys_of[section.source.n].intersection(weights), _IN_SAME_SOURCE)
        credit |= dict.fromkeys(implied, 1 if is_opening else _IN_HEADING) | dict.fromkeys(shared, 1)
        share = math.fsum(weights[key] * part for key, part in credit.items()) / sum(weights.values())
        length = 1 + (units[-1].end - units[0].start) / _CHARS_THAT_HALVE
        return share * _EACH_FURTHER_SENTENCE ** (len(units) - 1) / length

    def _weight(self, key: str) -> float:
        rarity = math.log(2 + len(self.units) / max(len(self._places.get(key, ())), 1))
        if " " in key:  # Most pairs are just the model's own phrasing, so only those that occur count.
            return rarity * _PAIR_OF_WORDS if key in self._places else 0
        return rarity

    def _keys(self, text: str) -> set[str]:
        """Its stems, each two that stand together, and its flags and identifiers as they are written."""
        text, ignored = _DIGIT_SEPARATOR.sub("", _LINK_TARGET.sub("", text)), stop_words(self._language)
        stems = [stem(word, self._language) for word in words_in(text) if word not in ignored]
        return {*stems, *map(" ".join, pairwise(stems)), *_EXACT.findall(text)}

    def _subject(self, label: str) -> set[str]:
        """A signature is about its function. Its parameters have sentences of their own."""
        return self._keys(_PARAMETERS.sub("", label))

    def _units_of(self, source: Source) -> Iterator[Unit]:
        passages = list(source.passages or ())
        text = " ".join(passage.text for passage in passages)
        # The snippet may come from a part of the page that was not read. A cut one may end in half a word.
        if not passages or set(words_in(source.snippet)[:-1]) - set(words_in(text)):
            passages.append(SourcePassage(text=source.snippet or source.title, url=source.url))
        language = language_of(text or source.snippet)
        title = source.title.partition(" › ")[0]  # What follows is the heading of one passage only.
        for passage in passages:
            about = self._subject(title) | self._subject(passage.heading or "")
            section = Section(source, passage, language, passage.heading or "", about)
            for block in _BLOCK.finditer(passage.text):
                term = block["text"] or ""
                if heading := block["heading"]:
                    if is_attachment(source.url):  # In code or config, such a line is a comment.
                        yield from self._units_in(section, *block.span("heading"), may_be_prose=True)
                    section = Section(source, passage, language, heading, about | self._subject(heading))
                elif term and (passage.text.startswith("\n: ", block.end()) or _BARE_TERM.fullmatch(term)):
                    is_synopsis = "[" in term or len(term) > 120
                    start = None if is_synopsis else block.start("text")
                    section = Section(source, passage, language, term, about | self._subject(term), start)
                elif heading is None:
                    yield from self._units_in(section, *block.span("text" if term else "code"), bool(term))

    def _units_in(self, section: Section, start: int, end: int, may_be_prose: bool) -> Iterator[Unit]:
        text = section.passage.text
        masked = _CODE_SPAN.sub(lambda code: "X" * len(code[0]), text[start:end])
        # Code and logs are read line by line, and wrapped prose as one line.
        if may_be_prose and _ENDS_AS_PROSE.search(masked[-20:]):
            masked = masked.replace("\n", " ")
        # A sentence that a block of code interrupted goes on after it, and that is only half of one.
        is_a_rest = text[start : start + 1].islower() and "```" in text[max(start - 6, 0) : start]
        for line in re.finditer(".+", masked):
            is_split = may_be_prose and not line[0].startswith("|")
            edges = [0, *(sentence_starts(line[0], section.language) if is_split else ()), len(line[0])]
            for first, last in pairwise(start + line.start() + edge for edge in edges):
                for piece in _PIECE.finditer(text, first, last):
                    if not all(map(str.isdigit, words := words_in(piece[0]))):
                        is_prose = may_be_prose and len(words) > 2 and _ENDS_AS_PROSE.search(piece[0][-20:])
                        is_whole = bool(is_prose) and not (is_a_rest and first == start)
                        yield Unit(section, *piece.span(), start, is_whole, self._keys(piece[0]))


def _wording(sentence: str) -> tuple[str, ...]:
    """What is left of a sentence without its punctuation and Markdown."""
    words = _WORD_OR_SIGN.findall(_LINK_TARGET.sub("", sentence))
    return (*map(str.lower, words[:1]), *words[1:])


def link_to(passage: SourcePassage, sentences: Sequence[tuple[int, int]]) -> str:
    """`sentences` are the places of the quote's sentences in the passage."""
    text, (page, _, anchor) = passage.text, passage.url.partition("#")
    if is_attachment(page):
        first_line = int(anchor.removeprefix("L") or 1)
        return f"{page}#L{first_line + text.count(chr(10), 0, sentences[0][0])}"
    path = urlsplit(page).path.lower()
    is_a_page = page.startswith("http") or path.endswith((".html", ".htm", ".xhtml"))
    if not is_a_page or path.endswith(".pdf") or anchor.startswith("page="):
        return passage.url
    is_shown_raw = path.endswith((".md", ".txt", ".rst"))
    runs = [(run, start) for start, end in sentences for run in _runs(text[start:end], is_shown_raw)]
    if not runs:
        return passage.url
    words, start = max(runs, key=lambda run: min(len(run[0]), _LONG_ENOUGH))
    # A browser takes the first match in the page, and manuals repeat sentences such as "This is the default".
    # The words before it settle which is meant. Should they not match, the anchor is still followed.
    before = _NOT_AS_SHOWN.split(text[max(start - 100, 0) : start])[-1].partition(" ")[2].replace("`", "")
    is_at_start = text[start:].replace("`", "").startswith(words)
    may_recur = _REFERS_BACK.search(words) or words in text[:start]
    needs_prefix = anchor and is_at_start and may_recur and re.search(r"\w", before)
    prefix = f"{_escaped(before.strip())}-," if needs_prefix else ""
    return f"{page}#{anchor.partition(':~:')[0]}:~:text={prefix}{_escaped(words)}"


def _runs(sentence: str, is_shown_raw: bool) -> list[str]:
    pieces = _NOT_AS_SHOWN.split(sentence.replace("`", "|" if is_shown_raw else ""))
    return [" ".join(words[0].split()) for piece in pieces if (words := _WORDS.search(piece))]


def _escaped(words: str) -> str:
    return quote(words, safe="").replace("-", "%2D")
