"""`sidecar sessions`."""

import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated

import msgspec
import typer

from sidecar.cli.answer import print_receipt
from sidecar.cli.frame import Json, command, group, open_client, passes_on, print_json, show
from sidecar.cli.proof import marked_text
from sidecar.cli.terminal import out, print_table
from sidecar.client.rpc import Client
from sidecar.protocol import methods
from sidecar.protocol.chat import HistoryParams, Message
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.sessions import (
    GetSessionParams,
    ListSessionsParams,
    Session,
    SessionList,
    SessionParams,
    SessionSummary,
    UpdateSessionParams,
)
from sidecar.text import clean_line

app = group("List, search, show, export, rename, stop and delete chats.")

SessionId = Annotated[str, typer.Argument(metavar="ID", show_default=False)]


@app.callback()
@command
async def list_sessions(
    context: typer.Context,
    query: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Only chats whose title or a message has these.")
    ] = None,
    as_json: Json = False,
) -> None:
    if passes_on(context, as_json):
        return
    async with open_client() as client:
        sessions = [session async for session in _listed(client, query)]
    if query and not (sessions or as_json):
        out.print("No chat has those words.")
    else:
        show(SessionList(sessions=sessions), as_json, _print_sessions)


@app.command("show")
@command
async def show_session(
    session_id: SessionId,
    quotes: Annotated[
        bool, typer.Option("--quotes", help="Give every passage in full, with its link.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show a chat's settings and messages."""
    async with open_client() as client:
        session, messages = await _stored(client, session_id), await _messages(client, session_id)
    if as_json:
        print_json(msgspec.to_builtins(session) | {"messages": messages})
        return
    settings = msgspec.to_builtins(session.effective)
    pairs = (f"{name} = {msgspec.json.encode(value).decode()}" for name, value in settings.items())
    out.print(clean_line(", ".join(pairs)), style="dim")
    for message in messages:
        _print_message(message)
        print_receipt(message, in_full=quotes, notes=out)


@app.command()
@command
async def delete(session_id: SessionId, as_json: Json = False) -> None:
    """Erase a chat's settings, messages and grants."""
    async with open_client() as client:
        await _stored(client, session_id)
        session = await client.call(methods.SESSION_DELETE, SessionParams(session_id))
    show(session, as_json, lambda _: out.print("Deleted."))


@app.command()
@command
async def export(
    session_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Left out: the latest chat.")
    ] = None,
) -> None:
    """Print a chat as Markdown, with its sources."""
    from sidecar.export import as_markdown

    async with open_client() as client:
        session = await _stored(client, await latest_chat(client) if session_id is None else session_id)
        messages = await _messages(client, session.session_id)
    sys.stdout.buffer.write(as_markdown(session.title or session.session_id, messages).encode())
    sys.stdout.buffer.flush()


@app.command()
@command
async def rename(session_id: SessionId, title: list[str], as_json: Json = False) -> None:
    """Give a chat a title."""
    async with open_client() as client:
        revision = (await _stored(client, session_id)).revision
        change = UpdateSessionParams(session_id=session_id, title=" ".join(title), if_revision=revision)
        show(await client.call(methods.SESSION_UPDATE, change), as_json, lambda _: out.print("Renamed."))


@app.command()
@command
async def stop(session_id: SessionId, as_json: Json = False) -> None:
    """Stop a chat's answer, whichever client asked for it."""
    async with open_client() as client:
        was_answering = (await _stored(client, session_id)).answering
        session = await client.call(methods.CHAT_STOP, SessionParams(session_id))
    show(session, as_json, lambda _: out.print("Stopped." if was_answering else "It was not answering."))


async def latest_chat(client: Client) -> str:
    async with aclosing(_listed(client, None)) as sessions:
        async for session in sessions:
            if not session.provisional:
                return session.session_id
    raise SidecarError("not_found", "There is no chat yet.", 'Start one with `sidecar ask "QUESTION"`.')


async def _listed(client: Client, query: str | None) -> AsyncGenerator[SessionSummary, None]:
    cursor = None
    while True:
        page = await client.call(methods.SESSION_LIST, ListSessionsParams(cursor=cursor, query=query))
        for session in page.sessions:
            yield session
        if (cursor := page.next) is None:
            return


async def _messages(client: Client, session_id: str) -> list[Message]:
    messages: list[Message] = []
    cursor = None
    while True:
        page = await client.call(methods.SESSION_HISTORY, HistoryParams(session_id=session_id, cursor=cursor))
        messages = page.messages + messages
        if (cursor := page.next) is None:
            return messages


async def _stored(client: Client, session_id: str) -> Session:
    session = await client.call(methods.SESSION_GET, GetSessionParams(session_id=session_id))
    if session.revision == 0 or session.deleted:
        raise SidecarError(
            "not_found", f'There is no session "{session_id}".', "`sidecar sessions` lists them."
        )
    return session


def _print_sessions(listing: SessionList) -> None:
    if not listing.sessions:
        out.print("There are no sessions yet.")
        return
    rows = (
        [session.session_id, session.updated[:16].replace("T", " "), session.title or "(no messages)"]
        for session in listing.sessions
    )
    print_table(["ID", "Updated (UTC)", "Title"], rows)


def _print_message(message: Message) -> None:
    status = "" if message.status in (None, "answered") else f" ({message.status})"
    out.print(f"\n{message.role}{status}", style="bold")
    out.print(marked_text(message), soft_wrap=not out.is_terminal)
