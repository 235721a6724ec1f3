"""Reading a request in the form of OpenAI's chat completions."""

import re
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from sidecar.config.snapshot import Config
from sidecar.protocol.chat import Message
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import DEFAULT_MODEL
from sidecar.protocol.sessions import Settings
from sidecar.server.http.footer import without_footer
from sidecar.sessions.history import Given
from sidecar.text import clean_line

_WITHOUT_TOOLS = Settings(mode="chat", tools=False, search="off")
_MODES = {
    "sidecar-search": Settings(mode="search"),
    "sidecar-chat": Settings(mode="chat"),
    "sidecar-plain": _WITHOUT_TOOLS,
}
_MOST_MESSAGES = 200
# Open WebUI puts its own instructions first in a message: before a document, or before the chat to be titled.
_TEMPLATE = re.compile(r"### Task:\n.*?\n(?=<\w+>)", re.DOTALL)
# An app's request for a title, tags or the like quotes the chat, and nobody asked for a search.
_CHORE = re.compile(
    r"### Task:\n(?!.*^</context>)|[^\n]{0,200}\btitle for (?:the|this) (?:chat|conversation)\b[^\n]*+\n",
    re.DOTALL | re.MULTILINE,
)

_Tokens = Annotated[int, Meta(ge=1)] | None


class _Part(Struct):
    type: str
    text: str = ""


class _Entry(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        parts = self.content if isinstance(self.content, list) else [_Part("text", self.content or "")]
        return "\n".join(part.text for part in parts)


class _Body(Struct):
    """Other fields tune sampling or bookkeeping, or offer tools that a model is free not to use."""

    model: str
    messages: list[_Entry]
    stream: bool | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: _Tokens = None
    max_completion_tokens: _Tokens = None
    tool_choice: Any = None
    function_call: Any = None
    n: int | None = None
    stop: str | list[str] | None = None
    logprobs: bool | None = None
    modalities: list[str] | None = None
    response_format: dict[str, Any] | None = None


class Completion(NamedTuple):
    model: str
    is_streamed: bool
    text: str
    settings: Settings
    given: Given


def models_in(config: Config) -> dict[str, Settings]:
    """Each mode with the default model, and with each named one: `sidecar-search:big`."""
    named = {
        f"{mode}:{model}": replace(settings, model=model)
        for model in config.user.models
        for mode, settings in _MODES.items()
        if model != DEFAULT_MODEL
    }
    return _MODES | named


def read_completion(content: bytes, config: Config) -> Completion:
    try:
        body = msgspec.json.decode(content, type=_Body)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise SidecarError(
            "invalid_params", f"The request is not valid: {clean_line(str(error), 200)}."
        ) from None
    if (settings := (models := models_in(config)).get(body.model)) is None:
        message = f'There is no model "{clean_line(body.model, 80)}".'
        raise SidecarError("not_found", message, f"Use one of: {', '.join(models)}.")
    if unsupported := _unsupported(body):
        raise SidecarError("invalid_params", f"Sidecar does not support {unsupported}.", "Leave that out.")

    # Another model may have called the app's tools earlier in the chat. Only what it then said is kept.
    said = [
        entry for entry in body.messages if entry.role == "user" or (entry.role == "assistant" and entry.text)
    ]
    said = said[-_MOST_MESSAGES:]
    if not said or said[-1].role != "user" or body.messages[-1].role in ("tool", "function"):
        raise SidecarError("invalid_params", "The last message must be the user's.")
    text = said[-1].text
    if body.tool_choice == "none" or _CHORE.match(text):
        settings = replace(_WITHOUT_TOOLS, model=settings.model)
    instructions = [each.text for each in body.messages if each.role in ("system", "developer")]
    if template := _TEMPLATE.match(text):
        instructions, text = [*instructions, template[0].strip()], text[template.end() :]
    given = Given(
        history=[_as_message(entry) for entry in said[:-1]],
        instructions="\n\n".join(instructions),
        temperature=body.temperature,
        max_tokens=body.max_completion_tokens or body.max_tokens,
    )
    return Completion(body.model, bool(body.stream), text, settings, given)


def _unsupported(body: _Body) -> str | None:
    parts = [part for entry in body.messages if isinstance(entry.content, list) for part in entry.content]
    choices = (body.tool_choice, body.function_call)
    asked_for = {
        "forcing a call of the caller's own tools": any(
            each not in (None, "auto", "none") for each in choices
        ),
        "images, audio or files in a message": any(part.type != "text" for part in parts),
        "output other than text": set(body.modalities or ()) - {"text"},
        "`response_format`": (body.response_format or {}).get("type", "text") != "text",
        "more than one choice (`n`)": body.n not in (None, 1),
        "`stop`": body.stop,
        "`logprobs`": body.logprobs,
    }
    return next((what for what, is_asked_for in asked_for.items() if is_asked_for), None)


def _as_message(entry: _Entry) -> Message:
    if entry.role == "user":
        return Message(id="", role="user", created="", text=entry.text)
    return Message(id="", role="assistant", created="", text=without_footer(entry.text))
