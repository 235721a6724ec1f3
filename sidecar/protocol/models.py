"""The models that answer."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import Params, Slot, Value
from sidecar.protocol.reasons import Reason
from sidecar.protocol.remedies import Remedy

DEFAULT_MODEL = "default"
MAX_TOKENS = 2**24

ModelState = Literal["none", "idle", "loading", "ready", "failed"]
ToolUse = Literal["called", "unused", "routed"]
ModelId = Annotated[str, Meta(description="The NAME of `[models.NAME]`, or `default` for `[model]`.")]


class ModelStatus(Value, frozen=True, kw_only=True):
    state: ModelState
    id: ModelId | None = None
    name: str | None = None
    path: str | None = None
    base_url: str | None = None
    context: int | None = None
    allow_http: bool | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    has_key: Annotated[bool, Meta(description="A key is sent to its server.")] | None = None
    reason: Reason | None = None
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None


class ModelList(Value, frozen=True, kw_only=True):
    """The default comes first."""

    models: list[ModelStatus]
    default: Annotated[str, Meta(description="The `id` of the model for chats that name none.")] | None = None


class ConfigureModelsParams(Params, frozen=True, kw_only=True):
    default: ModelId


class ModelParams(Params, frozen=True, kw_only=True):
    """With no `id`, the default model."""

    id: ModelId | None = None


class SaveModelParams(ModelParams, frozen=True, kw_only=True):
    """A GGUF file's `path`, or an OpenAI-compatible `baseUrl` and `name`. Fields left out are kept.

    With no `id`, a `path` or `baseUrl` is saved as `default`, which becomes the default model.
    """

    path: str | None = None
    base_url: str | None = None
    name: str | None = None
    key: Annotated[str, Meta(description="Kept only while the origin is. Empty removes it.")] | None = None
    context: Annotated[int, Meta(ge=256, description="The context window, in tokens.")] | None = None
    allow_http: (
        Annotated[
            bool, Meta(description="Allows `http` on a private network. Kept only while the origin is.")
        ]
        | None
    ) = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: (
        Annotated[int, Meta(ge=1, le=MAX_TOKENS, description="The limit of an answer, with its thinking.")]
        | None
    ) = None
    unset: tuple[Literal["context", "temperature", "maxTokens"], ...] = ()


class ModelProbeParams(SaveModelParams, frozen=True, kw_only=True):
    """The model as it would be saved; with no field, the saved one."""

    slot: Slot | None = None


class ModelProbeResult(Value, frozen=True, kw_only=True):
    ok: bool
    ms: int
    names: Annotated[list[str], Meta(description="The models that an endpoint offers.")] | None = None
    text: Annotated[str, Meta(description="The start of what the model wrote.")] | None = None
    tools: (
        Annotated[
            ToolUse,
            Meta(
                description="It `called` a test tool, left it `unused`, or takes no tools and is `routed`. "
                "None of these is a failure."
            ),
        ]
        | None
    ) = None
    reason: Reason | None = None
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None


class SaveCheckerParams(Params, frozen=True, kw_only=True):
    path: Annotated[str, Meta(description="A folder with model.onnx, tokenizer.json and config.json.")]


class CheckerStatus(Value, frozen=True, kw_only=True):
    """`ok` is false if the model could not be run. Until it can, answers are checked without it."""

    path: Annotated[str, Meta(description="Left out if no checker is set.")] | None = None
    ok: bool
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None


class PulledEmbedder(Value, frozen=True, kw_only=True):
    path: str


class SaveEmbedderParams(Params, frozen=True, kw_only=True):
    path: Annotated[str, Meta(description="A folder with model.onnx and tokenizer.json.")]


class EmbedderStatus(Value, frozen=True, kw_only=True):
    """`ok` is false if the model could not be run. Until it can, passages are ranked by their words."""

    path: Annotated[str, Meta(description="Left out if no embedder is set.")] | None = None
    ok: bool
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None
    offer: (
        Annotated[str, Meta(description="What `embedder/pull` would download, if it can run here.")] | None
    ) = None
