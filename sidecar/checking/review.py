"""The check as pure functions: judge each sentence of an answer, then write the marks and the claims."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from sidecar.checking.actions import false_reports
from sidecar.checking.evidence import Evidence
from sidecar.checking.languages import detect
from sidecar.checking.markdown import Block
from sidecar.checking.marks import Mark
from sidecar.checking.records import Answer, CheckedAnswer
from sidecar.checking.sentences import Sentence, claim_in, finished_length, is_small_talk, outline
from sidecar.checking.support import Finding, WordCheck
from sidecar.protocol.base import Notice
from sidecar.protocol.claims import CheckedBy, Claim

_MAX_ANSWER_CHARS = 60_000
_MAX_SOURCE_CHARS = 2_000_000
_MAX_JUDGED_CLAIMS = 400
_MAX_QUESTION_CHARS = 2000

_LONG_FLAG = re.compile(r"(?<![\w(-])--[a-z][a-z\d]++(?:-[a-z\d]++)*+(?![\w:;)])")
_CLOSERS = ".!?…。！？।:： \\"
_TOO_LONG = Notice(code="partly_checked", message="The answer is very long, so only its start was checked.")
_TOO_MUCH = Notice(code="unchecked", message="The sources are too long, so the citations were not checked.")


@dataclass
class Item:
    """A sentence, or a flag in a code block. It has a `finding` if it claims something."""

    sentence: Sentence
    claim: str = ""
    finding: Finding | None = None


@dataclass
class Review:
    """An answer's sentences with their findings. `checked_by` is None if nothing was judged."""

    text: str
    items: list[Item] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    language: str = "en"
    checked_by: CheckedBy | None = None
    rest: str = ""


def review(answer: Answer) -> Review:
    """Judge by words. An answer that had nothing to go on is not judged, and its [1] may mean anything."""
    if answer.is_rewrite:
        return Review(answer.text)
    question = answer.question[:_MAX_QUESTION_CHARS]
    start = _checkable_start(answer.text)
    parts = outline(start, {source.n for source in answer.sources}, _likely_language(answer))
    warnings = false_reports([sentence.words for sentence in parts.sentences], answer)
    if not (answer.sources or answer.searched):
        return Review(answer.text, [], warnings)

    end = max(finished_length(start, parts), answer.settled) if answer.is_unfinished else len(answer.text)
    text, rest, due = answer.text[:end], answer.text[end:], range(answer.settled, end)
    items = [Item(sentence, claim_in(sentence)) for sentence in parts.sentences if sentence.start in due]
    if sum(len(passage.text) for one in answer.sources for passage in one.passages or ()) > _MAX_SOURCE_CHARS:
        items = [Item(item.sentence, item.claim, Finding("unchecked")) for item in items if item.claim]
        return Review(text, items, [*warnings, _TOO_MUCH], rest=rest)
    if answer.is_unfinished and not due:
        return Review(text, rest=rest)

    evidence = Evidence(answer.sources, parts.language)
    check = WordCheck(evidence, question)
    claims = [item for item in items if item.claim]
    for item in claims[:_MAX_JUDGED_CLAIMS]:
        language, cited = item.sentence.language, {n for mark in item.sentence.marks for n in mark.numbers}
        finding = check.judge(item.claim, language, cited)
        if answer.is_from_memory and finding.verdict == "unsupported" and not cited:
            finding = Finding("unchecked")  # Explaining attached code takes more than its own words.
        if finding.verdict == "supported" or not is_small_talk(item.claim, language):
            item.finding = finding
    for item in claims[_MAX_JUDGED_CLAIMS:]:
        item.finding = Finding("unchecked")
    if len(claims) > _MAX_JUDGED_CLAIMS or len(start) < len(answer.text):
        warnings.append(_TOO_LONG)
    items += [flag for flag in _unknown_flags(parts.code, evidence.keys) if flag.sentence.start in due]
    items.sort(key=lambda item: item.sentence.start)
    return Review(text, items, warnings, parts.language, "words", rest)


