"""Checking an answer against what its model was given. A model's own citations are hints, never proof."""

import re
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from sidecar.chat.prose import Mark, Sentence, marks, sentences
from sidecar.chat.support import Evidence
from sidecar.chat.terms import terms
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Source

_SEARCH_CLAIM = r"""(?ix)
    \b (?:I|we) (?:['’]ve|\ have|\ had)? (?:\ (?:just|also|already|quickly))? \ (?:
        (?:searched|googled|browsed) \b
            (?!(?:\ \w++){0,3}\ (?:code|codebase|files?|folders?|project|repo|repository|workspace|memory)\b)
      | looked\ (?:(?:it|this|that)\ )?(?:up|online)
      | (?:did|done|ran|run|performed|conducted)\ (?:an?|some)\ (?:\w++\ ){0,2}search
      | (?:checked|found\ (?:it|this|that|these))\ (?:online|(?:on\ )?the\ (?:web|internet)) )
  | \b (?:according\ to|based\ on|from|after)\ (?:my|a|the)\ (?:(?:quick|web|online|internet)\ ){0,2}
        (?:(?<=my\ )search|(?<=web\ )search|(?<=online\ )search|search\ results)
  | \b after\ searching\ (?:online|the\ (?:web|internet))
  | \b (?:my|the|a)\ (?:(?:quick|web|online)\ ){0,2} search(?:\ results)?
        \ (?:show|shows|showed|found|indicates?|says?|suggests?|reveal(?:s|ed)?|turned\ up)\b
"""
# An admission that the sources are silent is the honest answer, not a claim.
_ADMISSION = r"""(?ix)
    \b (?:results?|sources?|snippets?|text|information|pages?) \ (?:\w++\ ){0,2}
        (?:do|does|did) (?:\ not|n['’]t) \ (?:\w++\ )?
        (?:say|mention|state|specify|include|contain|provide|give|list|show|answer|cover|indicate|name)
  | \b I\ (?:do|did|could|can|am|was) (?:\ ?not|n?['’]t|\ unable) | \b I['’]m\ (?:sorry|not|unable)
  | \b no\ (?:\w++\ )?(?:information|mention|details) | \b none\ of\ the\ (?:\w++\ )?(?:results|sources)
  | \b not\ (?:\w++\ )?(?:mentioned|specified|stated|provided)
"""
_SMALL_TALK = r"(?i)\b(?:I|me|you|your|hope|sure|certainly|here)\b"
_CONTRAST = re.compile(r"(?i);|\b(?:but|however|though|although)\b")
_LINK_DEFINITION = re.compile(r"\[\d+\]: ")
_CLAIMED_SEARCH = Notice(
    code="claimed_search", message="The answer speaks of a search, but none was made for it."
)
_CLOSERS = ".!?…。！？:| "


class CheckedAnswer(Struct, frozen=True):
    """Each of `unsupported` is an exact substring of `text`."""

    text: str
    cited: list[int]
    unsupported: list[str]
    warnings: list[Notice]


def check_answer(
    text: str, sources: Sequence[Source], *, searched: bool, question: str, is_rewrite: bool = False
) -> CheckedAnswer:
    """Cite each sentence to the sources that hold it, and list those that none holds.

    An answer that had nothing to go on is not judged. Its `[1]` may mean anything, and stays, unless the
    answer makes it a citation by claiming a search.
    """
    if not (sources or searched):
        claims_search = any(re.search(_SEARCH_CLAIM, sentence.masked) for sentence in sentences(text))
        # A text sent for rewriting may itself speak of a search.
        if claims_search and not (is_rewrite and re.search(_SEARCH_CLAIM, question)):
            return CheckedAnswer(without_citations(text), [], [], [_CLAIMED_SEARCH])
        return CheckedAnswer(text, [], [], [])

    evidence = Evidence(sources, question)
    cited: set[int] = set()
    unsupported: dict[str, None] = {}
    warnings: list[Notice] = []

    def check(sentence: Sentence) -> str:
        found = list(marks(sentence.masked))
        written, words = _without(sentence.text, found), _without(sentence.masked, found)
        if not searched and re.search(_SEARCH_CLAIM, words):
            warnings[:] = [_CLAIMED_SEARCH]
        if claim := _claim_in(sentence, words):
            if holders := evidence.sources_for(claim, [n for mark in found for n in mark.numbers]):
                cited.update(holders)
                return _cite(written, holders)
            if _needs_a_source(claim):
                unsupported[written] = None
        return written

    checked = _rewritten(text, check)
    return CheckedAnswer(checked, sorted(cited), list(unsupported), warnings)


def without_citations(text: str) -> str:
    """An earlier answer, as a model may see it again: its numbers would name other sources now."""
    return _rewritten(text, lambda sentence: _without(sentence.text, list(marks(sentence.masked))))


def _rewritten(text: str, rewrite: Callable[[Sentence], str]) -> str:
    pieces, done = [], 0
    for sentence in sentences(text):
        pieces += [text[done : sentence.start], rewrite(sentence)]
        done = sentence.start + len(sentence.text)
    return "".join(pieces) + text[done:]


def _without(text: str, found: Sequence[Mark]) -> str:
    edges = [0, *(edge for mark in found for edge in (mark.start, mark.end)), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()


def _claim_in(sentence: Sentence, words: str) -> str:
    """What a sentence asserts. An admission excuses its own clause, and not the guess that follows it."""
    leads_on = words.rstrip("*_").endswith(("?", "？", ":", "："))
    if sentence.is_heading or leads_on or _LINK_DEFINITION.match(words):
        return ""
    if not re.search(_ADMISSION, words):
        return words
    rest = "; ".join(clause for clause in _CONTRAST.split(words) if not re.search(_ADMISSION, clause))
    return rest if any(term.is_fact for term in terms(rest)) else ""


def _needs_a_source(words: str) -> bool:
    telling = [term for term in terms(words) if term.kind != "light"]
    return any(term.is_fact for term in telling) or (bool(telling) and not re.search(_SMALL_TALK, words))


def _cite(sentence: str, numbers: Iterable[int]) -> str:
    body = sentence.rstrip(_CLOSERS)
    return f"{body} {''.join(f'[{n}]' for n in numbers)}{sentence[len(body) :]}"
