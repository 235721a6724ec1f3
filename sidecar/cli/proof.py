"""Showing what the citation check found: doubts where they stand, and the quotes behind each mark."""

from rich.padding import Padding
from rich.style import Style
from rich.text import Text

from sidecar.cli.terminal import err, out, print_folded
from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Message, Receipt
from sidecar.protocol.claims import Claim, Quote
from sidecar.text import clean_line, clean_text

_DOUBTS = {"unsupported": "not found in the sources", "contradicted": "a source seems to say otherwise"}
_QUOTES_PER_SOURCE = 3
_QUOTE_CHARS = 300


def marked_text(answer: Message) -> Text:
    """Each citation is a link to the place of its quote, in a terminal that has links."""
    text = Text(clean_text(answer.text))
    if answer.receipt is None:
        return text
    if answer.receipt.claims is None:
        text.highlight_words(answer.receipt.unsupported, "yellow")
    units = text.plain.encode("utf-16-le")
    for claim in answer.receipt.claims or ():
        start = len(units[: 2 * claim.start].decode("utf-16-le", "ignore"))
        if claim.verdict in _DOUBTS:
            text.stylize("yellow", start, start + len(claim.text))
        elif claim.verdict == "supported":
            for n, url in {quote.n: quote.url for quote in reversed(claim.quotes)}.items():
                if (at := claim.text.rfind(mark := f"[{n}]")) >= 0:
                    text.stylize(_link(url), start + at, start + at + len(mark))
    return text


def print_quotes_of(n: int, receipt: Receipt) -> None:
    """The start of what one source was quoted for, in the answer's order."""
    supported = [claim for claim in receipt.claims or () if claim.verdict == "supported"]
    quotes = list(dict.fromkeys(quote for claim in supported for quote in claim.quotes if quote.n == n))
    for quote in quotes[:_QUOTES_PER_SOURCE]:
        _print_indented(Text(f"“{clean_line(quote.text, _QUOTE_CHARS)}”", "dim"))
    if (left := len(quotes) - _QUOTES_PER_SOURCE) > 0:
        _print_indented(Text(f"and {left} more: `sidecar sessions show ID --quotes` has them all", "dim"))


def print_doubts(receipt: Receipt) -> None:
    for claim in receipt.claims or ():
        if doubt := _DOUBTS.get(claim.verdict):
            err.print(Text.assemble((f"{doubt}: ", "yellow"), clean_line(claim.text)))
            for quote in claim.quotes[:1]:
                err.print(f"    [{quote.n}] “{clean_line(quote.text, _QUOTE_CHARS)}”", style="dim")
    unchecked = sum(claim.verdict == "unchecked" for claim in receipt.claims or ())
    if unchecked and receipt.checked_by:  # Otherwise a warning says why nothing was checked.
        err.print(f"sentences that could not be checked: {unchecked}", style="dim")


def print_claims(receipt: Receipt) -> None:
    """Every claim with its verdict, and its quotes in full."""
    for claim in receipt.claims or ():
        out.print()
        out.print(Text.assemble(_verdict(claim), clean_line(claim.text)))
        for quote in claim.quotes:
            _print_quote(quote)


def _verdict(claim: Claim) -> Text:
    doubt = _DOUBTS.get(claim.verdict)
    return Text(f"{doubt or claim.verdict}: ", "yellow" if doubt else "dim")


def _print_quote(quote: Quote) -> None:
    _print_indented(Text(f"[{quote.n}] “{clean_text(quote.text)}”"))
    out.print(Text.assemble("    ", (clean_line(quote.url), _link(quote.url))))


def _print_indented(text: Text) -> None:
    print_folded(Padding(text, (0, 0, 0, 4)))


def _link(url: str) -> Style:
    return Style(color="blue", link=None if is_attachment(url) else clean_line(url))
