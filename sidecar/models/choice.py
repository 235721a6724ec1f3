"""From one of the user's model tables to a model that may be used, with its key."""

from pathlib import Path

from msgspec import Struct

from sidecar.config.keys import Keys
from sidecar.config.schema import ModelTable
from sidecar.config.snapshot import Config
from sidecar.config.values import check_key
from sidecar.paths import key_variable
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import DEFAULT_MODEL


class ModelChoice(Struct, frozen=True):
    id: str
    table: ModelTable
    key: str | None = None


def name_of(table: ModelTable) -> str | None:
    return Path(table.path).stem if table.path else table.name


async def choose(table: ModelTable, config: Config, keys: Keys, model_id: str = DEFAULT_MODEL) -> ModelChoice:
    if refusal := config.model_refusal(table):
        raise refusal
    if table.credential is None:
        return ModelChoice(model_id, table)
    fix = f"Run `sidecar login {table.credential}`, or set {key_variable(table.credential)}."
    if (key := await keys.get(config, table.credential)) is None:
        raise SidecarError("no_key", "There is no key for the model's server.", fix)
    try:
        return ModelChoice(model_id, table, check_key(key, "The model's key"))
    except SidecarError as error:
        raise SidecarError("no_key", error.message, fix) from None


def check_still_chosen(table: ModelTable, config: Config) -> None:
    """Raises if a turn that began with this model may send it nothing more."""
    if refusal := config.model_refusal(table):
        raise refusal
    if table.base_url and table.base_url != (config.user.model and config.user.model.base_url):
        raise SidecarError(
            "no_model",
            "The model's server was changed or removed during this turn.",
            "Send the message again.",
        )
