"""`/v1/models` and `/v1/chat/completions`, in the form of OpenAI's API."""

import asyncio
import secrets
import time

import anyio
import msgspec
from aiohttp import web

from sidecar.protocol.chat import ChatEvent, Message, Receipt
from sidecar.protocol.errors import SidecarError
from sidecar.server.http.call import ApiCall
from sidecar.server.http.errors import error_response, json_response, openai_error
from sidecar.server.http.footer import annotations, footer
from sidecar.server.http.openai_request import CompletionRequest, models_in, read_completion

# A stream's status is held back this long, so that a refusal can still be an HTTP error. After that, an
# empty piece is sent as often, so that the caller does not time out while a slow model reads its prompt.
_QUIET_SECONDS = 10

_Delta = dict[str, object]


async def list_models(call: ApiCall) -> web.Response:
    models = [
        {"id": name, "object": "model", "created": 0, "owned_by": "sidecar"}
        for name in models_in(call.app.files.load())
    ]
    return json_response({"object": "list", "data": models})


async def complete(call: ApiCall) -> web.StreamResponse:
    asked = await asyncio.to_thread(read_completion, await call.body(), call.app.files.load())
    reply = _Reply(call, asked)
    answer = await (reply.stream_turn() if asked.is_streamed else reply.run_turn())
    receipt = answer.receipt
    assert receipt
    if answer.reason:
        error = SidecarError(
            answer.reason, answer.text.removeprefix(answer.partial or "").strip(), answer.fix
        )
        if call.stream is None:
            return error_response(error, call.request.path, sidecar=receipt)
        await _send(call, openai_error(error) | {"sidecar": receipt})
        return call.stream
    ending = "" if asked.is_chore else footer(answer)
    links = annotations(answer, ending, len(asked.given.attachments))
    extras = {"annotations": links} if links else {}
    if not asked.is_streamed:
        message = {"role": "assistant", "content": answer.text + ending, **extras}
        return json_response(reply.envelope("chat.completion", {"message": message}, receipt))
    # An ending such as "The search ran and found nothing" is Sidecar's own text, and has not been sent yet.
    own_text = "" if answer.status == "answered" else answer.text.removeprefix(answer.partial or "")
    await reply.send({"content": own_text + ending, **extras})
    await reply.send({}, receipt)
    await call.write(b"data: [DONE]\n\n")
    assert call.stream is not None
    return call.stream


async def fail_stream(call: ApiCall, error: SidecarError) -> None:
    if call.request.path.startswith("/v1"):
        await _send(call, openai_error(error))


class _Reply:
    def __init__(self, call: ApiCall, asked: CompletionRequest) -> None:
        self._call = call
        self._asked = asked
        self._identity = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time())}
        self._deltas: asyncio.Queue[_Delta | None] = asyncio.Queue()

    async def run_turn(self) -> Message:
        app, asked = self._call.app, self._asked
        return await app.turns.complete(
            self._call, asked.text, asked.settings, asked.given, self._say if asked.is_streamed else None
        )

    async def stream_turn(self) -> Message:
        self._call.on_event = self._think
        refusal = None
        async with anyio.create_task_group() as group:
            group.start_soon(self._send_deltas)
            try:
                answer = await self.run_turn()
            except SidecarError as error:  # A task group would wrap it in another exception.
                refusal = error
            self._deltas.put_nowait(None)
        if refusal:
            raise refusal
        return answer

    async def send(self, delta: _Delta, receipt: Receipt | None = None) -> None:
        if self._call.stream is None:
            await self._call.begin_stream(
                200, {"Content-Type": "text/event-stream", "Cache-Control": "no-store"}
            )
            delta = {"role": "assistant", **delta}
        await _send(self._call, self.envelope("chat.completion.chunk", {"delta": delta}, receipt))

    def envelope(self, kind: str, choice: dict[str, object], receipt: Receipt | None) -> dict[str, object]:
        """The receipt comes with the last piece."""
        is_cut = receipt and any(warning.code == "cut_short" for warning in receipt.warnings)
        finish_reason = receipt and ("length" if is_cut else "stop")
        choices = [{"index": 0, **choice, "finish_reason": finish_reason}]
        body = {**self._identity, "object": kind, "model": self._asked.model, "choices": choices}
        return body | {"sidecar": receipt} if receipt else body

    def _say(self, text: str) -> None:
        self._deltas.put_nowait({"content": text})

    def _think(self, event: ChatEvent) -> None:
        if event.thinking:
            self._deltas.put_nowait({"reasoning_content": event.thinking})

    async def _send_deltas(self) -> None:
        while True:
            delta: _Delta | None = {}
            with anyio.move_on_after(_QUIET_SECONDS):
                delta = await self._deltas.get()
            if delta is None:
                return
            await self.send(delta)


async def _send(call: ApiCall, event: object) -> None:
    await call.write(b"data: %b\n\n" % msgspec.json.encode(event))
