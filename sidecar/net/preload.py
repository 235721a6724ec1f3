"""Importing the HTTP libraries without two slow steps that Sidecar has no use for."""

import os
import sys
from importlib import import_module


def preload_http() -> None:
    """Call it before any thread starts, since it changes the environment for a moment."""
    # httpx loads its own command line, with click, rich and pygments, unless that import fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # aiohttp reads the system's certificates for a default that is never used: see `tls_context`.
    certificates = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import_module("sidecar.net.http")
    finally:
        if certificates is None:
            del os.environ["SSL_CERT_FILE"]
        else:
            os.environ["SSL_CERT_FILE"] = certificates
