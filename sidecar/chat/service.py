"""A whole turn with Sidecar's own model: in a stored chat, or for a caller that brings its own history."""

import asyncio
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from sidecar.chat import endings
from sidecar.chat.answering import Answering
from sidecar.chat.budget import MOST_CHARS_A_TOKEN
from sidecar.chat.calls import Calls, select
from sidecar.chat.earlier import recall
from sidecar.chat.endings import Ending
from sidecar.chat.finishing import checked_message
from sidecar.chat.history import Exchange, given_exchanges, read_exchanges
from sidecar.chat.live import LiveTurn
from sidecar.chat.queries import write_safe_query
from sidecar.chat.starting import unstored_turn
from sidecar.chat.streaming import SentText
from sidecar.chat.turns import Turns
from sidecar.config.keys import Keys
from sidecar.models.choice import check_still_chosen, choose
from sidecar.models.failures import fix_for, model_is_gone, no_model
from sidecar.models.host import ModelHost
from sidecar.privacy.asked import split_pasted
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import Message, TurnStart
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import DEFAULT_MODEL
from sidecar.protocol.sessions import WRITING_MODES, Settings
from sidecar.protocol.tools import DEFAULT_MAX_CHARS, WEB_SEARCH
from sidecar.sessions.turn import Given, Turn
from sidecar.tools.base import Services


class Chat:
    def __init__(self, services: Services, keys: Keys, turns: Turns, models: ModelHost) -> None:
        self._services = services
        self._keys = keys
        self._turns = turns
        self._models = models

    async def send(
        self,
        caller: Caller,
        session_id: str,
        text: str | None,
        attachments: Sequence[Attachment],
        if_revision: int | None,
    ) -> Message:
        """With no text, retry the last message. Once it is accepted, any failure is the turn's ending."""
        async with self._turns.running(session_id, text, attachments, if_revision, caller) as (turn, start):
            outcome = await self._outcome(caller, turn, start)
            if isinstance(outcome, str):
                return await self._turns.answer(turn, outcome)
            return await self._turns.conclude(turn, outcome.status, outcome.text, cause=outcome.cause)

    async def complete(
        self,
        caller: Caller,
        text: str,
        settings: Settings,
        given: Given,
        on_text: Callable[[str], None] | None = None,
    ) -> Message:
        """Nothing is stored. `on_text` is given the answer in pieces, without waiting for the check."""
        config, _ = await self._services.files.settled()
        turn, start = unstored_turn(text, settings, given, config)
        sent = SentText(on_text) if on_text else None
        outcome = await self._outcome(caller, turn, start, sent)
        if isinstance(outcome, str):
            text = sent.text if sent else outcome
            return await checked_message(turn, text, (), self._turns.checker, config.user.checker)
        return endings.closing_message(turn, outcome.status, outcome.text, outcome.cause)

    async def _outcome(
        self, caller: Caller, turn: Turn, start: TurnStart, sent: SentText | None = None
    ) -> str | Ending:
        live = LiveTurn(turn, caller, Calls(self._services, caller, turn.session.id, turn), sent)
        live.accept()
        model_id = turn.config.settings.model or DEFAULT_MODEL
        try:
            async with live.saving_text():
                with turn.working():
                    return await self._answer(live, start, model_id)
        except Ending as raised:
            ending = raised
        except SidecarError as error:
            if error.reason == "cancelled":
                raise
            ending = endings.failure(error)
        finally:
            turn.warnings[:] = [replace(each, fix=fix_for(model_id, each.fix)) for each in turn.warnings]
        if cause := ending.cause:
            ending.cause = SidecarError(cause.reason, cause.message, fix_for(model_id, cause.fix))
        return ending

    async def _answer(self, live: LiveTurn, start: TurnStart, model_id: str) -> str:
        files = self._services.files
        config, _ = await files.settled()
        table = config.user.models.get(model_id)
        await recall(live.turn, table.context * MOST_CHARS_A_TOKEN if table else DEFAULT_MAX_CHARS)
        if table is None and model_id != DEFAULT_MODEL:
            raise model_is_gone(model_id)
        if start.config.settings.mode == "search" and not (table and start.must_search):
            raise await self._search_without_a_model(live)
        if table is None:
            raise no_model()
        choice = await choose(model_id, table, config, self._keys)

        async def check_model() -> None:
            check_still_chosen(choice, (await files.settled())[0])

        history = await self._history(live.turn, table.context * MOST_CHARS_A_TOKEN)
        await live.leaks.catch_up()
        live.turn.use_model(choice.for_receipt())
        async with self._models.using(choice) as model:
            return await Answering(live, model, check_model, start.tools, history).answer()

    async def _search_without_a_model(self, live: LiveTurn) -> Ending:
        """Also where the search is sure to be refused: the tool says why, and no model need load."""
        asked = split_pasted(live.turn.question.text, live.turn.question.attachments)
        query = await write_safe_query(
            None, asked, await self._history(live.turn, DEFAULT_MAX_CHARS), live.leaks.scrubbed
        )
        found = await live.call(WEB_SEARCH, {"query": query})
        result = await live.deliver(await select(found, 2 * DEFAULT_MAX_CHARS))
        return endings.fruitless_search(result) or endings.sources_alone(len(live.turn.sources))

    async def _history(self, turn: Turn, enough_chars: int) -> list[Exchange]:
        if turn.config.settings.mode in WRITING_MODES:
            return []
        if turn.given:
            return await asyncio.to_thread(
                given_exchanges, turn.given.history, turn.earlier_attachments, enough_chars
            )
        return await read_exchanges(self._services.sessions, turn, enough_chars)
