"""Deciding which sources bear a sentence out.

What a sentence adds to its question must come from one source. What it repeats of the question may come from
any, but must come from some: asked for a referee that no source mentions, a small model names a player.
"""

import re
from collections.abc import Sequence

from sidecar.chat.terms import Term, denied_in, held_by, numbered_names, terms
from sidecar.protocol.chat import Source

_CLAUSE_BREAK = re.compile(r"[;，；]|, | (?:and|but|while|whereas) ")
_ENOUGH = 0.5


class Evidence:
    def __init__(self, sources: Sequence[Source], question: str) -> None:
        texts = {s.n: f"{s.title} | {s.snippet} | {s.published or ''}" for s in sources}
        self._asked = held_by(question)
        self._held = {s.n: held_by(texts[s.n]) | held_by(s.url) for s in sources}
        self._denied = {n: denied_in(text) for n, text in texts.items()}
        self._numbered = numbered_names(" | ".join(texts.values()))
        self._numbered_in_question = numbered_names(question)
        self._anywhere = frozenset[str]().union(*self._held.values())

    def sources_for(self, sentence: str, claimed: Sequence[int]) -> list[int]:
        """The sources that hold `sentence`, or none. Those `claimed` by its writer are kept if they do."""
        if whole := self._holders(sentence, claimed):
            return whole
        clauses = [clause for clause in _CLAUSE_BREAK.split(sentence) if _telling(clause)]
        holders = [self._holders(clause, claimed) for clause in clauses]
        return sorted({n for some in holders for n in some}) if all(holders) else []

    def _holders(self, claim: str, claimed: Sequence[int]) -> list[int]:
        telling = _telling(claim)
        repeated = {term for term in telling if term.key in self._asked}
        if not telling or not _keys(repeated) <= self._anywhere or self._has_wrong_number(claim):
            return []
        added = _keys(telling - repeated or telling)
        facts = {term.key for term in telling - repeated if term.is_fact}
        every, denied = _keys(set(terms(claim))), denied_in(claim)
        # A name or a number in the right place leaves room for a word of the writer's own.
        needed = _ENOUGH * len(added) - (0.5 if facts else 0)
        scores = {
            n: (len(added & held), len(every & held))
            for n, held in self._held.items()
            if facts <= held and len(added & held) >= needed and not self._contradicts(n, every, denied)
        }
        if not scores:
            return []
        best = max(scores, key=scores.__getitem__)
        return [n for n in scores if n in claimed and scores[n] == scores[best]] or [best]

    def _contradicts(self, n: int, said: set[str], denied: set[str]) -> bool:
        """One of the two has a "not" before a word that they share, and the other has none at all."""
        if denied:
            return not self._denied[n] and bool(denied & self._held[n])
        return bool(said & self._denied[n])

    def _has_wrong_number(self, claim: str) -> bool:
        """Sources on the Aero 14 say nothing of an Aero 13, even if one mentions 13 hours."""
        known = {name for name, _ in self._numbered}
        unheard_of = (numbered_names(claim) & self._numbered_in_question) - self._numbered
        return any(name in known for name, _ in unheard_of)


def _telling(text: str) -> set[Term]:
    return {term for term in terms(text) if term.kind != "light"}


def _keys(found: set[Term]) -> set[str]:
    return {term.key for term in found}
