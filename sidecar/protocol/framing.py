"""LSP's `Content-Length` framing, with no I/O."""

import re

from sidecar.protocol.base import MAX_MESSAGE_BYTES
from sidecar.protocol.errors import SidecarError

_MAX_HEADER_BYTES = 8192
_END_OF_HEADER = re.compile(rb"\r?\n\r?\n")
_CONTENT_LENGTH = re.compile(rb"^content-length:[ \t]*(\d{1,18})[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)
_BARE_JSON = re.compile(rb"\s*[{\[]")


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class FrameReader:
    """Cuts a stream into messages. After an error the stream has lost its place, and must be closed."""

    def __init__(self, max_bytes: int = MAX_MESSAGE_BYTES) -> None:
        self._max_bytes = max_bytes
        self._buffer = bytearray()
        self._body_length: int | None = None

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def take(self) -> bytes | None:
        """The next whole message, if it has arrived."""
        if self._body_length is None:
            self._body_length = self._take_header()
        if self._body_length is None or len(self._buffer) < self._body_length:
            return None
        body = bytes(self._buffer[: self._body_length])
        del self._buffer[: self._body_length]
        self._body_length = None
        return body

    def _take_header(self) -> int | None:
        if _BARE_JSON.match(self._buffer):
            raise _unframed()
        end = _END_OF_HEADER.search(self._buffer, 0, _MAX_HEADER_BYTES)
        if end is None:
            if len(self._buffer) >= _MAX_HEADER_BYTES:
                raise _unframed()
            return None
        lengths = {int(digits) for digits in _CONTENT_LENGTH.findall(self._buffer, 0, end.start())}
        if len(lengths) != 1:
            raise _unframed()
        length = lengths.pop()
        if length > self._max_bytes:
            raise SidecarError(
                "invalid_request",
                f"A message of {length:,} bytes is over the limit of {self._max_bytes:,}.",
                "Connect again, and send less in one message.",
            )
        del self._buffer[: end.end()]
        return length


def _unframed() -> SidecarError:
    return SidecarError(
        "invalid_request",
        "A message came without one valid Content-Length header.",
        r"Send `Content-Length: N\r\n\r\n` before each message, where N counts its bytes in UTF-8.",
    )
