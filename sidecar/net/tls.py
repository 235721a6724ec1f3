"""The system's trust, plus a private authority for those who name one."""

import ssl
from functools import lru_cache
from pathlib import Path

import truststore

from sidecar.net.errors import NotSentError


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """The same object for as long as the file is unchanged."""
    try:
        return _context(ca_file, ca_file.stat().st_mtime_ns if ca_file else 0)
    except OSError as error:
        why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise NotSentError(
            "invalid_config",
            f"The CA file {ca_file} cannot be used: {why}.",
            "Name a PEM file with the certificate of the server's CA.",
        ) from None


@lru_cache(maxsize=16)
def _context(ca_file: Path | None, modified: int) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if ca_file:
        context.load_verify_locations(ca_file)
    return context
