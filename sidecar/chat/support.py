"""Deciding which sources bear a sentence out.

What a sentence adds to its question must come from one source. What it repeats of the question may come from
any, but must come from some: asked for a referee that no source mentions, a small model names a player.
"""

import re
from collections.abc import Sequence

from sidecar.chat.terms import Term, amounts, denied_in, held_by, is_held, numbered_names, terms
from sidecar.protocol.chat import Source

_CLAUSE_BREAK = re.compile(r"[;，；]|, | (?:and|but|while|whereas) ")
_WHO_OR_WHETHER = re.compile(r"(?i)\W*(?:who|is|are|was|were|do|does|did|can|will|has|have)\b")
_KIND = re.compile(r"(?i)\bhow (\w+)|\b(?:which|what) (\w+)")
_ENOUGH = 0.5


class Evidence:
    def __init__(self, sources: Sequence[Source], question: str) -> None:
        texts = {s.n: f"{s.title} | {s.snippet} | {s.published or ''}" for s in sources}
        self._held = {s.n: held_by(texts[s.n]) | held_by(s.url) for s in sources}
        self._anywhere = frozenset[str]().union(*self._held.values())
        self._denied = {n: denied_in(text) for n, text in texts.items()}
        self._amounts = {n: amounts(text) for n, text in texts.items()}
        self._numbered = numbered_names(" | ".join(texts.values()))

        self._asked = held_by(question)
        self._amounts_in_question = amounts(question)
        self._numbered_in_question = numbered_names(question)
        # A name in the wrong role and a bare "yes" are the commonest inventions: they get no leeway.
        asked_words = () if _WHO_OR_WHETHER.match(question) else terms(question)
        self._subject = {term.key for term in asked_words if not term.is_fact}
        # "How old" and "which country" ask for a kind of thing, which a source gives without naming it.
        self._kinds = held_by(" ".join("".join(found) for found in _KIND.findall(question)))

    def sources_for(self, sentence: str, claimed: Sequence[int]) -> list[int]:
        """The sources that hold `sentence`, or none. Those `claimed` by its writer are kept if they do."""
        if whole := self._holders(sentence, claimed):
            return whole
        clauses = [clause for clause in _CLAUSE_BREAK.split(sentence) if _telling(clause)]
        holders = [self._holders(clause, claimed) for clause in clauses]
        return sorted({n for some in holders for n in some}) if all(holders) else []

    def _holders(self, claim: str, claimed: Sequence[int]) -> list[int]:
        telling = _telling(claim)
        added = {term for term in telling if not is_held(term, self._asked)}
        unheard = {term for term in telling - added if not is_held(term, self._anywhere)}
        if not telling or any(term.is_fact for term in unheard) or self._has_wrong_number(claim):
            return []
        if added:
            unheard = {term for term in unheard if term.key not in self._kinds}
        every, denied = {term.key for term in terms(claim)}, denied_in(claim)
        sums = amounts(claim) - self._amounts_in_question
        scores = {
            n: (_count(added, held), len(every & held))
            for n, held in self._held.items()
            if (_bears_out(added, held) if added else _count(telling, held) >= _ENOUGH * len(telling))
            # The question may have had its own word for it, if the source is on the subject otherwise.
            and len(unheard) <= (len(self._subject & held) if added else 0)
            and sums <= self._amounts[n]
            and not self._contradicts(n, every, denied)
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
        unheard = (numbered_names(claim) & self._numbered_in_question) - self._numbered
        return any(name in known for name, _ in unheard)


def _bears_out(added: set[Term], held: frozenset[str]) -> bool:
    """Every name and number, which then leave more room for words of the writer's own."""
    facts = {term for term in added if term.is_fact}
    return _count(facts, held) == len(facts) and _count(added, held) >= _ENOUGH * (len(added) - bool(facts))


def _count(found: set[Term], held: frozenset[str]) -> int:
    return sum(is_held(term, held) for term in found)


def _telling(text: str) -> set[Term]:
    return {term for term in terms(text) if term.kind != "light"}
