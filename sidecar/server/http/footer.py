"""The end of a completion: what a front end that shows only text needs to know of the receipt."""

import re

from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.chat import Message
from sidecar.rendering.receipt import shortfalls
from sidecar.text import as_markdown_text

# Earlier releases escaped the brackets, and a caller's history still has their answers.
_SOURCES = re.compile(r"(?s)(.*)\n\nSources:\n(\n- \\?\[\d.*)")
_NUMBER = re.compile(r"\n- \\?\[(\d{1,4})")
# Without sources, the caller may want the bare text, such as a title. `finish_reason` tells of a cut.
_ONLY_BESIDE_SOURCES = ("cut_short", "no_tool_calling")


def footer(answer: Message) -> str:
    from sidecar.export import closing_fence, flag_notes, source_list  # It loads a Markdown parser.

    assert answer.receipt
    has_marks = any(claim.marks for claim in answer.receipt.claims or ())
    has_pages = not all(is_attachment(source.url) for source in answer.receipt.sources)
    sources = source_list(answer, with_quotes=False) if has_marks or has_pages else ""
    notes = [
        each.message for each in answer.receipt.warnings if sources or each.code not in _ONLY_BESIDE_SOURCES
    ]
    notes += [f"{each.label}: {each.message}" for each in shortfalls(answer)]
    blocks = [
        *(["Sources:", sources] if sources else []),
        *flag_notes(answer),
        *(f"> {as_markdown_text(note)}" for note in notes),
    ]
    return closing_fence(answer.text) + "".join(f"\n\n{block}" for block in blocks) if blocks else ""


def annotations(answer: Message, ending: str, documents: int) -> list[object]:
    """The pages among the sources, as OpenAI's `url_citation`, for an app that has sent its own `documents`.

    Open WebUI then draws each mark from its own list, and hides one that is past the end. These continue it.
    """
    assert answer.receipt
    pages = [source for source in answer.receipt.sources if not is_attachment(source.url)]
    if not documents or not pages or pages[0].n != documents + 1:
        return []
    found: list[object] = []
    for page in pages:
        start = len(answer.text) + ending.rindex(f"\n- [{page.n}] ") + len("\n- ")
        place = {"start_index": start, "end_index": start + len(f"[{page.n}]")}
        found.append(
            {"type": "url_citation", "url_citation": {"url": page.url, "title": page.title, **place}}
        )
    return found


def lists_a_page(text: str) -> bool:
    """Whether an earlier answer's footer shows that a search was made for it."""
    return bool((found := _SOURCES.fullmatch(text)) and "](http" in found[2])


def without_footer(text: str) -> str:
    """An earlier answer that a caller sends back. Its marks would now name other sources, so they go too."""
    from sidecar.checking.sentences import without_citations

    if not (found := _SOURCES.fullmatch(text)):
        return text
    return without_citations(found[1], max(map(int, _NUMBER.findall(found[2]))))
