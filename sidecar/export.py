"""A chat or a search as Markdown. Answers are Markdown already; all other text is escaped, to stay text."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt

from sidecar.chat.attachments import title_of
from sidecar.privacy.errors import language_of
from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Message, Receipt
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Outcome, Result, SearchResult, nothing_found
from sidecar.text import as_markdown_link, as_markdown_text, clean_line, clean_text, escape_markdown

_OUTCOMES = {
    "ok": "answered",
    "empty": "found nothing",
    "failed": "failed",
    "cancelled": "was not waited for",
    "skipped": "was not asked",
}


def as_markdown(title: str | None, messages: Sequence[Message]) -> str:
    """With no title, the text continues that of the messages before these."""
    blocks = [] if title is None else [f"# {as_markdown_text(title)}"]
    for message in messages:
        blocks += _question(message) if message.role == "user" else _answer(message)
    return ("\n" if title is None else "") + _joined(blocks)


def search_as_markdown(query: str, found: SearchResult) -> str:
    blocks = [f"# Search: {as_markdown_text(query)}"]
    for number, result in enumerate(found.results, 1):
        date = f"{result.published[:10]}: " if result.published else ""
        blocks += [f"## {number}. {_link(result)}", _note(date + result.snippet) if result.snippet else ""]
    if not found.results:
        blocks.append(as_markdown_text(nothing_found(found.outcomes)))
    return _joined([*blocks, "\n".join(map(_outcome, found.outcomes))])


def failed_search_as_markdown(query: str, error: SidecarError) -> str:
    return _joined([f"# Search: {as_markdown_text(query)}", _note(error.message), _fix(error.fix)])


def _outcome(outcome: Outcome) -> str:
    said = f"{outcome.provider} {_OUTCOMES[outcome.status]}{' (cached)' if outcome.cached else ''}."
    return f"- {as_markdown_text(' '.join(filter(None, [said, outcome.message, outcome.fix])))}"


def _question(message: Message) -> Iterator[str]:
    yield "## You"
    yield _as_typed(message.text)
    for attachment in message.attachments:
        yield f"Attached: {as_markdown_text(title_of(attachment))}"
        language = language_of(attachment) if attachment.kind != "diagnostic" else None
        yield _fenced(clean_text(attachment.text).strip("\n"), language or "")


def _answer(message: Message) -> Iterator[str]:
    model = message.receipt.model if message.receipt else None
    yield f"## Sidecar ({as_markdown_text(model.name or model.id)})" if model else "## Sidecar"
    is_the_models = message.status in ("answered", "interrupted")
    written = message.text if is_the_models else message.partial or ""
    yield _contained(clean_text(written))
    if message.status != "answered":
        yield _note(message.text.removeprefix(written) or "Stopped before the answer was finished.")
        yield _fix(message.fix)
    if message.receipt:
        yield from _receipt(message.receipt)


def _receipt(receipt: Receipt) -> Iterator[str]:
    yield from (_note(f"Not in the sources: {sentence}") for sentence in receipt.unsupported)
    yield from (_note(warning.message) for warning in receipt.warnings)
    unread = [page for call in receipt.calls if not call.earlier for page in call.pages or () if page.reason]
    yield from (_note(f"Not read: {page.url}. {page.message or ''}") for page in unread)
    yield from map(_fix, dict.fromkeys(page.fix for page in unread))
    if receipt.searched:
        calls = [call for call in receipt.calls if call.query and call.outcomes and not call.earlier]
        queries = ", ".join(f'"{call.query}"' for call in calls)
        yield as_markdown_text(f"Searched {', '.join(receipt.via)} for {queries}.")
    # Each answer numbers its sources from 1, so they cannot be link definitions, which a document shares.
    yield "\n".join(f"- \\[{source.n}\\] {_link(source)}" for source in receipt.sources)


def _link(result: Result) -> str:
    title = result.title or result.url
    return (
        f"{as_markdown_text(title)} (attached)"
        if is_attachment(result.url)
        else as_markdown_link(title, result.url)
    )


def _fix(fix: str | None) -> str:
    """A fix names commands in backticks. They are kept, so that a command can be copied as it stands."""
    parts = re.split(r"(`[^`]+`)", clean_line(fix or ""))
    escaped = (part if at % 2 else escape_markdown(part) for at, part in enumerate(parts))
    return _contained(f"> Fix: {''.join(escaped)}") if fix else ""


def _contained(markdown: str) -> str:
    """An answer with HTML or images, which a page may have put in the model's mouth, is shown as its source.

    So is one that was cut off inside a code block, which would swallow the rest of the chat.
    """
    tokens = MarkdownIt().parse(f"{markdown}\n\n---")
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    is_safe = tokens[-1].type == "hr" and not kinds & {"html_block", "html_inline", "image"}
    return markdown if is_safe else _fenced(markdown)


def _as_typed(text: str) -> str:
    text = clean_text(text).strip("\n")
    return _fenced(text) if "\n" in text else as_markdown_text(text)


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _note(text: str) -> str:
    return f"> {as_markdown_text(text)}"
