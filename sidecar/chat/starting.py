"""What a turn starts from: the user's message, and the settings and tools that it freezes."""

import asyncio
import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.chat.attachments import Attached, Excerpts
from sidecar.chat.earlier import recall
from sidecar.config.snapshot import Config
from sidecar.permissions.toolset import resolve_tools
from sidecar.privacy.asked import split_pasted
from sidecar.privacy.query import query_about
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.chat import Message, TurnConfig, TurnStart
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import Settings
from sidecar.protocol.tools import TOOL_NAMES
from sidecar.sessions.records import SessionRecord, now, title_of
from sidecar.sessions.settings import effective_settings
from sidecar.sessions.turn import Given, Turn, must_search
from sidecar.tools.leaks import LeakCheck
from sidecar.tools.registry import offer

_CHARS_FOR_A_HOST = 24_000


def user_message(text: str, attachments: Sequence[Attachment]) -> Message:
    if not title_of(text):
        raise SidecarError("invalid_params", "The message is blank.", "Write something to send.")
    return Message(
        id=secrets.token_hex(12), role="user", created=now(), text=text, attachments=tuple(attachments)
    )


def turn_start(turn_id: str, session: SessionRecord, config: Config) -> TurnStart:
    settings = effective_settings(session.settings, config)
    offered = offer(resolve_tools(settings, config.user.file, session.loaded_tools))
    frozen = TurnConfig(
        settings=settings,
        tools=[tool.name for tool in offered.tools],
        deferred=[tool.name for tool in offered.deferred],
    )
    return TurnStart(
        turn_id=turn_id,
        config=frozen,
        tools=offered.tools,
        deferred=offered.deferred,
        must_search=must_search(frozen),
    )


def unstored_turn(text: str, settings: Settings, given: Given, config: Config) -> tuple[Turn, TurnStart]:
    if refusal := config.settings_refusal(settings):
        raise refusal
    session = SessionRecord(secrets.token_hex(12), settings=settings, loaded_tools=frozenset(TOOL_NAMES))
    start = turn_start(session.id, session, config)
    turn = Turn(None, start.turn_id, session, user_message(text, ()), start.config)
    turn.given = given
    return turn, start


async def start_for_host(turn: Turn, start: TurnStart, leaks: LeakCheck) -> TurnStart:
    """With the attachments worded for the host's model. Pasted text is in the message that it has already."""
    await leaks.catch_up()
    await recall(turn)
    first_number = turn.next_number
    start = replace(start, first_number=first_number)
    asked = split_pasted(turn.question.text, turn.question.attachments).for_searching()
    if not asked.attachments:
        return start

    def prepare() -> tuple[Excerpts, str]:
        excerpts = Attached(turn.question.attachments, asked.prose).within(_CHARS_FOR_A_HOST)
        return excerpts, query_about(asked.prose, asked.attachments)

    excerpts, query = await asyncio.to_thread(prepare)
    turn.add_sources(excerpts.results)
    turn.warnings += excerpts.warnings()
    await turn.save()
    return replace(
        start, attached=excerpts.text(first_number) or None, query=await leaks.scrubbed(query) or None
    )
