"""The daemon itself."""

from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.lifecycle import DaemonStatus
from sidecar.server.context import Context, handles


@handles(methods.DAEMON_STATUS)
async def status(context: Context, params: Empty) -> DaemonStatus:
    return context.daemon.status()


@handles(methods.DAEMON_STOP, writes=True)
async def stop(context: Context, params: Empty) -> Empty:
    context.daemon.stop()
    return Empty()
