"""The only edits to a model's text: a vendor's marker becomes `[1]`, and our own frame's tags are dropped."""

import re
from collections.abc import Sequence

import regex

from sidecar.protocol.chat import Source

# This uses `regex` for its partial matches, which tell a stream what may still become a marker.
_MARKER = regex.compile(
    r"""(?P<tag> </?untrusted_(?:web_content|attachments)> )
      | 【 (?P<numbers>\d{1,3}) (?::\d{1,3})? † [^【】\n]{0,80} 】
      | \[ (?i:citation|cite|source_id) : \ ? (?P<numbers>\d{1,3} (?:,\ ?\d{1,3}){0,9}) \]
      | \[ source_url: \ ? (?P<url>[^\s\[\]]{1,500}) \]
      # These name no source of ours, and would show as rubbish.
      | \ue200 cite \ue202 [\w\ue202-]{1,300} \ue201 | \[cite_start\]""",
    regex.VERBOSE,
)
_CODE_EDGE = re.compile(r"(?m)^[ \t>]*+(?:[-*+] |\d++\. )?(?P<fence>`{3,}+|~{3,}+)|`++|\n")


class Rewriter:
    """Takes a text in pieces, and gives the same result however it was cut. Code is left alone.

    With no sources, a marker is in a format that the caller asked for, and stays.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        self._numbers = {source.url.partition("#")[0]: source.n for source in sources}
        self._text = ""
        self._given = 0
        self._scanned = 0
        self._fence = self._backticks = ""  # What opened the code that is open at `_scanned`.

    def feed(self, piece: str, *, is_last: bool = False) -> str:
        """The next part of the result. What may be the start of a marker is held back."""
        self._text += piece
        result, end = [], len(self._text)
        for found in _MARKER.finditer(self._text, self._given, partial=not is_last):
            if found.partial:
                end = found.start()
            elif not self._is_in_code(found.start()):
                result += [self._text[self._given : found.start()], self._replacement(found)]
                self._given = found.end()
        result.append(self._text[self._given : end])
        self._given = end
        return "".join(result)

    def _replacement(self, found: regex.Match[str]) -> str:
        if found["tag"]:
            return ""
        if url := found["url"]:
            number = self._numbers.get(url.partition("#")[0])
            return f"[{number}]" if number else found[0]
        numbers = re.findall(r"\d+", found["numbers"] or "")
        return "".join(f"[{number}]" for number in numbers) if self._numbers else found[0]

    def _is_in_code(self, at: int) -> bool:
        """Judged by what comes before, since a stream does not have the rest yet."""
        for edge in _CODE_EDGE.finditer(self._text, self._scanned, at):
            if fence := edge["fence"]:
                self._fence = "" if self._fence and fence.startswith(self._fence) else self._fence or fence
            else:
                self._backticks = "" if edge[0] in ("\n", self._backticks) else self._backticks or edge[0]
        self._scanned = at
        return bool(self._fence or self._backticks)


def rewritten(text: str, sources: Sequence[Source]) -> str:
    return Rewriter(sources).feed(text, is_last=True)
