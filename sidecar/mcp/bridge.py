"""MCP's two tool methods, answered by the daemon."""

import asyncio
import secrets
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from mcp import types

from sidecar.client.connecting import connect
from sidecar.client.rpc import Asker, Client
from sidecar.mcp import questions, tools
from sidecar.mcp.questions import Context
from sidecar.protocol import methods
from sidecar.protocol.chat import ChatEvent
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import EVERY_SITE, Choice, Question, SetPermissionParams
from sidecar.protocol.sessions import SessionParams
from sidecar.protocol.tools import CallToolParams, ToolList, ToolResult
from sidecar.text import clean_line


class Bridge:
    """Each request has a connection of its own to the shared daemon.

    So a question reaches the call that caused it, a cancelled call ends with its connection, and a daemon
    that has stopped is started again.
    """

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._session = SessionParams(session_id=f"mcp-{secrets.token_hex(16)}")
        self._has_session_grant = False

    async def list_tools(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        async def ask_daemon() -> ToolList:
            async with self._connect() as daemon:
                return await daemon.call(methods.TOOLS_LIST, self._session)

        return await tools.as_listing(ask_daemon())

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        tools.check_name(params.name)
        try:
            if not questions.shows_forms(context):
                return tools.as_result(await self._call(context, params, None))
            if context.protocol_version in types.version.MODERN_PROTOCOL_VERSIONS:
                return await self._call_in_rounds(context, params)
            return tools.as_result(
                await self._call(context, params, lambda q: questions.ask_during_call(context, q))
            )
        except SidecarError as error:
            return tools.as_failure(params.name, error)

    async def delete_session(self) -> None:
        """A grant is all that it can hold, and without one it was never stored."""
        if self._has_session_grant:
            async with connect() as daemon:
                await daemon.call(methods.SESSION_DELETE, self._session)

    async def _call_in_rounds(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        """Nothing waits between rounds. An answer counts if the daemon asks the very same question again."""
        answers = questions.answers_brought(params)
        for answered, choice in answers[-1:]:
            if choice == "never":
                await self._store_denial(answered)
            # The call is not repeated: with a grant made meanwhile, it would run against this answer.
            # A refusal to read is different, since the search's own results are still wanted.
            if choice in ("deny", "never") and answered.action != "web.read":
                raise SidecarError("not_permitted", "The user refused. Nothing was sent.")
        unanswered: Question | None = None

        async def ask(question: Question) -> Choice:
            nonlocal unanswered
            for answered, choice in answers:
                if questions.is_same_question(answered, question):
                    return choice or questions.no_answer()
            unanswered = question
            return "deny"

        result = await self._call(context, params, ask)
        if unanswered and (result.reason == "not_permitted" or unanswered.action == "web.read"):
            return questions.ask_between_calls(unanswered, answers)
        return tools.as_result(result)

    async def _call(
        self, context: Context, params: types.CallToolRequestParams, ask: Asker | None
    ) -> ToolResult:
        async def ask_and_note(question: Question) -> Choice:
            assert ask
            choice = await ask(question)
            self._has_session_grant |= choice == "session"
            return choice

        events = asyncio.Queue[ChatEvent]()

        async def report_reading() -> None:
            urls = (await events.get()).urls or ()
            await context.session.report_progress(1, message=clean_line(f"Opening {', '.join(urls)}"))

        call = CallToolParams(
            session_id=self._session.session_id, name=params.name, arguments=params.arguments or {}
        )
        async with self._connect(ask_and_note if ask else None) as daemon:
            daemon.on(methods.CHAT_EVENT, events.put_nowait)
            reporting = asyncio.create_task(report_reading())
            try:
                return await daemon.call(methods.TOOLS_CALL, call)
            finally:
                reporting.cancel()
                await asyncio.wait([reporting])

    async def _store_denial(self, question: Question) -> None:
        async with self._connect() as daemon:
            for origin in [EVERY_SITE] if question.action == "web.read" else question.origins:
                denial = SetPermissionParams(action=question.action, origin=origin, state="denied")
                await daemon.call(methods.PERMISSION_SET, denial)

    def _connect(self, ask: Asker | None = None) -> AbstractAsyncContextManager[Client]:
        return connect("shared", workspace=self._workspace, ask=ask)
