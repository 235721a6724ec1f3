"""From a message to a model's answer, by way of whatever search its mode calls for."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from msgspec.structs import replace

from sidecar.chat.attachments import Attached, Excerpts
from sidecar.chat.budget import MOST_CHARS_A_TOKEN, Budget
from sidecar.chat.calls import select
from sidecar.chat.endings import CUTS, fruitless_search
from sidecar.chat.history import Exchange
from sidecar.chat.instructions import (
    question_with_attachments,
    question_with_results,
    unquoted,
    writing_request,
)
from sidecar.chat.live import LiveTurn
from sidecar.chat.routing import Router
from sidecar.chat.selection import Selection, Selector
from sidecar.checking.markers import rewritten
from sidecar.checking.sentences import without_citations
from sidecar.models.base import Entry, Model, Reply, ToolCall, ToolsRefused
from sidecar.models.failures import prompt_too_long
from sidecar.privacy.asked import Asked, split_pasted
from sidecar.protocol.base import Notice
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import WRITING_MODES, Mode
from sidecar.protocol.tools import WEB_SEARCH, Tool, ToolResult
from sidecar.sessions.turn import Given
from sidecar.text import clean_text

_MAX_ROUNDS_OF_CALLS = 4
_MAX_CALLS_A_ROUND = 4
_TEMPERATURES: dict[Mode, float] = {
    "chat": 0.3,
    "search": 0.0,
    "brainstorm": 0.8,
    "grammar": 0.0,
    "tone": 0.3,
}
_NO_TOOL_CALLING = Notice(
    code="no_tool_calling",
    message="This model cannot call tools, so Sidecar decided with a separate step whether to search.",
)


class Answering:
    """One turn's work. It raises `Ending` where a search that was due leaves nothing to answer from.

    `check_model` raises once the model may be sent no more, and is awaited before each request to it.
    """

    def __init__(
        self,
        live: LiveTurn,
        model: Model,
        check_model: Callable[[], Awaitable[None]],
        tools: Sequence[Tool],
        history: Sequence[Exchange],
    ) -> None:
        self._live = live
        self._model = model
        self._check_model = check_model
        self._tools = tools
        self._history = history
        self._given = live.turn.given or Given()
        self._warnings = live.turn.warnings
        self._mode = live.turn.config.settings.mode or "chat"
        message = live.turn.question
        if self._mode in WRITING_MODES:  # All of it is text to rewrite.
            texts = [message.text, *(each.text for each in message.attachments)]
            self._asked = Asked("\n\n".join(texts))
            self._entries = [Entry("user", writing_request(self._mode, self._asked.prose))]
        else:
            self._asked = split_pasted(message.text, message.attachments)
            self._entries = [Entry("user", self._asked.prose)]
        self._question = self._asked.prose
        self._attached = ""
        self._router = Router(model, self._asked, history, live.leaks.scrubbed, check_model)

    async def answer(self) -> str:
        try:
            reply, budget = await self._attempt()
        except ToolsRefused:
            reply, budget = await self._attempt()
        if not rewritten(clean_text(reply.text), ()).strip():
            raise SidecarError(
                "model_failed", "The model wrote no answer.", "Try again, or use another model."
            )
        if reply.cut_short:
            self._warnings.append(CUTS[reply.stop])
        text = self._live.turn.text.strip()  # With what was written before a tool call.
        if self._mode in WRITING_MODES:
            return unquoted(text, self._question)
        said = await asyncio.to_thread(without_citations, text, self._live.turn.next_number - 1)
        self._model.anticipate(budget.next_prompt(Exchange(self._question, said, attached=self._attached)))
        return text

    async def _attempt(self) -> tuple[Reply, Budget]:
        traits = await self._model.traits()
        tools = self._tools if traits.calls_tools else ()
        budget = Budget(self._model.count, traits.context, tools, self._history, self._given.instructions)
        if not self._live.turn.calls:
            if await budget.room(self._entries) < 0:
                raise prompt_too_long()
            if self._asked.attachments and not self._attached:
                await self._attach(budget)
            if self._mode == "search" or (not traits.calls_tools and await self._is_routed_to_search()):
                await self._search(budget)
        return await self._converse(budget), budget

    async def _attach(self, budget: Budget) -> None:
        """Where a search may follow, half of the room is kept for its results."""

        first_number = self._live.turn.next_number

        def with_attachments(excerpts: Excerpts) -> list[Entry]:
            return [Entry("user", question_with_attachments(self._question, excerpts.text(first_number)))]

        free = await budget.room(self._entries)
        tokens = free // 2 if self._live.offers(WEB_SEARCH) else free
        attached = await asyncio.to_thread(Attached, self._asked.attachments, self._question)
        chars = tokens * MOST_CHARS_A_TOKEN
        while (excerpts := await asyncio.to_thread(attached.within, chars)).results:
            if (used := free - await budget.room(with_attachments(excerpts))) <= tokens:
                break
            chars = min(chars, len(excerpts.text(first_number))) * tokens // used
        if excerpts.cut and not excerpts.results:
            raise prompt_too_long()
        await self._live.attach(excerpts)
        self._attached, self._entries = excerpts.text(first_number), with_attachments(excerpts)

    async def _is_routed_to_search(self) -> bool:
        if not self._live.offers(WEB_SEARCH):
            return False
        self._warnings.append(_NO_TOOL_CALLING)
        return await self._router.needs_search()

    async def _search(self, budget: Budget) -> None:
        def with_results(text: str) -> list[Entry]:
            return [Entry("user", question_with_results(self._question, text, self._attached))]

        query = await self._router.query()
        found = await self._live.call(WEB_SEARCH, {"query": query})
        result = await self._live.deliver(await self._select(found, budget, with_results))
        if ending := fruitless_search(result):
            raise ending
        self._entries = with_results(result.text)

    async def _converse(self, budget: Budget) -> Reply:
        for _ in range(_MAX_ROUNDS_OF_CALLS):
            reply = await self._write(budget, may_call=True)
            if not (calls := reply.calls[:_MAX_CALLS_A_ROUND]):
                return reply
            if reply.text.strip():
                self._live.say("\n\n")
            self._entries.append(Entry("assistant", reply.text, calls, echo=reply.echo))
            results = [
                await self._run(call, budget, sharing=len(calls) - at) for at, call in enumerate(calls)
            ]
            self._end_if_fruitless(calls, results)
        return await self._write(budget, may_call=False)

    async def _write(self, budget: Budget, *, may_call: bool) -> Reply:
        prompt, given = await budget.prompt(self._entries), self._given
        usual_temperature = 0.0 if self._live.turn.findings else _TEMPERATURES[self._mode]
        prompt = replace(
            prompt,
            purpose="writing" if self._mode in WRITING_MODES else "answer",
            may_call=may_call,
            temperature=usual_temperature if given.temperature is None else given.temperature,
            max_tokens=min(filter(None, (prompt.max_tokens, given.max_tokens))),
        )
        await self._check_model()
        with self._live.replying():
            return await self._model.write(prompt, self._live.say, self._live.think)

    async def _run(self, call: ToolCall, budget: Budget, *, sharing: int) -> ToolResult:
        """The calls that are still to run share the room that is left."""

        def with_result(text: str) -> list[Entry]:
            return [*self._entries, Entry("tool", text, call_id=call.id)]

        found = await self._live.call(call.name, call.arguments)
        result = await self._live.deliver(await self._select(found, budget, with_result, sharing))
        self._entries = with_result(result.text)
        return result

    async def _select(
        self, found: Selector, budget: Budget, entries_with: Callable[[str], list[Entry]], sharing: int = 1
    ) -> Selection:
        """As much as fits. `select` counts characters, so it is redone until the tokens fit."""
        free = await budget.room(entries_with(""))

        async def within(tokens: int) -> Selection:
            chars = budget.most_result_chars
            while (selection := await select(found, chars, budget.page_part_chars)).results:
                text = selection.text()
                if (used := free - await budget.room(entries_with(text))) <= tokens:
                    break
                chars = min(len(text) * tokens // max(used, 1), len(text) - 1)
            return selection

        selection = await within(free // sharing)
        if selection.truncated and not (selection.results or self._live.turn.findings):
            # With no source at all there would be no answer, so the first may take most of the answer's room.
            return await within(free + budget.spare_answer_tokens)
        return selection

    def _end_if_fruitless(self, calls: Sequence[ToolCall], results: Sequence[ToolResult]) -> None:
        """A call that was only badly written goes back to the model, to be put right."""
        for call, result in zip(calls, results, strict=True):
            was_due = call.name == WEB_SEARCH and result.reason not in ("invalid_params", "query_too_long")
            if was_due and not self._live.turn.findings and (ending := fruitless_search(result)):
                raise ending
