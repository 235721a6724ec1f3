"""Counting tokens without the tokeniser. Guessing low would lose a turn, so every guess is high."""

import re

import msgspec

from sidecar.models.base import Prompt

_PER_ENTRY = 8
_FOR_TOOL_INSTRUCTIONS = 120
_ONE_TOKEN = re.compile(r" ?[A-Za-z][a-z]{0,2}")
_TWO_BYTE_LETTER = re.compile(r"[\x80-\u052f]")  # Accented Latin, Greek and Cyrillic


def estimate_tokens(prompt: Prompt) -> int:
    total = _PER_ENTRY
    for entry in prompt.entries:
        total += _PER_ENTRY + _tokens(entry.text)
        total += sum(
            2 * _PER_ENTRY + _tokens(_json((call.id, call.name, call.arguments))) for call in entry.calls
        )
    # The tools are our own English and JSON, which hold no surprises.
    return total + (_FOR_TOOL_INSTRUCTIONS + len(_json(prompt.tools)) // 3 if prompt.tools else 0)


def _tokens(text: str) -> int:
    """Three letters to a token. Anything else may cost one a byte, as Chinese does in small models."""
    rest, syllables = _ONE_TOKEN.subn("", text)
    rest, letters = _TWO_BYTE_LETTER.subn("", rest)
    return syllables + letters + len(rest.encode())


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
