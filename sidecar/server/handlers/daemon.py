"""The daemon itself, and what it does for other programs: letting them in, and setting Markdown."""

from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.lifecycle import DaemonStatus
from sidecar.protocol.markdown import Rendering, RenderParams
from sidecar.protocol.page import OpenPageParams, PageAddress, PagePass
from sidecar.protocol.tokens import NewToken, TokenList, TokenParams
from sidecar.server.context import Context, handles


@handles(methods.DAEMON_STATUS)
async def status(context: Context, params: Empty) -> DaemonStatus:
    return context.daemon.status()


@handles(methods.DAEMON_STOP, writes=True)
async def stop(context: Context, params: Empty) -> Empty:
    context.daemon.stop()
    return Empty()


@handles(methods.MARKDOWN_RENDER)
async def render(context: Context, params: RenderParams) -> Rendering:
    return await context.app.renderer.render(context.client, params.text)


@handles(methods.PAGE_OPEN, writes=True)
async def open_page(context: Context, params: OpenPageParams) -> PageAddress:
    web = context.daemon.web()
    await web.start(params.port)
    return PageAddress(url=web.invitation())


@handles(methods.PAGE_PASS, writes=True)
async def issue_pass(context: Context, params: Empty) -> PagePass:
    return PagePass(token=await context.daemon.web().issue_pass())


@handles(methods.TOKEN_CREATE, writes=True)
async def create_token(context: Context, params: TokenParams) -> NewToken:
    return await context.app.tokens.create(params.name)


@handles(methods.TOKEN_LIST)
async def list_tokens(context: Context, params: Empty) -> TokenList:
    return context.app.tokens.listing()


@handles(methods.TOKEN_REVOKE, writes=True)
async def revoke_token(context: Context, params: TokenParams) -> TokenList:
    return await context.app.tokens.revoke(params.name)
