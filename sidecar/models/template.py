"""A GGUF file's chat template, and what it can express. Runs in the worker."""

from typing import Any, cast

from llama_cpp.llama_chat_format import CHATML_CHAT_TEMPLATE, Jinja2ChatFormatter
from msgspec.structs import replace

from sidecar.models.base import Entry, Prompt, ToolCall
from sidecar.models.markers import Markers
from sidecar.models.openai_form import messages_of, tools_of, without_unusable_tools
from sidecar.models.output import THINKING_TAGS, Output
from sidecar.protocol.tools import Tool

_PROBE_TOOL = Tool(
    name="probe", description="Probe-description", input_schema={"type": "object", "properties": {}}
)
_PROBE_CALL = ToolCall("probe0001", "probe", {"query": "tides"})


def open_thinking(rendered: str) -> str:
    """The closing tag that is due, if a prompt ends by opening the model's thinking."""
    return next((end for start, end in THINKING_TAGS.items() if rendered.rstrip().endswith(start)), "")


class ChatTemplate:
    def __init__(self, source: str | None, markers: Markers, *, bos: str, eos: str) -> None:
        self._format = Jinja2ChatFormatter(source or CHATML_CHAT_TEMPLATE, eos_token=eos, bos_token=bos)
        self._markers = markers
        self._has_system_role = "Probe-system" in self._try(
            [Entry("system", "Probe-system"), Entry("user", "Hi")]
        )
        self.calls_tools = self._writes_calls_that_we_can_read()

    def render(self, prompt: Prompt) -> str:
        prompt = without_unusable_tools(prompt)
        first, *rest = prompt.entries
        if first.role == "system" and not self._has_system_role:
            prompt = replace(prompt, entries=[Entry("user", f"{first.text}\n\n{rest[0].text}"), *rest[1:]])
        rendered = self._render(prompt)
        if (prompt.is_short_step or prompt.opening) and (closing := open_thinking(rendered)):
            rendered += f"{closing}\n\n"
        return rendered + str(self._markers.defuse(prompt.opening))

    def _render(self, prompt: Prompt) -> str:
        messages = cast(Any, messages_of(prompt, self._markers, dict))
        return self._format(
            messages=messages, tools=cast(Any, tools_of(prompt)) or None, enable_thinking=False
        ).prompt

    def _try(self, entries: list[Entry], *tools: Tool) -> str:
        try:
            return self._render(Prompt(entries, tools=tools))
        except Exception:  # A template is a program, and refuses what it dislikes in any way it likes.
            return ""

    def _writes_calls_that_we_can_read(self) -> bool:
        """No metadata says so, and many templates drop tools without a word."""
        exchange = [
            Entry("user", "Probe-question"),
            Entry("assistant", "", calls=(_PROBE_CALL,)),
            Entry("tool", "Probe-result", call_id=_PROBE_CALL.id),
        ]
        rendered = self._try(exchange, _PROBE_TOOL)
        asked = self._try(exchange[:1], _PROBE_TOOL)
        shared = next(
            (at for at, (a, b) in enumerate(zip(asked, rendered, strict=False)) if a != b), len(asked)
        )
        output = Output(tools=[_PROBE_TOOL.name])
        # The two may part in the middle of a marker, as `<think>` and `<tool_call>` do.
        output.add(rendered[len(asked[:shared].removesuffix("<t")) :])
        _, calls = output.finish()
        heard = [(call.name, call.arguments) for call in calls[:1]] == [
            (_PROBE_CALL.name, _PROBE_CALL.arguments)
        ]
        return heard and _PROBE_TOOL.description in asked and "Probe-result" in rendered
