"""The model that answers."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import Params, Slot, Value
from sidecar.protocol.reasons import Reason

ModelState = Literal["none", "idle", "loading", "ready", "failed"]


class ModelStatus(Value, frozen=True, kw_only=True):
    state: ModelState
    name: str | None = None
    path: str | None = None
    base_url: str | None = None
    context: int | None = None
    reason: Reason | None = None
    message: str | None = None
    fix: str | None = None


class SaveModelParams(Params, frozen=True, kw_only=True):
    """A GGUF file's `path`, or an OpenAI-compatible `baseUrl` and `name`. Fields left out are kept."""

    path: str | None = None
    base_url: str | None = None
    name: str | None = None
    key: Annotated[str, Meta(description="Kept only while the origin is. Empty removes it.")] | None = None
    context: Annotated[int, Meta(ge=256, description="The context window, in tokens.")] | None = None


class ModelProbeParams(SaveModelParams, frozen=True, kw_only=True):
    """The model as it would be saved; with no field, the saved one."""

    slot: Slot | None = None


class ModelProbeResult(Value, frozen=True, kw_only=True):
    ok: bool
    ms: int
    names: Annotated[list[str], Meta(description="The models that an endpoint offers.")] | None = None
    reason: Reason | None = None
    message: str | None = None
    fix: str | None = None
