"""The word check: deciding which few sentences of the sources bear a claim out.

Every number, name, flag and identifier of the claim must be in those sentences, and most of its other words.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sidecar.checking import conflicts
from sidecar.checking.evidence import Evidence, Excerpt
from sidecar.checking.terms import Kind, terms
from sidecar.protocol.claims import Verdict

_WEIGHTS: dict[Kind, float] = {"exact": 1, "name": 1, "word": 1, "common": 0.25}
_WEIGHT_IF_ASKED = 0.25
_ENOUGH = 0.65
_ALLOWANCE = 0.5
# Without capital letters a name looks like any other word, so more of the words must be found.
_ENOUGH_WITHOUT_CAPITALS = dict.fromkeys(("zh", "ja", "th", "ko"), 0.75) | dict.fromkeys(
    ("bn", "ta", "hi", "ar", "he"), 0.95
)
# A short claim must be found in one place. A longer one may draw on more.
_TERMS_PER_EXCERPT = 4
_MAX_EXCERPTS = 4
_NEARBY_SENTENCES = 12
# In a freer paraphrase, two words may differ by a prefix through chance: play, display.
_FEW = 2
_MAX_TERMS = 120
_MAX_CLAUSES = 6
_MAX_SOURCES_TRIED = 10

_CLAUSE_BREAK = re.compile(r"[;，；]|, (?:and |but )?| (?:and|but|while|whereas) ")
_WHO_OR_WHETHER = re.compile(r"(?i)\W*(?:who|is|are|was|were|do|does|did|can|will|has|have)\b")


class Finding(NamedTuple):
    """`share` is how much of the claim, by weight, the excerpts hold."""

    verdict: Verdict
    excerpts: Sequence[Excerpt] = ()
    share: float = 0

    @property
    def numbers(self) -> list[int]:
        return sorted({excerpt.section.source.n for excerpt in self.excerpts})


class _Clause(NamedTuple):
    """`facts` must all be found. `asked` are repeated from the question, and so show little."""

    text: str
    language: str
    weights: dict[str, float]
    facts: set[str]
    asked: set[str]

    def share_of(self, keys: Collection[str]) -> float:
        return sum(weight for key, weight in self.weights.items() if key in keys) / sum(self.weights.values())

    def enough(self) -> float:
        """One word of its own is half of a short answer, so an answer that states a fact is allowed more."""
        allowance = _ALLOWANCE / sum(self.weights.values()) if self.facts else 0
        return _ENOUGH_WITHOUT_CAPITALS.get(self.language, _ENOUGH - allowance)


class WordCheck:
    def __init__(self, evidence: Evidence, question: str) -> None:
        self._evidence = evidence
        self._question = question
        self._asked: dict[str, set[str]] = {}

    def judge(self, claim: str, language: str, cited: Collection[int]) -> Finding:
        """Of the sources that support a claim equally well, those that its writer `cited` are kept."""
        whole = self._judge_clause(claim, language, cited)
        if whole.verdict != "unsupported":
            return whole
        # A sentence may join facts from several sources, each of which must then hold its own clause.
        clauses = [clause for clause in _CLAUSE_BREAK.split(claim) if any(terms(clause, language))]
        if 1 < len(clauses) <= _MAX_CLAUSES and len(self._evidence.languages) > 1:
            parts = [self._judge_clause(clause, language, cited) for clause in clauses]
            joined = Finding("supported", list(dict.fromkeys(e for part in parts for e in part.excerpts)))
            if all(part.verdict == "supported" for part in parts) and len(joined.numbers) > 1:
                return joined
        languages = self._evidence.languages
        relevant = [languages[n] for n in cited if n in languages] or list(languages.values())
        return Finding("unchecked") if relevant and language not in relevant else whole

    def _judge_clause(self, text: str, language: str, cited: Collection[int]) -> Finding:
        kinds = self._kinds(text, language)
        if not kinds or len(kinds) > _MAX_TERMS:
            return Finding("unchecked")
        if language not in self._asked:
            self._asked[language] = {term.key for term in terms(self._question, language)}
        asked = self._asked[language] & kinds.keys()
        # Asked who refereed a match, or whether dogs are allowed, a small model answers even if no source
        # has the word. So for such questions every word that the claim repeats must be in some source.
        unheard = {key for key in asked - self._evidence.keys if kinds[key] != "common"}
        if unheard and _WHO_OR_WHETHER.match(self._question):
            return Finding("unsupported")

        subject = asked - unheard if kinds.keys() - asked else set()
        names = {key for key, kind in kinds.items() if kind == "name"}
        clause = _Clause(
            text,
            language,
            {
                key: _WEIGHTS[kind] * (_WEIGHT_IF_ASKED if key in subject else 1)
                for key, kind in kinds.items()
            },
            # A page about the question's subject need not name it in every sentence.
            facts={key for key, kind in kinds.items() if kind == "exact"} | (names - subject),
            asked=subject,
        )
        findings = [self._in_source(n, clause) for n in self._likely_sources(clause, cited)]
        best = max(findings, key=lambda one: (one.share, one.verdict == "supported"), default=None)
        if best is None or best.verdict != "supported":
            return best or Finding("unsupported")
        equals = [one for one in findings if one.verdict == "supported" and one.share >= 0.9 * best.share]
        kept = [one for one in equals if one.numbers[0] in cited] or [best]
        return Finding("supported", [excerpt for one in kept for excerpt in one.excerpts], best.share)

    def _kinds(self, text: str, language: str) -> dict[str, Kind]:
        """A term that occurs twice has the stricter of its kinds."""
        kinds: dict[str, Kind] = {}
        for key, kind in terms(text, language):
            kinds[key] = min(kind, kinds.get(key, kind), key=list(_WEIGHTS).index)
        return kinds

    def _likely_sources(self, clause: _Clause, cited: Collection[int]) -> list[int]:
        held = self._evidence.keys_of
        possible = [n for n in held if clause.facts <= held[n]]
        possible.sort(key=lambda n: (n not in cited, -clause.share_of(held[n])))
        return sorted(possible[:_MAX_SOURCES_TRIED])

    def _in_source(self, n: int, clause: _Clause) -> Finding:
        excerpts = _cover(self._evidence.excerpts(n, clause.weights), clause)
        found = {key for key in clause.weights if any(one.holds(key) for one in excerpts)}
        # A flag or a version that the question names is often stated once, at the top of a passage.
        found |= {
            key for key in clause.asked & clause.facts if any(key in one.section.keys for one in excerpts)
        }
        share = clause.share_of(found)
        if share < clause.enough() or not clause.facts <= found:
            return Finding("unsupported")
        sentences = [self._evidence.sentences_of(excerpt) for excerpt in excerpts]
        missing = clause.weights.keys() - found
        text, language, is_name = clause.text, clause.language, self._evidence.is_name
        if (
            conflicts.has_other_number(text, excerpts, language)
            or conflicts.has_other_subject(text, excerpts[0], language, is_name)
            or conflicts.has_other_verb(text, excerpts[0], language, is_name)
            or (len(missing) <= _FEW and conflicts.has_opposite(missing, excerpts[0], sentences[0]))
        ):
            return Finding("unsupported")
        if conflicts.is_reversed(text, [one for run in sentences for one in run], language):
            # Only a claim that is otherwise word for word the same is surely about the same thing.
            return Finding("contradicted", excerpts, share) if share > 0.99 else Finding("unsupported")
        return Finding("supported", excerpts, share)


def _cover(candidates: Sequence[Excerpt], clause: _Clause) -> list[Excerpt]:
    """A few excerpts, best first, each of which adds the most that the others lack."""
    missing = {key: weight + (key in clause.facts) for key, weight in clause.weights.items()}
    allowed = min(1 + (len(missing) - 1) // _TERMS_PER_EXCERPT, _MAX_EXCERPTS)
    chosen: list[Excerpt] = []
    while len(chosen) <= _MAX_EXCERPTS:
        if len(chosen) == allowed:
            if allowed == 1:
                break
            # A claim that lists the rows of a table, or a command's options, may gather them from close by.
            missing = {key: weight for key, weight in missing.items() if key in clause.facts}
            candidates = [one for one in candidates if any(_are_close(one, other) for other in chosen)]
        best = max(candidates, key=lambda one: _gain(one, missing), default=None)
        if best is None or not _gain(best, missing):
            break
        chosen.append(best)
        missing = {key: weight for key, weight in missing.items() if not best.holds(key)}
    return chosen


def _gain(excerpt: Excerpt, missing: Mapping[str, float]) -> float:
    """A word counts for a little more where the reader will see it than in a heading."""
    context = excerpt.section.context
    return sum(
        weight * (1 if key in excerpt.keys else 0.9 * (key in context)) for key, weight in missing.items()
    )


def _are_close(one: Excerpt, other: Excerpt) -> bool:
    return one.section is other.section and abs(one.position - other.position) <= _NEARBY_SENTENCES
