"""The sources as sentences that can be looked up by their terms, and quoted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from sentencex import get_sentence_boundaries

from sidecar.checking.languages import detect
from sidecar.checking.terms import keys_held, lower_case_keys
from sidecar.protocol.chat import Source
from sidecar.protocol.claims import Quote
from sidecar.protocol.search import SourcePassage

_RUN_SENTENCES = 3
_MAX_SENTENCE_CHARS = 600
# These two keep the work for one claim bounded, however long the sources are.
_MAX_PLACES_PER_KEY = 200
_CANDIDATE_SENTENCES = 30

# A paragraph, a list item or a table's row. Other line breaks are only wrapping.
_PARAGRAPH = re.compile(r"\S[^\n]*+(?:\n(?![ \t]*+(?:[\n|#]|[-*+] |\d+\. |$))[^\n]*+)*+")
_PIECE = re.compile(rf"(?s)\S.{{0,{_MAX_SENTENCE_CHARS}}}(?=\s|$)|\S{{1,{_MAX_SENTENCE_CHARS}}}")
_WORD = re.compile(r"\w+")
_CUT_END = re.compile(r"\b\w++…$")
_LINK_TARGET = re.compile(r"(?<=\])\([^\s()]{1,500}\)")
_PLAIN_WORDS = re.compile(r"\b[^\W_]++(?:[,.'’-]?+ ?+[^\W_]++){2,7}(?!\w|[,.'’-]\w)")


@dataclass(eq=False, slots=True)
class Section:
    """One passage. `context` has the keys of its title and heading, which often name its subject."""

    source: Source
    passage: SourcePassage
    language: str
    context: set[str]
    keys: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A sentence of a passage, or a few in a row. `position` orders the excerpts of a page."""

    section: Section
    position: int
    start: int
    end: int
    keys: frozenset[str]

    @property
    def text(self) -> str:
        return self.section.passage.text[self.start : self.end]

    def holds(self, key: str) -> bool:
        return key in self.keys or key in self.section.context

    def quote(self) -> Quote:
        url = _link_to(self.section.passage.url, self.text)
        return Quote(n=self.section.source.n, text=self.text, url=url)


class Evidence:
    def __init__(self, sources: Sequence[Source], language: str) -> None:
        self.languages: dict[int, str] = {}
        self.keys_of: dict[int, set[str]] = {}
        self._lower_case_keys: set[str] = set()
        self._sentences: list[Excerpt] = []
        self._places: dict[int, dict[str, list[int]]] = {}
        for source in sources:
            self._add(source, language)
        self.keys = set[str]().union(*self.keys_of.values())

    def excerpts(self, n: int, weights: Mapping[str, float]) -> list[Excerpt]:
        """The runs of sentences in source `n` that are likeliest to hold these keys, shortest first."""
        scores: Counter[int] = Counter()
        for key in weights:
            places = self._places[n].get(key, ())
            for position in places:
                scores[position] += 1 + _MAX_PLACES_PER_KEY // len(places)
        runs = {
            (length, first)
            for position, _ in scores.most_common(_CANDIDATE_SENTENCES)
            for length in range(1, _RUN_SENTENCES + 1)
            for first in range(max(position - length + 1, 0), position + 1)
        }
        excerpts = []
        for length, first in sorted(runs):
            run = self._sentences[first : first + length]
            if run[0].section is run[-1].section and run[0].section.source.n == n:
                keys = frozenset(key for sentence in run for key in weights.keys() & sentence.keys)
                excerpts.append(Excerpt(run[0].section, first, run[0].start, run[-1].end, keys))
        return excerpts

    def is_name(self, key: str) -> bool:
        """Any word may start a sentence with a capital, but a name is never written without one."""
        return key.isalpha() and key in self.keys and key not in self._lower_case_keys

    def sentences_of(self, excerpt: Excerpt) -> list[Excerpt]:
        run = self._sentences[excerpt.position : excerpt.position + _RUN_SENTENCES]
        return [one for one in run if one.section is excerpt.section and one.end <= excerpt.end]

    def _add(self, source: Source, expected: str) -> None:
        passages = _quotable(source)
        text = " ".join(passage.text for passage in passages)
        self.languages[source.n] = language = detect(text, expected)
        self._lower_case_keys |= lower_case_keys(text, language)
        about = keys_held(f"{source.title} | {source.published or ''}", language)
        self.keys_of[source.n] = held = about | keys_held(unquote(urlsplit(source.url).path), language)
        places = self._places[source.n] = defaultdict[str, list[int]](list)
        for passage in passages:
            section = Section(source, passage, language, about | keys_held(passage.heading or "", language))
            for start, end in _sentence_spans(passage.text, language):
                keys = keys_held(_LINK_TARGET.sub("", passage.text[start:end]), language)
                for key in keys if section.keys else keys | section.context:
                    if len(places[key]) < _MAX_PLACES_PER_KEY:
                        places[key].append(len(self._sentences))
                section.keys |= keys
                self._sentences.append(Excerpt(section, len(self._sentences), start, end, frozenset(keys)))
            held |= section.keys | section.context


def _quotable(source: Source) -> list[SourcePassage]:
    """The passages, and then the snippet and the title if they have anything else to say."""
    passages = list(source.passages or ())
    words = {word for passage in passages for word in _WORD.findall(passage.text)}
    # A cut snippet may end in half a word.
    lines = [
        line for line in (source.snippet, source.title) if set(_WORD.findall(_CUT_END.sub("", line))) - words
    ]
    return passages + [SourcePassage(text=line, url=source.url) for line in lines]


def _sentence_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    for paragraph in _PARAGRAPH.finditer(text):
        for sentence in get_sentence_boundaries(language, paragraph[0].replace("\n", " ")):
            start, end = (paragraph.start() + sentence[edge] for edge in ("start_index", "end_index"))
            for piece in _PIECE.finditer(text, start, end):
                yield piece.start(), piece.start() + len(piece[0].rstrip())


def _link_to(url: str, text: str) -> str:
    """An anchor or a PDF page is kept. Any other web page gets a text fragment, which browsers scroll to."""
    words = _PLAIN_WORDS.search(_LINK_TARGET.sub("", text))
    if "#" in url or not url.startswith(("http:", "https:")) or not words:
        return url
    return f"{url}#:~:text={quote(words[0], safe='').replace('-', '%2D')}"
