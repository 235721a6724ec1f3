"""From a message and its conversation to a query that stands alone."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from datetime import date

from msgspec.structs import replace

from sidecar.chat.history import Exchange
from sidecar.chat.joining import changes_the_question, following, has_a_pronoun, only_continues
from sidecar.documents.words import language_of, stem, stop_words, words_in
from sidecar.models.base import Entry, Model, Prompt
from sidecar.privacy.asked import Asked
from sidecar.privacy.public import Provenance
from sidecar.privacy.query import error_in, query_about
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line, shorten

MAX_CHARS = 300  # Well inside every provider's limit.

# Gives a text without the words that are private in the chat.
Scrub = Callable[[str], Awaitable[str]]

_MAX_TOKENS = 80  # A small model spends up to three on a Chinese character.
_MOST_TURNS = 4
_FAR = 4000  # Of a longer message, no more than its two ends could reach a query.
_LABEL = re.compile(r"(?i)^\W*(?:(?:search )?query|full question)\W*:")
# A small model often copies a message that is not in English, but can still say what it is about.
_SUBJECT = re.compile(r"\[([^\]]{1,80})\]\s*(.+)")
_INSTRUCTION = (
    "Today is {today}. Rewrite the last message of a conversation as a short, full question that a search "
    "engine can understand on its own. First name its subject, in square brackets. A message on a new topic "
    "stays as it is. Keep the message's language. Reply with that one line alone."
)
# A conversation with its replies; the subject of its last message; the question that this stands for.
_EXAMPLES = (
    (
        ("Wie warm ist Oslo im Juli?", "Etwa 18 Grad.", "und im März?"),
        "Oslo",
        "Wie warm ist Oslo im März?",
    ),
    (
        ("Quand ouvre le Prado ?", "À dix heures.", "Et le soir ?", "Oui.", "Y a-t-il un café ?"),
        "Prado",
        "Y a-t-il un café au Prado ?",
    ),
    (
        ("iPad Air price", "It starts at $599.", "How do I renew a passport?"),
        "passport",
        "How do I renew a passport?",
    ),
    (
        ("¿Hay vuelos de Lima a Quito?", "Sí, cada día.", "¿Y a Cusco?"),
        "Cusco",
        "¿Hay vuelos de Lima a Cusco?",
    ),
    (
        ("How do I resize a photo in GIMP?", "Use Scale Image.", "Tell me the Krita way"),
        "Krita",
        "How do I resize a photo in Krita?",
    ),
    (("Chi guida Vela?", "La guida Mika Dahl.", "Dove vive?"), "Mika Dahl", "Dove vive Mika Dahl?"),
    (
        ("Wat is Spotify?", "Een muziekdienst.", "Bedankt", "Graag gedaan.", "Wat kost het per maand?"),
        "Spotify",
        "Wat kost Spotify per maand?",
    ),
    (("Debian什么时候发布？", "八月。", "那Fedora呢？"), "Fedora", "Fedora什么时候发布？"),
    (
        (
            "Is the Kobo Clara waterproof?",
            "Yes.",
            "Who won the derby?",
            "Everton.",
            "How big is that reader?",
        ),
        "Kobo Clara",
        "How big is the Kobo Clara?",
    ),
)


def query_prompt(message: str, conversation: Sequence[Exchange]) -> Prompt:
    said = [
        text
        for each in conversation
        for text in (clean_line(each.topic or each.question, 200), clean_line(each.answer, 160))
    ]
    examples = "".join(
        f"{_transcript(lines)} [{subject}] {question}\n\n" for lines, subject, question in _EXAMPLES
    )
    return Prompt(
        [Entry("user", _INSTRUCTION.format(today=date.today()))],
        "query",
        opening=examples + _transcript([*said, message]),
        max_tokens=_MAX_TOKENS,
        one_line=True,
    )


async def write_safe_query(
    model: Model | None,
    asked: Asked,
    history: Sequence[Exchange],
    scrub: Scrub,
    provenance: Provenance | None = None,
) -> str:
    """An attached error needs no model: it says by itself what to search for."""
    typed, attachments = await asyncio.to_thread(asked.for_searching)
    question = await scrub(_ends_of(typed, _FAR))
    if question and not await asyncio.to_thread(error_in, attachments, provenance):
        earlier = await _without_private(history, bool(attachments), scrub)
        question = await write_query(model, question, earlier, has_attachments=bool(attachments))
    if attachments:
        question = await asyncio.to_thread(query_about, question, attachments, provenance)
    if not (query := await scrub(question)):
        raise SidecarError(
            "invalid_params",
            "Nothing was searched, since the message has only code or private values.",
            "Add a question in general words.",
        )
    return shorten(query, MAX_CHARS)


async def _without_private(
    history: Sequence[Exchange], is_about_attachments: bool, scrub: Scrub
) -> list[Exchange]:
    """An answer about an attachment repeats it in other words, which no guard would know."""
    cleaned = []
    for each in history:
        question = Asked(each.question[:_FAR]).for_searching().prose
        if each.was_to_be_searched and not each.topic and each in history[-_MOST_TURNS:]:
            question = await scrub(question)  # It may become the query, and a secret cut in two is not known.
        answer = "" if each.attached or is_about_attachments else each.answer
        cleaned.append(replace(each, question=question, answer=answer))
    return cleaned


async def write_query(
    model: Model | None, message: str, history: Sequence[Exchange], *, has_attachments: bool = False
) -> str:
    """A short first message is searched as typed. The model is never shown a private turn."""
    typed = clean_line(message)
    message = _ends_of(typed)
    conversation = [each for each in history if not each.is_private][-_MOST_TURNS:]
    if not conversation and message == typed:
        return message
    subject, question = _parts_of(await _ask(model, message, conversation) if model else "", message)
    query = _with_subject(subject, question)
    if _is_about(query, message, conversation) and not _is_a_copy(question, query, message, conversation):
        return query
    is_about_them = has_attachments and has_a_pronoun(message)
    return message if is_about_them else following(_last_query(history), message)


def _last_query(history: Sequence[Exchange]) -> str:
    """Empty if the chat has since moved on to something that was not meant for a search engine."""
    last = ""
    for each in history[-_MOST_TURNS:]:
        question = _ends_of(clean_line(each.question[:_FAR]))
        if each.is_private or each.topic:
            last = "" if each.is_private else each.topic
        elif each.was_to_be_searched:
            last = following(last, question)
        elif not only_continues(question):
            last = ""
    return last


async def _ask(model: Model, message: str, conversation: Sequence[Exchange]) -> str:
    room = (await model.traits()).context - _MAX_TOKENS
    for first in range(len(conversation) or 1):
        if await model.count(prompt := query_prompt(message, conversation[first:])) <= room:
            return (await model.write(prompt)).text
    return ""


def _parts_of(reply: str, message: str) -> tuple[str, str]:
    """The subject, which is empty if the model named none, and the question."""
    line = clean_line(_LABEL.sub("", reply.strip().partition("\n")[0])).strip('"“”`* ')
    if (parts := _SUBJECT.fullmatch(line)) and not message.startswith(f"[{parts[1]}]"):
        return parts[1], parts[2]
    return "", line


def _with_subject(subject: str, question: str) -> str:
    language = language_of(question)
    has_it = subject.casefold() in question.casefold() or _stems(subject, language) & _stems(
        question, language
    )
    return shorten(question if has_it else f"{subject} {question}", MAX_CHARS)


def _is_about(query: str, message: str, conversation: Sequence[Exchange]) -> bool:
    """Not if the model has copied the subject of an example, or has written something else altogether."""
    earlier = [text[:2000] for each in conversation for text in (each.question, each.topic, each.answer)]
    # A message that names nothing cannot show that the query has a subject.
    text = " ".join(each for each in (message, *earlier) if not only_continues(each))
    language = language_of(text)
    written, said = _stems(query, language), _stems(text, language)
    is_copied = any(_stems(subject, language) <= written - said for _, subject, _ in _EXAMPLES)
    return bool(written & said) and not is_copied


def _is_a_copy(question: str, query: str, message: str, conversation: Sequence[Exchange]) -> bool:
    """A very small model often repeats an earlier line, or the message with nothing filled in."""
    earlier = {
        _letters(text[:2000]) for each in conversation for text in (each.question, each.topic, each.answer)
    }
    if _letters(question) in earlier - {_letters(message)} or _letters(query) == _letters(message):
        return True
    return changes_the_question(message) and _letters(question).endswith(_letters(message))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())


def _stems(text: str, language: str) -> set[str]:
    """A stemmer leaves the plural of an abbreviation, such as "CDNs", as it is."""
    words = (word for word in words_in(text) if word not in stop_words(language))
    return {stem(word, language).removesuffix("s") for word in words}


def _transcript(lines: Sequence[str]) -> str:
    """The user's lines and the replies to them, in turns. A message that got no reply has an empty one."""
    *earlier, last = lines
    speakers = ("User", "Reply")
    said = "".join(f"{speakers[at % 2]}: {line}\n" for at, line in enumerate(earlier) if line)
    return f"{said}Last message: {last}\nFull question:"


def _ends_of(message: str, chars: int = MAX_CHARS) -> str:
    """A long message has its question at one end, and what was pasted in the middle."""
    half = chars // 2 - 1
    return message if len(message) <= chars else f"{message[:half]} {message[-half:]}"
