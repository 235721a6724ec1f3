"""Cleaning text from strangers, so that it can neither hide anything nor drive a terminal."""

import re
from urllib.parse import quote

MAX_TITLE_CHARS = 200
MAX_SNIPPET_CHARS = 400

_TERMINAL_ESCAPES = re.compile(
    r"""(?:\x1b\[|\x9b) [0-?]* [ -/]* [@-~]
      | (?:\x1b[]PX^_]|[\x90\x98\x9d-\x9f]) [^\x07\x1b\x90\x98\x9c-\x9f\n]* (?:\x07|\x1b\\|\x9c)
      | \x1b [ -/]* [0-~]""",
    re.VERBOSE,
)
# U+200C and U+200D are absent on purpose: Persian, Indic scripts and emoji need them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f"  # controls, but for white space
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # direction marks and overrides
    r"\xad\u200b\u2060-\u2064\u206a-\u206f\ufeff\ufff9-\ufffb"  # other formatting
    r"\ud800-\udfff"  # lone surrogates, which UTF-8 cannot carry
    r"\U000e0000-\U000e007f]"  # tag characters
)
# Chat front ends set `\[1\]` as maths. So a pair of brackets that can start no link is left as it is.
_MARKUP = re.compile(r"(?<!!)\[[\w ,.-]*\](?![(\[:])|[\\`*_\[\]<>&~|#$]")
_IN_AN_ADDRESS = "%/:?#@!$&'*+,;=~"
_OTHER_LINE_BREAKS = re.compile(r"\r\n|[\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def _visible(text: str) -> str:
    # Every terminal escape starts with a control character, so most text needs only one quick pass.
    if text.isprintable() or not _INVISIBLE.search(text):
        return text
    return _INVISIBLE.sub("", _TERMINAL_ESCAPES.sub("", text))


def clean_line(text: str, limit: int | None = None) -> str:
    """One line of visible text, of at most `limit` characters."""
    line = " ".join(_visible(text).split())
    return line if limit is None else shorten(line, limit)


def clean_text(text: str) -> str:
    """Visible text that keeps its lines and indentation."""
    return _OTHER_LINE_BREAKS.sub("\n", _visible(text))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def as_markdown_text(text: str) -> str:
    """One line that Markdown shows as it is."""
    return escape_markdown(clean_line(text))


def escape_markdown(text: str) -> str:
    return _MARKUP.sub(lambda found: _escaped(found[0]), text)


def _escaped(markup: str) -> str:
    if len(markup) > 1:
        return markup.replace("_", r"\_")
    return "&#93;" if markup == "]" else f"\\{markup}"


def as_markdown_link(title: str, url: str) -> str:
    return f"[{as_markdown_text(title)}]({quote(url, _IN_AN_ADDRESS)})"
