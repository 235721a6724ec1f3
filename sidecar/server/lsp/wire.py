"""Between JSON values and lsprotocol's types."""

from typing import TypeVar

from lsprotocol import converters

from sidecar.protocol.errors import SidecarError

T = TypeVar("T")

_CONVERTER = converters.get_converter()


def from_json(value: object, shape: type[T]) -> T:
    try:
        return _CONVERTER.structure(value, shape)
    except Exception:  # lsprotocol's hooks raise whatever the bad value leads to.
        raise SidecarError(
            "invalid_params", f"Bad params: they are not LSP's `{shape.__name__}`.", "Follow LSP 3.17."
        ) from None


def to_json(value: object) -> object:
    return _CONVERTER.unstructure(value)
