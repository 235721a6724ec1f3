"""From a downloaded page to readable text. It blocks, so it runs in a thread."""

import re
from email.message import Message
from typing import NamedTuple

from sidecar.fetch.download import Download
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line, clean_text

_MAX_TITLE_CHARS = 200
_BLANK_LINES = re.compile(r"\n{3,}")


class Article(NamedTuple):
    title: str
    text: str


def read_article(page: Download) -> Article:
    header = Message()
    header["content-type"] = page.content_type
    charset = header.get_content_charset()
    try:
        if "html" in header.get_content_subtype():
            # With no charset in the header, trafilatura works it out from the page.
            title, text = _extract(page.body.decode(charset, "replace") if charset else page.body)
        else:
            title, text = "", page.body.decode(charset or "utf-8", "replace")
    except (LookupError, ValueError):
        raise SidecarError("bad_reply", "The page names a character encoding that does not exist.") from None
    if not (text := _BLANK_LINES.sub("\n\n", clean_text(text)).strip()):
        raise SidecarError(
            "bad_reply", "The page has no readable text. It may need JavaScript.", "Try another."
        )
    return Article(clean_line(title, _MAX_TITLE_CHARS), text)


def _extract(html: str | bytes) -> tuple[str, str]:
    import trafilatura

    tree = trafilatura.load_html(html)
    if tree is None:
        return "", ""
    title = tree.findtext(".//title") or ""
    return title, trafilatura.extract(tree, output_format="markdown", include_comments=False) or ""
