"""Which Host and Origin headers a request may have. These checks keep other web sites out."""

from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from aiohttp import web

from sidecar.net.addresses import origin_of
from sidecar.protocol.errors import SidecarError

LOOPBACK = "127.0.0.1"

# Docker's and Podman's names for their host. No web site can have a name under .internal.
_FROM_CONTAINERS = ("host.docker.internal", "host.containers.internal")


class Origins:
    def __init__(self, port: int, allowed: Iterable[str]) -> None:
        def hosts(*names: str) -> set[str]:
            return {f"{name}:{port}".removesuffix(":80") for name in names}

        self._port = port
        self._hosts = hosts(LOOPBACK, "localhost")
        self._api_hosts = self._hosts | hosts(*_FROM_CONTAINERS)
        self._origins = {*allowed, *(f"http://{host}" for host in self._hosts)}

    def refusal(self, request: web.BaseRequest, *, is_api: bool) -> SidecarError | None:
        hosts = request.headers.getall("Host", [])
        # A foreign site can point its own name at loopback, but a browser then sends that name.
        if len(hosts) != 1 or hosts[0].lower() not in (self._api_hosts if is_api else self._hosts):
            fix = f"Use http://{LOOPBACK}:{self._port}/."
            return SidecarError("not_permitted", "The Host header names another server.", fix)
        if not self._origins.issuperset(request.headers.getall("Origin", [])):
            return SidecarError(
                "not_permitted",
                "This origin may not call Sidecar.",
                "Add it with `sidecar serve --allow-origin URL`.",
            )
        return None


def cross_origin_headers(request: web.BaseRequest) -> dict[str, str]:
    """What lets a page read an API's reply. Its origin must have passed `Origins.refusal`."""
    if "Origin" not in request.headers:
        return {}
    return {
        "Access-Control-Allow-Origin": request.headers["Origin"],
        "Access-Control-Allow-Headers": request.headers.get("Access-Control-Request-Headers", ""),
        "Vary": "Origin",
    }


def as_origin(url: str) -> str:
    """As a browser would send it. An extension's page has a scheme of its own."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https"):
            return origin_of(url)
        if parts.scheme and parts.hostname and "*" not in parts.netloc:
            return f"{parts.scheme}://{parts.netloc}"
    raise SidecarError(
        "invalid_params", f"--allow-origin {url} is not an origin.", "Write it like http://localhost:5173."
    )
