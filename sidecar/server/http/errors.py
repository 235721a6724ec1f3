"""Sidecar's errors as HTTP statuses, in the form that each API's clients read."""

import msgspec
from aiohttp import web

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.reasons import Reason

_STATUSES: dict[int, tuple[Reason, ...]] = {
    400: ("parse_error", "invalid_params", "query_too_long", "context_full"),
    401: ("unauthorized",),
    403: ("not_permitted", "forbidden_by_org", "tool_unavailable"),
    404: ("not_found",),
    405: ("unknown_method",),
    429: ("overloaded",),
    500: ("internal", "storage"),
    503: ("not_configured", "invalid_config", "no_model", "no_key", "keyring_unavailable", "cancelled"),
    504: ("timeout",),
}
# Any other reason is a failure of an engine or of the model's server.
_UPSTREAM_FAILED = 502
_OPENAI_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class RequestRefused(SidecarError):
    """A fault of the HTTP request itself, whose status does not follow from a reason."""

    def __init__(self, status: int, message: str, fix: str) -> None:
        super().__init__("invalid_request", message, fix)
        self.status = status


def error_response(error: SidecarError, path: str, **more: object) -> web.Response:
    status = _status_of(error)
    body: dict[str, object] = {"error": in_words(error), "reason": error.reason}
    if path.startswith("/v1"):
        body = openai_error(error)
    elif path.startswith("/mcp"):
        body = {
            "jsonrpc": "2.0",
            "id": None,
            "error": {"code": error.to_wire().code, "message": in_words(error)},
        }
    # OpenAI's libraries would repeat a failed turn twice, and search again each time.
    headers = {"Retry-After": "1"} if status == 429 else {"X-Should-Retry": "false"}
    if status == 401:
        headers["WWW-Authenticate"] = (
            'Basic realm="Sidecar"' if path == "/search" else 'Bearer realm="Sidecar"'
        )
    return json_response(body | more, status, headers)


def openai_error(error: SidecarError) -> dict[str, object]:
    status = _status_of(error)
    kind = _OPENAI_TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    return {"error": {"message": in_words(error), "type": kind, "param": None, "code": error.reason}}


def json_response(body: object, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    return web.Response(
        body=msgspec.json.encode(body), status=status, headers=headers, content_type="application/json"
    )


def in_words(error: SidecarError) -> str:
    return f"{error.message} {error.fix or ''}".strip()


def _status_of(error: SidecarError) -> int:
    if isinstance(error, RequestRefused):
        return error.status
    return next(
        (status for status, reasons in _STATUSES.items() if error.reason in reasons), _UPSTREAM_FAILED
    )
