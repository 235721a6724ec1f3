"""`sidecar setup`: a few questions, from nothing to a tested engine. It can be run again to change one."""

from msgspec.structs import asdict, replace

from sidecar.cli.frame import absolute, command, open_client
from sidecar.cli.keys import offer_file_store
from sidecar.cli.providers import print_probe
from sidecar.cli.terminal import (
    ask_secret,
    ask_text,
    choose,
    confirm,
    err,
    is_interactive,
    out,
)
from sidecar.client.rpc import Client
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import SetPermissionParams
from sidecar.protocol.providers import (
    ConfigureSearchParams,
    ProbeParams,
    ProbeResult,
    ProviderInfo,
    ProviderList,
    SaveProviderParams,
    VendorInfo,
)
from sidecar.protocol.search import Draft

_NOTES = {
    "self_hosted": "an instance of your own",
    "api": "needs a key",
    "scrape": "no key, but it may block you",
    "folder": "offline documents",
}


@command
async def setup() -> None:
    """Choose a search engine and a model, and test them."""
    from sidecar.cli.model import offer_model

    if not is_interactive():
        raise SidecarError(
            "invalid_params",
            "Set-up asks questions, so it needs a terminal.",
            "In a script, use `sidecar providers add` and `sidecar login`.",
        )
    async with open_client() as client:
        saved = (await client.call(methods.PROVIDER_LIST)).providers
        options: list[tuple[str, ProviderInfo | bool]] = [
            ("Add an engine", True),
            *((f"Change {entry.name} ({entry.base_url or entry.path})", entry) for entry in saved),
            ("Leave the engines as they are", False),
        ]
        if choice := await choose("What would you like to do?", options) if saved else True:
            await add_engine(client, choice if isinstance(choice, ProviderInfo) else None)
        await offer_model(client)
    out.print('Done. Try: sidecar search "your question"')


async def add_engine(client: Client, existing: ProviderInfo | None = None) -> None:
    config = await client.call(methods.CONFIG_GET)
    before = await client.call(methods.PROVIDER_LIST)
    if not config.vendors:
        raise SidecarError("forbidden_by_org", "Your organisation allows no kind of provider.")
    same = [v for v in config.vendors if existing and (v.kind, v.vendor) == (existing.kind, existing.vendor)]
    options = [(f"{vendor.label} ({_NOTES[vendor.kind]})", vendor) for vendor in config.vendors]
    vendor = same[0] if same else await choose("Which engine should Sidecar ask?", options)
    name = existing.name if same and existing else _unused_name(vendor, before)
    draft = await _tested_draft(client, name, vendor, existing if same else None)

    is_new = not same and bool(before.providers)
    make_default = is_new and await confirm(
        f"Make {name} the default, in place of {before.default}?", default=False
    )
    after = await client.call(
        methods.PROVIDER_SAVE, SaveProviderParams(name=name, make_default=make_default, **asdict(draft))
    )
    out.print(f'Saved as "{name}" in {config.path}.')
    if is_new:
        await _offer_fallback(client, name, after)
    await _offer_grant(client, next(entry for entry in after.providers if entry.name == name))


async def _tested_draft(
    client: Client, name: str, vendor: VendorInfo, existing: ProviderInfo | None
) -> Draft:
    draft = Draft(kind=vendor.kind, vendor=vendor.vendor)
    if existing:
        draft = replace(draft, base_url=existing.base_url, path=existing.path, ca_file=existing.ca_file)
    probe = None
    while True:
        draft = await _ask_details(
            client, draft, vendor, probe, has_key=bool(existing and existing.available)
        )
        err.print("Testing it, which spends one search...", style="dim")
        probe = await client.call(methods.PROVIDER_TEST, ProbeParams(name=name, draft=draft))
        print_probe(probe)
        if probe.ok:
            return draft
        options = [("Try again", "again"), ("Save it anyway", "save"), ("Stop, and save nothing", "stop")]
        match await choose("What now?", options):
            case "save":
                return draft
            case "stop":
                raise SidecarError("cancelled", "Nothing was saved.")


async def _ask_details(
    client: Client, draft: Draft, vendor: VendorInfo, failed: ProbeResult | None, *, has_key: bool
) -> Draft:
    """A certificate and a login are asked for only once a test has shown the need."""
    if "path" in vendor.needs:
        draft = replace(draft, path=absolute(await ask_text("Folder", draft.path)))
    if "baseUrl" in vendor.needs:
        draft = replace(
            draft, base_url=await ask_text("Address (such as http://127.0.0.1:8888)", draft.base_url)
        )
    if failed and failed.stage == "tls" and await confirm("Did a private authority sign it?", default=True):
        draft = replace(
            draft, ca_file=absolute(await ask_text("That authority's certificate file", draft.ca_file))
        )
    if failed and failed.reason in ("bad_key", "no_key") and vendor.kind == "self_hosted":
        await offer_file_store(client)
        draft = replace(draft, basic_auth=await ask_secret("user:password"))
    if "key" in vendor.needs:
        await offer_file_store(client)
        err.print(f"Keys come from {vendor.help_url}")
        key = await ask_secret("Key, or Enter to keep the stored one" if has_key else "Key")
        draft = replace(draft, key=key or None)
    return draft


def _unused_name(vendor: VendorInfo, listing: ProviderList) -> str:
    stem = vendor.vendor or vendor.label.lower()
    taken = {entry.name for entry in listing.providers}
    candidates = (stem if number == 1 else f"{stem}{number}" for number in range(1, len(taken) + 2))
    return next(name for name in candidates if name not in taken)


async def _offer_fallback(client: Client, name: str, listing: ProviderList) -> None:
    if listing.strategy == "single":
        if not await confirm("When one engine fails or is slow, ask the next (fallback)?", default=True):
            return
        await client.call(methods.SEARCH_CONFIGURE, ConfigureSearchParams(strategy="fallback"))
    elif name not in listing.order and not await confirm(
        f"Should {name} take part in searches?", default=True
    ):
        return
    if name not in listing.order:
        await client.call(methods.SEARCH_CONFIGURE, ConfigureSearchParams(order=[*listing.order, name]))


async def _offer_grant(client: Client, provider: ProviderInfo) -> None:
    if provider.origin is None:
        return
    grants = (await client.call(methods.PERMISSION_LIST)).grants
    if any((g.action, g.origin, g.session_id) == ("web.search", provider.origin, None) for g in grants):
        return
    if await confirm(f"May models search at {provider.origin} without asking you first?", default=False):
        grant = SetPermissionParams(action="web.search", origin=provider.origin, state="granted")
        await client.call(methods.PERMISSION_SET, grant)
