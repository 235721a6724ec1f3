"""Rendering in processes of its own, since odd text can keep a highlighter busy or crash a native library."""

from collections.abc import Hashable

from sidecar.protocol.markdown import Rendering
from sidecar.workers.pool import Workers

_SECONDS = 10


class Renderer:
    """It does not share the pool that reads pages, so a streaming answer never waits behind a PDF."""

    def __init__(self) -> None:
        self._workers = Workers(per_client=1, size=4)

    async def render(self, client: Hashable, text: str) -> Rendering:
        return await self._workers.run(client, _render_in_worker, text, seconds=_SECONDS)

    async def aclose(self) -> None:
        await self._workers.aclose()


def _render_in_worker(text: str) -> Rendering:
    from sidecar.rendering.tree import render  # The daemon itself never needs these libraries.

    return render(text)
