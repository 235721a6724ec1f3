"""`sidecar ask`."""

import asyncio
import secrets
import shlex
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from sidecar.cli.answer import AnswerView
from sidecar.cli.attaching import attachments_from
from sidecar.cli.frame import FAILED, Json, command, open_client, print_json
from sidecar.cli.sessions import latest_chat
from sidecar.cli.terminal import choose, confirm, err, is_interactive, print_problem
from sidecar.client.rpc import Client
from sidecar.protocol import methods
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.chat import RetryParams, SendParams
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import ModelParams
from sidecar.protocol.permissions import Choice, Question
from sidecar.protocol.sessions import GetSessionParams, Mode, Session, Settings, UpdateSessionParams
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
    question: Annotated[list[str] | None, typer.Argument(metavar="QUESTION", show_default=False)] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option("--file", "-f", metavar="PATH", help="Attach this file. Piped input is attached too."),
    ] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Continue this chat, or start one with this ID.")
    ] = None,
    latest: Annotated[bool, typer.Option("--continue", "-c", help="Continue the latest chat.")] = False,
    retry: Annotated[
        bool,
        typer.Option("--retry", help="Retry the last message of --session, or of the latest chat."),
    ] = False,
    mode: Annotated[
        Mode | None, typer.Option(help="Default: the chat's mode; search for a new chat.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="ID", help="The saved model that this chat uses.")
    ] = None,
    engine: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use only this saved provider in this chat.")
    ] = None,
    read: Annotated[
        bool | None,
        typer.Option(
            "--read/--no-read", help="Read the top results, not just their snippets.", show_default=False
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask the model, and get an answer with its sources."""
    if retry and (question or file):
        raise SidecarError("invalid_params", "Give either a question or --retry.")
    if latest and session is not None:
        raise SidecarError("invalid_params", "Give either --continue or --session.")
    text, attachments = ("", []) if retry else await _message(" ".join(question or ()), file or [])
    view = AnswerView()

    async def ask_permission(asked: Question) -> Choice:
        view.pause()
        return await _ask_permission(asked)

    async with open_client(ask=ask_permission if is_interactive() else None) as client:
        is_new = session is None and not (latest or retry)
        if session is None:
            session = secrets.token_hex(4) if is_new else await latest_chat(client)
        choices = Settings(
            mode=mode,
            model=None if model is None else await _saved_model(client, model),
            provider=None if engine is None else await _saved_provider(client, engine),
            read=None if read is None else "on" if read else "off",
        )
        stored = await client.call(methods.SESSION_GET, GetSessionParams(session_id=session))
        if stored.deleted:
            await _agree_to_begin_again(may_begin=not (latest or retry))
        revision = await _choose(client, stored, choices, may_begin=not retry)
        if not as_json:
            client.on(methods.CHAT_EVENT, view.follow)
        try:
            answer = await (
                client.call(methods.CHAT_RETRY, RetryParams(session, revision))
                if retry
                else client.call(
                    methods.CHAT_SEND,
                    SendParams(
                        session_id=session, text=text, attachments=tuple(attachments), if_revision=revision
                    ),
                )
            )
            await asyncio.sleep(0)  # Events that came with the reply are still queued.
        except BaseException:
            view.abandon()
            raise
        view.pause()
    if as_json:
        print_json(answer)
    else:
        view.finish(answer)
        if answer.discarded:
            print_problem("The chat keeps its earlier answer.", None, label="note", style="yellow")
    if not as_json and is_interactive() and (is_new or answer.reason):
        hint = "To try again: sidecar ask --retry" if answer.reason else "To follow up: sidecar ask -c ..."
        err.print(f"{hint} (this chat is --session {shlex.quote(session)})", style="dim")
    if answer.reason:
        raise typer.Exit(FAILED)


async def _message(question: str, files: list[Path]) -> tuple[str, list[Attachment]]:
    attachments = await attachments_from(files)
    if not (question or attachments):
        raise SidecarError("invalid_params", "There is no question.", 'Try: sidecar ask "what is a quokka?"')
    return question or "Explain this.", attachments


async def _saved_model(client: Client, model_id: str) -> str:
    await client.call(methods.MODEL_STATUS, ModelParams(id=model_id))  # It refuses an unknown one.
    return model_id


async def _saved_provider(client: Client, name: str) -> str:
    saved = [provider.name for provider in (await client.call(methods.PROVIDER_LIST)).providers]
    if name not in saved:
        others = f", or use one of: {', '.join(saved)}" if saved else ""
        raise SidecarError(
            "not_found",
            f'There is no saved provider named "{clean_line(name, 200)}".',
            f"A chat can use only saved providers. Add it with `sidecar providers add`{others}.",
        )
    return name


async def _agree_to_begin_again(*, may_begin: bool) -> None:
    """A script may use a deleted chat's name again, but a person may be counting on its settings."""
    deleted = "That chat was deleted, and its settings with it."
    if may_begin and not is_interactive():
        print_problem(f"{deleted} This begins a new one.", None, label="note", style="yellow")
    elif not (may_begin and await confirm(f"{deleted} Begin a new one, which may search?", default=False)):
        raise SidecarError("not_found", deleted, "`sidecar sessions` lists the others.")


async def _choose(client: Client, stored: Session, choices: Settings, *, may_begin: bool) -> int:
    """Gives the revision that has the choices. A chat that has begun keeps its mode, unless told another."""
    if may_begin and stored.provisional and not (choices.mode or stored.settings.mode):
        choices = replace(choices, mode="search")
    if choices == Settings():
        return stored.revision
    change = UpdateSessionParams(session_id=stored.session_id, set=choices, if_revision=stored.revision)
    return (await client.call(methods.SESSION_UPDATE, change)).revision


async def _ask_permission(asked: Question) -> Choice:
    where = ", ".join(asked.origins) or "your folder"
    what = f"Read {asked.url}?" if asked.url else f'Send "{asked.query}" to {where}?'
    if asked.urls:
        what = "Open these results? If your choice is remembered, it applies to results from any site."
        for url in asked.urls:
            err.print(f"  {clean_line(url)}")
    if asked.warning:
        print_problem(asked.warning, None, label="careful", style="yellow")
    options = [(_CHOICES.get(choice, choice), choice) for choice in asked.choices]
    return await choose(clean_line(what), options, default=None)
