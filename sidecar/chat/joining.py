"""A message's query where no model has written a usable one. These rules know only English.

A message merely continues the topic ("tell me more"), builds on the last question ("and in winter?", "where
does she live?"), or stands alone.
"""

import calendar
import re

from sidecar.documents.words import is_filler

_LONGEST_FOLLOW_UP = 150  # Half of a query.

# Words about the conversation itself, which name nothing to search for.
_ABOUT_THE_TALK = re.compile(
    r"again|answer|clarify|continue|deeper|details?|elaborate|else|exactly|examples?|expand|explain|further"
    r"|give|go(?:ing)?|info(?:rmation)?|keep|longer|means?|more|now|ok(?:ay)?|once|really|(?:re)?try|say"
    r"|shorter|show|simpler|sure|thanks?|yes"
)
# The one word after these is a verb, as in "why worry?" and "could you rephrase?".
_HAS_NO_SUBJECT = re.compile(r"(?i:why|how|(?:can|could) you)(?: not)? [a-z]+\W*")
_CONNECTIVE = re.compile(
    r"(?i)\W*(?:(?:ok|okay|so|thanks)\W+)?(?:and|but|or|what about|how about|same for)\b"
)
_PRONOUN = re.compile(r"its?|s?he|him|his|her|they|them|their|those|these|that|there|ones?")
# These have other uses after a word, as in "a tool that parses" and "make one cake".
_ALSO_NOT_PRONOUNS = ("that", "there", "one")
# "It" stands for nothing where the real subject follows: "is it hot in Rome?", "is it safe to eat raw eggs?".
_EMPTY_SUBJECT = re.compile(
    r"(?i:\b(?:is|was|will|does|did) (?:it|there)\b|^(?:it|there)\b)"
    r"(?=.*\b(?:in \w|(?:to|that) (?:[A-Z]|\w+ \w)))"
)
_WORD = re.compile(r"\w+")
_CONTRACTION = re.compile(r"(?<=\w)['’]\w{1,2}\b")
_TIMES = "|".join([*calendar.month_name[1:], r"spring|summer|autumn|fall|winter|[a-z]{3,6}day|\d{4}"])
# "In winter" takes the place of "in July", and "in Porto" that of "in Lisbon".
_CIRCUMSTANCE = re.compile(
    r"\b((?i:in|on|at|from|to|for)) "
    rf"(?:(?P<time>(?i:(?:the )?(?:{_TIMES}))s?\b)|(?P<name>[A-Z]\w+(?: [A-Z]\w+)*))"
)


def following(last_query: str, message: str) -> str:
    if not last_query or len(message) > _LONGEST_FOLLOW_UP:
        return message
    if only_continues(message):
        return last_query
    return _joined(last_query, message) if _CONNECTIVE.match(message) or _points_back(message) else message


def only_continues(message: str) -> bool:
    return bool(_HAS_NO_SUBJECT.fullmatch(message)) or not any(map(_is_content, _words(message)))


def changes_the_question(message: str) -> bool:
    return bool(_CONNECTIVE.match(message))


def has_a_pronoun(message: str) -> bool:
    return any(word == "this" or _PRONOUN.fullmatch(word) for word in _words(message))


def _words(message: str) -> list[str]:
    """A sentence's first capital means nothing, while any other marks a name, such as Go."""
    first, *rest = _WORD.findall(_CONTRACTION.sub("", message)) or [""]
    return [first.lower() if first.istitle() else first, *rest]


def _is_content(word: str) -> bool:
    is_a_name = len(word) > 1 and not word.islower() and word != "OK"
    is_known = is_filler(word) or _ABOUT_THE_TALK.fullmatch(word.lower()) or _PRONOUN.fullmatch(word)
    return bool(word) and (is_a_name or not is_known)


def _points_back(message: str) -> bool:
    """Whether a pronoun comes before anything that it could stand for. One plain word may be a verb."""
    timeless = _CIRCUMSTANCE.sub(lambda found: "" if found["time"] else found[0], message)
    words, named = _words(_EMPTY_SUBJECT.sub("", timeless)), 0
    for at, word in enumerate(words):
        may_follow_a_verb = word not in _ALSO_NOT_PRONOUNS or at == len(words) - 1
        if _PRONOUN.fullmatch(word) and named <= (1 if may_follow_a_verb else 0):
            return True
        if _is_content(word) and (at == 0 or words[at - 1] not in ("how", "what", "which")):
            named += 1 if word.islower() else 2  # A name is no verb.
    return False


def _joined(last_query: str, message: str) -> str:
    topic, change = (
        last_query[-(_LONGEST_FOLLOW_UP - 1) :].rstrip("?"),
        _CONNECTIVE.sub("", message, 1).strip(" ,"),
    )
    if new := _CIRCUMSTANCE.fullmatch(change.rstrip("?")):
        for old in _CIRCUMSTANCE.finditer(topic):
            if old[1].lower() == new[1].lower() and old.lastgroup == new.lastgroup:
                return topic[: old.start()] + new[0] + topic[old.end() :]
    return f"{topic} {change}"
