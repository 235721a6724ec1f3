"""One client: its read loop, its lifecycle, and exactly one reply to each of its requests."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

import anyio
from anyio.lowlevel import checkpoint_if_cancelled

from sidecar.admin.overview import config_info
from sidecar.protocol import methods
from sidecar.protocol.base import Empty, RequestId, Value
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.framing import Oversized
from sidecar.protocol.lifecycle import CancelParams, InitializationOptions, InitializeParams
from sidecar.protocol.sessions import SessionParams
from sidecar.server.context import Context, Handler
from sidecar.server.daemon import RETIRED, Daemon
from sidecar.server.envelope import (
    IncomingCall,
    IncomingReply,
    Malformed,
    read_message,
    read_params,
    skipped_document,
)
from sidecar.server.handlers import HANDLERS
from sidecar.server.handshake import EditorAbilities, abilities_of, as_message, welcome, workspace_of
from sidecar.server.lsp import EDITOR_NOTIFICATIONS, EDITOR_REQUESTS
from sidecar.server.peer import Peer
from sidecar.server.requests import Pending
from sidecar.storage.order import current_client
from sidecar.text import clean_line

if TYPE_CHECKING:
    from sidecar.server.lsp.editor import Editor

Authorize = Callable[[str | None], Awaitable[None]]

_MOST_REQUESTS_A_TURN = 32  # Then other clients get theirs.


class Channel(Protocol):
    async def receive(self) -> bytes | None:
        """The next message, or None at the end. Raises SidecarError if the stream has lost its place."""

    def send(self, body: bytes) -> None:
        """Never blocks. A client that leaves too much unread is cut off."""


class Connection(Peer):
    def __init__(self, daemon: Daemon, channel: Channel, authorize: Authorize | None = None) -> None:
        super().__init__(channel.send)
        self.daemon = daemon
        self.exit_status = 0
        # Told the `processId` of `initialize`. Only a private server ends with its client's process.
        self.on_process_id: Callable[[int | None], None] = lambda pid: None
        self._channel = channel
        self._authorize = authorize
        self._cleanup = ExitStack()
        self._abilities = EditorAbilities()
        self._editor: Editor | None = None

    async def serve(self, on_hangup: Callable[[], None] = lambda: None) -> None:
        """Returns once the client has gone and all its work has ended."""
        current_client.set(self)
        try:
            with self._cleanup, self.reading:
                self._cleanup.enter_context(self.daemon.attached(self))
                await self._read()
        finally:
            on_hangup()
            with anyio.CancelScope(shield=True):
                await self.requests.drain()
                for turn in self.turns:
                    await self.daemon.app.turns.interrupt(turn)

    def exit(self) -> None:
        """LSP's `exit`, which is a failure unless `shutdown` came first."""
        self.exit_status = 0 if self.state == "shut_down" else 1
        self.close()

    async def _read(self) -> None:
        try:
            requests_this_turn = 0
            while (body := await self._receive()) is not None:
                message = read_message(body)
                # Handlers start in order, so a run of requests is taken in one turn of the loop. Any other
                # message acts at once, so the handlers before it must have taken their first step.
                is_request = isinstance(message, IncomingCall) and message.id is not None
                requests_this_turn += 1
                if not is_request or requests_this_turn > _MOST_REQUESTS_A_TURN:
                    requests_this_turn = 0
                    await asyncio.sleep(0)
                await self._on_message(message)
                await checkpoint_if_cancelled()  # That message may have closed the connection.
        except SidecarError as error:
            self.endpoint.refuse(None, error)
        await asyncio.sleep(0)  # The last handlers start before the hang-up cancels them.

    async def _on_message(self, message: IncomingCall | IncomingReply | Malformed) -> None:
        match message:
            case IncomingCall(None, method, params):
                await self._on_notification(method, params)
            case IncomingCall(int(request_id) | str(request_id), method, params):
                await self._on_request(request_id, method, params)
            case IncomingReply(reply_id, result):
                self.endpoint.deliver(reply_id, result)
            case Malformed(request_id, error):
                self.endpoint.refuse(request_id, error)

    async def _receive(self) -> bytes | None:
        """An oversized message ends the connection, unless it only brings the text of a huge document."""
        while True:
            try:
                return await self._channel.receive()
            except Oversized as message:
                if self.state != "ready" or not (document := skipped_document(message.ends)):
                    raise
                (await self._loaded_editor()).on_skipped(*document)

    async def _on_notification(self, method: str, params: object) -> None:
        with suppress(SidecarError):  # There is nobody to tell.
            match method:
                case methods.EXIT.name:
                    self.exit()
                case methods.CANCEL_REQUEST.name:
                    self.requests.cancel(read_params(params, CancelParams).id)
                case methods.SESSION_RELEASE.name:
                    self.watched.pop(read_params(params, SessionParams).session_id, None)
                case _ if method in EDITOR_NOTIFICATIONS and self.state == "ready":
                    await (await self._loaded_editor()).on_notification(method, params)

    async def _on_request(self, request_id: RequestId, method: str, params: object) -> None:
        try:
            match self.state, method:
                case "new", methods.INITIALIZE.name:
                    await self._initialize(request_id, read_params(params, InitializeParams))
                case "new", _:
                    raise SidecarError(
                        "not_initialized", "The connection is new.", "Send `initialize` first."
                    )
                case "shut_down", _:
                    raise SidecarError(
                        "invalid_request", "The connection has been shut down.", "Connect again."
                    )
                case _, methods.INITIALIZE.name:
                    raise SidecarError("invalid_request", "The connection is initialized already.")
                case _, methods.SHUTDOWN.name:
                    read_params(params, Empty)
                    self.state = "shut_down"
                    self.endpoint.answer(request_id, None)
                case _ if method in EDITOR_REQUESTS:
                    (await self._loaded_editor()).on_request(request_id, method, params)
                case _:
                    self._start(request_id, method, params)
        except SidecarError as error:
            self.endpoint.refuse(request_id, error)
            if error.reason == "unauthorized":
                self.close()

    async def _initialize(self, request_id: RequestId, params: InitializeParams) -> None:
        options = params.initialization_options or InitializationOptions()
        if self._authorize:
            await self._authorize(options.token)
        app = self.daemon.app
        self.workspace, self.can_ask, self.state = workspace_of(params), options.can_ask, "ready"
        self._cleanup.enter_context(app.watcher.watching(self.workspace))
        self._abilities = abilities_of(params)
        self.endpoint.answer(request_id, welcome(params))
        self.on_process_id(params.process_id)
        for warning in config_info(app.files, app.keys, self.workspace).warnings:
            self.endpoint.notify(methods.SHOW_MESSAGE, as_message(warning))

    def _start(self, request_id: RequestId, method: str, raw_params: object) -> None:
        if (handler := HANDLERS.get(method)) is None:
            message = f"There is no method `{clean_line(method, 64)}`."
            raise SidecarError("unknown_method", message, "The reply to `initialize` lists the methods.")
        params = read_params(raw_params, handler.request.params)
        pending = Pending(request_id, getattr(params, "slot", None), stoppable=not handler.writes)
        self.requests.add(pending)
        self.endpoint.dispatch(request_id, partial(self._run, handler, params, pending))

    async def _run(self, handler: Handler, params: Value, pending: Pending) -> object:
        context = Context(self.daemon, self, pending)
        try:
            return await context.perform(handler.request.name, partial(handler.run, context, params))
        finally:
            if handler.writes:
                self.daemon.app.watcher.poke()

    async def _loaded_editor(self) -> "Editor":
        """Preparing lsprotocol's converter is slow, so it is done on first use, and off the main loop."""
        if self._editor is None:
            try:
                module = await asyncio.to_thread(import_module, "sidecar.server.lsp.editor")
            except ImportError:
                raise SidecarError("unreachable", RETIRED.message, RETIRED.fix) from None
            self._editor = module.Editor(self.daemon, self, self._abilities)
        return self._editor
