"""Tool calls that a model writes as text."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator
from typing import Any

from sidecar.models.base import ToolCall

CALL_MARKERS = ("<tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "<|tool_call|>", "<function=")
_JSON_CALL = re.compile(r'\{\s*"(?:name|type|arguments)"')
_XML_CALL = re.compile(r"<function=([\w-]+)>(.*?)</function>", re.DOTALL)
_XML_ARGUMENT = re.compile(r"<parameter=(\w+)>(.*?)</parameter>", re.DOTALL)


def bare_openings(tools: Iterable[str]) -> tuple[str, ...]:
    """How an unmarked call begins, spaces aside. Llama 3 makes a call only by opening its reply with one."""
    starts = ("{", "[{", '{"type":"function",', '{"type":"function","function":{')
    return tuple(f'{start}"name":"{name}"' for name in tools for start in starts)


def opens_call(marker: str, rest: str) -> bool:
    """Whether what follows a marker could be a call, and is not a sentence about the marker."""
    return rest[0].isalpha() if marker.endswith("=") else rest.lstrip()[0] in "{[<"


def new_call_id() -> str:
    return secrets.token_hex(5)[:9]  # Mistral's templates insist on nine characters.


def read_calls(text: str) -> Iterator[ToolCall]:
    """The calls in `text`, in the JSON form of Hermes, Llama and Mistral, or the XML form of Qwen."""
    for name, body in _XML_CALL.findall(text):
        yield ToolCall(
            new_call_id(), name, {key: value.strip() for key, value in _XML_ARGUMENT.findall(body)}
        )
    at = 0
    while opening := _JSON_CALL.search(text, at):
        try:
            # Small models leave raw line breaks in strings.
            call, at = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            return
        if isinstance(call.get("name"), str):
            yield ToolCall(
                new_call_id(), call["name"], read_arguments(call.get("arguments", call.get("parameters")))
            )


def read_arguments(written: object) -> dict[str, Any]:
    """Arguments that cannot be read are none, and the tool then tells the model what it needs."""
    try:
        arguments = json.loads(written, strict=False) if isinstance(written, str) else written
        json.dumps(arguments, ensure_ascii=False).encode()  # An escape may have spelt a lone surrogate.
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}
