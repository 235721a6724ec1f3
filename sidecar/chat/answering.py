"""From a message to the answer of Sidecar's own model, by way of whatever search its mode calls for."""

import asyncio
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from sidecar.chat.attachments import Attached, Excerpts
from sidecar.chat.budget import MOST_CHARS_A_TOKEN, Budget
from sidecar.chat.calls import Calls, select
from sidecar.chat.endings import CUTS, Ending, failure, fruitless_search, sources_alone
from sidecar.chat.history import Exchange, recall
from sidecar.chat.instructions import (
    OWN_WORDS,
    question_with_attachments,
    question_with_results,
    unquoted,
    writing_request,
)
from sidecar.chat.queries import write_safe_query
from sidecar.chat.routing import Router
from sidecar.chat.selection import Selection, Selector
from sidecar.chat.streaming import AnswerStream
from sidecar.checking.markers import rewritten
from sidecar.checking.sentences import without_citations
from sidecar.config.keys import Keys
from sidecar.config.snapshot import Config
from sidecar.models.base import Entry, Model, Reply, ToolCall, ToolsRefused, WindowShrank
from sidecar.models.choice import ModelChoice, check_still_chosen, choose, no_default
from sidecar.models.failures import model_is_gone, naming_model, prompt_too_long, warning_naming_model
from sidecar.models.host import ModelHost
from sidecar.privacy.asked import Asked, split_pasted
from sidecar.privacy.query import library_error_in
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Caller
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import DEFAULT_MODEL
from sidecar.protocol.sessions import WRITING_MODES, Mode
from sidecar.protocol.tools import DEFAULT_MAX_CHARS, SEARCH_DOCS, WEB_SEARCH, Tool, ToolResult
from sidecar.sessions.turn import Turn, must_search
from sidecar.text import clean_text
from sidecar.tools.base import Arguments, Services
from sidecar.tools.registry import tool_named
from sidecar.tools.search_docs import what_can_be_searched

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
    """One turn's work. Its methods are in the order of its steps."""

    # Set once it is known that a model will be asked.
    _choice: ModelChoice
    _model: Model
    _router: Router

    def __init__(
        self,
        services: Services,
        caller: Caller,
        turn: Turn,
        tools: Sequence[Tool],
        on_text: Callable[[str], None] | None,
    ) -> None:
        self._files = services.files
        self._workspace = caller.workspace
        self._searchers: list[str] = []
        self._turn = turn
        self._tools = tools
        self._calls = Calls(services, caller, turn.session.id, turn)
        self._stream = AnswerStream(turn, caller, on_text)
        self._model_id = turn.config.settings.model or DEFAULT_MODEL
        self._mode = turn.config.settings.mode or "chat"
        self._history: list[Exchange] = []
        self._attached = ""
        self._found: list[Selector] = []
        self._has_shrunk = False
        message = turn.question
        if self._mode in WRITING_MODES:  # All of it is text to rewrite.
            self._asked = Asked("\n\n".join([message.text, *(each.text for each in message.attachments)]))
            self._entries = [Entry("user", writing_request(self._mode, self._asked.prose))]
        else:
            self._asked = split_pasted(message.text, message.attachments)
            self._entries = [Entry("user", self._asked.prose)]

    async def outcome(self, models: ModelHost, keys: Keys) -> str | Ending:
        """The model's text, or why there is none. Only a turn that was stopped raises."""
        turn, model_id = self._turn, self._turn.config.settings.model
        self._stream.emit("accepted", turn_id=turn.id, config=turn.config)
        try:
            async with self._stream.saving():
                with turn.working():
                    text = await self._answer(models, keys)
            # A receipt's places must fit the text that the caller already has.
            return self._stream.sent or text
        except Ending as raised:
            ending = raised
        except SidecarError as error:
            if error.reason == "cancelled":
                raise
            ending = failure(error)
        finally:
            turn.warnings[:] = [warning_naming_model(model_id, each) for each in turn.warnings]
        if cause := ending.cause:
            ending.cause = naming_model(model_id, cause)
        return ending

    async def _answer(self, models: ModelHost, keys: Keys) -> str:
        """Raises `Ending` where a search that was due leaves nothing to answer from."""
        turn, (config, _) = self._turn, await self._files.settled()
        table = config.user.models.get(self._model_id)
        if table is None and self._model_id != DEFAULT_MODEL:
            raise model_is_gone(self._model_id)
        self._searchers = await self._tools_that_search(config)
        if self._mode == "search" and not (table and (must_search(turn.config) or self._searchers)):
            raise await self._search_without_a_model()
        if table is None:
            raise no_default(config)
        self._choice = await choose(self._model_id, table, config, keys)
        await self._calls.leaks.catch_up()
        turn.use_model(self._choice.for_receipt())
        async with models.using(self._choice) as self._model:
            self._history = await recall(turn, (await self._model.traits()).context * MOST_CHARS_A_TOKEN)
            leaks = self._calls.leaks
            self._router = Router(
                self._model, self._asked, self._history, leaks.scrubbed, self._check_model, leaks.provenance
            )
            while True:  # A server shows some limits only by refusing. Each is allowed for once.
                try:
                    return await self._attempt()
                except ToolsRefused:
                    continue
                except WindowShrank:
                    if self._has_shrunk:
                        raise
                    self._has_shrunk = True

    async def _tools_that_search(self, config: Config) -> list[str]:
        """Those that Sidecar calls for a search. The local one goes first, and alone with no engine."""
        offers = self._turn.offers
        has_docs = offers(SEARCH_DOCS) and await what_can_be_searched(config.user.file.docs, self._workspace)
        has_web = offers(WEB_SEARCH) and (config.user.providers or not has_docs)
        return [tool for tool, is_used in ((SEARCH_DOCS, has_docs), (WEB_SEARCH, has_web)) if is_used]

    async def _search_without_a_model(self) -> Ending:
        """Also where the search is sure to be refused: the tool says why, and no model need load."""
        history, leaks = await recall(self._turn, DEFAULT_MAX_CHARS), self._calls.leaks
        query = await write_safe_query(None, self._asked, history, leaks.scrubbed, leaks.provenance)
        for tool in self._searchers or [WEB_SEARCH]:
            found = await self._call(tool, await self._arguments_for(tool, query))
            result = await self._deliver(await select(found, 2 * DEFAULT_MAX_CHARS))
        ending = None if self._turn.findings else fruitless_search(result)
        return ending or sources_alone(len(self._turn.sources))

    async def _arguments_for(self, tool: str, query: str) -> Arguments:
        return (tool == SEARCH_DOCS and await self._about_the_errors_library()) or {"query": query}

    async def _about_the_errors_library(self) -> Arguments | None:
        """The arguments that find the definition behind an attached error, if its library is installed."""
        error = await asyncio.to_thread(
            library_error_in, self._asked.attachments, self._calls.leaks.provenance
        )
        if error is None:
            return None
        return {
            "query": f"`{error.subject}` {error.text}" if error.subject else error.text,
            "package": error.library,
        }

    async def _attempt(self) -> str:
        traits = await self._model.traits()
        is_full = self._has_shrunk and self._turn.findings  # Another call's results would have no room.
        tools = self._tools if traits.calls_tools and not is_full else ()
        instructions = self._turn.history.given.instructions
        budget = Budget(self._model.count, traits.context, tools, self._history, instructions)
        if self._has_shrunk and self._turn.sources:
            await self._refit(budget)
        elif not self._turn.calls:
            if await budget.room(self._entries) < 0:
                raise prompt_too_long()
            if self._asked.attachments and not self._attached:
                await self._attach(budget)
            if self._mode == "search" or (not traits.calls_tools and await self._is_routed_to_search()):
                await self._search(budget)
            elif SEARCH_DOCS in self._searchers and (arguments := await self._about_the_errors_library()):
                await self._attach_definition(arguments, budget)
        return await self._text_of(await self._converse(budget), budget)

    async def _attach(self, budget: Budget) -> None:
        """Where a search may follow, half of the room is kept for its results."""
        question, first_number = self._asked.prose, self._turn.next_number

        def with_attachments(excerpts: Excerpts) -> list[Entry]:
            return [Entry("user", question_with_attachments(question, excerpts.text(first_number)))]

        free = await budget.room(self._entries)
        tokens = free // 2 if self._searchers else free
        attached = await asyncio.to_thread(Attached, self._asked.attachments, question)
        chars = tokens * MOST_CHARS_A_TOKEN
        while (excerpts := await asyncio.to_thread(attached.within, chars)).results:
            if (used := free - await budget.room(with_attachments(excerpts))) <= tokens:
                break
            chars = min(chars, len(excerpts.text(first_number))) * tokens // used
        if excerpts.cut and not excerpts.results:
            raise prompt_too_long()
        await self._turn.attach(excerpts.results, excerpts.warnings())
        self._stream.emit("sources", sources=list(self._turn.sources))
        self._attached, self._entries = excerpts.text(first_number), with_attachments(excerpts)

    async def _refit(self, budget: Budget) -> None:
        """Choose again from what the turn has, for a smaller window. Nothing is searched for twice."""
        question, had_findings, texts = self._asked.prose, bool(self._turn.findings), list[str]()

        def with_results(text: str) -> list[Entry]:
            return [
                Entry("user", question_with_results(question, "\n\n".join([*texts, text]), self._attached))
            ]

        self._turn.withdraw_sources()
        self._entries = [Entry("user", question)]
        if self._asked.attachments:
            await self._attach(budget)
        for at, found in enumerate(self._found):
            result = await self._deliver(
                await self._select(found, budget, with_results, len(self._found) - at)
            )
            self._entries = with_results(result.text)
            texts.append(result.text)
        if had_findings and not self._turn.findings:
            raise prompt_too_long()

    async def _is_routed_to_search(self) -> bool:
        if not self._searchers:
            return False
        if _NO_TOOL_CALLING not in self._turn.warnings:
            self._turn.warnings.append(_NO_TOOL_CALLING)
        return await self._router.needs_search()

    async def _search(self, budget: Budget) -> None:
        """One search that finds something is enough. The receipt tells of the other."""
        query, texts = await self._router.query(), list[str]()

        def with_results(text: str) -> list[Entry]:
            results = "\n\n".join(filter(None, [*texts, text]))
            return [Entry("user", question_with_results(self._asked.prose, results, self._attached))]

        for at, tool in enumerate(self._searchers):
            found = await self._call(tool, await self._arguments_for(tool, query))
            result = await self._deliver(
                await self._select(found, budget, with_results, len(self._searchers) - at)
            )
            texts += [result.text] if result.results else []
        if not texts and (ending := fruitless_search(result)):
            raise ending
        self._entries = with_results("")

    async def _attach_definition(self, arguments: Arguments, budget: Budget) -> None:
        """It takes at most half of the room, since the model may still call a tool."""

        def with_definition(text: str) -> list[Entry]:
            return [
                Entry("user", question_with_attachments(self._asked.prose, f"{self._attached}\n\n{text}"))
            ]

        found = await self._call(SEARCH_DOCS, arguments)
        if (result := await self._deliver(await self._select(found, budget, with_definition, 2))).results:
            self._entries = with_definition(result.text)

    async def _converse(self, budget: Budget) -> Reply:
        for _ in range(_MAX_ROUNDS_OF_CALLS):
            reply = await self._write(budget, may_call=True)
            if not (calls := reply.calls[:_MAX_CALLS_A_ROUND]):
                return reply
            if reply.text.strip():
                self._stream.say("\n\n")
            self._entries.append(Entry("assistant", reply.text, calls, echo=reply.echo))
            results = [
                await self._run(call, budget, sharing=len(calls) - at) for at, call in enumerate(calls)
            ]
            self._end_if_fruitless(calls, results)
        return await self._write(budget, may_call=False)

    async def _write(self, budget: Budget, *, may_call: bool) -> Reply:
        if not self._has_shrunk and (await self._model.traits()).context < budget.context:
            raise WindowShrank("context_full", "An earlier request showed a smaller window.")
        prompt, given = await budget.prompt(self._entries), self._turn.history.given
        usual_temperature = 0.0 if self._turn.findings else _TEMPERATURES[self._mode]
        prompt = replace(
            prompt,
            purpose="writing" if self._mode in WRITING_MODES else "answer",
            may_call=may_call,
            temperature=usual_temperature if given.temperature is None else given.temperature,
            max_tokens=given.max_tokens,
        )
        await self._check_model()
        with self._stream.replying() as replying:
            reply = await self._model.write(prompt, self._stream.say, self._stream.think)
        if not replying.cancel_called:
            return reply
        if self._entries[-1].text == OWN_WORDS:
            raise _no_answer()
        self._entries.append(Entry("user", OWN_WORDS))
        return await self._write(budget, may_call=may_call)

    async def _run(self, call: ToolCall, budget: Budget, *, sharing: int) -> ToolResult:
        """The calls that are still to run share the room that is left."""

        def with_result(text: str) -> list[Entry]:
            return [*self._entries, Entry("tool", text, call_id=call.id)]

        found = await self._call(call.name, call.arguments)
        result = await self._deliver(await self._select(found, budget, with_result, sharing))
        self._entries = with_result(result.text)
        return result

    def _end_if_fruitless(self, calls: Sequence[ToolCall], results: Sequence[ToolResult]) -> None:
        """A call that was only badly written goes back to the model, to be put right."""
        for call, result in zip(calls, results, strict=True):
            was_due = call.name == WEB_SEARCH and result.reason not in ("invalid_params", "query_too_long")
            if was_due and not self._turn.findings and (ending := fruitless_search(result)):
                raise ending

    async def _text_of(self, last_reply: Reply, budget: Budget) -> str:
        if not rewritten(clean_text(last_reply.text), ()).strip():
            raise _no_answer()
        if last_reply.cut_short:
            self._turn.warnings.append(CUTS[last_reply.stop])
        question, text = self._asked.prose, self._turn.text.strip()  # With what came before a tool call.
        if self._mode in WRITING_MODES:
            return unquoted(text, question)
        said = await asyncio.to_thread(without_citations, text, self._turn.next_number - 1)
        self._model.anticipate(budget.next_prompt(Exchange(question, said, attached=self._attached)))
        return text

    async def _check_model(self) -> None:
        """Before each request to the model. Raises if it has since been removed or changed."""
        check_still_chosen(self._choice, (await self._files.settled())[0])

    async def _call(self, tool: str, arguments: Arguments) -> Selector:
        if self._turn.offers(tool):
            call = tool_named(tool).describe(arguments)
            self._stream.emit("call", tool=call.tool, query=call.query, url=call.url)
        self._found.append(await self._calls.run(tool, arguments))
        return self._found[-1]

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
        if selection.truncated and not (selection.results or self._turn.findings):
            # With no source at all there would be no answer, so the first may take most of the answer's room.
            return await within(free + budget.spare_answer_tokens)
        return selection

    async def _deliver(self, selection: Selection) -> ToolResult:
        result = await self._calls.deliver(selection)
        if result.results:
            self._stream.emit("sources", sources=list(self._turn.sources))
        return result


def _no_answer() -> SidecarError:
    return SidecarError("model_failed", "The model wrote no answer.", "Try again, or use another model.")
