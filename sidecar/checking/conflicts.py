"""Signs that sentences with most of a claim's words still say something else."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, takewhile

from sidecar.checking.evidence import Excerpt
from sidecar.checking.terms import denied_keys, neighbours, numbers_in_context, terms

_IMPLIES_NEGATION = re.compile(r"(?i)\b(?:without|unable|instead|rather than|fail\w*|lack\w*|refus\w*)\b")
_SHORT_CLAIM_TERMS = 6
_OPPOSING_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "de")


def has_other_number(claim: str, excerpts: Sequence[Excerpt], language: str) -> bool:
    """Whether the best excerpt has another number in the same role. "Aero 14, 13 hours" is no Aero 13."""
    if not (claimed := numbers_in_context(claim, language)):
        return False
    # A claim can have several numbers in one role, such as two dates, and those are no rivals of each other.
    rivals = numbers_in_context(excerpts[0].text, excerpts[0].section.language) - claimed
    rival_roles = {role for role, _ in rivals}
    stated = {pair for one in excerpts for pair in numbers_in_context(one.text, one.section.language)}
    return any(role in rival_roles for role, _ in claimed - stated)


def has_other_subject(claim: str, best: Excerpt, language: str, is_name: Callable[[str], bool]) -> bool:
    """Whether the claim starts "Brave needs", where the best excerpt has "Kagi needs" and no Brave."""
    keys = [term.key for term in terms(claim, language)]
    if len(keys) < 2 or not is_name(keys[0]) or is_name(keys[1]) or keys[0] in best.keys:
        return False
    pairs = pairwise(term.key for term in terms(best.text, language))
    return any(verb == keys[1] and is_name(subject) and subject not in keys for subject, verb in pairs)


def has_other_verb(claim: str, best: Excerpt, language: str, is_name: Callable[[str], bool]) -> bool:
    """Whether a short claim starts "Dravik lost", where the excerpt has "Dravik won"."""
    keys = [term.key for term in terms(claim, language)]
    subject = list(takewhile(is_name, keys))
    if not 0 < len(subject) < len(keys) <= _SHORT_CLAIM_TERMS or best.holds(keys[len(subject)]):
        return False
    pairs = neighbours(best.text, best.section.language)
    return any(name == subject[-1] and not is_name(verb) and verb not in keys for name, verb in pairs)


def has_opposite(missing: Iterable[str], best: Excerpt, sentences: Sequence[Excerpt]) -> bool:
    """Whether a word that the passage lacks is there with a prefix added or removed: direct, indirect."""
    absent = (key for key in missing if key not in best.section.keys)
    return any(_opposites(key) & sentence.keys for key in absent for sentence in sentences)


def is_reversed(claim: str, sentences: Sequence[Excerpt], language: str) -> bool:
    """Whether one side has a negation on a shared word, and the other side has none."""
    denials = [(one, denied_keys(one.text, one.section.language)) for one in sentences]
    if (denied := denied_keys(claim, language)) is not None:
        about = [pair for pair in denials if denied & pair[0].keys] or denials
        return not any(found is not None or _IMPLIES_NEGATION.search(one.text) for one, found in about)
    if _IMPLIES_NEGATION.search(claim):
        return False
    keys = {term.key for term in terms(claim, language)}
    _, closest = max(denials, key=lambda pair: len(pair[0].keys & keys))
    affirmed = {key for one, found in denials for key in one.keys - (found or set())}
    return any(key in keys and key not in affirmed for key in closest or ())


def _opposites(key: str) -> set[str]:
    roots = {key.removeprefix(prefix) for prefix in _OPPOSING_PREFIXES} | {key}
    forms = {prefix + root for root in roots if len(root) >= 4 for prefix in ("", *_OPPOSING_PREFIXES)}
    return forms - {key}
