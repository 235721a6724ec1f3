"""What the inference model is asked about a claim that the words support, and what its scores mean.

A small model often misses that a paraphrase follows from its source, so it can only take support away.
"""

from collections.abc import Iterator, Sequence

from sidecar.checking.inference import Scores
from sidecar.checking.support import Finding
from sidecar.checking.terms import terms

_LEAST_ENTAILMENT = 0.0005
_SURE_CONTRADICTION = 0.97
_SOME_CONTRADICTION = 0.01
_ODDS_RAISED = 10
_NEARLY_ALL = 0.8
# "Yes" and "100" say nothing without their question, and a table's row nothing without its header.
_LEAST_WORDS = 3
# Given more scattered quotes than this, a small model often doubts a sound claim.
_MOST_EXCERPTS = 3


def questions(claim: str, language: str, finding: Finding) -> list[tuple[str, str]]:
    """The claim beside its quotes. If they lack only a few of its words, also the claim without those."""
    words = claim.replace("`", "").split()
    if finding.verdict != "supported" or len(words) < _LEAST_WORDS or "|" in words:
        return []
    if len(finding.excerpts) > _MOST_EXCERPTS or any(
        excerpt.section.language != language for excerpt in finding.excerpts
    ):
        return []
    keys = {term.key for term in terms(claim, language)}
    premise = " ".join(" ".join(_premise(finding, keys)).replace("`", "").split())
    held = [
        word
        for word in words
        if all(any(one.holds(term.key) for one in finding.excerpts) for term in terms(word, language))
    ]
    hypotheses = [words, held] if held != words and finding.share > _NEARLY_ALL else [words]
    return [(premise, " ".join(hypothesis)) for hypothesis in hypotheses]


def after_scores(finding: Finding, scores: Sequence[Scores]) -> Finding:
    whole, held = scores[0], scores[-1]
    # Untidy quotes alone can look like a contradiction. Comparing the two scores cancels that out, and
    # shows whether it is the claim's own words that turn its meaning.
    is_turned = (
        whole.contradiction > _SOME_CONTRADICTION
        and whole.entailment < held.entailment
        and _odds(whole.contradiction) > _ODDS_RAISED * _odds(held.contradiction)
    ) or whole.contradiction > _SURE_CONTRADICTION
    if is_turned and whole.contradiction > 0.5:
        return finding._replace(verdict="contradicted")
    return Finding("unsupported") if is_turned or whole.entailment < _LEAST_ENTAILMENT else finding


def _premise(finding: Finding, keys: set[str]) -> Iterator[str]:
    """The quotes in page order, after their title and heading if the claim has words from those."""
    unquoted = keys.difference(*(one.keys for one in finding.excerpts))
    for excerpt in sorted(finding.excerpts, key=lambda one: one.position):
        section = excerpt.section
        if unquoted & section.context:
            yield from (f"{label}." for label in (section.source.title, section.passage.heading) if label)
            unquoted -= section.context
        yield excerpt.text


def _odds(chance: float) -> float:
    return chance / max(1 - chance, 1e-9)
