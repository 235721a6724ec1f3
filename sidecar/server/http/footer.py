"""The end of a completion: what a front end that shows only text needs to know of the receipt."""

import re

from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Receipt, Source
from sidecar.text import as_markdown_link, as_markdown_text

_SOURCES = "\n\nSources:\n\n- \\["
_FENCE = re.compile(r"(?m)^ {0,3}(`{3,}|~{3,})")
# These are about the set-up and not this answer, so they would repeat under every one.
_QUIET_WARNINGS = ("no_tool_calling",)


def footer(text: str, receipt: Receipt) -> str:
    blocks = ["Sources:", "\n".join(map(_line, receipt.sources))] if receipt.sources else []
    blocks += [
        f"> Not found in the sources: {as_markdown_text(sentence)}" for sentence in receipt.unsupported
    ]
    warnings = [each for each in receipt.warnings if each.code not in _QUIET_WARNINGS]
    # Without sources, the caller may want the bare text, such as a title. `finish_reason` tells of a cut.
    blocks += [
        f"> {as_markdown_text(each.message)}"
        for each in warnings
        if receipt.sources or each.code != "cut_short"
    ]
    if not blocks:
        return ""
    fences = _FENCE.findall(text)
    closing = f"\n{fences[-1]}" if len(fences) % 2 else ""  # The answer was cut inside a code block.
    return closing + "".join(f"\n\n{block}" for block in blocks)


def without_footer(text: str) -> str:
    """An earlier answer that a caller sends back. Its marks would now name other sources, so they go too."""
    from sidecar.checking.review import without_citations

    answer, found, listing = text.rpartition(_SOURCES)
    if not found:
        return text
    return without_citations(answer, listing.count("\n- \\[") + 1)


def _line(source: Source) -> str:
    title = source.title or source.url
    label = as_markdown_text(title) if is_attachment(source.url) else as_markdown_link(title, source.url)
    return f"- \\[{source.n}\\] {label}"
