"""Finding a chat by the words in it."""

import re
import sqlite3
import unicodedata

import msgspec
from msgspec import Struct

from sidecar.protocol.attachments import Attachment
from sidecar.storage.migrations import TURN_PARTS_VERSION, version_of

# Only the accents of the Latin, Greek and Cyrillic scripts. In others, a mark makes another letter.
_ACCENTS = re.compile("[\u0300-\u036f]")


class _Said(Struct):
    """The part of a stored message that is searched."""

    id: str
    text: str
    attachments: tuple[Attachment, ...] = ()


class ChatMatch(Struct, frozen=True):
    """`message_id` is of the first message with the most of the words, unless only the title has any."""

    message_id: str | None = None


def folded(text: str) -> str:
    """SQLite ignores case only in ASCII, and accents never, so the comparing is done here."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))


def match_in(db: sqlite3.Connection, session_id: str, title: str | None, words: set[str]) -> ChatMatch | None:
    """None unless each of the `folded` words is somewhere in the chat."""
    if not words:
        return ChatMatch()
    found = _among(words, title)
    best, most = None, 0
    # A retry that was cut off by a crash leaves the answer from before it among the turn's parts.
    rows = db.execute("SELECT body FROM messages WHERE session_id = ? ORDER BY position", (session_id,))
    for (body,) in [*rows, *_replaced_answers(db, session_id)]:
        said = msgspec.json.decode(body, type=_Said)
        here = _among(
            words, said.text, *(part for each in said.attachments for part in (each.name, each.text))
        )
        if len(here) > most:
            best, most = said.id, len(here)
        if (found := found | here) == here == words:
            break
    return ChatMatch(best) if found == words else None


def _replaced_answers(db: sqlite3.Connection, session_id: str) -> list[tuple[str]]:
    if version_of(db) < TURN_PARTS_VERSION:
        return []
    return db.execute(
        "SELECT body FROM turn_parts WHERE session_id = ? AND kind = 'replaced'", (session_id,)
    ).fetchall()


def _among(words: set[str], *texts: str | None) -> set[str]:
    text = folded("\n".join(filter(None, texts)))
    return {word for word in words if word in text}
