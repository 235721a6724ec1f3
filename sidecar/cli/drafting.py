"""Asking for one engine's details, and testing them, until they work or the user gives up."""

import os

from msgspec.structs import replace

from sidecar.cli.frame import absolute
from sidecar.cli.keys import ask_to_store, offer_file_store
from sidecar.cli.providers import SET_UP_SECONDS, print_probe, probe_with_progress
from sidecar.cli.terminal import ask_secret, ask_text, choose, confirm, err
from sidecar.client.rpc import Client
from sidecar.net.addresses import origin_of, with_scheme
from sidecar.paths import key_variable
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import ProbeParams, ProbeResult, ProviderInfo, VendorInfo
from sidecar.protocol.search import Draft

_USUAL_SEARXNG = "http://127.0.0.1:8888"


async def tested_draft(client: Client, name: str, vendor: VendorInfo, existing: ProviderInfo | None) -> Draft:
    draft = Draft(kind=vendor.kind, vendor=vendor.vendor)
    if existing:
        draft = replace(
            draft,
            base_url=existing.base_url,
            path=existing.path,
            exclude=existing.exclude,
            ca_file=existing.ca_file,
        )
    while True:
        draft = await _ask_place(draft, vendor)
        if "key" in vendor.needs:
            has_key = bool(existing and existing.available)
            draft = replace(draft, key=await _ask_key(client, name, vendor, has_key=has_key))
        probe = await _test(client, name, draft)
        # A certificate and a login are asked for only once a test has shown the need.
        if probe.stage == "tls" and await confirm(
            "Was it signed by a private certificate authority (CA)?", default=True
        ):
            ca_file = await ask_text("The CA's certificate file", draft.ca_file)
            draft = replace(draft, ca_file=absolute(ca_file))
            probe = await _test(client, name, draft)
        wants_login = vendor.kind == "self_hosted" and probe.reason in ("bad_key", "no_key")
        if wants_login and await confirm("Enter a login now?", default=True):
            draft = replace(draft, basic_auth=await ask_to_store(client, name, vendor.kind))
            probe = await _test(client, name, draft)
        if probe.ok or await _is_kept_anyway(probe):
            return draft
        if probe.stage == "config":  # It may be the certificate file that is wrong.
            draft = replace(draft, ca_file=existing.ca_file if existing else None)


def same_origin(url: str | None, other: str | None) -> bool:
    try:
        return origin_of(url or "") == origin_of(other or "")
    except ValueError:
        return False


async def _ask_place(draft: Draft, vendor: VendorInfo) -> Draft:
    if "path" in vendor.needs:
        return replace(draft, path=absolute(await ask_text("Folder", draft.path)))
    if "baseUrl" not in vendor.needs:
        return draft
    url = with_scheme(await ask_text("Address", draft.base_url or _USUAL_SEARXNG))
    if same_origin(url, draft.base_url):
        return replace(draft, base_url=url)
    return Draft(kind=draft.kind, base_url=url)  # A login typed for one server never goes to another.


async def _ask_key(client: Client, name: str, vendor: VendorInfo, *, has_key: bool) -> str | None:
    """None if the key that is there already is to serve."""
    if os.environ.get(variable := key_variable(name)):
        err.print(f"The key comes from {variable}.")
        return None
    await offer_file_store(client)
    err.print(f"Get a key at {vendor.help_url}")
    if has_key:
        return await ask_secret("Key, or Enter to keep the stored one") or None
    while not (key := await ask_secret("Key")):
        err.print("Paste the key, or press Ctrl-C to stop.")
    return key


async def _test(client: Client, name: str, draft: Draft) -> ProbeResult:
    if draft.kind == "api" and draft.key is None:  # A draft is not given the environment's key.
        draft = replace(draft, key=os.environ.get(key_variable(name)) or None)
    err.print(
        "Testing it..." if draft.kind == "folder" else "Testing it with one real search...", style="dim"
    )
    probe = await probe_with_progress(client, ProbeParams(name=name, draft=draft), SET_UP_SECONDS)
    print_probe(probe)
    return probe


async def _is_kept_anyway(probe: ProbeResult) -> bool:
    """False to try again. What a save would refuse cannot be kept."""
    can_save = probe.reason not in ("invalid_params", "forbidden_by_org")
    keep = [("Save it anyway", "save")] if can_save else []
    choice = await choose("What now?", [("Try again", "again"), *keep, ("Stop, and save nothing", "stop")])
    if choice == "stop":
        raise SidecarError("cancelled", "Nothing was saved.")
    return choice == "save"
