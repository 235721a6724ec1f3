"""A chat or a search as Markdown. Answers are Markdown already; all other text is escaped, to stay text."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt

from sidecar.chat.attachments import title_of
from sidecar.privacy.errors import language_of
from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Message, Source
from sidecar.protocol.claims import Quote
from sidecar.protocol.docs import DocsResult
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Outcome, Result, SearchResult, nothing_found
from sidecar.rendering.receipt import (
    ShownCitation,
    citations_by_source,
    flag_of,
    flagged_claims,
    lead_in,
    sentence_of,
    shortfalls,
    words_of,
)
from sidecar.text import as_markdown_link, as_markdown_text, clean_line, clean_text, escape_markdown

_OUTCOMES = {
    "ok": "answered",
    "empty": "found nothing",
    "failed": "failed",
    "cancelled": "was not waited for",
    "skipped": "was not asked",
}
_OPENING_CHARS = 40
_LINE_BREAK = re.compile(r"(?i)<br ?/?>")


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


def docs_as_markdown(query: str, found: DocsResult) -> str:
    blocks = [
        f"# Installed packages: {as_markdown_text(query)}",
        *(_note(each.message) for each in found.warnings),
    ]
    for result in found.results:
        text = "\n\n".join(passage.text for passage in result.passages or ())
        blocks += [f"## {_link(result)}", _fenced(text, "markdown")]
    if not found.results:
        blocks.append(as_markdown_text(nothing_found(found.outcomes)))
    return _joined([*blocks, "\n".join(map(_outcome, found.outcomes))])


def failed_search_as_markdown(query: str, error: SidecarError) -> str:
    return _joined([f"# Search: {as_markdown_text(query)}", _note(error.message), _fix(error.fix)])


def flag_notes(answer: Message) -> Iterator[str]:
    for claim in flagged_claims(answer):
        quotes = (f"\n>\n> {lead_in(claim, quote)} {_quotation(quote)}" for quote in claim.quotes[:1])
        yield _note(f"⚠ {flag_of(claim)}") + "".join(quotes)


def source_list(answer: Message, *, with_quotes: bool) -> str:
    """Under each source are the sentences that rest on it. Without quotes, each is a link to its passage."""
    if answer.receipt is None:
        return ""
    citations = citations_by_source(answer.receipt)
    return "\n".join(
        line
        for source in answer.receipt.sources
        for line in _source(source, citations.get(source.n, []), with_quotes=with_quotes)
    )


def closing_fence(markdown: str) -> str:
    """What ends a code block in which the text was cut off, and which would swallow whatever follows."""
    last = MarkdownIt().disable("inline").parse(f"{markdown}\n\n---")[-1]
    return f"\n{last.markup}" if last.type == "fence" else ""


def _outcome(outcome: Outcome) -> str:
    where = f" in {outcome.environment}" if outcome.environment else ""
    said = f"{outcome.provider}{where} {_OUTCOMES[outcome.status]}{' (cached)' if outcome.cached else ''}."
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
    # These modes give back the user's own text, in which `2*3*4` is no emphasis.
    is_plain = message.config is not None and message.config.settings.mode in ("grammar", "tone")
    yield _as_typed(written) if is_plain else _contained(clean_text(written) + closing_fence(written))
    if message.status != "answered":
        yield _note(message.text.removeprefix(written) or "Stopped before the answer was finished.")
        yield _fix(message.fix)
    yield from flag_notes(message)
    if (receipt := message.receipt) is None:
        return
    for warning in receipt.warnings:
        yield from (_note(warning.message), _fix(warning.fix))
    for label, said, fix in shortfalls(message):
        yield from (_note(f"{label}: {said}"), _fix(fix))
    if receipt.searched:
        calls = [call for call in receipt.calls if call.query and call.outcomes and not call.earlier]
        queries = ", ".join(f'"{call.query}"' for call in calls)
        yield as_markdown_text(f"Searched {', '.join(receipt.via)} for {queries}.")
    yield source_list(message, with_quotes=True)


def _source(source: Source, citations: list[ShownCitation], *, with_quotes: bool) -> Iterator[str]:
    # Each answer has its own numbers, so they cannot be link definitions, which a document shares.
    yield f"- [{source.n}] {_link(source)}"
    if with_quotes:
        for each in citations:
            yield f"  - {each.label}: {as_markdown_text(sentence_of(each.claim))}"
            yield from [f"    > {' … '.join(map(_quotation, each.quotes))}"] if each.quotes else []
        return
    for label in dict.fromkeys(each.label for each in citations):
        yield f"  - {label}: {' · '.join(_opening(each) for each in citations if each.label == label)}"


def _opening(citation: ShownCitation) -> str:
    words, quote = sentence_of(citation.claim, _OPENING_CHARS), citation.quote
    if quote is None or is_attachment(quote.url):
        return as_markdown_text(words)
    return as_markdown_link(words, quote.url)


def _quotation(quote: Quote) -> str:
    words = as_markdown_text(f"“{words_of(quote)}”")
    return words if is_attachment(quote.url) else f"{words} ({as_markdown_link('open', quote.url)})"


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
    """An answer with HTML or images, which a page may have dictated, is shown as its source."""
    tokens = [each for token in MarkdownIt().parse(markdown) for each in (token, *(token.children or ()))]
    active = [each for each in tokens if each.type in ("html_block", "html_inline", "image")]
    is_safe = all(each.type == "html_inline" and _LINE_BREAK.fullmatch(each.content) for each in active)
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
