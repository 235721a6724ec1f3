"""Showing what the citation check found. Styles only repeat what the lines below the answer say in words."""

from itertools import zip_longest

from rich.padding import Padding
from rich.style import Style
from rich.text import Text

from sidecar.cli.terminal import out, print_folded
from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Message, Receipt
from sidecar.protocol.claims import Quote
from sidecar.rendering.receipt import (
    ShownCitation,
    citations_by_source,
    citations_of,
    flag_of,
    flagged_claims,
    flagged_spans,
    index_of,
    lead_in,
    mark_spans,
    opening_of,
    sentence_of,
    words_of,
)
from sidecar.text import clean_line, clean_text

_STYLES = {
    "verified": "bold green",
    "found_verified": "bold green",
    "found": "italic",
    "elsewhere": "yellow",
    "no_passage": "yellow",
}
_CITATIONS_PER_SOURCE = 3
_OPENING_CHARS = 48
_QUOTE_CHARS = 220


def marked_text(answer: Message) -> Text:
    """Each mark is a link to the place of its quote, in a terminal that has links."""
    text = Text(clean_text(answer.text))
    for claim in flagged_claims(answer):
        at = index_of(text.plain, claim.start)
        for start, end in flagged_spans(claim):
            text.stylize("underline yellow", at + start, at + end)
    for claim in (answer.receipt and answer.receipt.claims) or ():
        at, citations = index_of(text.plain, claim.start), citations_of(claim)
        for mark, start, end in mark_spans(claim):
            named = [each for each in citations if each.n in mark.numbers]
            if urls := [each.quote.url for each in named if each.quote]:
                text.stylize(_link(urls[0]), at + start, at + end)
            if all(each.standing == "verified" for each in named):
                text.stylize(_STYLES["verified"], at + start, at + end)
    return text


def print_flags(answer: Message, *, in_full: bool = False) -> None:
    if claims := flagged_claims(answer):
        out.print()
    for claim in claims:
        _print_indented(Text.assemble(("! ", "bold yellow"), (flag_of(claim), "yellow")), 0)
        for quote in claim.quotes[:1]:
            _print_quote(quote, f"{lead_in(claim, quote)} ", 2, in_full=in_full)


def print_sources(receipt: Receipt, *, with_snippets: bool = False, in_full: bool = False) -> None:
    """Under each source are the sentences that rest on it, with their passages."""
    if receipt.sources:
        out.print()
    citations = citations_by_source(receipt)
    used = {*receipt.cited, *(each.n for claim in receipt.claims or () for each in citations_of(claim))}
    for source in receipt.sources:
        where = "(attached)" if is_attachment(source.url) else (clean_line(source.url), _link(source.url))
        title, style = (
            Text(f"[{source.n}] {clean_line(source.title)}"),
            "dim" if used and source.n not in used else None,
        )
        line = Text.assemble(title, " ", where)
        if out.is_terminal and line.cell_len > out.width:  # The terminal would break the address in two.
            out.print(title, style=style, soft_wrap=False)
            line = Text.assemble("    ", where)
        out.print(line, style=style)
        if with_snippets and source.snippet:
            out.print(f"    {clean_line(source.snippet, 400)}")
        _print_citations(citations.get(source.n, []), in_full=in_full)


def _print_citations(citations: list[ShownCitation], *, in_full: bool) -> None:
    shown = [
        each
        for place, each in enumerate(citations)
        if in_full or place < _CITATIONS_PER_SOURCE or each.standing in ("elsewhere", "no_passage")
    ]
    for citation, following in zip_longest(shown, shown[1:]):
        label = (f"{citation.label}:", _STYLES.get(citation.standing, ""))
        sentence = sentence_of(citation.claim, None if in_full else _OPENING_CHARS)
        _print_indented(Text.assemble(label, " ", sentence), 4)
        for quote in () if following and following.quotes == citation.quotes else citation.quotes:
            _print_quote(quote, "", 6, in_full=in_full)
    if left := len(citations) - len(shown):
        _print_indented(Text(f"and {left} more: `sidecar sessions show ID --quotes` has them all", "dim"), 4)


def _print_quote(quote: Quote, prefix: str, indent: int, *, in_full: bool) -> None:
    words = clean_text(words_of(quote)) if in_full else opening_of(words_of(quote), _QUOTE_CHARS)
    _print_indented(Text(f"{prefix}“{words}”", Style(dim=True, link=_link(quote.url).link)), indent)
    if in_full:
        out.print(Text.assemble(" " * indent, (clean_line(quote.url), _link(quote.url))))


def _print_indented(text: Text, indent: int) -> None:
    print_folded(Padding(text, (0, 0, 0, indent)))


def _link(url: str) -> Style:
    return Style(color="blue", link=None if is_attachment(url) else clean_line(url))
