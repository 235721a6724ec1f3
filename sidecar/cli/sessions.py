"""`sidecar sessions`."""

from typing import Annotated

import msgspec
import typer

from sidecar.cli.frame import Json, command, group, open_client, passes_on, print_json, show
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
)
from sidecar.text import clean_line, clean_text

app = group("List, show and delete chats.")

SessionId = Annotated[str, typer.Argument(metavar="ID", show_default=False)]


@app.callback()
@command
async def list_sessions(context: typer.Context, as_json: Json = False) -> None:
    if passes_on(context, as_json):
        return
    async with open_client() as client:
        page = await client.call(methods.SESSION_LIST)
        sessions = page.sessions
        while page.next:
            page = await client.call(methods.SESSION_LIST, ListSessionsParams(cursor=page.next))
            sessions += page.sessions
    show(SessionList(sessions=sessions), as_json, _print_sessions)


@app.command("show")
@command
async def show_session(session_id: SessionId, as_json: Json = False) -> None:
    """Show a chat's settings and messages."""
    async with open_client() as client:
        session = await _stored(client, session_id)
        page = await client.call(methods.SESSION_HISTORY, HistoryParams(session_id=session_id))
        messages = page.messages
        while page.next:
            page = await client.call(
                methods.SESSION_HISTORY, HistoryParams(session_id=session_id, cursor=page.next)
            )
            messages = page.messages + messages
    if as_json:
        print_json(msgspec.to_builtins(session) | {"messages": messages})
        return
    settings = msgspec.to_builtins(session.effective)
    pairs = (f"{name} = {msgspec.json.encode(value).decode()}" for name, value in settings.items())
    out.print(clean_line(", ".join(pairs)), style="dim")
    for message in messages:
        _print_message(message)


@app.command()
@command
async def delete(session_id: SessionId, as_json: Json = False) -> None:
    """Erase a chat's settings, messages and grants."""
    async with open_client() as client:
        await _stored(client, session_id)
        session = await client.call(methods.SESSION_DELETE, SessionParams(session_id))
    show(session, as_json, lambda _: out.print("Deleted."))


async def _stored(client: Client, session_id: str) -> Session:
    session = await client.call(methods.SESSION_GET, GetSessionParams(session_id=session_id))
    if session.revision == 0:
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
    out.print(clean_text(message.text))
    if (receipt := message.receipt) is None:
        return
    for source in receipt.sources:
        out.print(clean_line(f"[{source.n}] {source.title} {source.url}"), style="dim")
    if receipt.searched:
        out.print(f"via Search ({', '.join(receipt.via)})", style="dim")
    for warning in receipt.warnings:
        out.print(clean_line(warning.message), style="yellow")
