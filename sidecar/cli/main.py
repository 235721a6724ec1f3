"""The table of commands."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from sidecar import __version__
from sidecar.cli import (
    ask,
    daemon,
    doctor,
    keys,
    mcp,
    model,
    permissions,
    providers,
    read,
    search,
    sessions,
    setup,
    tokens,
    ui,
)

app = typer.Typer(
    help="Web search for language models: your own engines, your consent, and a record of each search.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They print local variables, and those can hold a key.
)

app.command()(search.docs)
app.command()(search.search)
app.command()(read.read)
app.command()(ask.ask)
app.command()(ui.ui)
app.command()(setup.setup)
app.command()(doctor.doctor)
app.command()(keys.login)
app.command()(keys.logout)
app.command(short_help="Trust the `allow` rules of a workspace.")(permissions.trust)
app.command()(daemon.status)
app.command()(daemon.stop)
app.command()(daemon.serve)
app.command(short_help="Bridge stdio to the shared daemon, for editors.")(daemon.connect)
app.command(short_help="Run as an MCP server.")(mcp.mcp)
app.command()(daemon.schema)
app.add_typer(providers.app, name="providers")
app.add_typer(permissions.app, name="permissions")
app.add_typer(sessions.app, name="sessions")
app.add_typer(model.app, name="model")
app.add_typer(tokens.app, name="token")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"sidecar {__version__}")
        raise typer.Exit


@app.callback()
def prepare(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
    # Results come in every script, whatever the locale can show.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
