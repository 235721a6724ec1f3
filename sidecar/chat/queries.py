"""From a message to a query that stands alone."""

import re

from sidecar.chat.english import MONTHS
from sidecar.chat.history import Exchange
from sidecar.chat.terms import held_by, terms
from sidecar.models.base import Entry, Model, Prompt
from sidecar.text import clean_line

MAX_CHARS = 300  # Well inside every provider's limit.
_MAX_TOKENS = 40

_CONTINUES = re.compile(r"(?i)\W*(?:(?:ok|okay|so|thanks)\W+)?(?:and|but|or|what about|how about|same for)\b")
_POINTS_BACK = re.compile(
    r"(?i)(?<!time is )\b(?:its?|he|she|him|his|her|they|them|their|there|that|those|these|one|ones)\b"
)
_TIMES = "|".join([*MONTHS, "spring", "summer", "autumn", "fall", "winter", r"[a-z]{3,6}day", r"\d{4}"])
# "In winter" takes the place of "in July", and "in Porto" that of "in Lisbon".
_CIRCUMSTANCE = re.compile(
    r"\b((?i:in|on|at|from|to|for)) "
    rf"(?:(?P<time>(?i:(?:the )?(?:{_TIMES}))s?\b)|(?P<name>[A-Z]\w+(?: [A-Z]\w+)*))"
)
_LABEL = re.compile(r"(?i)^\W*(?:(?:search )?query|full question)\W*:")

_INSTRUCTION = (
    "Rewrite the last message as a short, full question that a search engine can understand on its own. "
    "Keep its language. Reply with that question alone."
)
_EXAMPLES = """\
Earlier: How warm is Oslo in July?
Reply: Oslo averages 18 degrees in July.
Message: and in March?
Full question: How warm is Oslo in March?

Earlier: Who coaches Feyenoord?
Reply: Mika Dahl coaches Feyenoord.
Message: How old is he?
Full question: How old is Mika Dahl?

Earlier: iPad Air price
Reply: The iPad Air starts at $599.
Message: How do I renew a passport?
Full question: How do I renew a passport?

Earlier: When does the Prado open?
Reply: It opens at 10:00.
Message: how much are tickets
Full question: How much are tickets for the Prado?

Earlier: Debian 13 release date
Reply: It came out in August.
Message: What about Fedora 42?
Full question: What is the Fedora 42 release date?

Earlier: Is the Kobo Clara waterproof?
Reply: Yes, to a depth of two metres.
Message: How big is the screen?
Full question: How big is the screen of the Kobo Clara?

"""


def continues(message: str) -> bool:
    """Whether a message, such as "and in winter?", asks the last question again with a change."""
    return bool(_CONTINUES.match(message[:40]))


def query_prompt(message: str, earlier: Exchange | None) -> Prompt:
    context = ""
    if earlier:
        asked = clean_line(earlier.topic or earlier.question, 200)
        context = f"Earlier: {asked}\nReply: {clean_line(earlier.answer, 160)}\n"
    opening = f"{_EXAMPLES}{context}Message: {_ends_of(clean_line(message))}\nFull question:"
    return Prompt(
        [Entry("user", _INSTRUCTION)], "query", opening=opening, max_tokens=_MAX_TOKENS, one_line=True
    )


async def write_query(model: Model | None, message: str, earlier: Exchange | None) -> str:
    """A message that can be searched as typed is. A model's query is kept only if it is about the message."""
    message = clean_line(message)
    earlier = None if earlier and earlier.is_private else earlier
    if len(message) <= MAX_CHARS and (earlier is None or _stands_alone(message)):
        return message
    prompt = query_prompt(message, earlier)
    if model and await model.count(prompt) + _MAX_TOKENS <= (await model.traits()).context:
        reply = await model.write(prompt)
        query = clean_line(_LABEL.sub("", reply.text.strip().partition("\n")[0]), MAX_CHARS).strip('"“”`* ')
        if _is_faithful(query, message, earlier):
            return query
    return _joined(message, earlier)


def _leans_on_the_past(message: str) -> bool:
    telling = [term for term in terms(message) if term.kind != "light"]
    # As in "How long does the battery last?"
    names_a_part = len(telling) == 1 and not telling[0].is_fact and " the " in message
    return continues(message) or bool(_POINTS_BACK.search(message)) or names_a_part or not telling


def _stands_alone(message: str) -> bool:
    found = list(terms(message))
    return len(found) > 2 and any(term.kind == "name" for term in found) and not _leans_on_the_past(message)


def _is_faithful(query: str, message: str, earlier: Exchange | None) -> bool:
    asked, written = _keys(_ends_of(message)), _keys(query)
    past = f"{(earlier.topic or earlier.question)[:2000]} | {earlier.answer[:2000]}" if earlier else ""
    known = asked | held_by(past)
    if not written & known or any(term.is_fact and term.key not in known for term in terms(query)):
        return False
    if len(message) > MAX_CHARS:
        return True
    facts = {term.key for term in terms(message) if term.is_fact}
    keeps_the_point = facts <= written and (bool(written & asked) or not asked)
    return keeps_the_point and (bool(written - asked) or not _leans_on_the_past(message))


def _keys(text: str) -> set[str]:
    return {term.key for term in terms(text)}


def _joined(message: str, earlier: Exchange | None) -> str:
    if not (earlier and earlier.topic and len(message) <= MAX_CHARS // 2 and _leans_on_the_past(message)):
        return _ends_of(message)
    topic = earlier.topic[-(MAX_CHARS // 2) :].rstrip("?")
    change = _CONTINUES.sub("", message, 1).strip(" ,")
    if new := _CIRCUMSTANCE.fullmatch(change.rstrip("?")):
        for old in _CIRCUMSTANCE.finditer(topic):
            if old[1].lower() == new[1].lower() and old.lastgroup == new.lastgroup:
                return topic[: old.start()] + new[0] + topic[old.end() :]
    return f"{topic} {change}"


def _ends_of(message: str) -> str:
    """A long message has its question at one end, and what was pasted in the middle."""
    half = MAX_CHARS // 2 - 1
    return message if len(message) <= MAX_CHARS else f"{message[:half]} {message[-half:]}"
