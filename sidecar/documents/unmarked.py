"""A piece of a document's Markdown as plain text, for a quote or a source's card.

A Markdown parser would be wrong here. The piece may start anywhere, and a document's own signs are not
escaped, so `__init__` and `2*3*4` would be read as emphasis. Only signs that cannot be text are removed.
"""

import re

_FENCE = re.compile(r"(?m)^[ \t>]*(?:`{3,}|~{3,})[^`\n]*$\n?")
_TABLE_RULE = re.compile(r"(?m)^\|[-:| ]+$\n?")
_TABLE_ROW = re.compile(r"(?m)^\| (.*) \|$")
# One `#` may be a comment in a piece of code.
_LINE_PREFIX = re.compile(r"(?m)^(?:#{2,6} |: |(?:> )+)|\A[-*] (?!.*\n)")
_INLINE = re.compile(
    r"""(?x) (?<!`) (?P<ticks>`{1,3}) (?!`) (?P<code>.{1,500}?) (?<!`) (?P=ticks) (?!`)
      | (?<!\w) !?\[ (?P<label>[^\[\]\n]{1,300}) \] \( (?:[^\s()]|\([^\s()]*\)){1,2000} \)
      | (?<![\w*]) (?P<stars>\*{1,3}) (?P<stressed>[\w`\[](?:[^*\n]{0,300}[^\s*(])?) (?P=stars) (?![\w*])"""
)


def without_markdown(text: str) -> str:
    """Lines are kept, and so is all that is between fences."""
    parts = _FENCE.split(text)
    return "".join(part if index % 2 else _prose(part) for index, part in enumerate(parts)).strip("\n")


def _prose(text: str) -> str:
    text = _TABLE_ROW.sub(r"\1", _TABLE_RULE.sub("", text))
    return _inline(_LINE_PREFIX.sub("", text))


def _inline(text: str) -> str:
    return _INLINE.sub(lambda found: found["code"] or _inline(found["label"] or found["stressed"]), text)
