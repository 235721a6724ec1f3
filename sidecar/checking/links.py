"""Links that land on a quote: its line in an attachment, or a text fragment that a browser scrolls to."""

import re
from collections.abc import Sequence
from urllib.parse import quote, urlsplit

from sidecar.protocol.attachments import is_attachment
from sidecar.protocol.search import SourcePassage

# A fragment must match what the page shows. So it stops at anything that may be Markdown, or that a reader
# may have written in place of the page's own markup.
_NOT_AS_SHOWN = re.compile(
    r"\]\([^\s()]*\)|\[\^?\d+\]|\$[^$\n]+\$|\w*[\^_]\{[^}]*\}|\w*\^\(?[\w+-]*\)?|\w*[²³¹⁰-₟]+\w*|&\w+;"
    r"|[*\[\]|\\\n]|~~|(?<!\w)_+|_+(?!\w)|\w*…|\.\.\."
)
_WORDS = re.compile(r"\w(?:.{0,160}\w)?(?![\w'’]|[.,]\w)")
_LONG_ENOUGH = 40
_REFERS_BACK = re.compile(r"\b[Tt]h(?:is|ese)\b|^(?:That|It|The default|Defaults?)\b")


def link_to(passage: SourcePassage, sentences: Sequence[tuple[int, int]]) -> str:
    """`sentences` are the places of the quote's sentences in the passage."""
    text, (page, _, anchor) = passage.text, passage.url.partition("#")
    if is_attachment(page):
        first_line = int(anchor.removeprefix("L") or 1)
        return f"{page}#L{first_line + text.count(chr(10), 0, sentences[0][0])}"
    path = urlsplit(page).path.lower()
    is_a_page = page.startswith("http") or path.endswith((".html", ".htm", ".xhtml"))
    if not is_a_page or path.endswith(".pdf") or anchor.startswith("page="):
        return passage.url
    is_shown_raw = path.endswith((".md", ".txt", ".rst"))
    runs = [(run, start) for start, end in sentences for run in _runs(text[start:end], is_shown_raw)]
    if not runs:
        return passage.url
    words, start = max(runs, key=lambda run: min(len(run[0]), _LONG_ENOUGH))
    # A browser takes the first match in the page, and manuals repeat sentences such as "This is the default".
    # The words before it settle which is meant. Should they not match, the anchor is still followed.
    before = _NOT_AS_SHOWN.split(text[max(start - 100, 0) : start])[-1].partition(" ")[2].replace("`", "")
    is_at_start = text[start:].replace("`", "").startswith(words)
    may_recur = _REFERS_BACK.search(words) or words in text[:start]
    needs_prefix = anchor and is_at_start and may_recur and re.search(r"\w", before)
    prefix = f"{_escaped(before.strip())}-," if needs_prefix else ""
    return f"{page}#{anchor.partition(':~:')[0]}:~:text={prefix}{_escaped(words)}"


def _runs(sentence: str, is_shown_raw: bool) -> list[str]:
    pieces = _NOT_AS_SHOWN.split(sentence.replace("`", "|" if is_shown_raw else ""))
    return [" ".join(words[0].split()) for piece in pieces if (words := _WORDS.search(piece))]


def _escaped(words: str) -> str:
    return quote(words, safe="").replace("-", "%2D")
