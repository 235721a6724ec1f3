"""A model behind an OpenAI-compatible endpoint: Ollama, llama-server or a hosted one."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from sidecar.config.schema import ModelTable
from sidecar.models.base import SILENCE_SECONDS, OnText, Prompt, Reply, ToolsRefused, Traits
from sidecar.models.estimate import estimate_tokens
from sidecar.models.failures import went_silent
from sidecar.models.markers import Markers
from sidecar.models.openai_form import Json, messages_of, tools_of
from sidecar.models.refusals import refusal, refuses_tools, words_of
from sidecar.models.stream import Completion, ErrorEvent, events, not_a_model
from sidecar.net.addresses import origin_of
from sidecar.net.body import read_body
from sidecar.net.errors import broken_exchange
from sidecar.net.http import Http
from sidecar.net.message import HttpRequest, Stream
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import ModelState
from sidecar.text import clean_line

_LOOKUP_SECONDS = 5.0
_MAX_BODY_BYTES = 8 * 2**20
_MARKERS = Markers()


class Endpoint:
    def __init__(self, table: ModelTable, key: str | None, on_change: Callable[[], None]) -> None:
        assert table.base_url
        self.state: ModelState = "idle"
        self.failure: SidecarError | None = None
        self._table = table
        self._key = key
        self._base_url = table.base_url
        self._origin = origin_of(table.base_url)
        self._ca_file = Path(table.ca_file) if table.ca_file else None
        self._on_change = on_change
        self._http = Http()
        self._traits: Traits | None = None
        self._limit_field = "max_tokens"
        self._takes_temperature = True

    async def traits(self) -> Traits:
        """llama-server drops tools silently where the template has none, but says so at /props."""
        if not self._traits:
            properties = await self._look_up(self._base_url.removesuffix("/v1") + "/props")
            template = _dig(properties, "chat_template")
            drops_tools = _dig(properties, "chat_template_caps", "supports_tools") is False or (
                isinstance(template, str) and bool(template) and "tool" not in template
            )
            window = _dig(properties, "default_generation_settings", "n_ctx")
            context = (
                min(self._table.context, window)
                if isinstance(window, int) and window > 0
                else self._table.context
            )
            self._traits = Traits(context, calls_tools=not drops_tools)
        return self._traits

    async def names(self) -> list[str] | None:
        listed = _dig(await self._look_up(f"{self._base_url}/models"), "data")
        if not isinstance(listed, list):
            return None
        return [
            clean_line(name, 200) for entry in listed[:1000] if isinstance(name := _dig(entry, "id"), str)
        ]

    async def count(self, prompt: Prompt) -> int:
        return await asyncio.to_thread(estimate_tokens, prompt)

    async def weigh(self, prompt: Prompt, words: Sequence[str]) -> Sequence[float]:
        said = re.findall(r"\w+", (await self.write(prompt)).text.lower())
        choices = [word.strip().lower() for word in words]
        chosen = next((word for word in said if word in choices), None)
        return [float(word == chosen) if chosen else 1 / len(words) for word in choices]

    async def write(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        try:
            async with asyncio.timeout(SILENCE_SECONDS) as silence:
                while not (reply := await self._exchange(prompt, on_text, silence)):
                    pass
        except TimeoutError:
            raise self._failed(went_silent()) from None
        except SidecarError as error:
            raise self._failed(error) from None
        self._become("ready", None)
        return reply

    def anticipate(self, prompt: Prompt) -> None:
        """A server would charge for it, or keep others waiting."""

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _exchange(
        self, prompt: Prompt, on_text: OnText | None, silence: asyncio.Timeout
    ) -> Reply | None:
        """None if the server turned down a field that the next request will do without."""
        body = self._body(prompt)
        request = HttpRequest(url=f"{self._base_url}/chat/completions", headers=self._headers(), json=body)
        async with self._http.stream(request, ca_file=self._ca_file) as stream:
            if stream.status == 200:
                return await self._read(stream, Completion(on_text, expect_calls=bool(prompt.tools)), silence)
            words = words_of(await read_body(stream.chunks, "", _MAX_BODY_BYTES, self._origin), self._key)
        if "tools" in body and refuses_tools(words):
            self._traits = Traits((await self.traits()).context, calls_tools=False)
            raise ToolsRefused
        # OpenAI's reasoning models refuse the two fields that every other server expects.
        if stream.status == 400 and "max_tokens" in body and "max_completion_tokens" in words:
            self._limit_field = "max_completion_tokens"
        elif stream.status == 400 and "temperature" in body and "temperature" in words:
            self._takes_temperature = False
        else:
            raise refusal(self._origin, stream.status, words)
        return None

    async def _read(self, stream: Stream, completion: Completion, silence: asyncio.Timeout) -> Reply:
        content_type = stream.headers.get("content-type", "")
        if "html" in content_type:
            raise not_a_model()
        try:
            async for data in events(stream.chunks, whole=content_type.startswith("application/json")):
                if completion.add(data):
                    silence.reschedule(asyncio.get_running_loop().time() + SILENCE_SECONDS)
                if completion.is_over:
                    break
        except ErrorEvent as error:
            raise refusal(self._origin, None, words_of(error.args[0], self._key)) from None
        if not (completion.is_over or completion.finish_reason):
            raise broken_exchange(self._origin)
        return completion.reply()

    def _body(self, prompt: Prompt) -> Json:
        messages = messages_of(prompt, _MARKERS, lambda arguments: msgspec.json.encode(arguments).decode())
        if prompt.opening:  # Few servers let a reply be begun for their model.
            messages[-1]["content"] += "\n\n" + _MARKERS.defuse(prompt.opening)
        body: Json = {"messages": messages, "stream": True, self._limit_field: prompt.max_tokens}
        if self._table.name:
            body["model"] = self._table.name
        if self._takes_temperature:
            body["temperature"] = prompt.temperature
        if prompt.tools:
            body["tools"] = tools_of(prompt)
            body["tool_choice"] = "auto" if prompt.may_call else "none"
        return body

    def _headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self._key}"} if self._key else {}

    async def _look_up(self, url: str) -> object:
        """None where the server has no such page. If it is down, the request that matters will say so."""
        with suppress(SidecarError, TimeoutError, ValueError, RecursionError):
            async with asyncio.timeout(_LOOKUP_SECONDS):
                request = HttpRequest(url=url, headers=self._headers())
                reply = await self._http.send(request, max_bytes=_MAX_BODY_BYTES, ca_file=self._ca_file)
            return msgspec.json.decode(reply.body) if reply.status == 200 else None
        return None

    def _failed(self, error: SidecarError) -> SidecarError:
        self._traits = None  # It may come back with another model.
        self._become("failed", error)
        return error

    def _become(self, state: ModelState, failure: SidecarError | None) -> None:
        changed = state != self.state
        self.state, self.failure = state, failure
        if changed:
            self._on_change()


def _dig(value: Any, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
