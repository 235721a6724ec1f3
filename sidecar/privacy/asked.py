"""Fenced code in a message, which counts as an attachment."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sidecar.protocol.attachments import MAX_ATTACHMENTS, Attachment

# Wider than Markdown's rule: people open a fence in the middle of a line, and forget to close it.
# The mark's length is capped, since it is compared at every later position.
_FENCE = re.compile(
    r"(?:(?=`)|^[ \t]*+)(?P<mark>`{3,20}+|~{3,20}+)[`~]*+"
    r"(?:[ \t]*+(?P<language>[\w+#.-]{1,24}+)?[ \t]*+\r?\n)?"
    r"(?P<code>.*?)(?:(?P=mark)[`~]*+|\Z)",
    re.DOTALL | re.MULTILINE,
)


class Asked(NamedTuple):
    """A message without its fenced code, and its attachments, that code included."""

    prose: str
    attachments: tuple[Attachment, ...] = ()


def may_have_fences(text: str) -> bool:
    return "```" in text or "~~~" in text


def split_pasted(text: str, attachments: Sequence[Attachment] = ()) -> Asked:
    if not may_have_fences(text):
        return Asked(text, tuple(attachments))
    code = [
        Attachment(kind="text", text=found["code"].rstrip(), name="Pasted code", language=found["language"])
        for found in _FENCE.finditer(text)
        if found["code"].strip()
    ]
    if len(code) > MAX_ATTACHMENTS:  # Each would get too small a share of a prompt.
        code = [replace(code[0], text="\n\n".join(each.text for each in code))]
    return Asked(_FENCE.sub(" ", text).strip() if code else text, (*attachments, *code))
