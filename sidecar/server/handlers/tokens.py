"""The tokens that let other programs use the HTTP APIs."""

from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.tokens import NewToken, TokenList, TokenParams
from sidecar.server.context import Context, handles


@handles(methods.TOKEN_CREATE, writes=True)
async def create_token(context: Context, params: TokenParams) -> NewToken:
    return await context.app.tokens.create(params.name)


@handles(methods.TOKEN_LIST)
async def list_tokens(context: Context, params: Empty) -> TokenList:
    return context.app.tokens.listing()


@handles(methods.TOKEN_REVOKE, writes=True)
async def revoke_token(context: Context, params: TokenParams) -> TokenList:
    return await context.app.tokens.revoke(params.name)
