"""Setting Markdown for display."""

from sidecar.protocol import methods
from sidecar.protocol.markdown import Rendering, RenderParams
from sidecar.server.context import Context, handles


@handles(methods.MARKDOWN_RENDER)
async def render(context: Context, params: RenderParams) -> Rendering:
    return await context.app.renderer.render(context.client, params.text)
