"""What a chat needs of a model, wherever that runs."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import ModelState
from sidecar.protocol.tools import Tool

SILENCE_SECONDS = 120.0

Role = Literal["system", "user", "assistant", "tool"]
# A local model remembers the last prompt of each purpose, so that one never evicts another.
Purpose = Literal["answer", "route", "query", "writing"]
# Why a reply ended. "filtered" is a server's content filter.
Stop = Literal["complete", "length", "repetition", "filtered"]
Json = dict[str, Any]


class Thought(Struct, frozen=True):
    """A piece of a model's thinking.

    With `retracts`, all that this reply has given to `on_text` so far has turned out to be thinking. It is
    repeated in `text`, and must be taken off the screen.
    """

    text: str
    retracts: bool = False


OnText = Callable[[str], None]
OnThinking = Callable[[Thought], None]


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: Json
    echo: Json = {}  # The server's own fields, which it wants back with the call.


class Entry(Struct, frozen=True):
    """One message of a prompt. An assistant's may make `calls`, and a tool's answers `call_id`."""

    role: Role
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None
    echo: Json = {}  # From the Reply that made the calls.


class Prompt(Struct, frozen=True):
    entries: Sequence[Entry]
    purpose: Purpose = "answer"
    tools: Sequence[Tool] = ()
    may_call: bool = True  # If not, no tools are offered, and earlier results are shown as plain text.
    max_tokens: int | None = 16  # None leaves it to the model.
    temperature: float = 0.0
    one_line: bool = False
    opening: str = ""  # How the reply begins. A small model follows a pattern better than an instruction.

    @property
    def is_short_step(self) -> bool:
        """Whether the reply is a few words for code to read, which are not worth thinking about."""
        return self.purpose in ("route", "query")


class Sampling(Struct, frozen=True):
    """What the user has set for a model. It outranks what a prompt asks for."""

    temperature: float | None = None
    max_tokens: int | None = None

    def applied_to(self, prompt: Prompt) -> Prompt:
        temperature = prompt.temperature if self.temperature is None else self.temperature
        return replace(prompt, temperature=temperature, max_tokens=self.max_tokens or prompt.max_tokens)


class Reply(Struct, frozen=True):
    text: str
    calls: tuple[ToolCall, ...] = ()
    stop: Stop = "complete"
    has_thought: bool = False
    echo: Json = {}  # The server's own fields, which it wants back along with the results of the calls.

    @property
    def cut_short(self) -> bool:
        return self.stop != "complete"


class Traits(Struct, frozen=True):
    context: int
    calls_tools: bool


class ToolsRefused(Exception):
    """An endpoint has only now shown that its model takes no tools. Its traits say so from here on."""


class WindowShrank(SidecarError):
    """An endpoint has only now shown that it takes less than this prompt. Its traits say so from here on."""


class Model(Protocol):
    @property
    def state(self) -> ModelState: ...

    @property
    def failure(self) -> SidecarError | None: ...

    async def traits(self) -> Traits: ...

    async def count(self, prompt: Prompt) -> int:
        """The prompt's tokens, or more."""

    async def write(
        self, prompt: Prompt, on_text: OnText | None = None, on_thinking: OnThinking | None = None
    ) -> Reply:
        """Raises if the reply was stopped before it had any text or call."""

    async def weigh(self, prompt: Prompt, words: Sequence[str]) -> Sequence[float]:
        """How likely each word is to open the reply, as shares of 1."""

    def anticipate(self, prompt: Prompt) -> None:
        """Say how the next prompt will begin, so that a model with nothing to do can read ahead."""

    async def aclose(self) -> None: ...
