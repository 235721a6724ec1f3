"""Which addresses a model may reach, as pure functions."""

import socket
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from sidecar.net.addresses import AddressRange
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]

# Cloud metadata services that lie outside the link-local ranges.
_METADATA = frozenset(
    map(ip_address, ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd20:ce::254"))
)
_METADATA_NAMES = frozenset({"metadata", "metadata.google.internal", "metadata.goog", "instance-data"})
# The names that are set aside for private use, by RFCs 6761, 6762 and 8375 and by ICANN.
_PRIVATE_SUFFIXES = (
    ".localhost",
    ".local",
    ".home.arpa",
    ".internal",
    ".intranet",
    ".private",
    ".corp",
    ".home",
    ".lan",
)
_NAT64 = ip_network("64:ff9b::/96")
_THIS_NETWORK = ip_network("0.0.0.0/8")


async def dialable_addresses(
    host: str, *, sandbox: bool, resolve: Resolver, public_ranges: Sequence[AddressRange] = ()
) -> list[str]:
    """Dial these, and never the name again: a second look-up could give other ones."""
    addresses = list(dict.fromkeys(await resolve(host)))
    for address in addresses:
        _check_address(host, ip_address(address), sandbox, public_ranges)
    return addresses


def check_literal_host(host: str, *, sandbox: bool, public_ranges: Sequence[AddressRange] = ()) -> None:
    """Spares the user a pointless question. A name is not looked up before consent."""
    try:
        address = ip_address(host)
    except ValueError:
        return
    _check_address(host, address, sandbox, public_ranges)


def check_proxied_host(host: str, *, sandbox: bool, public_ranges: Sequence[AddressRange] = ()) -> None:
    """A proxy resolves names itself, so only what the host is called can be judged."""
    try:
        # Resolvers also take forms such as 2130706433 and 0x7f.1 for addresses.
        address = ip_address(host if ":" in host else socket.inet_aton(host))
    except OSError:
        if host in _METADATA_NAMES:
            raise _never_reachable(host) from None
        if sandbox and ("." not in host or host.endswith(_PRIVATE_SUFFIXES)):
            raise _private(host) from None
    else:
        _check_address(host, address, sandbox, public_ranges)


def _check_address(host: str, address: Address, sandbox: bool, public_ranges: Sequence[AddressRange]) -> None:
    address = _unwrapped(address)
    if address in _METADATA or address.is_link_local or _is_no_host(address):
        raise _never_reachable(host)
    is_public = address.is_global and not (address.version == 6 and address.is_site_local)
    if sandbox and not is_public and not any(address in each for each in public_ranges):
        raise _private(host)


def _never_reachable(host: str) -> SidecarError:
    return SidecarError(
        "not_permitted", f"{host} is a link-local, metadata or reserved address, which Sidecar never reads."
    )


def _private(host: str) -> SidecarError:
    return SidecarError(
        "not_permitted",
        f"{host} is on this machine or a private network, and the sandbox is on.",
        remedy=Remedy("turn_sandbox_off"),
    )


def _is_no_host(address: Address) -> bool:
    if address.is_loopback:
        return False
    return address.is_multicast or address.is_unspecified or address.is_reserved or address in _THIS_NETWORK


def _unwrapped(address: Address) -> Address:
    """Some IPv6 addresses lead to the IPv4 one that they carry."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or (address.teredo and address.teredo[1]) or address
