"""A model behind an OpenAI-compatible endpoint: Ollama, llama-server or a hosted one."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sidecar.config.schema import ModelTable
from sidecar.models.base import (
    SILENCE_SECONDS,
    Json,
    OnText,
    OnThinking,
    Prompt,
    Reply,
    Sampling,
    Thought,
    ToolsRefused,
    Traits,
    WindowShrank,
)
from sidecar.models.discovery import model_names, model_traits
from sidecar.models.estimate import estimate_tokens
from sidecar.models.failures import prompt_too_long, require_substance, went_silent
from sidecar.models.limits import TokenLimits
from sidecar.models.output import Output
from sidecar.models.refusals import may_be_about_a_field, refusal, refuses_tools, words_of
from sidecar.models.request import Dialect
from sidecar.models.stream import Completion, ErrorEvent, events, not_a_model
from sidecar.net.addresses import is_unencrypted, origin_of
from sidecar.net.body import read_body
from sidecar.net.errors import broken_exchange
from sidecar.net.http import Http
from sidecar.net.message import Dial, HttpRequest, Stream
from sidecar.net.private import private_dial
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import ModelState

_MAX_BODY_BYTES = 8 * 2**20
_TOKENS_FOR_THINKING = 2048


class ModelEndpoint:
    def __init__(self, table: ModelTable, key: str | None, on_change: Callable[[], None]) -> None:
        assert table.base_url
        self.state: ModelState = "idle"
        self.failure: SidecarError | None = None
        self._table = table
        self._key = key
        self._sampling = Sampling(table.temperature, table.max_tokens)
        self._base_url = table.base_url
        self._origin = origin_of(table.base_url)
        self._ca_file = Path(table.ca_file) if table.ca_file else None
        self._on_change = on_change
        self._http = Http()
        self._traits: Traits | None = None
        self._limits = TokenLimits()
        # A server may refuse a field only in a short step, or only beside tools, so each kind learns alone.
        self._dialects: dict[tuple[bool, bool], Dialect] = {}
        self._always_thinks = False
        self._may_think_untagged = True

    async def traits(self) -> Traits:
        if not self._traits:
            table = self._table
            self._traits = await model_traits(self._look_up, self._base_url, table.name, table.context)
        return replace(self._traits, context=min(filter(None, (self._traits.context, self._limits.total))))

    async def names(self) -> list[str] | None:
        return await model_names(self._look_up, self._base_url)

    async def count(self, prompt: Prompt) -> int:
        return await asyncio.to_thread(estimate_tokens, prompt)

    async def weigh(self, prompt: Prompt, words: Sequence[str]) -> Sequence[float]:
        said = re.findall(r"\w+", (await self.write(prompt)).text.lower())
        choices = [word.strip().lower() for word in words]
        chosen = next((word for word in said if word in choices), None)
        return [float(word == chosen) if chosen else 1 / len(words) for word in choices]

    async def write(
        self, prompt: Prompt, on_text: OnText | None = None, on_thinking: OnThinking | None = None
    ) -> Reply:
        try:
            if prompt.is_short_step:
                reply = await self._write_short_step(prompt, on_thinking)
                if on_text and reply.text:
                    on_text(reply.text)
            else:
                reply = await self._write_answer(prompt, on_text, on_thinking)
        except SidecarError as error:
            self._traits = None  # It may come back with another model.
            self._become("failed", error)
            raise
        self._become("ready", None)
        return require_substance(reply)

    def anticipate(self, prompt: Prompt) -> None:
        """A server would charge for it, or keep others waiting."""

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _room(self, prompt: Prompt) -> int:
        if (room := (await self.traits()).context - await self.count(prompt)) <= 0:
            raise prompt_too_long()
        return room

    async def _write_answer(
        self, prompt: Prompt, on_text: OnText | None, on_thinking: OnThinking | None
    ) -> Reply:
        """If nobody has set a limit and thinking uses up the usual one, it is tried again with more."""
        room = await self._room(prompt)
        chosen = self._sampling.max_tokens or (prompt.max_tokens and min(prompt.max_tokens, room))
        prompt = self._sampling.applied_to(prompt)
        limit = chosen or self._limits.usual(room)
        reply = await self._complete(replace(prompt, max_tokens=limit), on_text, on_thinking)
        if not (chosen or reply.text or reply.calls) and (more := self._limits.usual(room)) > limit:
            return await self._complete(replace(prompt, max_tokens=more), on_text, on_thinking)
        return reply

    async def _write_short_step(self, prompt: Prompt, on_thinking: OnThinking | None) -> Reply:
        """Try the step's own small limit, and add room if the model turns out to think regardless."""

        def report(thought: Thought) -> None:
            if on_thinking:  # A short step's text is not streamed, so there is none to retract.
                on_thinking(Thought(thought.text))

        if prompt.max_tokens and not self._always_thinks:
            reply = await self._complete(prompt, None, report)
            # Thinking with no opening tag looks like a long-winded reply, until one has been seen to its end.
            may_be_thinking = reply.has_thought or not reply.text or self._may_think_untagged
            if reply.stop != "length" or not may_be_thinking:
                return reply
            self._always_thinks = reply.has_thought or not reply.text
        limit = max(min(await self._room(prompt), _TOKENS_FOR_THINKING), prompt.max_tokens or 0)
        # Some models think in circles at temperature 0, so here the user's own counts.
        roomy = replace(self._sampling.applied_to(prompt), max_tokens=limit)
        reply = await self._complete(roomy, None, report)
        self._always_thinks |= reply.has_thought
        self._may_think_untagged = False
        return reply

    async def _complete(
        self, prompt: Prompt, on_text: OnText | None, on_thinking: OnThinking | None
    ) -> Reply:
        output = Output(on_text, on_thinking, tools=[tool.name for tool in prompt.tools])
        completion = Completion(output)
        limit = await self._negotiate(prompt, completion)
        if completion.stop == "complete" and not prompt.is_short_step:
            self._may_think_untagged = output.has_retracted
        reply = completion.reply()
        self._limits.note_reply(reply, limit)
        return reply

    async def _negotiate(self, prompt: Prompt, completion: Completion) -> int:
        """Send the request, again without whatever the server refuses, and remember the form that worked.

        Gives the token limit that was accepted.
        """
        assert prompt.max_tokens
        size, known_total = await self.count(prompt), self._limits.total
        first = limit = self._limits.allowed(prompt.max_tokens, size)
        offers_tools = bool(prompt.tools) and prompt.may_call
        kind = (prompt.is_short_step, offers_tools)
        dialect = self._dialects.get(kind, Dialect())
        while refused := await self._exchange(
            dialect.body(replace(prompt, max_tokens=limit), self._table.name), completion
        ):
            status, words = refused
            lower = self._limits.lowered(limit, size, status, words)
            if (
                self._limits.total != known_total
                and not prompt.is_short_step
                and self._limits.is_cramped(size)
            ):
                error = refusal(self._origin, status, words)
                raise WindowShrank(error.reason, error.message, error.fix)
            if lower:
                limit = lower
            elif may_be_about_a_field(status, words) and (adapted := dialect.after_refusal(prompt, words)):
                dialect = adapted
            elif offers_tools and refuses_tools(words):
                self._traits = Traits((await self.traits()).context, calls_tools=False)
                raise ToolsRefused
            else:
                raise refusal(self._origin, status, words)
        self._dialects[kind] = dialect
        if limit < first:
            self._limits.note_accepted(limit, size)
        return limit

    async def _exchange(self, body: Json, completion: Completion) -> tuple[int, str] | None:
        """Read the reply into `completion`, or give the status and the words of a refusal."""
        request = HttpRequest(url=f"{self._base_url}/chat/completions", headers=self._headers(), json=body)
        try:
            async with (
                asyncio.timeout(SILENCE_SECONDS) as silence,
                self._http.stream(request, ca_file=self._ca_file, dial=await self._dial()) as stream,
            ):
                if stream.status == 200:
                    await self._read(stream, completion, silence)
                    return None
                said = await read_body(stream.chunks, "", _MAX_BODY_BYTES, self._origin)
        except TimeoutError:
            raise went_silent() from None
        return stream.status, words_of(said, self._key)

    async def _read(self, stream: Stream, completion: Completion, silence: asyncio.Timeout) -> None:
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
        if not (completion.is_over or completion.stop):
            raise broken_exchange(self._origin)

    async def _dial(self) -> Dial | None:
        return await private_dial(self._origin) if is_unencrypted(self._origin) else None

    def _headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self._key}"} if self._key else {}

    async def _look_up(self, url: str, body: Json | None, seconds: float) -> object:
        """None where the server has no such page. If it is down, the request that matters will say so."""
        with suppress(SidecarError, TimeoutError, ValueError, RecursionError):
            async with asyncio.timeout(seconds):
                request = HttpRequest(url=url, headers=self._headers(), json=body)
                reply = await self._http.send(
                    request, max_bytes=_MAX_BODY_BYTES, ca_file=self._ca_file, dial=await self._dial()
                )
            return msgspec.json.decode(reply.body) if reply.status == 200 else None
        return None

    def _become(self, state: ModelState, failure: SidecarError | None) -> None:
        changed = state != self.state
        self.state, self.failure = state, failure
        if changed:
            self._on_change()
