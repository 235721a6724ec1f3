"""A chat as Markdown. Answers are Markdown already; all other text is escaped, so that it stays text."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from markdown_it import MarkdownIt

from sidecar.protocol.chat import Message, Receipt
from sidecar.text import clean_line, clean_text

_MARKUP = re.compile(r"[\\`*_\[\]<>&~|#]")
_IN_AN_ADDRESS = "%/:?#@!$&'*+,;=~"


def as_markdown(title: str, messages: Sequence[Message]) -> str:
    blocks = [f"# {_escaped(title)}"]
    for message in messages:
        blocks += ["## You", _as_typed(message.text)] if message.role == "user" else _answer(message)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _answer(message: Message) -> Iterator[str]:
    model = message.receipt.model if message.receipt else None
    yield f"## Sidecar ({_escaped(model.name or model.id)})" if model else "## Sidecar"
    is_the_models = message.status in ("answered", "interrupted")
    written = message.text if is_the_models else message.partial or ""
    yield _contained(clean_text(written))
    if message.status != "answered":
        yield _note(message.text.removeprefix(written) or "Stopped before the answer was finished.")
    if message.receipt:
        yield from _receipt(message.receipt)


def _receipt(receipt: Receipt) -> Iterator[str]:
    yield from (_note(f"Not in the sources: {sentence}") for sentence in receipt.unsupported)
    yield from (_note(warning.message) for warning in receipt.warnings)
    if receipt.searched:
        calls = [call for call in receipt.calls if call.query and call.outcomes and not call.earlier]
        queries = ", ".join(f'"{call.query}"' for call in calls)
        yield _escaped(f"Searched {', '.join(receipt.via)} for {queries}.")
    # Each answer numbers its sources from 1, so they cannot be link definitions, which a document shares.
    yield "\n".join(
        f"- \\[{source.n}\\] [{_escaped(source.title or source.url)}]({quote(source.url, _IN_AN_ADDRESS)})"
        for source in receipt.sources
    )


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
    return _fenced(text) if "\n" in text else _escaped(text)


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _note(text: str) -> str:
    return f"> {_escaped(text)}"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", clean_line(text))
