"""Proving that a model can do what a chat will ask of it."""

from msgspec.structs import replace

from sidecar.models.base import Entry, Model, Prompt, ToolsRefused
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import ToolUse
from sidecar.protocol.tools import Tool

_GREETING = Prompt([Entry("user", "Say hello, in one word.")], "query", max_tokens=16)
_TOOL = Tool(
    name="get_weather",
    description="Get the current weather in a city.",
    input_schema={"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)
_QUESTION = Prompt(
    [Entry("user", "What is the weather in Oslo now? Use the tool.")], tools=[_TOOL], max_tokens=None
)


async def prove_text(model: Model) -> str:
    if not (text := (await model.write(_GREETING)).text.strip()):
        raise SidecarError(
            "model_failed",
            "The model replied with no text.",
            "Check that it is a chat model, or use another.",
        )
    return text


async def prove_tools(model: Model) -> ToolUse:
    """The call's result is sent back too, since that is the request that servers most often refuse."""
    if not (await model.traits()).calls_tools:
        return "routed"
    try:
        reply = await model.write(_QUESTION)
        if reply.calls:
            made = Entry("assistant", reply.text, reply.calls, echo=reply.echo)
            results = [Entry("tool", "Sunny, 12 degrees.", call_id=call.id) for call in reply.calls]
            await model.write(replace(_QUESTION, entries=[*_QUESTION.entries, made, *results]))
    except ToolsRefused:
        return "routed"
    return "called" if any(call.name == _TOOL.name for call in reply.calls) else "unused"
