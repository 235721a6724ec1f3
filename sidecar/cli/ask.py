"""`sidecar ask`."""

import asyncio
import secrets
import shlex
from typing import Annotated

import typer

from sidecar.cli.answer import AnswerView
from sidecar.cli.frame import FAILED, Json, command, open_client, print_json
from sidecar.cli.terminal import choose, err, is_interactive
from sidecar.client.rpc import Client
from sidecar.protocol import methods
from sidecar.protocol.chat import SendParams
from sidecar.protocol.permissions import Choice, Question
from sidecar.protocol.sessions import GetSessionParams, Mode, Settings, UpdateSessionParams
from sidecar.text import clean_line

_CHOICES: dict[Choice, str] = {
    "once": "Yes, this once",
    "session": "Yes, for this chat",
    "always": "Yes, always",
    "deny": "No",
    "never": "No, and never ask again",
}


@command
async def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", show_default=False)],
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with this chat, or start one by this name.")
    ] = None,
    mode: Annotated[Mode | None, typer.Option(help="Left out: the chat's own mode, or else search.")] = None,
    read: Annotated[
        bool | None,
        typer.Option("--read/--no-read", help="Whether this chat opens the top results.", show_default=False),
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask the model, and get an answer with its sources."""
    session_id = secrets.token_hex(4) if session is None else session
    view = AnswerView()

    async def ask_permission(asked: Question) -> Choice:
        view.pause()
        return await _ask_permission(asked)

    async with open_client(ask=ask_permission if is_interactive() else None) as client:
        await _set_mode(client, session_id, mode)
        if read is not None:
            change = UpdateSessionParams(session_id=session_id, set=Settings(read="on" if read else "off"))
            await client.call(methods.SESSION_UPDATE, change)
        if not as_json:
            client.on(methods.CHAT_EVENT, view.follow)
        try:
            answer = await client.call(
                methods.CHAT_SEND, SendParams(session_id=session_id, text=" ".join(question))
            )
            await asyncio.sleep(0)  # Events that came with the reply are still queued.
        finally:
            view.pause()
    if as_json:
        print_json(answer)
    else:
        view.finish(answer)
    if answer.reason:
        raise typer.Exit(FAILED)
    if session is None and not as_json and is_interactive():
        err.print(f"To follow up: sidecar ask --session {shlex.quote(session_id)} ...", style="dim")


async def _set_mode(client: Client, session_id: str, mode: Mode | None) -> None:
    """A chat that has begun keeps its mode, unless another is asked for."""
    stored = await client.call(methods.SESSION_GET, GetSessionParams(session_id=session_id))
    if mode is None and stored.provisional and stored.settings.mode is None:
        mode = "search"
    if mode and mode != stored.settings.mode:
        change = UpdateSessionParams(session_id=session_id, set=Settings(mode=mode))
        await client.call(methods.SESSION_UPDATE, change)


async def _ask_permission(asked: Question) -> Choice:
    where = ", ".join(asked.origins) or "your folder"
    what = f"Read {asked.url}?" if asked.url else f'Send "{asked.query}" to {where}?'
    if asked.urls:
        what = "Open these results? A lasting answer covers the results of every search, at any site."
        for url in asked.urls:
            err.print(f"  {clean_line(url)}")
    options = [(_CHOICES.get(choice, choice), choice) for choice in asked.choices]
    return await choose(clean_line(what), options, default=None)
