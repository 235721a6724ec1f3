"""The check without a model: what each sentence cites, what it invents, and the passage closest to it."""

import builtins
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from msgspec import Struct

from sidecar.checking.actions import false_reports
from sidecar.checking.markdown import MarkdownBlock
from sidecar.checking.names import LONG_FLAG, Names
from sidecar.checking.numbers import Numbers
from sidecar.checking.quotes import Excerpt, Passages, Unit
from sidecar.checking.sentences import Sentence, outline
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Source
from sidecar.protocol.claims import CheckedBy, Claim, Mark, Verdict

_MAX_SOURCE_CHARS = 3_000_000
_MAX_SENTENCES = 600
_MAX_NEARBY_CHARS = 500
_NO_STATEMENT = re.compile(r".*[?？][*_]*|[^`\d]*[:：][*_]*|\*\*[^*.`\d]+\*\*")
_TOO_LONG = Notice(code="partly_checked", message="The answer is very long, so only its start was checked.")
_TOO_MUCH = Notice(code="unchecked", message="The sources are too long, so the citations were not checked.")


class WrittenAnswer(Struct, frozen=True, kw_only=True):
    """A model's text, and what really happened in its turn.

    `background` is what else the model was told, such as earlier questions. It cannot be quoted.
    `is_from_memory`: nothing was looked up, so the model was not asked to keep to its sources.
    """

    text: str
    question: str
    sources: Sequence[Source] = ()
    background: str = ""
    searched: bool = False
    read_page: bool = False
    is_from_memory: bool = False


@dataclass
class Finding:
    """`excerpts` are the passages about the sentence, best first. The verdict rests on the first `proofs`."""

    sentence: Sentence
    verdict: Verdict = "unchecked"
    excerpts: list[Excerpt] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    proofs: int = 1

    @property
    def cites(self) -> set[int]:
        return {n for citation in self.sentence.citations for n in citation.numbers}


@dataclass
class Review:
    """`checked_by` is None if nothing was judged."""

    findings: list[Finding]
    warnings: list[Notice]
    language: str = "en"
    checked_by: CheckedBy | None = None
    units: Sequence[Unit] = ()


def review(answer: WrittenAnswer) -> Review:
    """An answer that had nothing to go on is not judged, and its [1] may mean anything."""
    parts = outline(answer.text, {source.n for source in answer.sources})
    said = [sentence.words for sentence in parts.sentences]
    warnings = false_reports(said, searched=answer.searched, read_page=answer.read_page)
    if not (answer.sources or answer.searched):
        return Review([], warnings)
    findings = [Finding(sentence) for sentence in parts.sentences[:_MAX_SENTENCES]]
    if len(given := "\n".join(map(_all_text_of, answer.sources))) > _MAX_SOURCE_CHARS:
        return Review(findings, [*warnings, _TOO_MUCH])
    if len(findings) < len(parts.sentences) or not parts.is_whole:
        warnings.append(_TOO_LONG)

    known = "\n".join([given, answer.question, answer.background])
    if answer.is_from_memory:
        known += f"\n{' '.join(dir(builtins))}"  # Code can raise an IndexError without naming it.
    names, numbers = Names(known, [block.masked for block in parts.code]), Numbers(known)
    passages = Passages(answer.sources, parts.language)
    for finding, previous in zip(findings, ["", *said], strict=False):
        _find_passages(finding, passages)
        if finding.verdict == "unchecked":
            nearby = f"{previous} {answer.question[:_MAX_NEARBY_CHARS]}"[:_MAX_NEARBY_CHARS]
            _flag(finding, names, numbers, nearby, is_bound=bool(finding.cites) or not answer.is_from_memory)
    if not answer.is_from_memory:
        findings += islice(_invented_flags(parts.code, names), _MAX_SENTENCES)
    findings.sort(key=lambda finding: finding.sentence.start)
    return Review(findings, warnings, parts.language, "words", passages.units)


def _find_passages(finding: Finding, passages: Passages) -> None:
    """A heading, a label or a question asserts nothing, so it gets a quote only if it has a mark."""
    words, cites = finding.sentence.words, finding.cites
    if cites or not (finding.sentence.kind == "heading" or _NO_STATEMENT.fullmatch(words)):
        finding.excerpts = passages.closest(words, cites)
        if repeated := passages.repeated_by(words, cites):
            finding.verdict = "supported"
            finding.excerpts.insert(0, repeated)


def _flag(finding: Finding, names: Names, numbers: Numbers, nearby: str, *, is_bound: bool) -> None:
    """Advice on an attachment is not bound to its names. A number said of it should still be in it."""
    words = finding.sentence.words
    missing = set(names.missing(words) if is_bound else ())
    if is_bound or finding.excerpts:
        missing.update(numbers.missing(words, nearby, finding.excerpts[0].text if finding.excerpts else ""))
    if missing:
        finding.verdict = "unsupported"
        finding.missing = sorted(sorted(missing), key=words.find)


def _invented_flags(code: Sequence[MarkdownBlock], names: Names) -> Iterator[Finding]:
    for block in code:
        for flag in LONG_FLAG.finditer(block.masked):
            if not names.holds(flag[0]):
                alone = Sentence(block.start + flag.start(), flag[0], [], flag[0], "code")
                yield Finding(alone, "unsupported", missing=[flag[0]])


def claims_of(text: str, findings: Sequence[Finding]) -> list[Claim]:
    claims, done, start = [], 0, 0
    for finding in findings:
        sentence = finding.sentence
        start, done = start + _utf16_length(text[done : sentence.start]), sentence.start
        marks = [
            Mark(text=sentence.text[at:end], start=start + _utf16_length(sentence.text[:at]), numbers=numbers)
            for at, end, numbers, _ in sentence.citations
        ]
        claims.append(
            Claim(
                text=sentence.text,
                start=start,
                verdict=finding.verdict,
                quotes=[excerpt.quote() for excerpt in _quoted(finding)],
                missing=finding.missing or None,
                marks=marks,
            )
        )
    return claims


def _quoted(finding: Finding) -> list[Excerpt]:
    """What the verdict rests on, and then the best passage of each other source that the sentence cites."""
    quoted = finding.excerpts[: finding.proofs]
    due = finding.cites - {excerpt.section.source.n for excerpt in quoted}
    for excerpt in finding.excerpts:
        if excerpt.section.source.n in due:
            due.remove(excerpt.section.source.n)
            quoted.append(excerpt)
    return quoted


def _all_text_of(source: Source) -> str:
    passages = (f"{passage.heading or ''}\n{passage.text}" for passage in source.passages or ())
    address = source.url if "://" in source.url else ""
    return "\n".join([source.title, address, source.published or "", source.snippet, *passages])


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
