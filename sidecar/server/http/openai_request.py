"""Reading a request in the form of OpenAI's chat completions."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from sidecar.config.snapshot import Config
from sidecar.protocol.chat import Message, TurnConfig
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import DEFAULT_MODEL
from sidecar.protocol.sessions import Settings
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.server.http.additions import is_a_chore, unwrapped, without_file_list
from sidecar.server.http.footer import lists_a_page, without_footer
from sidecar.sessions.history import Given
from sidecar.text import clean_line

_WITHOUT_TOOLS = Settings(mode="chat", tools=False, search="off")
_MODES = {
    "sidecar-search": Settings(mode="search"),
    "sidecar-chat": Settings(mode="chat"),
    "sidecar-plain": _WITHOUT_TOOLS,
}
_MOST_MESSAGES = 200
# For an earlier answer that lists a page, so that a follow-up can fall back on its question.
_SEARCHED = TurnConfig(settings=Settings(mode="search"), tools=[WEB_SEARCH], deferred=[])

_Tokens = Annotated[int, Meta(ge=1)] | None


class _ContentPart(Struct):
    type: str
    text: str = ""


class _Entry(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_ContentPart] | None = None

    @property
    def text(self) -> str:
        parts = self.content if isinstance(self.content, list) else [_ContentPart("text", self.content or "")]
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


class CompletionRequest(NamedTuple):
    model: str
    is_streamed: bool
    is_chore: bool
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


def read_completion(content: bytes, config: Config) -> CompletionRequest:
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
    is_chore = is_a_chore(said[-1].text)
    if body.tool_choice == "none" or is_chore:
        settings = replace(_WITHOUT_TOOLS, model=settings.model)
    system = [unwrapped(each.text) for each in body.messages if each.role in ("system", "developer")]
    last = unwrapped(said[-1].text)
    instructions = [*(text for each in system for text in (each.instructions, each.text)), last.instructions]
    given = Given(
        history=[_as_message(entry) for entry in said[:-1]],
        instructions="\n\n".join(filter(None, instructions)),
        attachments=[document for each in (*system, last) for document in each.documents],
        temperature=body.temperature,
        max_tokens=body.max_completion_tokens or body.max_tokens,
    )
    return CompletionRequest(body.model, bool(body.stream), is_chore, last.text, settings, given)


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
        return Message(id="", role="user", created="", text=without_file_list(entry.text))
    config = _SEARCHED if lists_a_page(entry.text) else None
    return Message(id="", role="assistant", created="", text=without_footer(entry.text), config=config)
