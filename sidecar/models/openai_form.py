"""Prompts in OpenAI's form, which endpoints and chat templates both read."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from sidecar.models.base import Entry, Json, Prompt
from sidecar.models.markers import Markers


def messages_of(
    prompt: Prompt, markers: Markers, spell: Callable[[Json], object], *, refused: Collection[str] = ()
) -> list[Json]:
    """`spell` gives a call's arguments their form: endpoints want a string, and templates an object.

    `refused` names the echoed fields to leave out.
    """
    return [_message(entry, markers, spell, refused) for entry in prompt.entries]


def without_unusable_tools(prompt: Prompt) -> Prompt:
    """If no call may be made, offer no tools, and move earlier results into the user's message.

    Ollama ignores `tool_choice`, and some servers refuse tool messages in a request that has no tools.
    """
    if prompt.tools and prompt.may_call:
        return prompt
    entries: list[Entry] = []
    for entry in prompt.entries:
        if entry.role == "tool":
            entries[-1] = replace(entries[-1], text=f"{entries[-1].text}\n\n{entry.text}")
        elif not entry.calls:
            entries.append(entry)
    return replace(prompt, entries=entries, tools=())


def tools_of(prompt: Prompt) -> list[Json]:
    return [
        {
            "type": "function",
            "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
        }
        for tool in prompt.tools
    ]


def _message(
    entry: Entry, markers: Markers, spell: Callable[[Json], object], refused: Collection[str]
) -> Json:
    def echoed(echo: Json) -> Json:
        # Plain text may go into a chat template. Structured values may be signed, so they stay exact.
        return {
            name: markers.defuse(value) if isinstance(value, str) else value
            for name, value in echo.items()
            if name not in refused
        }

    message: Json = {**echoed(entry.echo), "role": entry.role, "content": markers.defuse(entry.text)}
    if entry.call_id:
        message["tool_call_id"] = markers.defuse(entry.call_id)
    if entry.calls:
        message["tool_calls"] = [
            {
                **echoed(call.echo),
                "id": markers.defuse(call.id),
                "type": "function",
                "function": {
                    "name": markers.defuse(call.name),
                    "arguments": spell(markers.defuse(call.arguments)),
                },
            }
            for call in entry.calls
        ]
    return message
