"""The body of a chat request, adapted to what one server has refused."""

import re

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sidecar.models.base import Json, Prompt
from sidecar.models.markers import Markers
from sidecar.models.openai_form import messages_of, tools_of, without_unusable_tools

_MARKERS = Markers()
# Ollama and the hosted servers read the first. llama-server and older vLLM read only the second.
_THINKING_OFF: Json = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
_THINKING_FIELD = re.compile(r"(?:reasoning|thinking)_\w+")
_OPTIONAL = {"temperature", "max_tokens", "max_completion_tokens", "tool_choice", *_THINKING_OFF}


class Dialect(Struct, frozen=True):
    """How a request must differ from the usual one for a server to take it."""

    refused: frozenset[str] = frozenset()
    limit_field: str = "max_tokens"
    tools_need_thinking_off: bool = False
    required: frozenset[str] = (
        frozenset()
    )  # Fields that each of the model's messages must have, if only empty.

    def body(self, prompt: Prompt, model: str | None) -> Json:
        prompt = without_unusable_tools(prompt)
        messages = messages_of(prompt, _MARKERS, _as_json, refused=self.refused)
        blanks = dict.fromkeys(self.required - self.refused, "")
        messages = [blanks | message if message["role"] == "assistant" else message for message in messages]
        if prompt.opening:  # Few servers let a reply be begun for their model.
            messages[-1]["content"] += "\n\n" + _MARKERS.defuse(prompt.opening)
        body: Json = {"messages": messages, "stream": True, "temperature": prompt.temperature}
        body[self.limit_field] = prompt.max_tokens
        if model:
            body["model"] = model
        if prompt.is_short_step:
            body |= _THINKING_OFF
        if prompt.tools:
            body |= {"tools": tools_of(prompt), "tool_choice": "auto"}
            if self.tools_need_thinking_off:
                body["reasoning_effort"] = "none"
        return {name: value for name, value in body.items() if name not in self.refused & _OPTIONAL}

    def after_refusal(self, prompt: Prompt, words: str) -> "Dialect | None":
        """What to try after the server said `words`, or None if no other request would do better.

        No step is taken twice, so the attempts always end.
        """
        named, body = set(re.findall(r"\w+", words)), self.body(prompt, None)
        if "max_completion_tokens" in named and "max_tokens" in body:
            return replace(self, limit_field="max_completion_tokens")
        # OpenAI's newer models think by default, and take tools only when told not to.
        if "reasoning_effort" in named and "tools" in body and not self.tools_need_thinking_off:
            return replace(self, tools_need_thinking_off=True)
        # With tools, DeepSeek wants the thinking of earlier turns too, which is not stored.
        own = [message for message in body["messages"] if message["role"] == "assistant"]
        thinking = set(filter(_THINKING_FIELD.fullmatch, named - _OPTIONAL - self.refused))
        missing = frozenset(name for name in thinking if any(name not in message for message in own))
        if missing and not self.required:
            return replace(self, required=missing)
        echoed = {name for entry in prompt.entries for name in entry.echo}
        echoed |= {name for entry in prompt.entries for call in entry.calls for name in call.echo}
        dropped = named & ((_OPTIONAL & body.keys()) | ((echoed | self.required) - self.refused))
        # A model that cannot stop thinking says so in many ways, often without naming the field.
        dropped = dropped or _THINKING_OFF.keys() & body.keys()
        return replace(self, refused=self.refused | dropped) if dropped else None


def _as_json(arguments: Json) -> str:
    return msgspec.json.encode(arguments).decode()
