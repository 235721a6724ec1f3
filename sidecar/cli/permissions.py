"""`sidecar permissions` and `sidecar trust`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sidecar.cli.frame import Json, absolute, command, group, open_client, passes_on, show
from sidecar.cli.terminal import out, print_table
from sidecar.client.rpc import Client
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import EVERY_SITE, Action, PermissionList, SetPermissionParams, TrustParams
from sidecar.text import clean_line

app = group("List and change what models may reach.")

What = Annotated[Action, typer.Argument(metavar="ACTION")]
Where = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[ORIGIN]...",
        help="Origins such as https://example.org, or provider names. For web.read, omit it for all sites.",
        show_default=False,
    ),
]
SessionId = Annotated[str | None, typer.Option("--session", metavar="ID", help="Only for this session.")]


@app.callback()
@command
async def list_permissions(context: typer.Context, as_json: Json = False) -> None:
    if not passes_on(context, as_json):
        async with open_client() as client:
            show(await client.call(methods.PERMISSION_LIST), as_json, _print_permissions)


@app.command()
@command
async def allow(
    action: What, origins: Where = None, session: SessionId = None, as_json: Json = False
) -> None:
    """Let models reach these origins without asking."""
    await _set(action, origins, "granted", session, as_json)


@app.command()
@command
async def deny(action: What, origins: Where = None, session: SessionId = None, as_json: Json = False) -> None:
    """Refuse these origins without asking."""
    await _set(action, origins, "denied", session, as_json)


@app.command()
@command
async def reset(
    action: What, origins: Where = None, session: SessionId = None, as_json: Json = False
) -> None:
    """Forget the grants and denials of these origins, in every session unless one is named."""
    async with open_client() as client:
        listing = await client.call(methods.PERMISSION_LIST)
        stored_in = [None, *dict.fromkeys(grant.session_id for grant in listing.grants if grant.session_id)]
        for origin in await _origins(client, action, origins):
            for session_id in [session] if session else stored_in:
                params = SetPermissionParams(action=action, origin=origin, state="ask", session_id=session_id)
                listing = await client.call(methods.PERMISSION_SET, params)
    show(listing, as_json, _print_permissions)


@command
async def trust(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A workspace's root.")],
    revoke: Annotated[bool, typer.Option("--revoke", help="Stop trusting it.")] = False,
    as_json: Json = False,
) -> None:
    """Trust a workspace, so that the `allow` rules in its .sidecar.toml apply."""
    params = TrustParams(path=absolute(folder), trusted=not revoke)
    async with open_client() as client:
        listing = await client.call(methods.WORKSPACE_TRUST, params)
    words = f"{clean_line(params.path)} is {'not ' if revoke else ''}trusted."
    show(listing, as_json, lambda _: out.print(words))


async def _set(
    action: Action,
    names: list[str] | None,
    state: Literal["granted", "denied"],
    session: str | None,
    as_json: bool,
) -> None:
    async with open_client() as client:
        for origin in await _origins(client, action, names):
            params = SetPermissionParams(action=action, origin=origin, state=state, session_id=session)
            listing = await client.call(methods.PERMISSION_SET, params)
    show(listing, as_json, _print_permissions)


async def _origins(client: Client, action: Action, names: list[str] | None) -> list[str]:
    """All are known before any is set, so a misspelt name changes nothing."""
    if action == "web.read" and names in (None, [], [EVERY_SITE]):
        return [EVERY_SITE]
    if not names:
        raise SidecarError(
            "invalid_params", f"{action} needs an origin.", "Write one like https://example.org."
        )
    if all("://" in name for name in names):
        return names
    saved = {entry.name: entry.origin for entry in (await client.call(methods.PROVIDER_LIST)).providers}
    for name in names:
        if "://" not in name and not saved.get(name):
            raise SidecarError(
                "invalid_params",
                f'"{name}" is neither an origin nor the name of a web provider.',
                "Write an origin like https://example.org.",
            )
    return [saved.get(name) or name for name in names]


def _print_permissions(listing: PermissionList) -> None:
    rows = [
        [
            grant.action,
            "every site" if grant.origin == EVERY_SITE else grant.origin,
            grant.state,
            f"session {grant.session_id}" if grant.session_id else "you",
        ]
        for grant in listing.grants
    ] + [
        [
            rule.action,
            rule.host or "any host",
            f"{rule.decision} (ignored: not trusted)" if rule.ignored else rule.decision,
            f"{rule.file} file",
        ]
        for rule in listing.rules
    ]
    if rows:
        print_table(["Action", "Where", "State", "From"], rows)
    else:
        out.print("There are no grants and no rules, so you are asked before a model reaches anything.")
