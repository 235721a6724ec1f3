"""What a turn inherits from its chat: attachments that keep their numbers, and what was said."""

import asyncio
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from sidecar.chat.attachments import Attached
from sidecar.chat.wording import attachments_text
from sidecar.privacy.asked import split_pasted
from sidecar.protocol.attachments import ATTACHMENT_SCHEME, Attachment, is_attachment
from sidecar.protocol.chat import Message, Source
from sidecar.protocol.search import Result
from sidecar.protocol.sessions import WRITING_MODES
from sidecar.protocol.tools import DEFAULT_MAX_CHARS, SEARCH_DOCS, WEB_SEARCH
from sidecar.sessions.messages import LATEST_TURNS, PastTurn
from sidecar.sessions.turn import Turn

# These keep a turn's cost from growing with all that was ever attached.
_MAX_BACKGROUND_CHARS = 150_000
_MAX_QUOTABLE_CHARS = 200_000


class Exchange(Struct, frozen=True):
    """An earlier turn, as a model may see it again.

    `topic` is its query, if that is known. Of a private exchange, nothing may enter a query.
    `question` has no pasted text: that is in `attached`, with what the model was given of other attachments.
    """

    question: str
    answer: str
    topic: str = ""
    is_private: bool = False
    was_to_be_searched: bool = False
    is_left_out: bool = False  # Of the prompts for later answers.
    attached: str = ""


async def recall(turn: Turn, prompt_chars: int | None = None) -> list[Exchange]:
    """Give the turn its earlier attachments. Do so before it has a source, whose number follows theirs.

    Returns the latest exchanges, oldest first, for a prompt of `prompt_chars`. A host builds its own prompt.
    """
    older, recent = await turn.history.past(prompt_chars or 0)
    attachments = await asyncio.to_thread(_numbered_attachments, [*older, *recent])
    # A model can quote no more than its prompt could hold.
    quotable = min(prompt_chars or _MAX_QUOTABLE_CHARS, _MAX_QUOTABLE_CHARS)
    turn.earlier_attachments = _within_limit(attachments, quotable)
    turn.background = _joined([turn.history.given.instructions, *_given_to_model(recent)])
    if not (prompt_chars and recent) or turn.config.settings.mode in WRITING_MODES:
        return []
    return await asyncio.to_thread(_exchanges, recent, turn.earlier_attachments, prompt_chars)


def _numbered_attachments(turns: Sequence[PastTurn]) -> list[Source]:
    attachments: list[Source] = []
    for question, answer in turns:
        for source in _attached_in(question, answer):
            # Earlier releases began each turn at 1.
            n = max(source.n, attachments[-1].n + 1) if attachments else source.n
            attachments.append(replace(source, n=n, attached_to=question.id))
    return attachments


def _attached_in(question: Message, answer: Message) -> list[Source]:
    if answer.receipt is None:
        pasted = Attached(split_pasted(question.text).attachments, question.text)
        return [Source(n=1, **asdict(result)) for result in pasted.within(DEFAULT_MAX_CHARS).results]
    # What a host's own tools found belongs to one turn, like any search result.
    first = len(question.attachments) + 1
    found = {f"{ATTACHMENT_SCHEME}{first + index}" for index in range(len(answer.attachments))}
    return [
        source
        for source in answer.receipt.sources
        if is_attachment(source.url) and source.url not in found and source.attached_to is None
    ]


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


def _given_to_model(turns: Sequence[PastTurn]) -> Iterator[str]:
    """The newest first."""
    for age, (question, answer) in enumerate(turns[::-1]):
        yield question.text
        for source in answer.receipt.sources if answer.receipt and age < LATEST_TURNS else ():
            yield from (source.title, source.snippet, *(passage.text for passage in source.passages or ()))


def _joined(texts: Sequence[str]) -> str:
    return "\n".join(text[:_MAX_BACKGROUND_CHARS] for text in texts)[:_MAX_BACKGROUND_CHARS]


def _exchanges(turns: Sequence[PastTurn], attachments: Sequence[Source], room: int) -> list[Exchange]:
    """Not many more than could be used, and none of the writing modes."""
    exchanges: list[Exchange] = []
    for question, answer in turns[::-1]:
        if room <= 0 and len(exchanges) >= LATEST_TURNS:
            break
        if not (answer.config and answer.config.settings.mode in WRITING_MODES):
            exchanges.append(each := _exchange(question, answer, attachments))
            room -= len(each.question) + len(each.answer) + len(each.attached)
    return exchanges[::-1]


def _exchange(question: Message, answer: Message, attachments: Sequence[Source]) -> Exchange:
    """Only text that the model wrote goes back into its prompt, never Sidecar's own messages."""
    from sidecar.checking.sentences import without_citations  # Its libraries would slow the start.

    said = answer.text.strip() if answer.status in ("answered", "interrupted") else answer.partial or ""
    calls, sources = (answer.receipt.calls, answer.receipt.sources) if answer.receipt else ((), ())
    queries = [
        call.query
        for call in calls
        if call.query and not call.earlier and call.reason != "not_permitted"
        if call.tool != SEARCH_DOCS  # No guard has seen its query, and a topic may be sent.
        if answer.status == "failed" or any(outcome.sent or outcome.cached for outcome in call.outcomes or ())
    ]
    mode = answer.config and answer.config.settings.mode
    could_search = not answer.config or WEB_SEARCH in (*answer.config.tools, *answer.config.deferred)
    numbered = [(each.n, each) for each in attachments if each.attached_to == question.id]
    asked = split_pasted(question.text, question.attachments)
    return Exchange(
        asked.prose,
        without_citations(said, max((source.n for source in sources), default=0)),
        topic=queries[-1] if queries else "",
        is_private=answer.status == "refused" or not could_search,
        was_to_be_searched=mode == "search" and answer.status != "interrupted",
        # A model might search for what the user refused. What was too long would crowd out all before it.
        is_left_out=not said and (answer.status == "refused" or answer.reason == "context_full"),
        attached=attachments_text(numbered or _unnumbered(asked.attachments)),
    )


def _unnumbered(attachments: Sequence[Attachment]) -> list[tuple[None, Result]]:
    """For a turn whose receipt does not list them, such as one that failed before a model was asked."""
    starts = [replace(each, text=each.text[:DEFAULT_MAX_CHARS]) for each in attachments]
    return [(None, each) for each in Attached(starts, "").within(DEFAULT_MAX_CHARS).results]
