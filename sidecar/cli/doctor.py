"""`sidecar doctor`: every check at once, each with its fix."""

import asyncio
from typing import Literal

import msgspec
import typer
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from sidecar.cli.frame import FAILED, Json, command, open_client, print_json
from sidecar.cli.providers import INDEXING_GOES_ON
from sidecar.cli.terminal import err, print_folded
from sidecar.client.rpc import Client
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import ProbeParams
from sidecar.text import clean_line

State = Literal["running", "ok", "note", "failed"]

_STYLES: dict[State, str] = {"ok": "green", "note": "yellow", "failed": "bold red"}
_STORES = {"keyring": "kept in the keyring", "file": "kept in a file that only you can read"}


class Check(msgspec.Struct, omit_defaults=True):
    kind: Literal["daemon", "config", "keys", "provider"]
    state: State
    message: str
    fix: str | None = None
    provider: str | None = None

    def settle(self, state: State, message: str | None, fix: str | None = None) -> None:
        self.state, self.message, self.fix = state, message or "", fix


@command
async def doctor(as_json: Json = False) -> None:
    """Check the config, the keyring, the daemon and every provider."""
    err.print("Each provider is tested with one real search.", style="dim")
    checks: list[Check] = []
    async with open_client() as client:
        with Live(console=err, transient=True, get_renderable=lambda: _table(checks)):
            await _examine(client, checks)
    if as_json:
        print_json({"checks": checks})
    else:
        print_folded(_table(checks))
    if any(check.state == "failed" for check in checks):
        raise typer.Exit(FAILED)


async def _examine(client: Client, checks: list[Check]) -> None:
    """Fills in `checks` as the answers come."""
    status = await client.call(methods.DAEMON_STATUS)
    where = f"running, as process {status.pid}" if status.socket else "not running; it starts when needed"
    checks.append(Check("daemon", "ok", f"Sidecar {status.version}: {where}"))

    config = await client.call(methods.CONFIG_GET)
    for warning in config.warnings:
        state: State = "failed" if warning.code == "invalid_config" else "note"
        checks.append(Check("config", state, warning.message, warning.fix))
    if not config.warnings:
        checks.append(Check("config", "ok", config.path))
    if any(check.state == "failed" for check in checks):
        return

    checks.append(keys := Check("keys", "running", "waiting for the key store"))
    store, listing = await asyncio.gather(client.call(methods.KEY_STATUS), client.call(methods.PROVIDER_LIST))
    # A provider that needs the store fails by itself, so a missing one is only a note.
    keys.settle("ok" if store.ok else "note", store.message or _STORES[store.store], store.fix)
    if not listing.providers:
        checks.append(Check("provider", "failed", "None is configured.", "Run `sidecar setup`."))
    probes = [
        Check("provider", "running", entry.base_url or entry.path or "", provider=entry.name)
        for entry in listing.providers
    ]
    checks += probes
    await asyncio.gather(*(_probe(client, check) for check in probes))


async def _probe(client: Client, check: Check) -> None:
    try:
        probe = await client.call(methods.PROVIDER_TEST, ProbeParams(name=check.provider))
    except SidecarError as error:
        check.settle("failed", error.message, error.fix)
        return
    if probe.indexing or probe.skipped:
        check.settle("note", probe.message, INDEXING_GOES_ON if probe.indexing else None)
    elif probe.ok:
        check.settle("ok", f"{check.message} answered in {probe.ms} ms")
    else:
        check.settle("failed", f"At the {probe.stage} stage: {probe.message}", probe.fix)


def _table(checks: list[Check]) -> Table:
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, style="bold")
    table.add_column(overflow="fold")
    for check in list(checks):
        state = Spinner("dots") if check.state == "running" else Text(check.state, _STYLES[check.state])
        detail = Text(clean_line(check.message))
        if check.fix:
            detail.append(f"\n{clean_line(check.fix)}", "italic")
        table.add_row(state, Text(check.provider or check.kind), detail)
    return table
