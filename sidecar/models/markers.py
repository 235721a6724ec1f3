"""Keeping text from becoming a model's control tokens.

A marker is broken by putting a zero-width space inside it. Unlike removal, that cannot join two halves
into a new one, and unlike tokenising with `special=False`, it also stops markers such as `<tool_call>`
and works through a server that tokenises for itself.
"""

import re
from collections.abc import Iterable
from typing import Any

_BREAK = "\u200b"
_FAMILIAR = r"""
    <(?= [|｜] | /?(?: s|bos|eos|pad|unk|sop|eop|think|SYS
                    | \w{1,30}+\| | \w{1,30}+:(?:tool|think|bos|eos)\w{0,30}+
                    | (?:start|end|begin|im|tool|tools|arg|function|extra|SPECIAL)_\w{1,30}+ )> )
  | \[(?= /?(?: INST|ARGS|THINK|IMG|gMASK|BOS|EOS | [A-Z]{1,30}+_[A-Z_]{1,30}+ )\] | \|\w{1,30}+\|\] )
"""


class Markers:
    def __init__(self, spellings: Iterable[str] | None = None) -> None:
        """With no `spellings`, the vocabulary is not known, and every familiar shape is broken."""
        if spellings is None:
            self._first_character = re.compile(_FAMILIAR, re.VERBOSE)
            return
        rests: dict[str, list[str]] = {}
        for spelling in spellings:
            if len(spelling.strip()) > 1:
                rests.setdefault(spelling[0], []).append(re.escape(spelling[1:]))
        choices = (f"{re.escape(first)}(?={'|'.join(rest)})" for first, rest in rests.items())
        self._first_character = re.compile("|".join(choices) or "(?!)")

    def defuse(self, value: Any) -> Any:
        """A JSON value, with the markers in all its strings broken."""
        if isinstance(value, str):
            return self._first_character.sub(rf"\g<0>{_BREAK}", value)
        if isinstance(value, dict):
            return {self.defuse(key): self.defuse(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.defuse(item) for item in value]
        return value