def write_up(reviewed: Review) -> CheckedAnswer:
    """The answer with its marks put right, and each claim at its place in that text."""
    pieces: list[str] = []
    claims: list[Claim] = []
    cited: set[int] = set()
    done = offset = 0
    for item in reviewed.items:
        gap, text = reviewed.text[done : item.sentence.start], _with_marks(item.sentence, item.finding)
        offset += _utf16_length(gap)
        if finding := item.finding:
            quotes = [excerpt.quote() for excerpt in finding.excerpts]
            claims.append(Claim(text=text, start=offset, verdict=finding.verdict, quotes=quotes))
            cited.update(finding.numbers if finding.verdict == "supported" else ())
        pieces += [gap, text]
        offset += _utf16_length(text)
        done = item.sentence.start + len(item.sentence.text)
    doubtful = dict.fromkeys(c.text for c in claims if c.verdict in ("unsupported", "contradicted"))
    text = "".join(pieces) + reviewed.text[done:]
    return CheckedAnswer(
        text, claims, sorted(cited), list(doubtful), reviewed.warnings, reviewed.checked_by, reviewed.rest
    )


def without_citations(text: str, source_count: int) -> str:
    """An earlier answer for a later prompt, in which the numbers of its sources would name others."""
    if not source_count:
        return text
    sentences = outline(_checkable_start(text), range(1, source_count + 1)).sentences
    return write_up(Review(text, [Item(sentence, "", Finding("unsupported")) for sentence in sentences])).text


def _checkable_start(text: str) -> str:
    return text if len(text) <= _MAX_ANSWER_CHARS else text[: text.rfind("\n", 0, _MAX_ANSWER_CHARS) + 1]


def _likely_language(answer: Answer) -> str:
    """What a short answer is taken to be in: the language of the question, or else of the first source."""
    texts = [source.passages[0].text if source.passages else source.snippet for source in answer.sources[:1]]
    return detect(answer.question, detect("".join(texts)))


def _unknown_flags(code: Sequence[Block], held: Collection[str]) -> Iterator[Item]:
    seen = set()
    for block in code:
        for flag in _LONG_FLAG.finditer(block.masked):
            if flag[0] not in held and flag[0] not in seen:
                seen.add(flag[0])
                sentence = Sentence(block.start + flag.start(), flag[0], [], flag[0], "en")
                yield Item(sentence, flag[0], Finding("unsupported"))


def _with_marks(sentence: Sentence, finding: Finding | None) -> str:
    if finding is None or finding.verdict == "unchecked":
        # A vendor's private-use marker shows as rubbish, so it goes even from a sentence that is not judged.
        return _without(
            sentence.text, [m for m in sentence.marks if "\ue200" in sentence.text[m.start : m.end]]
        )
    wanted = finding.numbers if finding.verdict == "supported" else []
    certain = [mark for mark in sentence.marks if _is_citation(mark, sentence, finding)]
    # Brackets that have to stay may already name the source, as in "According to [2], ...".
    named = {n for mark in sentence.marks if mark.role == "mention" for n in mark.numbers}
    label = "".join(f"[{n}]" for n in wanted if n not in named)
    if "".join(sentence.text[mark.start : mark.end].strip() for mark in certain) == label:
        return sentence.text
    text = _without(sentence.text, certain)
    body = text.rstrip(_CLOSERS)
    return f"{body} {label}{text[len(body) :]}" if label else text


def _is_citation(mark: Mark, sentence: Sentence, finding: Finding) -> bool:
    if mark.role != "likely":
        return mark.role == "certain"
    brackets = sentence.text[mark.start : mark.end].replace(" ", "")
    is_quoted = any(brackets in excerpt.text.replace(" ", "") for excerpt in finding.excerpts)
    return (
        finding.verdict == "supported" and not is_quoted and not set(mark.numbers).isdisjoint(finding.numbers)
    )


def _without(text: str, marks: Sequence[Mark]) -> str:
    edges = [0, *(edge for mark in marks for edge in (mark.start, mark.end)), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
