"""What a turn inherits from its chat: the attachments that keep their numbers, and what was said."""

import asyncio
from collections.abc import Iterator, Sequence

from msgspec.structs import asdict, replace

from sidecar.chat.attachments import Attached
from sidecar.privacy.asked import split_pasted
from sidecar.protocol.attachments import ATTACHMENT_SCHEME, is_attachment
from sidecar.protocol.chat import Message, Source
from sidecar.protocol.tools import DEFAULT_MAX_CHARS
from sidecar.sessions.turn import Turn

_LATEST_TURNS = 4
# These keep a turn's cost from growing with all that was ever attached.
_MAX_BACKGROUND_CHARS = 150_000
_MAX_QUOTABLE_CHARS = 200_000


async def recall(turn: Turn, prompt_chars: int = _MAX_QUOTABLE_CHARS) -> None:
    """Call it before the turn has a source, since its own are numbered after the earlier attachments.

    A model can quote no more of them than the `prompt_chars` that its prompt could hold.
    """
    if given := turn.given:
        attachments = await asyncio.to_thread(_pasted_in, given.history)
        said = [given.instructions, *(each.text for each in given.history[::-1] if each.role == "user")]
    else:
        turns = await turn.read_earlier_turns(_LATEST_TURNS)
        attachments = _stored_in(turns)
        said = [text for each in turns[::-1][:_LATEST_TURNS] for text in _given_to_model(*each)]
    turn.earlier_attachments = _within_limit(attachments, min(prompt_chars, _MAX_QUOTABLE_CHARS))
    turn.background = "\n".join(said)[:_MAX_BACKGROUND_CHARS]


def _pasted_in(messages: Sequence[Message]) -> list[Source]:
    """A caller's messages have no ids, so each goes by its index."""
    results = [
        (str(index), result)
        for index, message in enumerate(messages)
        if message.role == "user"
        for result in Attached(split_pasted(message.text).attachments, message.text)
        .within(DEFAULT_MAX_CHARS)
        .results
    ]
    return [Source(n=n, attached_to=index, **asdict(result)) for n, (index, result) in enumerate(results, 1)]


def _stored_in(turns: Sequence[tuple[Message, Message]]) -> list[Source]:
    attachments: list[Source] = []
    for question, answer in turns:
        # What a host's own tools found belongs to one turn, like any search result.
        first = len(question.attachments) + 1
        found = {f"{ATTACHMENT_SCHEME}{first + index}" for index in range(len(answer.attachments))}
        for source in answer.receipt.sources if answer.receipt else ():
            if is_attachment(source.url) and source.url not in found and source.attached_to is None:
                # Earlier releases began each turn at 1.
                n = max(source.n, attachments[-1].n + 1) if attachments else source.n
                attachments.append(replace(source, n=n, attached_to=question.id))
    return attachments


def _given_to_model(question: Message, answer: Message) -> Iterator[str]:
    yield question.text
    for source in answer.receipt.sources if answer.receipt else ():
        yield from (source.title, source.snippet, *(passage.text for passage in source.passages or ()))


def _within_limit(attachments: list[Source], room: int) -> list[Source]:
    """Past the limit, older attachments keep their numbers but not their text."""
    kept = []
    for source in attachments[::-1]:
        passages = []
        for passage in source.passages or ():
            passages += [replace(passage, text=passage.text[:room])] if room > 0 else []
            room -= len(passage.text)
        kept.append(replace(source, passages=passages))
    return kept[::-1]
