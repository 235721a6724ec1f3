"""Origins and hosts, as pure functions."""

import ipaddress
from urllib.parse import urlsplit

AddressRange = ipaddress.IPv4Network | ipaddress.IPv6Network

_DEFAULT_PORTS = {"http": 80, "https": 443}


def ascii_host(host: str) -> str:
    """The one spelling of a host: lower case, in punycode, with no last dot. Raises ValueError."""
    host = host.lower().removesuffix(".")
    if ":" in host:
        return str(ipaddress.IPv6Address(host))
    if not host.isascii():
        import idna

        host = idna.encode(host, uts46=True).decode().removesuffix(".")
    if not all(label.replace("-", "").replace("_", "").isalnum() for label in host.split(".")):
        raise ValueError("it has no valid host name")
    return host


def host_of(url: str) -> str:
    return ascii_host(urlsplit(url).hostname or "")


def origin_of(url: str) -> str:
    """`scheme://host[:port]` of an http or https URL. Raises ValueError for anything else."""
    parts = urlsplit(url)
    if parts.scheme not in _DEFAULT_PORTS:
        raise ValueError("it does not start with https:// or http://")
    host = host_of(url)
    if ":" in host:
        host = f"[{host}]"
    port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def with_scheme(address: str) -> str:
    """An address as people type it, such as `127.0.0.1:8888`. Only one on this machine is taken for http."""
    if "://" in address:
        return address
    try:
        return f"{'http' if is_loopback(host_of(f'//{address}')) else 'https'}://{address}"
    except ValueError:
        return address  # Whoever checks it says what is wrong.


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_unencrypted(origin: str) -> bool:
    """Whether a request to it would leave this machine as plain text."""
    return origin.startswith("http:") and not is_loopback(host_of(origin))
