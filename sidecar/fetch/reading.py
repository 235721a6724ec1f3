"""From a downloaded page to readable text."""

import json
import re
import subprocess
import sys
from email.message import Message
from typing import NamedTuple

import anyio

from sidecar.fetch.download import Download
from sidecar.paths import environment_without_keys
from sidecar.protocol.errors import SidecarError
from sidecar.text import MAX_TITLE_CHARS, clean_line, clean_text

_EXTRACT = (sys.executable, "-P", "-m", "sidecar.fetch.extract")
_BLANK_LINES = re.compile(r"\n{3,}")


class Article(NamedTuple):
    title: str
    text: str


async def read_article(page: Download) -> Article:
    header = Message()
    header["content-type"] = page.content_type
    charset = header.get_content_charset()
    if "html" in header.get_content_subtype():
        # With no charset in the header, trafilatura works it out from the page.
        title, text = await _extract(
            _decode(page.body, charset).encode(errors="replace") if charset else page.body
        )
    else:
        title, text = "", _decode(page.body, charset or "utf-8")
    if not (text := _BLANK_LINES.sub("\n\n", clean_text(text)).strip()):
        raise SidecarError(
            "bad_reply", "The page has no readable text. It may need JavaScript.", "Try another."
        )
    return Article(clean_line(title, MAX_TITLE_CHARS), text)


def _decode(body: bytes, charset: str) -> str:
    try:
        return body.decode(charset, "replace")
    except (LookupError, ValueError):
        raise SidecarError("bad_reply", "The page names a character encoding that does not exist.") from None


async def _extract(html: bytes) -> tuple[str, str]:
    try:
        done = await anyio.run_process(
            _EXTRACT, input=html or b" ", stderr=subprocess.DEVNULL, env=environment_without_keys()
        )
    except (subprocess.CalledProcessError, anyio.BrokenResourceError, OSError):
        raise SidecarError("bad_reply", "The page's HTML could not be read.", "Try another.") from None
    title, text = json.loads(done.stdout)
    return title, text
