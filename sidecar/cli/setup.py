"""`sidecar setup`: a few questions, from nothing to a cited answer. It can be run again to change one."""

from msgspec.structs import asdict, replace

from sidecar.cli.drafting import same_origin, tested_draft
from sidecar.cli.frame import command, open_client
from sidecar.cli.terminal import (
    choose,
    confirm,
    is_interactive,
    out,
)
from sidecar.client.rpc import Client
from sidecar.protocol import methods
from sidecar.protocol.docs import DocsSettings
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import EVERY_SITE, SetPermissionParams
from sidecar.protocol.providers import (
    ConfigureSearchParams,
    ProviderInfo,
    ProviderList,
    SaveProviderParams,
    VendorInfo,
)
from sidecar.text import clean_line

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
    from sidecar.cli.pull_onnx import offer_embedder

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
        await _offer_reading(client)
        await _offer_packages(client)
        await offer_embedder(client)
        await offer_model(client)
        has_model = (await client.call(methods.MODEL_LIST)).default is not None
    out.print(f'Done. Try: sidecar {"ask" if has_model else "search"} "your question"')


async def add_engine(client: Client, existing: ProviderInfo | None = None) -> None:
    config = await client.call(methods.CONFIG_GET)
    before = await client.call(methods.PROVIDER_LIST)
    if not config.vendors:
        raise SidecarError("forbidden_by_org", "Your organisation allows no kind of provider.")
    same = [v for v in config.vendors if existing and (v.kind, v.vendor) == (existing.kind, existing.vendor)]
    options = [(f"{vendor.label} ({_NOTES[vendor.kind]})", vendor) for vendor in config.vendors]
    vendor = same[0] if same else await choose("Which engine should Sidecar ask?", options)
    name = existing.name if same and existing else _unused_name(vendor, before)
    draft = await tested_draft(client, name, vendor, existing if same else None)

    is_new = not same and bool(before.providers)
    make_default = is_new and await confirm(f"Make {name} the default?", default=before.default is None)
    params = SaveProviderParams(name=name, make_default=make_default, **asdict(draft))
    if (
        same
        and existing
        and draft.kind == "self_hosted"
        and not same_origin(draft.base_url, existing.base_url)
    ):
        params = replace(params, unset=("basicAuth", "caFile"))  # They belonged to the old address.
    after = await client.call(methods.PROVIDER_SAVE, params)
    out.print(clean_line(f'Saved as "{name}" in {config.path}.'))
    if is_new:
        await _offer_fallback(client, name, before, after)
    await _offer_grant(client, next(entry for entry in after.providers if entry.name == name))


def _unused_name(vendor: VendorInfo, listing: ProviderList) -> str:
    stem = vendor.vendor or vendor.label.lower()
    taken = {entry.name for entry in listing.providers}
    candidates = (stem if number == 1 else f"{stem}{number}" for number in range(1, len(taken) + 2))
    return next(name for name in candidates if name not in taken)


async def _offer_fallback(client: Client, name: str, before: ProviderList, after: ProviderList) -> None:
    """A scraper takes part only where it is named, so the order may have to be written out."""
    wanted = list(dict.fromkeys([*after.order, *before.order, name]))
    change = ConfigureSearchParams(order=None if wanted == after.order else wanted)
    if after.strategy == "single":
        if await confirm("When one engine fails or is slow, ask the next (fallback)?", default=True):
            await client.call(methods.SEARCH_CONFIGURE, replace(change, strategy="fallback"))
    elif change.order and await confirm(f"Should searches use {', '.join(wanted)}?", default=True):
        await client.call(methods.SEARCH_CONFIGURE, change)


async def _offer_grant(client: Client, provider: ProviderInfo) -> None:
    if provider.origin is None:
        return
    grants = (await client.call(methods.PERMISSION_LIST)).grants
    if any((g.action, g.origin, g.session_id) == ("web.search", provider.origin, None) for g in grants):
        return
    out.print(
        "Sidecar asks you before a model searches. Claude Desktop, some other MCP hosts and the HTTP APIs "
        "cannot show that question, so they can search only if you allow it here."
    )
    if await confirm(f"May models search at {provider.origin} without asking you first?", default=False):
        grant = SetPermissionParams(action="web.search", origin=provider.origin, state="granted")
        await client.call(methods.PERMISSION_SET, grant)


async def _offer_reading(client: Client) -> None:
    """A folder's files are read anyway, so this is only for those who search the web."""
    providers = (await client.call(methods.PROVIDER_LIST)).providers
    if not any(entry.origin for entry in providers):
        return
    reading = (await client.call(methods.CONFIG_GET)).read
    out.print(
        "An engine gives a line or two from each page. Answers are much better when Sidecar also opens the "
        "top three results, but those sites then see a visit from your address. You are asked each time, "
        "unless you allow it here."
    )
    if not await confirm("Read the top results after a search?", default=reading != "off"):
        if reading == "on":
            await client.call(methods.SEARCH_CONFIGURE, ConfigureSearchParams(read="auto"))
        return
    await client.call(methods.SEARCH_CONFIGURE, ConfigureSearchParams(read="on"))
    grants = (await client.call(methods.PERMISSION_LIST)).grants
    if any((g.action, g.origin, g.session_id) == ("web.read", EVERY_SITE, None) for g in grants):
        return
    if await confirm("May it open them without asking you first?", default=False):
        await client.call(methods.PERMISSION_SET, SetPermissionParams(action="web.read", state="granted"))


async def _offer_packages(client: Client) -> None:
    docs = (await client.call(methods.CONFIG_GET)).docs
    was_on = bool(docs and docs.packages)
    out.print(
        "A project's installed packages document the very versions that it uses. A model can search them "
        "without asking. What it finds goes to that model, private packages included, and to no engine."
    )
    if (is_on := await confirm("Let models search installed packages?", default=True)) != was_on:
        await client.call(methods.DOCS_CONFIGURE, DocsSettings(packages=is_on))
