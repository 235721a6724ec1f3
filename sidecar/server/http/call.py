"""One request to an API, from a program that has shown a token."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from aiohttp import web
from aiohttp.http import HttpProcessingError

from sidecar.app import App
from sidecar.protocol.caller import Workspace
from sidecar.protocol.chat import ChatEvent
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Choice, Question
from sidecar.server.http import limits
from sidecar.server.http.errors import RequestRefused
from sidecar.server.http.origins import cross_origin_headers


class ApiCall:
    """It is also the `Caller` that lower layers are handed. It has no workspace, and nobody to ask.

    `others` are the calls in flight, whose bodies share one limit.
    """

    request_id = 0
    workspace = Workspace()
    can_ask = False
    is_cancelled = False

    def __init__(
        self, request: web.BaseRequest, app: App, client: str, others: Collection["ApiCall"]
    ) -> None:
        self._others = others
        self._body_bytes = 0
        self.request = request
        self.app = app
        self.client = client
        self.on_event: Callable[[ChatEvent], None] = lambda event: None
        # Once a reply has begun, its status can no longer change.
        self.stream: web.StreamResponse | None = None

    async def ask(self, question: Question) -> Choice | None:
        return None

    def emit(self, event: ChatEvent) -> None:
        self.on_event(event)

    async def body(self) -> bytes:
        self._make_room(self.request.content_length or 0)
        if self.request.headers.get("Content-Encoding", "identity") != "identity":
            raise RequestRefused(415, "The request is compressed.", "Send it uncompressed.")
        if self.request.headers.get("Expect", "").lower() == "100-continue":
            await self.request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            self.request.writer.output_size = 0  # Or aiohttp would take the reply to have begun.
        body = bytearray()
        try:
            async with asyncio.timeout(limits.PATIENCE_SECONDS):
                async for chunk in self.request.content.iter_any():
                    body += chunk
                    self._make_room(len(body))
        except TimeoutError:
            message = f"The request's body did not come within {limits.PATIENCE_SECONDS} s."
            raise RequestRefused(408, message, "Send it again.") from None
        except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
            raise RequestRefused(
                400, "The request's body was cut off, or is not valid HTTP.", "Send it again."
            ) from None
        return bytes(body)

    async def begin_stream(self, status: int, headers: Mapping[str, str]) -> None:
        self.stream = web.StreamResponse(
            status=status, headers={**headers, **cross_origin_headers(self.request)}
        )
        with suppress(ConnectionError):  # The caller has hung up, which is about to cancel its call.
            await self.stream.prepare(self.request)

    async def write(self, data: bytes) -> None:
        """A caller that stops reading is hung up on, which cancels its call."""
        assert self.stream is not None
        try:
            async with asyncio.timeout(limits.PATIENCE_SECONDS):
                await self.stream.write(data)
        except (TimeoutError, ConnectionError):
            if self.request.transport:
                self.request.transport.abort()

    def _make_room(self, body_bytes: int) -> None:
        if body_bytes <= self._body_bytes:
            return
        if body_bytes > limits.MAX_BODY_BYTES:
            message = f"The request is over the limit of {limits.MAX_BODY_BYTES:,} bytes."
            raise RequestRefused(413, message, "Send less text.")
        held = sum(call._body_bytes for call in self._others if call is not self)
        if held + body_bytes > limits.MAX_BODY_BYTES_IN_ALL:
            raise SidecarError("overloaded", "Too many large calls are in flight.", "Try again shortly.")
        self._body_bytes = body_bytes
