"""The web page's files."""

from pathlib import Path

from aiohttp import web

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

    def response(self, request: web.BaseRequest) -> web.Response:
        if (found := self._files.get("/web/src/index.html" if request.path == "/" else request.path)) is None:
            return web.Response(status=404, text="There is no such file.\n")
        content_type, body = found
        headers = {
            "Content-Type": content_type,
            "Content-Security-Policy": _POLICY.format(host=request.host),
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }
        return web.Response(body=body, headers=headers)
