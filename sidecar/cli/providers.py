"""`sidecar providers`."""

import asyncio
import math
import time
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from sidecar.cli.frame import FAILED, Json, absolute, command, group, open_client, passes_on, show
from sidecar.cli.keys import ask_to_store, warn_of_unerased_keys
from sidecar.cli.terminal import err, out, print_problem, print_table, waiting
from sidecar.client.rpc import Client
from sidecar.net.addresses import with_scheme
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import (
    ConfigureSearchParams,
    NameParams,
    ProbeParams,
    ProbeResult,
    ProviderInfo,
    ProviderList,
    SaveProviderParams,
    VendorInfo,
)
from sidecar.protocol.search import Strategy
from sidecar.text import clean_line

app = group("List, add, remove and test search providers.")

SET_UP_SECONDS = 20  # How long adding a folder waits for its index.
INDEXING_GOES_ON = "Indexing continues while Sidecar runs, and resumes with the next search."

_POLL_SECONDS = 1.0
_LOG_SECONDS = 10

Name = Annotated[str, typer.Argument(metavar="NAME", help="Your name for the provider.")]


@app.callback()
@command
async def list_providers(context: typer.Context, as_json: Json = False) -> None:
    if not passes_on(context, as_json):
        async with open_client() as client:
            show(await client.call(methods.PROVIDER_LIST), as_json, print_providers)


@app.command()
@command
async def add(
    name: Name,
    vendor: Annotated[
        str | None,
        typer.Option(metavar="V", help="brave, tavily, kagi, exa, jina or duckduckgo. Default: NAME."),
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="A SearXNG instance, or a proxy for the API.")
    ] = None,
    path: Annotated[Path | None, typer.Option(metavar="FOLDER", help="A folder of documents.")] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Files to skip, as a .gitignore pattern. Repeatable."),
    ] = None,
    ca_file: Annotated[Path | None, typer.Option(metavar="FILE", help="A private CA's certificate.")] = None,
    login: Annotated[bool, typer.Option("--login", help="Also ask for its key or user:password.")] = False,
    default: Annotated[bool, typer.Option("--default", help="Make it the default.")] = False,
    as_json: Json = False,
) -> None:
    """Add a provider, or change one."""
    params = SaveProviderParams(
        name=name,
        base_url=url and with_scheme(url),
        path=absolute(path) if path else None,
        exclude=tuple(filter(None, exclude)) if exclude else None,
        ca_file=absolute(ca_file) if ca_file else None,
        make_default=default,
    )
    async with open_client() as client:
        saved = {entry.name: entry for entry in (await client.call(methods.PROVIDER_LIST)).providers}
        vendors = (await client.call(methods.CONFIG_GET)).vendors
        params = _with_kind(params, vendor, saved.get(name), vendors)
        if login:
            secret = await ask_to_store(client, name, params.kind)
            params = (
                replace(params, key=secret) if params.kind == "api" else replace(params, basic_auth=secret)
            )
        listing = await client.call(methods.PROVIDER_SAVE, params)
        show(listing, as_json, print_providers)
        if name not in saved and not as_json:
            _warn_if_unused(name, listing)
        if params.kind == "folder" and not as_json:
            probe = await probe_with_progress(client, ProbeParams(name=name), SET_UP_SECONDS)
            if not probe.ok:
                print_problem(probe.message or "", probe.fix, label="note", style="yellow")
            _print_caveat(probe)


@app.command()
@command
async def remove(name: Name, as_json: Json = False) -> None:
    """Remove a provider, and erase its key."""
    async with open_client() as client:
        show(await client.call(methods.PROVIDER_REMOVE, NameParams(name)), as_json, print_providers)
        await warn_of_unerased_keys(client)


@app.command()
@command
async def default(
    name: Name,
    strategy: Annotated[Strategy | None, typer.Option(help="Also save this strategy.")] = None,
    as_json: Json = False,
) -> None:
    """Choose the default provider."""
    params = ConfigureSearchParams(default=name, strategy=strategy)
    async with open_client() as client:
        show(await client.call(methods.SEARCH_CONFIGURE, params), as_json, print_providers)


@app.command()
@command
async def test(
    name: Annotated[str | None, typer.Argument(metavar="NAME")] = None, as_json: Json = False
) -> None:
    """Test a provider, or the default one. This runs one real search, and waits for a folder's index."""
    async with open_client() as client:
        probe = await probe_with_progress(client, ProbeParams(name=name))
        if probe.vectors:
            await _wait_for_vectors(client, name)
            probe = await probe_with_progress(client, ProbeParams(name=name))
    show(probe, as_json, print_probe)
    if not probe.ok:
        raise typer.Exit(FAILED)


