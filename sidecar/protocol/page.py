"""How a browser is let in."""

from typing import Annotated

from msgspec import Meta

from sidecar.protocol.base import Params, Value


class OpenPageParams(Params, frozen=True, kw_only=True):
    port: Annotated[int, Meta(ge=0, le=65535)] | None = None


class PageAddress(Value, frozen=True, kw_only=True):
    url: Annotated[str, Meta(description="The page's URL, with a single-use code in its fragment.")]


class PagePass(Value, frozen=True, kw_only=True):
    token: Annotated[str, Meta(description="What this browser sends as `token` from now on.")]
