"""Deciding which sources bear a sentence out."""

import re
from collections.abc import Sequence

from sidecar.chat.terms import Term, held_by, terms
from sidecar.protocol.chat import Source

_CLAUSE_BREAK = re.compile(r";|, (?:and|but|while|whereas|with) | (?:and|but|while|whereas) |[，；]")
_ENOUGH = 0.6


class Evidence:
    def __init__(self, sources: Sequence[Source], question: str) -> None:
        self._asked = held_by(question)
        self._held = {
            s.n: held_by(f"{s.title} | {s.snippet} | {s.url} | {s.published or ''}") for s in sources
        }

    def sources_for(self, sentence: str, claimed: Sequence[int]) -> list[int]:
        """The sources that hold `sentence`, or none. Those `claimed` by its writer are kept if they do."""
        if whole := self._holders(set(terms(sentence)), claimed):
            return whole
        clauses = [clause for part in _CLAUSE_BREAK.split(sentence) if (clause := set(terms(part)))]
        holders = [self._holders(clause, claimed) for clause in clauses]
        return sorted({n for some in holders for n in some}) if all(holders) else []

    def _holders(self, claim: set[Term], claimed: Sequence[int]) -> list[int]:
        facts = {term.key for term in claim if term.kind != "word"}
        keys = {term.key for term in claim}
        shares = {n: len(keys & held) / len(keys) for n, held in self._held.items() if keys and facts <= held}
        good = [n for n, share in shares.items() if share >= _ENOUGH]
        return [n for n in good if n in claimed] or sorted(good, key=lambda n: -shares[n])[:1]
