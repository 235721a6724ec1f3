"""Reading what a model writes: its prose as it comes, without its reasoning or its tool calls."""

import json
import re
import secrets
from collections.abc import Iterator
from typing import Any

from sidecar.models.base import OnText, ToolCall

_THINK, _END_THINK = "<think>", "</think>"
_CALL_MARKERS = ("<tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "<|tool_call|>", "<function=")
_BARE_CALLS = ('{"name"', '{"type": "function"')  # Llama 3 marks a call only by opening with it.
_JSON_CALL = re.compile(r'\{\s*"(?:name|type|arguments)"')
_XML_CALL = re.compile(r"<function=([\w-]+)>(.*?)</function>", re.DOTALL)
_XML_ARGUMENT = re.compile(r"<parameter=(\w+)>(.*?)</parameter>", re.DOTALL)


class Output:
    """Passes prose on at once, and holds back only what may yet turn out to be a marker."""

    def __init__(self, on_text: OnText | None, *, expect_calls: bool) -> None:
        self._on_text = on_text
        self._markers = _CALL_MARKERS if expect_calls else ()
        self._bare_calls = _BARE_CALLS if expect_calls else ()
        self._prose: list[str] = []
        self._held = ""
        self._in_call = False

    def add(self, text: str) -> None:
        self._held += text
        if self._in_call or not (self._prose or self._prose_has_begun()):
            return
        if starts := [at for marker in self._markers if (at := self._held.find(marker)) >= 0]:
            self._in_call = True
            self._release(min(starts))
        else:
            self._release(len(self._held) - max(map(self._overlap, self._markers), default=0))

    def finish(self) -> tuple[str, tuple[ToolCall, ...]]:
        calls = tuple(read_calls(self._held)) if self._in_call else ()
        if not calls and not self._held.startswith((_THINK, *self._markers)):
            self._release(len(self._held))
        return "".join(self._prose), calls

    def _prose_has_begun(self) -> bool:
        self._held = self._held.lstrip()
        if self._held.startswith(_THINK):
            _, ended, rest = self._held.partition(_END_THINK)
            if not ended:
                self._held = _THINK + self._held[len(_THINK) :][-len(_END_THINK) :]
                return False
            self._held = rest.lstrip()
        self._in_call = self._held.startswith(self._bare_calls)
        return not (
            self._in_call or any(opener.startswith(self._held) for opener in (_THINK, *self._bare_calls))
        )

    def _overlap(self, marker: str) -> int:
        return next((size for size in range(len(marker) - 1, 0, -1) if self._held.endswith(marker[:size])), 0)

    def _release(self, size: int) -> None:
        text, self._held = self._held[:size], self._held[size:]
        if text:
            self._prose.append(text)
            if self._on_text:
                self._on_text(text)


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
