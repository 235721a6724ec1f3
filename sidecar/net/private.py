"""Keeping an unencrypted request inside a private network."""

import socket
from collections.abc import Iterable
from ipaddress import ip_address, ip_network

import anyio

from sidecar.net.addresses import host_of
from sidecar.net.errors import CONNECT_SECONDS, NotSentError, connect_failure
from sidecar.net.message import Dial

# 100.64.0.0/10 is where VPNs such as Tailscale put their machines.
_PRIVATE = tuple(
    map(ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"))
)


def may_be_private(host: str) -> bool:
    """A name may be: where it leads is known only once it is looked up."""
    try:
        address = ip_address(host)
    except ValueError:
        return True
    return address.is_loopback or any(address in network for network in _PRIVATE)


async def private_dial(origin: str) -> Dial:
    """Connect to this address, and not to the name: a second look-up could give another."""
    try:
        found = await anyio.getaddrinfo(host_of(origin), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise connect_failure(error, origin, proxied=False) from None
    address = private_address(origin, (str(info[4][0]) for info in found))
    return Dial(address, CONNECT_SECONDS, skips_proxy=True)


def private_address(origin: str, addresses: Iterable[str]) -> str:
    """IPv4 is preferred, since a server that is told to listen on 0.0.0.0 has no IPv6."""
    if private := sorted(filter(may_be_private, addresses), key=lambda address: ":" in address):
        return private[0]
    raise NotSentError(
        "not_permitted",
        f"{origin} is not on a private network, so nothing was sent to it unencrypted.",
        "Use https. `allow_http` is for private networks alone.",
    )
