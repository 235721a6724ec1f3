"""The address of a page, in the one spelling that is asked about, checked and sent."""

from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

from sidecar.net.addresses import origin_of
from sidecar.protocol.errors import SidecarError

_MAX_URL_CHARS = 2048
_KEPT_AS_IS = "/%:@!$&'()*+,;=?[]"


def page_url(url: str) -> str:
    url = url.strip()
    try:
        origin, parts = origin_of(url), urlsplit(url)
    except ValueError:
        raise SidecarError(
            "invalid_params",
            "That is not an http or https address.",
            "Give one like https://example.org/page.",
        ) from None
    if "@" in parts.netloc:
        raise SidecarError(
            "invalid_params", "The address contains a user name or password.", "Leave them out."
        )
    if len(url) > _MAX_URL_CHARS:
        raise SidecarError("invalid_params", f"The address is longer than {_MAX_URL_CHARS:,} characters.")
    path, query = (quote(part, safe=_KEPT_AS_IS) for part in (parts.path or "/", parts.query))
    return origin + path + urlunsplit(("", "", "", query, ""))


def anchor_of(url: str) -> str:
    """The place in the page that `url` names. A text fragment (`:~:text=`) is no anchor."""
    return unquote(url.strip().partition("#")[2].partition(":~:")[0])


def at_anchor(url: str, anchor: str) -> str:
    return url.partition("#")[0] + (f"#{quote(anchor, safe=_KEPT_AS_IS)}" if anchor else "")


def redirect_target(url: str, location: str) -> str:
    try:
        return page_url(urljoin(url, location))
    except (SidecarError, ValueError):
        raise SidecarError(
            "redirected",
            f"{origin_of(url)} redirects to something that is not a plain http or https address.",
        ) from None
