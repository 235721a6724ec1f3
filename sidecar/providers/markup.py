"""Parsing a stranger's HTML in memory that is proportional to its size."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

PHRASE = "phrase"

# HTML copies each of these that is left open into every later paragraph, so 50 KB can grow to gigabytes.
_FORMATTING_TAG = re.compile(
    r"(</?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.IGNORECASE | re.ASCII
)


def parse_html(source: str) -> "LexborHTMLParser":
    """Links and formatting elements keep their attributes, but are all named `PHRASE`."""
    from selectolax.lexbor import LexborHTMLParser

    return LexborHTMLParser(_FORMATTING_TAG.sub(rf"\1{PHRASE}", source))
