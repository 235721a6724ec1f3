"""Reading a body under a cap on its decoded size."""

import zlib
from collections.abc import AsyncIterator

from sidecar.protocol.errors import SidecarError

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
# Servers also put "none" or a charset in that header, which browsers ignore.
_CODINGS = frozenset({"gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress", "dcb", "dcz"})
_MAX_CODINGS = 3


async def read_body(
    chunks: AsyncIterator[bytes], content_encoding: str, max_bytes: int, origin: str
) -> bytes:
    """HTTP libraries inflate a whole chunk before anyone can count it, so that is done here."""
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > max_bytes:
            raise _too_large(origin, max_bytes)
    decoded = bytes(body)
    codings = [name for name in content_encoding.lower().replace(",", " ").split() if name in _CODINGS]
    if len(codings) > _MAX_CODINGS:
        raise _undecodable(origin)
    for _ in codings if decoded else ():
        decoded = _inflate(decoded, max_bytes, origin)
    return decoded


def _inflate(data: bytes, max_bytes: int, origin: str) -> bytes:
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        inflated = inflater.decompress(data, max_bytes + 1)
    except zlib.error:
        raise _undecodable(origin) from None
    if len(inflated) > max_bytes:
        raise _too_large(origin, max_bytes)
    if not inflater.eof:
        raise _undecodable(origin)
    return inflated


def _too_large(origin: str, max_bytes: int) -> SidecarError:
    return SidecarError(
        "too_large",
        f"The reply from {origin} is larger than {max_bytes / 2**20:g} MiB.",
        "Check that the address is the one you meant.",
    )


def _undecodable(origin: str) -> SidecarError:
    return SidecarError(
        "bad_reply",
        f"The reply from {origin} is cut short, or compressed in a way that was not asked for.",
        "Check any proxy in between: Sidecar accepts gzip.",
    )
