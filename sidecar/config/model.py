"""The `[model]` and `[models.NAME]` tables, checked."""

from pathlib import Path

from msgspec.structs import replace

from sidecar.config.problem import Problem
from sidecar.config.schema import ModelTable, UserFile
from sidecar.config.values import check_base_url, check_name, check_origin, check_path
from sidecar.net.addresses import host_of, is_unencrypted
from sidecar.net.private import may_be_private
from sidecar.protocol.models import DEFAULT_MODEL
from sidecar.protocol.remedies import Remedy


def table_path(model_id: str) -> tuple[str, ...]:
    return ("model",) if model_id == DEFAULT_MODEL else ("models", model_id)


def written_models(file: UserFile) -> dict[str, ModelTable]:
    """By id, with the default first."""
    default = {DEFAULT_MODEL: file.model} if file.model and file.model != ModelTable() else {}
    return default | file.models


def check_models(file: UserFile, relative_to: Path) -> dict[str, ModelTable]:
    if DEFAULT_MODEL in file.models:
        raise Problem(f"models.{DEFAULT_MODEL}", "is the name of `[model]`", "Write `[model]`, or rename it.")
    models = {}
    for model_id, table in written_models(file).items():
        check_name(f"models.{model_id}", model_id)
        try:
            models[model_id] = check_model(table, relative_to)
        except Problem as problem:
            raise problem.under(".".join(table_path(model_id))) from None
    return models


def check_model(table: ModelTable, relative_to: Path | None) -> ModelTable:
    """The table with its paths made absolute and its address made regular."""
    if table.path is not None:
        for key in ("base_url", "name", "credential", "ca_file", "allow_http"):
            if getattr(table, key) not in (None, False):
                raise Problem(key, "does not apply to a model file", "Give either a path or an endpoint.")
        return replace(table, path=str(check_path("path", table.path, relative_to)))
    if table.base_url is None:
        raise Problem(
            "path", "is missing", "Give the path of a GGUF file, or an endpoint's address and name."
        )
    base_url = _check_address(table.base_url, allow_http=table.allow_http)
    if table.threads is not None:
        raise Problem("threads", "does not apply to a model on a server", "Remove it.")
    if table.credential is not None:
        check_name("credential", table.credential)
    ca_file = None if table.ca_file is None else str(check_path("ca_file", table.ca_file, relative_to))
    return replace(table, base_url=base_url, ca_file=ca_file)


def _check_address(url: str, *, allow_http: bool) -> str:
    origin = check_origin("base_url", url)
    if is_unencrypted(origin) and not may_be_private(host_of(origin)):
        raise Problem(
            "base_url",
            "would send chats unencrypted to an address outside your private network",
            "Use https. Unencrypted http can be allowed on a private network only.",
        )
    if is_unencrypted(origin) and not allow_http:
        raise Problem(
            "base_url",
            "would send chats unencrypted",
            Remedy("allow_http"),
        )
    if "?" in url:
        raise Problem(
            "base_url", "has a query string, which would not be sent", "Remove the `?` and what follows it."
        )
    return check_base_url("base_url", url, allow_http=True).removesuffix("/chat/completions")
