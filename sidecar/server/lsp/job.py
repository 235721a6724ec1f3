"""Carrying out a chosen code action, from its progress to its opened result."""

import asyncio
import secrets

from lsprotocol.types import ProgressToken

from sidecar.chat.direct import look_up_for_person
from sidecar.export import as_markdown, docs_as_markdown, failed_search_as_markdown, search_as_markdown
from sidecar.protocol.chat import ChatEvent, Message
from sidecar.protocol.docs import DocsParams
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Choice, Question
from sidecar.protocol.search import SearchParams
from sidecar.protocol.sessions import Settings, UpdateSessionParams
from sidecar.server.context import Context
from sidecar.server.daemon import Daemon
from sidecar.server.lsp.offers import Explain, LookUp, Search
from sidecar.server.lsp.results import save_result, with_chat_named
from sidecar.server.lsp.window import Progress, Window
from sidecar.server.peer import Peer
from sidecar.server.requests import Pending

SEARCHING, NOT_SEARCHING = Settings(mode="search"), Settings(mode="chat", search="off", tools=False)


class EditorJob(Context):
    """It may outlast the request that started it, so it has its own place among the connection's requests.

    As the turn's `Caller`, it puts questions and events into LSP's terms.
    """

    def __init__(self, daemon: Daemon, peer: Peer, window: Window, offer: Search | LookUp | Explain) -> None:
        pending = Pending(f"sidecar-{secrets.token_hex(8)}", None, stoppable=True)
        peer.requests.add(pending)
        super().__init__(daemon, peer, pending)
        self.progress = Progress(window)
        self.doing = "Explaining" if isinstance(offer, Explain) else f'Searching for "{offer.query}"'
        # Set once there is no point in keeping the editor waiting: the job has ended, or needs the user.
        self.settled = asyncio.Event()
        self._window = window
        self._offer = offer
        self._ending = "Done"
        self._shown_query = offer.shown_query if isinstance(offer, Explain) else None
        self.can_ask = window.abilities.shows_questions or self._shown_query is not None

    def stop(self) -> None:
        self.connection.requests.cancel(self.request_id)

    async def run(self, token: ProgressToken | None) -> None:
        """A failure is shown as a message, since some editors only log an error that is a command's reply."""
        try:
            await self.perform("A code action", lambda: self._work(token))
        except SidecarError as error:
            if not self.is_cancelled:
                self._fail(error)
        finally:
            self.progress.end("Stopped" if self.is_cancelled else self._ending)
            self.settled.set()

    async def ask(self, question: Question) -> Choice | None:
        if question.query is not None and question.query == self._shown_query and not question.warning:
            # The user agreed to this search, and to nothing else, by choosing the title that showed it.
            self._shown_query, self.can_ask = None, self._window.abilities.shows_questions
            return "once"
        if not self._window.abilities.shows_questions:
            return None
        self.progress.report("Waiting for your permission")
        self.settled.set()
        return await self._window.ask(question)

    def emit(self, event: ChatEvent) -> None:
        match event.type:
            case "call":
                self.progress.report(
                    f"Reading {event.url}" if event.url else f'Searching for "{event.query}"'
                )
            case "reading":
                self.progress.report("Reading the results")
            case "sources" | "thinking":
                self.progress.report("Thinking")
            case "delta":
                self.progress.report("Writing the answer")

    def _fail(self, error: SidecarError) -> None:
        self._ending = "Failed"
        self._window.complain(error)

    async def _work(self, token: ProgressToken | None) -> None:
        if token is not None:
            self.progress.begin(token, self.doing)
        elif await self._window.accepts_token(str(self.request_id)):
            self.progress.begin(self.request_id, self.doing)
        if isinstance(self._offer, Search):
            kind, markdown = "search", await self._search(self._offer.query)
        elif isinstance(self._offer, LookUp):
            params = DocsParams(query=self._offer.query, document=self._offer.document)
            found = await look_up_for_person(params, self.workspace, self.app.services)
            kind, markdown = "docs", docs_as_markdown(params.query, found)
        else:
            kind, markdown = "answer", await self._explain(self._offer)
        await self._window.open(await asyncio.to_thread(save_result, self.app.paths.results, kind, markdown))

    async def _search(self, query: str) -> str:
        try:
            return search_as_markdown(
                query, await self.app.direct_search.query(SearchParams(query=query), self.workspace)
            )
        except SidecarError as error:
            broke = any(outcome.status == "failed" for outcome in error.outcomes or ())
            heading = "The search failed." if broke else "Nothing was searched."
            failure = error.restated(f"{heading} {error.message}")
            if not self._window.abilities.shows_documents:
                raise failure from None
            # Helix cuts a message at the window's edge, which would hide the fix.
            self._fail(failure)
            return failed_search_as_markdown(query, failure)

    async def _explain(self, offer: Explain) -> str:
        """It is a chat like any other, which any client can go on with."""
        app, session_id, title = self.app, f"editor-{secrets.token_hex(6)}", f"Explain: {offer.subject}"
        settings = SEARCHING if offer.searches else NOT_SEARCHING
        session = await app.sessions.update(
            UpdateSessionParams(session_id=session_id, set=settings, title=title), app.files.load()
        )
        text, attachments, _ = offer.request
        answer = await app.turns.send(self, session_id, text, attachments, session.revision)
        question = Message(id="", role="user", created=answer.created, text=text, attachments=attachments)
        # The answer comes first, since the user has the code before them already.
        markdown = await asyncio.to_thread(as_markdown, title, [answer, question])
        if not (await app.sessions.get(session_id)).has_messages:
            raise SidecarError("cancelled", "The chat was deleted.")
        return with_chat_named(markdown, session_id)
