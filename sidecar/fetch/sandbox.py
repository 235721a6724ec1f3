"""Which addresses a model may reach, as pure functions."""

from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from sidecar.protocol.errors import SidecarError

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]

# Cloud metadata services that lie outside the link-local ranges.
_METADATA = frozenset(
    map(ip_address, ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd20:ce::254"))
)
_NAT64 = ip_network("64:ff9b::/96")
_THIS_NETWORK = ip_network("0.0.0.0/8")


async def dialable_addresses(host: str, *, sandbox: bool, resolve: Resolver) -> list[str]:
    """Dial these, and never the name again: a second look-up could give other ones."""
    addresses = list(dict.fromkeys(await resolve(host)))
    for address in addresses:
        check_address(host, ip_address(address), sandbox=sandbox)
    return addresses


def check_literal_host(host: str, *, sandbox: bool) -> None:
    """Spares the user a pointless question. A name is not looked up before consent."""
    try:
        address = ip_address(host)
    except ValueError:
        return
    check_address(host, address, sandbox=sandbox)


def check_address(host: str, address: Address, *, sandbox: bool) -> None:
    address = _unwrapped(address)
    if address in _METADATA or address.is_link_local or _is_no_host(address):
        raise SidecarError(
            "not_permitted",
            f"{host} is a link-local, metadata or reserved address, which a model may never reach.",
        )
    if sandbox and (not address.is_global or (address.version == 6 and address.is_site_local)):
        raise SidecarError(
            "not_permitted",
            f"{host} is on this machine or a private network, and the sandbox is on.",
            "To let this chat read such pages, turn its `sandbox` setting off.",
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
