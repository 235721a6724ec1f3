"""LSP's `Content-Length` framing, with no I/O."""

import re

from sidecar.protocol.base import MAX_MESSAGE_BYTES
from sidecar.protocol.errors import SidecarError

_MAX_HEADER_BYTES = 8192
_KEPT_OF_EACH_END = 8192
_END_OF_HEADER = re.compile(rb"\r?\n\r?\n")
_CONTENT_LENGTH = re.compile(rb"^content-length:[ \t]*(\d{1,18})[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)
_BARE_JSON = re.compile(rb"\s*[{\[]")


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Oversized(SidecarError):
    """A message over the limit. `ends` is its first and last bytes if it was skipped, and otherwise empty."""

    def __init__(self, length: int, limit: int, ends: bytes = b"") -> None:
        super().__init__(
            "invalid_request",
            f"A message of {length:,} bytes is over the limit of {limit:,}.",
            "Connect again, and send less in one message.",
        )
        self.ends = ends


class FrameReader:
    """Cuts a stream into messages. After an error the stream has lost its place, and must be closed.

    The exception is an oversized message of up to `max_skipped_bytes`. It is read to its end without being
    kept, so reading can go on.
    """

    def __init__(self, max_bytes: int = MAX_MESSAGE_BYTES, max_skipped_bytes: int = 0) -> None:
        self._max_bytes = max_bytes
        self._max_declared_bytes = max(max_bytes, max_skipped_bytes)
        self._skipped_bytes = 0
        self._buffer = bytearray()
        self._body_length: int | None = None

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def take(self) -> bytes | None:
        """The next whole message, if it has arrived."""
        if self._body_length is None:
            self._body_length = self._take_header()
        if self._body_length is None:
            return None
        if self._body_length > self._max_bytes:
            self._skip(self._body_length)
            return None
        if len(self._buffer) < self._body_length:
            return None
        body = bytes(self._buffer[: self._body_length])
        del self._buffer[: self._body_length]
        self._body_length = None
        return body

    def _skip(self, length: int) -> None:
        """Drops the middle of the message as it arrives, and raises `Oversized` at its end."""
        arrived = min(len(self._buffer), length - self._skipped_bytes)
        middle = max(arrived - 2 * _KEPT_OF_EACH_END, 0)
        del self._buffer[_KEPT_OF_EACH_END : _KEPT_OF_EACH_END + middle]
        self._skipped_bytes += middle
        if (kept := arrived - middle) + self._skipped_bytes == length:
            ends = bytes(self._buffer[:kept])
            del self._buffer[:kept]
            self._body_length, self._skipped_bytes = None, 0
            raise Oversized(length, self._max_bytes, ends)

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
        if length > self._max_declared_bytes:
            raise Oversized(length, self._max_bytes)
        del self._buffer[: end.end()]
        return length


def _unframed() -> SidecarError:
    return SidecarError(
        "invalid_request",
        "A message came without one valid Content-Length header.",
        r"Send `Content-Length: N\r\n\r\n` before each message, where N counts its bytes in UTF-8.",
    )
