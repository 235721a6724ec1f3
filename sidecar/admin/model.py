"""Listing, saving, removing and testing models."""

import time
from pathlib import Path
from typing import TypeVar

from msgspec.structs import asdict, replace

from sidecar.admin.secrets import (
    commit_with_secret,
    erase_if_unused,
    free_secret_name,
    if_unused,
    origins_using,
)
from sidecar.config.editor import Edit, editing
from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys, key_in_environment
from sidecar.config.model import check_model, table_path, written_models
from sidecar.config.problem import Problem, blaming_request
from sidecar.config.schema import ModelTable
from sidecar.config.snapshot import Config
from sidecar.config.values import check_key, check_name, check_origin, check_path
from sidecar.models.choice import ModelChoice, choose, no_default
from sidecar.models.endpoint import ModelEndpoint
from sidecar.models.failures import naming_model
from sidecar.models.host import ModelHost
from sidecar.models.local import check_gguf, check_runnable
from sidecar.models.probe import prove_text, prove_tools
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import (
    DEFAULT_MODEL,
    ConfigureModelsParams,
    ModelList,
    ModelParams,
    ModelProbeResult,
    ModelStatus,
    SaveModelParams,
)
from sidecar.protocol.remedies import Remedy
from sidecar.text import clean_line

Report = TypeVar("Report", ModelStatus, ModelProbeResult)

# For each field that can be unset, its key in the file.
_KEYS = {"context": "context", "temperature": "temperature", "maxTokens": "max_tokens"}


class ModelSettings:
    def __init__(self, files: ConfigFiles, keys: Keys, models: ModelHost) -> None:
        self._files = files
        self._keys = keys
        self._models = models

    def list(self) -> ModelList:
        config = self._files.load()
        default = config.user.default_model
        ids = sorted(config.user.models, key=lambda model_id: model_id != default)
        return ModelList(
            models=[self._describe(model_id, config) for model_id in ids],
            default=default if default in ids else None,
        )

    def status(self, params: ModelParams) -> ModelStatus:
        config = self._files.load()
        model_id = _id_of(params, config)
        if model_id == DEFAULT_MODEL and model_id not in config.user.models:
            lack = no_default(config)
            return ModelStatus(state="none", fix=lack.fix, remedy=lack.remedy)
        return self._describe(model_id, config)

    async def save(self, params: SaveModelParams) -> ModelStatus:
        async with editing(self._files) as edit:
            before = edit.before
            model_id = _id_of(params, before)
            table = await self._with_credential(model_id, _changed(params, before), params.key, before)
            values = asdict(table) | {"allow_http": table.allow_http or None}
            edit.update(*table_path(model_id), values=values)
            if params.id is None and model_id != before.user.default_model:
                _make_default(edit, model_id)
            after = edit.check()
            key = check_key(params.key) if params.key else None
            await commit_with_secret(edit, self._keys, table.credential if key else None, key)
            if old := before.user.models.get(model_id):
                await erase_if_unused(old.credential, after, self._keys)
        if key or after.user.models[model_id] != before.user.models.get(model_id):
            await self._models.forget(model_id)
        return self._describe(model_id, after)

    async def remove(self, params: ModelParams) -> ModelList:
        async with editing(self._files) as edit:
            user, model_id = edit.before.user, _id_of(params, edit.before)
            old = user.model(model_id)
            if user.file.defaults.model == model_id:
                if model_id != DEFAULT_MODEL and DEFAULT_MODEL in user.models:
                    raise SidecarError(
                        "conflict",
                        f'"{model_id}" is the default, so its chats would go to another model.',
                        remedy=Remedy("choose_default_model"),
                    )
                edit.update("defaults", values={"model": None})
            edit.remove_table(*table_path(model_id))
            await commit_with_secret(edit, self._keys, if_unused(old.credential, edit.check()), None)
        await self._models.forget(model_id)
        return self.list()

    async def configure(self, params: ConfigureModelsParams) -> ModelList:
        async with editing(self._files) as edit:
            if refusal := edit.before.model_refusal(edit.before.user.model(params.default)):
                raise refusal
            _make_default(edit, params.default)
            await edit.commit()
        return self.list()

    async def test(self, params: SaveModelParams) -> ModelProbeResult:
        (config, _), started = await self._files.settled(), time.monotonic()
        names, text, tools, failure = None, None, None, None
        try:
            model_id = _id_of(params, config)
            table = check_model(_changed(params, config), config.user.path.parent)
            choice = (
                ModelChoice(model_id, table, check_key(params.key))
                if params.key
                else await choose(model_id, table, config, self._keys)
            )
            is_saved = table == config.user.models.get(model_id) and not params.key
            async with self._models.using(choice, keep=is_saved) as model:
                names = await model.names() if isinstance(model, ModelEndpoint) else None
                text = clean_line(await prove_text(model), 80)
                tools = await prove_tools(model)
        except SidecarError as error:
            failure = naming_model(params.id, error)
        ms = round(1000 * (time.monotonic() - started))
        result = ModelProbeResult(ok=not failure, ms=ms, names=names, text=text, tools=tools)
        return _with_failure(result, failure) if failure else result

    def _describe(self, model_id: str, config: Config) -> ModelStatus:
        table = config.user.model(model_id)
        status = replace(self._models.status(model_id, table), has_key=bool(table.credential) or None)
        try:
            if refusal := config.model_refusal(table):
                raise refusal
            if table.path and status.state in ("idle", "failed"):
                check_runnable(Path(table.path))
        except SidecarError as error:
            named = naming_model(None if model_id == config.user.default_model else model_id, error)
            return _with_failure(replace(status, state="failed"), named)
        return status

    async def _with_credential(
        self, model_id: str, table: ModelTable, key: str | None, before: Config
    ) -> ModelTable:
        """A key for a new origin goes under a new name, so that no crash can pair it with the old one."""
        name = table.credential
        if not key or (name and len(origins_using(before, name)) == 1 and not key_in_environment(name)):
            return table
        wanted = "model" if model_id == DEFAULT_MODEL else f"model-{model_id}"[:64]
        return replace(table, credential=await free_secret_name(wanted, before, self._keys))


