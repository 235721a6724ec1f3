"""A follow-up's query where no model has written one: the last query, joined to the message. English only."""

import calendar
import re

_CONTINUES = re.compile(r"(?i)\W*(?:(?:ok|okay|so|thanks)\W+)?(?:and|but|or|what about|how about|same for)\b")
_POINTS_BACK = re.compile(
    r"(?i)(?<!time is )\b(?:its?|he|she|him|his|her|they|them|their|there|that|those|these|one|ones)\b"
)
_TIMES = "|".join([*calendar.month_name[1:], r"spring|summer|autumn|fall|winter|[a-z]{3,6}day|\d{4}"])
# "In winter" takes the place of "in July", and "in Porto" that of "in Lisbon".
_CIRCUMSTANCE = re.compile(
    r"\b((?i:in|on|at|from|to|for)) "
    rf"(?:(?P<time>(?i:(?:the )?(?:{_TIMES}))s?\b)|(?P<name>[A-Z]\w+(?: [A-Z]\w+)*))"
)


def continues(message: str) -> bool:
    """Whether a message, such as "and in winter?", asks the last question again with a change."""
    return bool(_CONTINUES.match(message[:40]))


def joined(last_query: str, message: str) -> str:
    if not (last_query and (continues(message) or _POINTS_BACK.search(message))):
        return message
    topic, change = last_query.rstrip("?"), _CONTINUES.sub("", message, 1).strip(" ,")
    if new := _CIRCUMSTANCE.fullmatch(change.rstrip("?")):
        for old in _CIRCUMSTANCE.finditer(topic):
            if old[1].lower() == new[1].lower() and old.lastgroup == new.lastgroup:
                return topic[: old.start()] + new[0] + topic[old.end() :]
    return f"{topic} {change}"
