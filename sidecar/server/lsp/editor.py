"""One editor's standard requests and notifications."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import anyio
from lsprotocol import types

from sidecar.permissions.toolset import resolve_tools
from sidecar.protocol.base import RequestId
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.server.context import Context
from sidecar.server.daemon import Daemon
from sidecar.server.handshake import EditorAbilities
from sidecar.server.lsp.documents import OpenDocument, OpenDocuments
from sidecar.server.lsp.job import SEARCHING, EditorJob
from sidecar.server.lsp.offers import LookUp, Offer, Offered, Stop, offers_for
from sidecar.server.lsp.subjects import name_to_look_up, subjects_at
from sidecar.server.lsp.window import Window, from_json, to_json
from sidecar.server.peer import Peer
from sidecar.server.requests import Pending
from sidecar.sessions.settings import effective_settings

# Eglot freezes Emacs until a command is answered, and gives up after 10 seconds. Helix gives up after 20.
REPLY_SECONDS = 2


class Editor:
    def __init__(self, daemon: Daemon, peer: Peer, abilities: EditorAbilities) -> None:
        self._daemon = daemon
        self._peer = peer
        self._window = Window(peer.endpoint, abilities)
        self._documents = OpenDocuments(abilities.encoding)
        self._offered = Offered()
        self._jobs: dict[asyncio.Task[None], EditorJob] = {}

    async def on_notification(self, method: str, params: object) -> None:
        """The connection reads no further until this returns, so changes apply in order."""
        match method:
            case types.TEXT_DOCUMENT_DID_OPEN:
                item = from_json(params, types.DidOpenTextDocumentParams).text_document
                self._documents.open(item.uri, item.language_id, item.text)
            case types.TEXT_DOCUMENT_DID_CHANGE:
                await self._change(params)
            case types.TEXT_DOCUMENT_DID_CLOSE:
                self._documents.close(from_json(params, types.DidCloseTextDocumentParams).text_document.uri)
            case types.WINDOW_WORK_DONE_PROGRESS_CANCEL:
                token = from_json(params, types.WorkDoneProgressCancelParams).token
                for job in self._jobs.values():
                    if job.progress.token == token:
                        job.stop()

    def on_skipped(self, uri: str, language: str | None) -> None:
        """The document's text came in a message too large to read, so any older text is out of date."""
        self._documents.open(uri, language or self._documents.get(uri).language, None)

    def on_request(self, request_id: RequestId, method: str, params: object) -> None:
        work: Callable[[], Awaitable[object]]
        if method == types.TEXT_DOCUMENT_CODE_ACTION:
            listing = from_json(params, types.CodeActionParams)
            work = partial(self._list_actions, listing, self._documents.get(listing.text_document.uri))
        else:
            work = partial(self._execute, from_json(params, types.ExecuteCommandParams))
        self._peer.requests.add(pending := Pending(request_id, None, stoppable=True))
        context = Context(self._daemon, self._peer, pending)
        self._peer.endpoint.dispatch(request_id, partial(context.perform, method, work))

    async def _change(self, raw: object) -> None:
        # The document is read by itself first: if its changes are bad, what is kept of it is out of date.
        identifier = raw.get("textDocument") if isinstance(raw, dict) else None
        uri = from_json(identifier, types.TextDocumentIdentifier).uri
        document = self._documents.get(uri)
        self._documents.put(uri, document._replace(content=None))

        def changed() -> OpenDocument:
            return document.changed(from_json(raw, types.DidChangeTextDocumentParams).content_changes)

        self._documents.put(uri, await asyncio.to_thread(changed))

    async def _list_actions(self, params: types.CodeActionParams, document: OpenDocument) -> list[object]:
        # The actions have no kind, so that no editor runs one by itself, as it may with fixes on saving.
        if params.context.only and types.CodeActionKind.Empty not in params.context.only:
            return []
        abilities, may_search = self._window.abilities, self._model_may_search()

        def list_offers() -> list[Offer]:
            subjects = subjects_at(document, params, self._peer.workspace)
            offers = offers_for(subjects, model_may_search=may_search, can_ask=abilities.shows_questions)
            name = name_to_look_up(document, params, self._peer.workspace)
            return [*offers, LookUp(name, params.text_document.uri)] if name else offers

        offers = await asyncio.to_thread(list_offers)
        # Neither Helix nor Eglot has a way to cancel progress.
        commands = map(self._offered.command_for, [*offers, Stop()] if self._jobs else offers)
        return [
            to_json(types.CodeAction(each.title, command=each) if abilities.takes_code_actions else each)
            for each in commands
        ]

    def _model_may_search(self) -> bool:
        try:
            config = self._daemon.app.files.load()
        except SidecarError:  # Choosing an action will report the broken file.
            return True
        tools = resolve_tools(effective_settings(SEARCHING, config), config.user.file)
        return bool(config.user.providers) and WEB_SEARCH not in tools.withheld

    async def _execute(self, params: types.ExecuteCommandParams) -> None:
        offer = self._offered.chosen(params.command, params.arguments)
        if isinstance(offer, Stop):
            for job in self._jobs.values():
                job.stop()
            self._window.say("Stopped.")
            return
        job = EditorJob(self._daemon, self._peer, self._window, offer)
        task = asyncio.create_task(job.run(params.work_done_token))
        self._jobs[task] = job
        task.add_done_callback(self._jobs.pop)
        try:
            if params.work_done_token is not None:  # The editor's own token lasts only until the reply.
                await asyncio.wait([task])
            else:
                with anyio.move_on_after(REPLY_SECONDS):
                    await job.settled.wait()
        except asyncio.CancelledError:
            job.stop()
            with anyio.CancelScope(shield=True):
                await asyncio.wait([task])
            raise
        if job.is_cancelled:
            raise SidecarError("cancelled", "The request was cancelled.")
        if not job.settled.is_set() and job.progress.token is None:
            self._window.say(f"{job.doing}…")