def _with_failure(report: Report, error: SidecarError) -> Report:
    return replace(report, reason=error.reason, message=error.message, fix=error.fix, remedy=error.remedy)


def _id_of(params: ModelParams, config: Config) -> str:
    """A new file or server never overwrites a named model just because that one is the default."""
    if params.id is None:
        is_new = isinstance(params, SaveModelParams) and (params.path, params.base_url) != (None, None)
        return DEFAULT_MODEL if is_new else config.user.default_model
    with blaming_request():
        return check_name("id", params.id)


def _make_default(edit: Edit, model_id: str) -> None:
    edit.update("defaults", values={"model": None if model_id == DEFAULT_MODEL else model_id})


def _changed(params: SaveModelParams, before: Config) -> ModelTable:
    """The table as written, with what was given put in."""
    model_id = _id_of(params, before)
    if params.path is None and params.base_url is None:
        if model_id == DEFAULT_MODEL and model_id not in before.user.models:
            raise no_default(before)
        before.user.model(model_id)
    with blaming_request():
        table = _with_fields(written_models(before.user.file).get(model_id, ModelTable()), params)
        checked = check_model(table, before.user.path.parent)
        if checked.path and params.key:
            raise Problem("key", "does not apply to a model file", "Leave it out.")
    if refusal := before.model_refusal(checked):
        raise refusal
    if checked.path:
        check_gguf(Path(checked.path))
    return replace(table, base_url=checked.base_url) if params.base_url else table


def _with_fields(table: ModelTable, params: SaveModelParams) -> ModelTable:
    """What was entrusted to one origin, such as a key, never follows the model to another."""
    if params.path is not None:
        check_path("path", params.path, None)
        table = ModelTable() if table.base_url else table
    elif params.base_url is not None:
        origin = check_origin("base_url", params.base_url)
        if table.base_url is None:
            table = ModelTable()
        elif check_origin("base_url", table.base_url) != origin:
            table = replace(table, credential=None, ca_file=None, allow_http=False)
    table = replace(table, **{_KEYS[field]: None for field in params.unset})
    given = {field: value for field, value in asdict(params).items() if value is not None}
    table = replace(table, **{field: given[field] for field in given.keys() & asdict(table).keys()})
    return replace(table, credential=None) if params.key == "" else table
