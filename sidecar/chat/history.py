"""Earlier turns, as a model may see them again."""

import asyncio
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from sidecar.chat.grounding import without_citations
from sidecar.protocol.chat import Message
from sidecar.sessions.store import SessionStore

_MAX_PAGES = 8


class Exchange(Struct, frozen=True):
    """`topic` is the question in words that stand alone: what was searched for, if anything was."""

    question: str
    answer: str
    topic: str


async def read_exchanges(sessions: SessionStore, session_id: str, enough_chars: int) -> list[Exchange]:
    """The latest turns, oldest first, and not many more than could be used."""
    messages: list[Message] = []
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await sessions.history(session_id, cursor)
        messages, cursor = page.messages + messages, page.next
        if cursor is None or sum(len(message.text) for message in messages[:-1]) >= enough_chars:
            break
    return await asyncio.to_thread(_exchanges, messages)


def _exchanges(messages: Sequence[Message]) -> list[Exchange]:
    """The turns that ran their course. Only a model's own words are put back in its mouth."""
    found = []
    for question, answer in pairwise(messages):
        if question.role == "user" and answer.status in ("answered", "sources", "empty"):
            queries = [call.query for call in answer.receipt.calls if call.query] if answer.receipt else []
            said = without_citations(answer.text) if answer.status == "answered" else ""
            found.append(Exchange(question.text, said, queries[-1] if queries else question.text))
    return found
