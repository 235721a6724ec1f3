"""`sidecar login` and `logout`. No option takes a key: it would show in the shell's history."""

import os
from typing import Annotated

import typer

from sidecar.cli.frame import Json, command, open_client, show
from sidecar.cli.terminal import ask_secret, confirm, is_interactive, out, print_problem
from sidecar.client.rpc import Client
from sidecar.paths import key_variable
from sidecar.protocol import methods
from sidecar.protocol.providers import ConfigureKeysParams, NameParams, SetKeyParams

Name = Annotated[str, typer.Argument(help="A provider, or the name of a credential.", show_default=False)]


@command
async def login(name: Name, as_json: Json = False) -> None:
    """Store a key, or a SearXNG's user:password. It is read from the keyboard or from a pipe."""
    async with open_client() as client:
        saved = {provider.name: provider for provider in (await client.call(methods.PROVIDER_LIST)).providers}
        if is_interactive():
            await offer_file_store(client)
        is_login = name in saved and saved[name].kind == "self_hosted"
        key = await ask_secret(f"user:password for {name}" if is_login else f"Key for {name}")
        result = await client.call(methods.KEY_SET, SetKeyParams(name=name, key=key))
    hint = f" To test it: sidecar providers test {name}" if name in saved else " No provider has that name."
    show(result, as_json, lambda _: out.print(f"Stored for {name}.{hint}"))
    _warn_of_variable(name)


@command
async def logout(name: Name, as_json: Json = False) -> None:
    """Erase a stored key."""
    async with open_client() as client:
        result = await client.call(methods.KEY_DELETE, NameParams(name))
    show(result, as_json, lambda _: out.print(f"No key is stored for {name} now."))
    _warn_of_variable(name)


async def offer_file_store(client: Client) -> None:
    status = await client.call(methods.KEY_STATUS)
    if status.ok or status.store == "file":
        return
    if await confirm(f"{status.message} Keep keys in a file that only you can read?", default=False):
        await client.call(methods.KEY_CONFIGURE, ConfigureKeysParams("file"))


def _warn_of_variable(name: str) -> None:
    if os.environ.get(variable := key_variable(name)):
        print_problem(
            f"{variable} is set, and is used in place of any stored key.", None, label="note", style="yellow"
        )
