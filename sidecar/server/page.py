"""The web page's files, served over HTTP from the WebSocket's port."""

from pathlib import Path

from websockets.datastructures import Headers
from websockets.http11 import Response

import sidecar

_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
# The page shows strangers' text, so it may load nothing but itself, and may parse no string as markup.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src ws://{host}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


class PageFiles:
    """All are read at once: no request's path reaches the disk, and an upgrade cannot mix two versions."""

    def __init__(self) -> None:
        package = Path(sidecar.__file__).parent
        # A wheel carries the files inside the package. A checkout has them beside it.
        root = package / "assets" if (package / "assets").is_dir() else package.parent / "clients"
        self._files = {
            f"/{file.relative_to(root).as_posix()}": (_CONTENT_TYPES[file.suffix], file.read_bytes())
            for folder in ("js/src", "web/src")
            for file in (root / folder).rglob("*")
            if file.suffix in _CONTENT_TYPES
        }

    def response(self, target: str, host: str) -> Response | None:
        """None if there is no such file. `host` must be one of the listener's own."""
        path = target.partition("?")[0]
        if (found := self._files.get("/web/src/index.html" if path == "/" else path)) is None:
            return None
        content_type, body = found
        headers = {
            "Content-Type": content_type,
            "Content-Length": str(len(body)),
            "Content-Security-Policy": _POLICY.format(host=host),
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
            "Connection": "close",
        }
        return Response(200, "OK", Headers(headers), body)
