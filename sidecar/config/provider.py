"""A provider entry that has passed the validator, whether from the file or from a draft."""

import os
import re
from pathlib import Path

from msgspec import Struct

from sidecar.config.problem import Problem
from sidecar.config.schema import ProviderTable
from sidecar.config.shape import suggest
from sidecar.config.values import check_base_url, check_name, check_path
from sidecar.net.addresses import origin_of
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Kind
from sidecar.providers import VENDORS
from sidecar.providers.base import Vendor

_VENDORS = {(vendor.kind, vendor.name): vendor for vendor in VENDORS}
_KIND_OF_VENDOR = {vendor.name: vendor.kind for vendor in VENDORS if vendor.name}
_SHELL_PATH = re.compile(r"^(?:\.\.?|~|[A-Za-z]:)/|\\\w")

# Which kinds each key of an entry means something to.
KINDS_WITH: dict[str, tuple[Kind, ...]] = {
    "base_url": ("self_hosted", "api", "scrape"),
    "ca_file": ("self_hosted", "api", "scrape"),
    "credential": ("api",),
    "basic_auth": ("self_hosted",),
    "path": ("folder",),
    "exclude": ("folder",),
}


class Provider(Struct, frozen=True, kw_only=True, cache_hash=True):
    """`secret_name` names its key or, for SearXNG, its `user:password`. A folder has no origin."""

    name: str
    kind: Kind
    vendor_name: str | None = None
    base_url: str | None = None
    origin: str | None = None
    path: Path | None = None
    exclude: tuple[str, ...] = ()
    ca_file: Path | None = None
    secret_name: str | None = None

    @property
    def vendor(self) -> Vendor:
        return _VENDORS[self.kind, self.vendor_name]

    def missing_folder(self) -> SidecarError | None:
        if self.path is None or os.path.isdir(self.path):  # noqa: PTH112 (Path.is_dir can raise)
            return None
        return SidecarError(
            "invalid_config", f"{self.path} is not a folder.", remedy=Remedy("change_folder", self.name)
        )


def check_provider(name: str, table: ProviderTable, relative_to: Path | None) -> Provider:
    _check_vendor(table)
    for key, kinds in KINDS_WITH.items():
        if getattr(table, key) is not None and table.kind not in kinds:
            raise Problem(
                key, f'does not apply to kind "{table.kind}"', f"Remove it: it is for {_list(kinds)}."
            )
    if table.kind == "folder":
        if table.path is None:
            raise Problem("path", "is missing", "Name the folder to search.")
        path = check_path("path", table.path, relative_to)
        for pattern in (exclude := table.exclude or ()):
            _check_exclusion(pattern, path)
        return Provider(name=name, kind="folder", path=path, exclude=exclude)

    address = _VENDORS[table.kind, table.vendor].base_url if table.base_url is None else table.base_url
    if address is None:
        raise Problem(
            "base_url", "is missing", "Give your SearXNG's address, like https://searx.example.org."
        )
    base_url = check_search_url("base_url", address)
    secret_key = "credential" if table.kind == "api" else "basic_auth"
    secret_name = (table.credential or name) if table.kind == "api" else table.basic_auth
    return Provider(
        name=name,
        kind=table.kind,
        vendor_name=table.vendor,
        base_url=base_url,
        origin=origin_of(base_url),
        ca_file=None if table.ca_file is None else check_path("ca_file", table.ca_file, relative_to),
        secret_name=None if secret_name is None else check_name(secret_key, secret_name),
    )


def is_pattern(line: str) -> bool:
    """Whether it is a valid line of a .gitignore."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _check_exclusion(pattern: str, folder: Path) -> None:
    """A path as a shell takes it is a valid pattern, but would match nothing, and so leave nothing out."""
    written = pattern.removeprefix("!")
    # At the root of a file system, such as /docs, "/docs/old" can also mean the subfolder docs/old.
    is_full_path = len(folder.parts) > 2 and written.startswith(f"{folder.as_posix()}/")
    if is_full_path or _SHELL_PATH.search(written):
        raise Problem(
            "exclude",
            "has a path that would match nothing",
            'Write it from inside the folder, with forward slashes and no "./", like "drafts/old/".',
        )
    if not is_pattern(pattern):
        raise Problem("exclude", "has an invalid pattern", 'Write each as in a .gitignore, like "drafts/".')


def check_search_url(key: str, url: str) -> str:
    """People paste the address of a results page, so `/search?q=...` is taken off."""
    base_url = check_base_url(key, url)
    return base_url if base_url == origin_of(base_url) else base_url.removesuffix("/search")


def _check_vendor(table: ProviderTable) -> None:
    kind, vendor = table.kind, table.vendor
    names = [name for name, its_kind in _KIND_OF_VENDOR.items() if its_kind == kind]
    if vendor in names or (vendor is None and not names):
        return
    if vendor is None:
        raise Problem("provider", "is missing", f"Add it. Use one of: {', '.join(names)}.")
    if its_kind := _KIND_OF_VENDOR.get(vendor):
        raise Problem(
            "provider", f'is "{vendor}", which belongs to kind "{its_kind}"', f'Set kind = "{its_kind}".'
        )
    if not names:
        raise Problem("provider", f'does not apply to kind "{kind}"', "Remove it.")
    if vendor.lower() in ("searxng", "searx"):
        raise Problem(
            "provider", 'is SearXNG, which is kind "self_hosted"', "Set that kind, and no provider."
        )
    raise Problem("provider", "is not one that Sidecar knows", suggest(vendor.lower(), names))


def _list(kinds: tuple[Kind, ...]) -> str:
    return "kind " + " or ".join(f'"{kind}"' for kind in kinds)
