"""The `recency` and `site` arguments of a search, which can only narrow the chat's own filters."""

from contextlib import suppress
from typing import get_args
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from sidecar.net.addresses import ascii_host
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Domain, Filters, Recency
from sidecar.tools.base import Arguments, optional_argument

RECENCIES: tuple[Recency, ...] = get_args(Recency)


def asked_filters(arguments: Arguments) -> Filters | None:
    recency = optional_argument(arguments, "recency", Recency, f"one of {', '.join(RECENCIES)}")
    site = optional_argument(arguments, "site", str, "a domain")
    return (
        Filters(recency=recency, include_domains=(_domain(site),) if site else ())
        if recency or site
        else None
    )


def narrowed(own: Filters, asked: Filters) -> Filters:
    recency = min(filter(None, (own.recency, asked.recency)), key=RECENCIES.index, default=None)
    if not asked.include_domains:
        return replace(own, recency=recency)
    (site,) = asked.include_domains
    if not own.include_domains or any(_is_within(site, domain) for domain in own.include_domains):
        sites: tuple[str, ...] = (site,)
    else:
        sites = tuple(domain for domain in own.include_domains if _is_within(domain, site))
    if not sites or any(_is_within(site, domain) for domain in own.exclude_domains):
        raise SidecarError("invalid_params", f"This chat's filters exclude {site}.", "Leave `site` out.")
    return replace(own, recency=recency, include_domains=sites)


def _domain(site: str) -> str:
    """Models also write an address, or the `site:` operator."""
    site = site.strip().removeprefix("site:")
    with suppress(ValueError, msgspec.ValidationError):
        host = ascii_host(urlsplit(site if "//" in site else f"//{site}").hostname or "")
        return str(msgspec.convert(host, Domain))
    raise SidecarError("invalid_params", "`site` must be one domain.", "Write it like docs.python.org.")


def _is_within(host: str, domain: str) -> bool:
    return f".{host.lower()}".endswith(f".{domain.lower()}")
