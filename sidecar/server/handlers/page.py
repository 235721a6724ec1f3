"""Letting a browser in."""

from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.page import OpenPageParams, PageAddress, PagePass
from sidecar.server.context import Context, handles


@handles(methods.PAGE_OPEN, writes=True)
async def open_page(context: Context, params: OpenPageParams) -> PageAddress:
    web = context.daemon.web()
    await web.start(params.port)
    return PageAddress(url=web.invitation())


@handles(methods.PAGE_PASS, writes=True)
async def issue_pass(context: Context, params: Empty) -> PagePass:
    return PagePass(token=await context.daemon.web().issue_pass())
