"""The Python client. With `sidecar.protocol`, these names are the package's public Python interface."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sidecar.client.connecting import connect
    from sidecar.client.rpc import Client
    from sidecar.protocol.errors import SidecarError

__all__ = ["Client", "SidecarError", "connect"]


def __getattr__(name: str) -> object:
    """Loaded on first use, because `sidecar connect` lives in this package and needs none of them."""
    if name not in __all__:
        raise AttributeError(name)
    from sidecar.client import connecting

    return getattr(connecting, name)
