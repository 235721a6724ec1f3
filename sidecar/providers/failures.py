"""The ways of failing that providers share, in Sidecar's own words."""

from contextlib import suppress

from sidecar.net.addresses import origin_of
from sidecar.net.message import HttpReply
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.providers.base import Account
from sidecar.providers.replies import MAX_TEXT_CHARS
from sidecar.text import clean_line, shorten

_MAX_QUOTE_CHARS = 160


def quote(said: object, account: Account) -> str:
    """A vendor's words, fit for a message. The key goes before any cut, which could leave half of it."""

    def without_key(text: str) -> str:
        return text.replace(account.key, "[key]") if account.key else text

    if not isinstance(said, str):
        return ""
    return shorten(without_key(clean_line(without_key(said)[:MAX_TEXT_CHARS])), _MAX_QUOTE_CHARS)


def new_key(account: Account) -> Remedy:
    return Remedy("enter_key", account.name)


def bad_key(label: str, account: Account) -> SidecarError:
    return SidecarError("bad_key", f"{label} refused the key.", remedy=new_key(account))


def out_of_credit(label: str) -> SidecarError:
    return SidecarError(
        "out_of_credit",
        f"The {label} account has used up its credit or quota.",
        f"Add credit or raise the limit in your {label} account, or use another provider.",
    )


def too_long(label: str, limit: int, size: int, unit: str) -> SidecarError:
    return SidecarError(
        "query_too_long",
        f"{label} takes at most {limit} {unit}, and this query has {size}.",
        "Shorten the query.",
    )


def redirected(label: str, reply: HttpReply, account: Account, other_cause: str = "") -> SidecarError:
    target = ""
    with suppress(ValueError):  # Only the origin is shown: the rest may repeat the query or a token.
        target = f" to {quote(origin_of(reply.headers.get('location', '')), account)}"
    return SidecarError(
        "redirected",
        f"{label} redirected the search{target}. "
        f"Sidecar does not follow redirects from a provider. {other_cause}".rstrip(),
        remedy=Remedy("change_address", account.name),
    )


def not_understood(label: str, reply: HttpReply, account: Account) -> SidecarError:
    """For a successful status with a body that holds no list of results."""
    if _is_web_page(reply):
        return SidecarError(
            "bad_reply",
            f"A web page came back in place of {label}'s JSON.",
            f"See whether a proxy or a sign-in page is intercepting {account.base_url}.",
        )
    return SidecarError(
        "bad_reply",
        f"The reply is not a list of {label} results.",
        f"Check that {account.base_url} is the address of {label}. If it is, update Sidecar.",
    )


def of_reply(label: str, reply: HttpReply, account: Account, said: object = None) -> SidecarError:
    """What a reply without results usually means. `said` is the vendor's own explanation."""
    match reply.status:
        case status if 200 <= status < 300:
            return not_understood(label, reply, account)
        case status if 300 <= status < 400:
            return redirected(label, reply, account)
        case 403 if _is_web_page(reply):
            return SidecarError(
                "blocked",
                f"A firewall or proxy in front of {label} refused the search.",
                "Try from another network, or use another provider.",
            )
        case 401 | 403 if account.key:
            return bad_key(label, account)
        case 402:
            return out_of_credit(label)
        case 429:
            return SidecarError(
                "rate_limited", f"{label} is getting too many requests.", "Wait a moment, and search again."
            )
    words = quote(said, account)
    return SidecarError(
        "http_error",
        f"{label} answered HTTP {reply.status}" + (f": {words}" if words else "."),
        _http_fix(label, reply.status, account),
    )


def _http_fix(label: str, status: int, account: Account) -> str:
    if status >= 500:
        return "The problem is on their side. Try again later, or use another provider."
    if status in (400, 422):
        return "Try other words, or fewer filters."
    return f"Check that {account.base_url} is the address of {label}."


def _is_web_page(reply: HttpReply) -> bool:
    return reply.body.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")
