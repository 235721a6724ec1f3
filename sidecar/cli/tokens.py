"""`sidecar token`."""

from typing import Annotated

import typer

from sidecar.cli.frame import Json, command, group, open_client, passes_on, show
from sidecar.cli.terminal import err, out, print_table
from sidecar.protocol import methods
from sidecar.protocol.tokens import NewToken, TokenList, TokenParams

app = group("Create, list and revoke tokens for the HTTP APIs.")

Name = Annotated[str, typer.Argument(help="The program that uses it, such as open-webui.")]


@app.callback()
def tokens(context: typer.Context, as_json: Json = False) -> None:
    if not passes_on(context, as_json):
        list_tokens(as_json=as_json)


@app.command("create")
@command
async def create(name: Name, as_json: Json = False) -> None:
    """Make a token, and print it once."""
    async with open_client() as client:
        show(await client.call(methods.TOKEN_CREATE, TokenParams(name=name)), as_json, _print_token)


@app.command("list")
@command
async def list_tokens(as_json: Json = False) -> None:
    """List the tokens by name."""
    async with open_client() as client:
        show(await client.call(methods.TOKEN_LIST), as_json, _print_list)


@app.command("revoke")
@command
async def revoke(name: Name, as_json: Json = False) -> None:
    """Revoke a token. It stops working immediately."""
    async with open_client() as client:
        left = await client.call(methods.TOKEN_REVOKE, TokenParams(name=name))
    show(left, as_json, lambda _: out.print("Revoked."))


def _print_token(new: NewToken) -> None:
    out.print(new.token)
    err.print("Copy it now: it is not shown again. `sidecar serve --http PORT` serves the APIs.", style="dim")


def _print_list(listing: TokenList) -> None:
    if listing.tokens:
        print_table(("Name", "Created"), ((each.name, each.created[:10]) for each in listing.tokens))
    else:
        out.print("There are no tokens. Make one with `sidecar token create NAME`.")
