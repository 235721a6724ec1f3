"""A model's call from start to end: record it, run it, number what the model is given, and word that."""

import asyncio

from msgspec.structs import replace

from sidecar.chat.selection import Selection, Selector
from sidecar.chat.wording import defuse, unknown_arguments_text
from sidecar.permissions.rights import RightsCheck
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import ToolResult
from sidecar.sessions.turn import Turn
from sidecar.text import shorten
from sidecar.tools.base import Arguments, Failure, Findings, Invocation, ModelTool, SearchFindings, Services
from sidecar.tools.leaks import LeakCheck
from sidecar.tools.registry import tool_named


class Calls:
    """The calls of one request, in a turn or outside any."""

    def __init__(self, services: Services, caller: Caller, session_id: str, turn: Turn | None) -> None:
        self._services = services
        self._caller = caller
        self._turn = turn
        self._rights = RightsCheck(services.files, services.sessions, caller.workspace, session_id, turn)
        self.leaks = LeakCheck(services.sessions.database, turn, caller.workspace)

    async def run(self, name: str, arguments: Arguments) -> Selector:
        """A refusal or a failure is among the findings. Only a broken config file or database raises."""
        tool = tool_named(name)
        findings = await self._recorded(tool, arguments)
        known = list(tool.schema.input_schema["properties"])
        unknown = [argument for argument in arguments if argument not in known]
        is_missing = isinstance(findings, Failure) and findings.error.reason == "tool_unavailable"
        remark = unknown_arguments_text(unknown, known) if unknown and not is_missing else ""
        note = defuse(f"\n{findings.note}") if isinstance(findings, SearchFindings) and findings.note else ""
        return Selector(findings, note + remark)

    async def run_for_host(self, name: str, arguments: Arguments, max_chars: int) -> ToolResult:
        result = await self.deliver(await select(await self.run(name, arguments), max_chars))
        if len(result.text) > max_chars:  # Only Sidecar's own words: a frame is never cut open.
            return replace(result, text=shorten(result.text, max_chars), truncated=True)
        return result

    async def deliver(self, selection: Selection) -> ToolResult:
        """Numbering and wording do not wait in between, so that calls side by side share one numbering."""
        result = selection.as_result(self._turn.next_number if self._turn else 1)
        if self._turn and selection.results:
            self._turn.add_sources(selection.results)
            await self._turn.save()
        return result

    async def _recorded(self, tool: ModelTool, arguments: Arguments) -> Findings:
        turn = self._turn
        call = tool.describe(arguments)
        index = await turn.open_call(call) if turn else 0

        async def record(sending: Call) -> None:
            if turn:
                await turn.update_call(index, replace(sending, reason="cancelled"))

        async def attempt() -> Findings:
            try:
                return await tool.run(
                    Invocation(self._caller, arguments, self._rights, self._services, record, self.leaks)
                )
            except SidecarError as error:
                if error.reason in ("invalid_config", "storage") and not error.outcomes:
                    raise
                return tool.failure(error)

        if turn is None:
            return await attempt()
        try:
            with turn.working():
                findings = await attempt()
        except SidecarError as error:
            await turn.update_call(index, replace(turn.calls[index], reason=error.reason))
            if error.reason != "cancelled":
                raise
            return tool.failure(error)
        await turn.update_call(index, _ended(call, findings))
        return findings


async def select(selector: Selector, chars: int, usual_chars: int | None = None) -> Selection:
    if selector.is_slow:
        return await asyncio.to_thread(selector.within, chars, usual_chars)
    return selector.within(chars, usual_chars)


def _ended(call: Call, findings: Findings) -> Call:
    match findings:
        case Failure(error=error):
            return replace(call, reason=error.reason, message=error.message, outcomes=error.outcomes)
        case SearchFindings(outcomes=outcomes, opened=opened):
            return replace(call, outcomes=outcomes, pages=list(opened) or None)
    return call
