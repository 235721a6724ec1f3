"""Network failures in Sidecar's words. A library's own text is never passed on: it can hold a key."""

import socket
import ssl
from collections.abc import Iterator

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy

# Shorter than the default deadline, so that a host which is not there is told from one that is slow.
CONNECT_SECONDS = 10


class NotSentError(SidecarError):
    """A failure before any of the request had left."""


def connect_failure(error: BaseException, origin: str, *, proxied: bool) -> NotSentError:
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            why = getattr(cause, "verify_message", None) or "it could not be verified"
            return NotSentError(
                "tls",
                f"The certificate of {origin} is not trusted: {why.rstrip('.')}.",
                remedy=Remedy("set_ca_file"),
            )
        if isinstance(cause, ssl.SSLError):
            return NotSentError(
                "tls", f"The TLS handshake with {origin} failed.", "Check that this port uses https."
            )
        if isinstance(cause, socket.gaierror) and not proxied:
            return NotSentError(
                "unreachable",
                f"The host name in {origin} was not found.",
                "Check its spelling, and your network.",
            )
    if proxied:
        return NotSentError(
            "unreachable",
            f"Could not reach {origin} through the proxy.",
            "Check HTTPS_PROXY and ALL_PROXY, or add the host to NO_PROXY.",
        )
    return NotSentError(
        "unreachable", f"Could not connect to {origin}.", "Check the address, and that the server is running."
    )


def unusable_proxy() -> NotSentError:
    return NotSentError(
        "unreachable",
        "The proxy in the environment variables is not an http, https or socks5 address.",
        "Correct or unset HTTPS_PROXY and ALL_PROXY.",
    )


def unwritable(origin: str) -> NotSentError:
    return NotSentError(
        "invalid_params",
        f"The request to {origin} is not valid HTTP.",
        "Shorten the address, or remove its unusual characters.",
    )


def broken_exchange(origin: str) -> SidecarError:
    return SidecarError(
        "unreachable",
        f"The connection to {origin} ended before the reply was complete.",
        "Try again. If it goes on, check the address and the server's log.",
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
