"""Earlier turns, as a model may see them again."""

import asyncio
from collections.abc import Sequence
from itertools import accumulate, pairwise

from msgspec import Struct
from msgspec.structs import replace

from sidecar.chat.attachments import Attached
from sidecar.chat.wording import attachments_text
from sidecar.checking.sentences import without_citations
from sidecar.privacy.asked import split_pasted
from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Message, Receipt, Source, TurnConfig
from sidecar.protocol.search import Result
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.protocol.tools import DEFAULT_MAX_CHARS, WEB_SEARCH
from sidecar.sessions.store import SessionStore
from sidecar.sessions.turn import Turn

_MAX_PAGES = 8


class Exchange(Struct, frozen=True):
    """`topic` is the query that was sent for it, if any. Of a private exchange, nothing may enter a query.

    `question` has no pasted text: that is in `attached`, with what the model was given of other attachments.
    """

    question: str
    answer: str
    topic: str = ""
    is_private: bool = False
    was_stopped: bool = False
    attached: str = ""


async def read_exchanges(sessions: SessionStore, turn: Turn, enough_chars: int) -> list[Exchange]:
    """The latest turns, oldest first, and not many more than could be used."""
    messages: list[Message] = []
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await sessions.history(turn.session.id, cursor)
        messages, cursor = page.messages + messages, page.next
        if cursor is None or sum(map(_prompt_chars, messages[:-1])) >= enough_chars:
            break
    return await asyncio.to_thread(_exchanges, messages, turn.earlier_attachments)


def _prompt_chars(message: Message) -> int:
    """An answer's receipt has as much of its question's attachments as a prompt does."""
    sources = message.receipt.sources if message.receipt else ()
    attached = (source for source in sources if is_attachment(source.url) and source.attached_to is None)
    return len(message.text) + sum(len(passage.text) for each in attached for passage in each.passages or ())


def given_exchanges(
    messages: Sequence[Message], attachments: Sequence[Source], most_chars: int
) -> list[Exchange]:
    """Messages that a caller supplied have no receipt, so it is not known what was searched for them."""
    exchanges = [
        Exchange(
            split_pasted(question.text).prose,
            answer.text if answer.role == "assistant" else "",
            was_stopped=answer.role != "assistant",
            attached=attachments_text(_numbered(attachments, str(index))),
        )
        for index, (question, answer) in enumerate(pairwise([*messages, *messages[-1:]]))
        if question.role == "user"
    ]
    sizes = accumulate(len(each.question) + len(each.answer) + len(each.attached) for each in exchanges[::-1])
    return exchanges[sum(size > most_chars for size in sizes) :]


def _exchanges(messages: Sequence[Message], attachments: Sequence[Source]) -> list[Exchange]:
    """Every turn, less those of the writing modes."""
    return [
        _exchange(question, answer, answer.config, answer.receipt, attachments)
        for question, answer in pairwise(messages)
        if answer.role == "assistant"
        and answer.config
        and answer.receipt
        and answer.config.settings.mode not in WRITING_MODES
    ]


def _exchange(
    question: Message, answer: Message, config: TurnConfig, receipt: Receipt, attachments: Sequence[Source]
) -> Exchange:
    """Only text that the model wrote goes back into its prompt, never Sidecar's own messages."""
    said = answer.text.strip() if answer.status in ("answered", "interrupted") else answer.partial or ""
    calls = [call for call in receipt.calls if not call.earlier]
    sent = [call.query for call in calls if any(o.sent or o.cached for o in call.outcomes or ())]
    return Exchange(
        split_pasted(question.text).prose,
        without_citations(said, max((source.n for source in receipt.sources), default=0)),
        topic=(sent[-1] if sent else None) or "",
        is_private=answer.status == "refused" or WEB_SEARCH not in (*config.tools, *config.deferred),
        was_stopped=answer.status == "interrupted",
        attached=attachments_text(_numbered(attachments, question.id) or _unnumbered(question)),
    )


def _numbered(attachments: Sequence[Source], message_id: str) -> list[tuple[int, Source]]:
    return [(each.n, each) for each in attachments if each.attached_to == message_id]


def _unnumbered(question: Message) -> list[tuple[None, Result]]:
    """For a turn whose receipt does not list them, such as one that failed before a model was asked."""
    attachments = split_pasted(question.text, question.attachments).attachments
    starts = [replace(each, text=each.text[:DEFAULT_MAX_CHARS]) for each in attachments]
    return [(None, each) for each in Attached(starts, "").within(DEFAULT_MAX_CHARS).results]
