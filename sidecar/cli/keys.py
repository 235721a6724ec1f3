"""`sidecar login` and `logout`. No option takes a key: it would show in the shell's history."""

import os
from typing import Annotated

import typer

from sidecar.cli.frame import Json, command, open_client, show
from sidecar.cli.terminal import ask_secret, confirm, is_interactive, out, print_problem
from sidecar.client.rpc import Client
from sidecar.paths import key_variable
from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import ConfigureKeysParams, NameParams, SaveProviderParams, SetKeyParams
from sidecar.protocol.search import Kind

Name = Annotated[str, typer.Argument(metavar="NAME", help="A provider, or the name of a credential.")]


@command
async def login(name: Name, as_json: Json = False) -> None:
    """Store an API key, or a SearXNG login (user:password). Type it, or pipe it in."""
    async with open_client() as client:
        saved = {provider.name: provider for provider in (await client.call(methods.PROVIDER_LIST)).providers}
        kind = saved[name].kind if name in saved else "api"
        secret = await ask_to_store(client, name, kind)
        if kind == "self_hosted":  # A save also turns basic auth on, if the entry has none yet.
            await client.call(methods.PROVIDER_SAVE, SaveProviderParams(name=name, basic_auth=secret))
        else:
            await client.call(methods.KEY_SET, SetKeyParams(name=name, key=secret))
    hint = f" To test it: sidecar providers test {name}" if name in saved else " No provider has that name."
    show(Empty(), as_json, lambda _: out.print(f"Stored for {name}.{hint}"))
    _warn_of_variable(name)


@command
async def logout(name: Name, as_json: Json = False) -> None:
    """Erase a stored key."""
    async with open_client() as client:
        result = await client.call(methods.KEY_DELETE, NameParams(name))
        may_remain = await warn_of_unerased_keys(client)
    show(result, as_json, lambda _: None if may_remain else out.print(f"No key is stored for {name} now."))
    _warn_of_variable(name)


async def ask_to_store(client: Client, name: str, kind: Kind | None) -> str:
    """The secret for a provider of this kind, asked for only once there is a place to keep it."""
    if kind not in ("api", "self_hosted"):
        raise SidecarError("invalid_params", f'"{name}" uses no key.')
    if is_interactive():
        await offer_file_store(client)
    return await ask_secret(f"user:password for {name}" if kind == "self_hosted" else f"Key for {name}")


async def offer_file_store(client: Client) -> None:
    """Raises if the keyring does not answer and the file is declined."""
    status = await client.call(methods.KEY_STATUS)
    if status.ok or status.store == "file":
        return
    if not await confirm(f"{status.message} Keep keys in a file that only you can read?", default=False):
        raise SidecarError("keyring_unavailable", "There is nowhere to keep a key.", status.fix)
    await client.call(methods.KEY_CONFIGURE, ConfigureKeysParams("file"))


async def warn_of_unerased_keys(client: Client) -> bool:
    warnings = (await client.call(methods.CONFIG_GET)).warnings
    for warning in (unerased := [each for each in warnings if each.code == "key_not_erased"]):
        print_problem(warning.message, warning.fix, label="warning", style="yellow")
    return bool(unerased)


def _warn_of_variable(name: str) -> None:
    if os.environ.get(variable := key_variable(name)):
        print_problem(
            f"{variable} is set, and is used in place of any stored key.", None, label="note", style="yellow"
        )
