"""Which proxy, if any, the environment names for an address."""

from urllib import request
from urllib.parse import urlsplit

from sidecar.net.addresses import host_of, is_loopback


def proxy_for(origin: str) -> str | None:
    """Loopback always goes direct: a proxy's loopback is another machine's."""
    if is_loopback(host_of(origin)):
        return None
    proxies = request.getproxies_environment()
    address = urlsplit(origin)
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or request.proxy_bypass_environment(address.netloc, proxies):  # type: ignore[attr-defined]
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