async def probe_with_progress(client: Client, params: ProbeParams, seconds: float = math.inf) -> ProbeResult:
    """Repeats a folder's test until its index is whole, or `seconds` are over. Each test waits a little."""
    end, doing = time.monotonic() + seconds, "Testing"
    while True:
        with waiting(doing):
            probe = await client.call(methods.PROVIDER_TEST, params)
        if not probe.indexing or probe.indexing.done == probe.indexing.total or time.monotonic() > end:
            return probe
        if doing != str(probe.indexing) and not err.is_interactive:
            err.print(str(probe.indexing), style="dim")
        doing = str(probe.indexing)


async def _wait_for_vectors(client: Client, name: str | None) -> None:
    told_at = -math.inf
    while True:
        listing = await client.call(methods.PROVIDER_LIST)
        entry = next((each for each in listing.providers if each.name == (name or listing.default)), None)
        if not (entry and entry.vectors):
            return
        if not err.is_interactive and time.monotonic() > told_at + _LOG_SECONDS:
            err.print(str(entry.vectors), style="dim")
            told_at = time.monotonic()
        with waiting(str(entry.vectors)):
            await asyncio.sleep(_POLL_SECONDS)


def print_probe(probe: ProbeResult) -> None:
    if probe.ok:
        out.print(f"It works ({probe.ms} ms).", style="green")
        _print_caveat(probe)
    else:
        print_problem(probe.message or "", probe.fix, label=f"failed at {probe.stage}")


def _print_caveat(probe: ProbeResult) -> None:
    if probe.indexing:
        err.print(f"{probe.indexing} {INDEXING_GOES_ON}", style="yellow")
    elif probe.vectors:
        err.print(f"{probe.vectors} It can be searched meanwhile.", style="dim")
    if probe.fix:  # The embedder's failure, with the other caveats.
        print_problem(probe.message or "", probe.fix, label="warning", style="yellow")
        return
    for files in probe.skipped or ():
        err.print(clean_line(str(files)), style="yellow")


def _warn_if_unused(name: str, listing: ProviderList) -> None:
    if listing.strategy == "single" and name != listing.default:
        why = f'under the strategy "single" they go to "{listing.default}"'
        fix = f"Run `sidecar providers default {name}`, and add `--strategy fallback` to keep the others too."
    elif listing.strategy != "single" and name not in listing.order:
        why, fix = "it is not in the order", "Add it to `order` under [search]."
    else:
        return
    message = f'Searches will not use "{name}" unless they name it: {why}.'
    print_problem(message, fix, label="note", style="yellow")


def _state_of(entry: ProviderInfo) -> str:
    if not entry.available:
        return f"{entry.message} {entry.fix or ''}"
    return str(entry.indexing or entry.vectors or ("no documents" if entry.files == 0 else "ready"))


def print_providers(listing: ProviderList) -> None:
    if not listing.providers:
        out.print("No provider is configured. Run `sidecar setup`.")
        return
    print_table(
        ["Name", "Engine", "Where", "State"],
        (
            [
                f"{entry.name} (default)" if entry.name == listing.default else entry.name,
                entry.vendor or ("folder" if entry.kind == "folder" else "searxng"),
                entry.base_url or entry.path or "",
                _state_of(entry),
            ]
            for entry in listing.providers
        ),
    )
    order = "" if listing.strategy == "single" else f", in the order {', '.join(listing.order)}"
    out.print(f"Strategy: {listing.strategy}{order}", style="dim")


def _with_kind(
    params: SaveProviderParams, vendor: str | None, saved: ProviderInfo | None, vendors: list[VendorInfo]
) -> SaveProviderParams:
    kinds = {info.vendor: info.kind for info in vendors if info.vendor}
    if vendor is None and saved is None and params.path is None and params.name in kinds:
        vendor = params.name
    if (vendor or params.name).lower() == "searxng" and saved is None and params.path is None:
        return replace(params, kind="self_hosted")
    if vendor is not None:
        return replace(params, kind=kinds.get(vendor.lower(), "api"), vendor=vendor.lower())
    if params.path is not None:
        return replace(params, kind="folder")
    if saved is not None and not (saved.kind == "folder" and params.base_url):
        return replace(params, kind=saved.kind)
    if params.base_url is not None:
        return replace(params, kind="self_hosted")
    raise SidecarError(
        "invalid_params",
        f'The kind of provider "{params.name}" is not known.',
        "Add --url, --vendor or --path.",
    )
