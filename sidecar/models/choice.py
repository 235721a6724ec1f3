"""From one of the user's model tables to a model that may be used, with its key."""

from pathlib import Path

from msgspec import Struct

from sidecar.config.keys import Keys
from sidecar.config.schema import ModelTable
from sidecar.config.snapshot import Config
from sidecar.config.values import check_key
from sidecar.models.failures import no_model
from sidecar.net.addresses import origin_of
from sidecar.paths import key_variable
from sidecar.protocol.chat import ModelUsed
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy


class ModelChoice(Struct, frozen=True):
    id: str
    table: ModelTable
    key: str | None = None

    def for_receipt(self) -> ModelUsed:
        url = self.table.base_url
        return ModelUsed(id=self.id, name=name_of(self.table), origin=origin_of(url) if url else None)


def name_of(table: ModelTable) -> str | None:
    return Path(table.path).stem if table.path else table.name


async def choose(model_id: str, table: ModelTable, config: Config, keys: Keys) -> ModelChoice:
    if refusal := config.model_refusal(table):
        raise refusal
    if table.credential is None:
        return ModelChoice(model_id, table)
    fix = f"Run `sidecar login {table.credential}`, or set {key_variable(table.credential)}."
    remedy = Remedy("enter_model_key", model_id)
    if (key := await keys.get(config, table.credential)) is None:
        raise SidecarError("no_key", "There is no key for the model's server.", fix, remedy=remedy)
    try:
        return ModelChoice(model_id, table, check_key(key, "The model's key"))
    except SidecarError as error:
        raise SidecarError("no_key", error.message, fix, remedy=remedy) from None


def no_default(config: Config) -> SidecarError:
    if config.user.models:
        return SidecarError("no_model", "No model is the default.", remedy=Remedy("choose_default_model"))
    return no_model()


def check_still_chosen(choice: ModelChoice, config: Config) -> None:
    """Raises if a turn that began with this model may send it nothing more."""
    table, saved = choice.table, config.user.models.get(choice.id)
    if refusal := config.model_refusal(table):
        raise refusal
    if table.base_url and table.base_url != (saved and saved.base_url):
        raise SidecarError(
            "no_model",
            "The model's server was changed or removed during this turn.",
            "Send the message again.",
        )
