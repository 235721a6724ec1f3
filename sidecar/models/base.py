"""What a chat needs of a model, wherever that runs."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import ModelState
from sidecar.protocol.tools import Tool

SILENCE_SECONDS = 120.0

Role = Literal["system", "user", "assistant", "tool"]
# A local model remembers the last prompt of each purpose, so that one never evicts another.
Purpose = Literal["answer", "route", "query", "writing"]
OnText = Callable[[str], None]


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: dict[str, Any]


class Entry(Struct, frozen=True):
    """One message of a prompt. An assistant's may make `calls`, and a tool's answers `call_id`."""

    role: Role
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None


class Prompt(Struct, frozen=True):
    entries: Sequence[Entry]
    purpose: Purpose = "answer"
    tools: Sequence[Tool] = ()
    may_call: bool = True
    max_tokens: int = 16
    temperature: float = 0.0
    one_line: bool = False
    opening: str = ""  # How the reply begins. A small model follows a pattern better than an instruction.


class Reply(Struct, frozen=True):
    text: str
    calls: tuple[ToolCall, ...] = ()
    cut_short: bool = False


class Traits(Struct, frozen=True):
    context: int
    calls_tools: bool


class ToolsRefused(Exception):
    """An endpoint has only now shown that its model takes no tools. Its traits say so from here on."""


class Model(Protocol):
    @property
    def state(self) -> ModelState: ...

    @property
    def failure(self) -> SidecarError | None: ...

    async def traits(self) -> Traits: ...

    async def count(self, prompt: Prompt) -> int:
        """The prompt's tokens, or more."""

    async def write(self, prompt: Prompt, on_text: OnText | None = None) -> Reply: ...

    async def weigh(self, prompt: Prompt, words: Sequence[str]) -> Sequence[float]:
        """How likely each word is to open the reply, as shares of 1."""

    def anticipate(self, prompt: Prompt) -> None:
        """Say how the next prompt will begin, so that a model with nothing to do can read ahead."""

    async def aclose(self) -> None: ...
