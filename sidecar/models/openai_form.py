"""Prompts in OpenAI's form, which endpoints and chat templates both read."""

from collections.abc import Callable
from typing import Any

from sidecar.models.base import Entry, Prompt
from sidecar.models.markers import Markers

Json = dict[str, Any]


def messages_of(prompt: Prompt, markers: Markers, spell: Callable[[Json], object]) -> list[Json]:
    """`spell` gives a call's arguments their form: endpoints want a string, and templates an object."""
    return [_message(entry, markers, spell) for entry in prompt.entries]


def tools_of(prompt: Prompt) -> list[Json]:
    return [
        {
            "type": "function",
            "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
        }
        for tool in prompt.tools
    ]


def _message(entry: Entry, markers: Markers, spell: Callable[[Json], object]) -> Json:
    message: Json = {"role": entry.role, "content": markers.defuse(entry.text)}
    if entry.call_id:
        message["tool_call_id"] = markers.defuse(entry.call_id)
    if entry.calls:
        message["tool_calls"] = [
            {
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
