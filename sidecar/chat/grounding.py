"""Checking an answer against what its model was given. A model's own citations are hints, never proof."""

import re
from collections.abc import Iterable, Sequence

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
_CLOSERS = ".!?…。！？:| "


class CheckedAnswer(Struct, frozen=True):
    """Each of `unsupported` is an exact substring of `text`."""

    text: str
    cited: list[int]
    unsupported: list[str]
    warnings: list[Notice]


def check_answer(text: str, sources: Sequence[Source], *, searched: bool, question: str) -> CheckedAnswer:
    """Cite each sentence to the sources that hold it, and list those that none holds.

    An answer that had nothing to go on is not judged, and only loses citations that point nowhere.
    """
    evidence = Evidence(sources, question) if sources or searched else None
    own_marks = {n for mark in marks(question) for n in mark.numbers}
    pieces: list[str] = []
    cited: set[int] = set()
    unsupported: dict[str, None] = {}
    done, claims_search = 0, False
    for sentence in sentences(text):
        found = [mark for mark in marks(sentence.masked) if evidence or _is_stray(mark, own_marks)]
        written, words = _without(sentence.text, found), _without(sentence.masked, found)
        claims_search = claims_search or bool(re.search(_SEARCH_CLAIM, words))
        if evidence and _is_claim(sentence, words):
            if holders := evidence.sources_for(words, [n for mark in found for n in mark.numbers]):
                written = _cite(written, holders)
                cited.update(holders)
            elif _needs_a_source(words):
                unsupported[written] = None
        pieces += [text[done : sentence.start], written]
        done = sentence.start + len(sentence.text)

    # A text sent for rewriting may itself speak of a search.
    lied = claims_search and not searched and not re.search(_SEARCH_CLAIM, question)
    warning = Notice(
        code="claimed_search", message="The answer speaks of a search, but none was made for it."
    )
    return CheckedAnswer("".join(pieces) + text[done:], sorted(cited), list(unsupported), [warning] * lied)


def without_citations(text: str) -> str:
    """An earlier answer, as a model may see it again: its numbers would name other sources now."""
    return check_answer(text, (), searched=False, question="").text


def _is_stray(mark: Mark, own_marks: set[int]) -> bool:
    """Where nothing can be cited, `[1, 2]` is a list, and the user's own `[3]` is the user's."""
    return not mark.is_list and not own_marks.issuperset(mark.numbers)


def _without(text: str, found: Sequence[Mark]) -> str:
    edges = [0, *(edge for mark in found for edge in (mark.start, mark.end)), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()


def _is_claim(sentence: Sentence, words: str) -> bool:
    leads_on = words.rstrip("*_").endswith(("?", "？", ":", "："))
    return not (sentence.is_heading or leads_on or re.search(_ADMISSION, words))


def _needs_a_source(words: str) -> bool:
    telling = [term for term in terms(words) if term.kind != "light"]
    return any(term.is_fact for term in telling) or (bool(telling) and not re.search(_SMALL_TALK, words))


def _cite(sentence: str, numbers: Iterable[int]) -> str:
    body = sentence.rstrip(_CLOSERS)
    return f"{body} {''.join(f'[{n}]' for n in numbers)}{sentence[len(body) :]}"
