"""From the user's `[model]` table to a model that may be used, with its key."""

from msgspec import Struct

from sidecar.config.keys import Keys
from sidecar.config.schema import ModelTable
from sidecar.config.snapshot import Config
from sidecar.config.values import check_key
from sidecar.paths import key_variable
from sidecar.protocol.errors import SidecarError


class ModelChoice(Struct, frozen=True):
    table: ModelTable
    key: str | None = None


async def choose(table: ModelTable, config: Config, keys: Keys) -> ModelChoice:
    if refusal := config.model_refusal(table):
        raise refusal
    if table.credential is None:
        return ModelChoice(table)
    fix = f"Run `sidecar login {table.credential}`, or set {key_variable(table.credential)}."
    if (key := await keys.get(config, table.credential)) is None:
        raise SidecarError("no_key", "There is no key for the model's server.", fix)
    try:
        return ModelChoice(table, check_key(key, "The model's key"))
    except SidecarError as error:
        raise SidecarError("no_key", error.message, fix) from None
