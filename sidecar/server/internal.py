"""A fault of Sidecar's own, as a client hears of it and as it is logged."""

import logging
import traceback

from sidecar.protocol.errors import SidecarError

log = logging.getLogger(__name__)


def internal_error(what: str, error: BaseException) -> SidecarError:
    """The exception's own text could hold a key or a query, so only its place is logged."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s failed with %s:\n%s", what, type(error).__name__, frames)
    return SidecarError(
        "internal", "Sidecar had an internal error.", "Please report it, with the daemon's log."
    )
