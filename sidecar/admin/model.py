"""Showing, choosing and testing the model."""

import os
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from msgspec.structs import asdict, replace

from sidecar.admin.secrets import free_secret_name, origins_using
from sidecar.config.editor import editing
from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys, key_in_environment
from sidecar.config.problem import Problem
from sidecar.config.schema import DEFAULT_CONTEXT, ModelTable
from sidecar.config.snapshot import Config
from sidecar.config.validate import check_model
from sidecar.config.values import check_key, check_path
from sidecar.models.base import Entry, Prompt
from sidecar.models.choice import ModelChoice, choose
from sidecar.models.endpoint import Endpoint
from sidecar.models.failures import CHOOSE_A_MODEL, no_model, no_model_file
from sidecar.models.host import ModelHost
from sidecar.models.local import check_runnable
from sidecar.net.addresses import origin_of
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import ModelProbeResult, ModelStatus, SaveModelParams

_GREETING = Prompt([Entry("user", "Say hello.")], "writing", max_tokens=16)


class ModelSettings:
    def __init__(self, files: ConfigFiles, keys: Keys, models: ModelHost) -> None:
        self._files = files
        self._keys = keys
        self._models = models

    def status(self) -> ModelStatus:
        config = self._files.load()
        if (table := config.user.model) is None:
            return ModelStatus(state="none", fix=CHOOSE_A_MODEL)
        status = self._models.status(table)
        try:
            if refusal := config.model_refusal(table):
                raise refusal
            if table.path and status.state in ("idle", "failed"):
                check_runnable(Path(table.path))
        except SidecarError as error:
            return replace(status, state="failed", reason=error.reason, message=error.message, fix=error.fix)
        return status

    async def save(self, params: SaveModelParams) -> ModelStatus:
        async with editing(self._files) as edit:
            before = edit.before
            table = await self._with_credential(_changed(params, before), params.key, before)
            is_default = table.context == DEFAULT_CONTEXT and params.context is None
            edit.update("model", values=asdict(table) | ({"context": None} if is_default else {}))
            after = edit.check()
            async with AsyncExitStack() as undo:
                if table.credential and params.key:
                    await undo.enter_async_context(
                        self._keys.replacing(before, table.credential, check_key(params.key))
                    )
                await edit.commit()
            old_name = before.user.model.credential if before.user.model else None
            if old_name and not origins_using(after, old_name):
                with suppress(SidecarError):  # The save itself is done, and must be reported as done.
                    await self._keys.put(after, old_name, None)
        if after.user.model != before.user.model:
            await self._models.forget()
        return self.status()

    async def test(self, params: SaveModelParams) -> ModelProbeResult:
        config, started = self._files.load(), time.monotonic()
        names, failure = None, None
        try:
            table = check_model(_changed(params, config), config.user.path.parent)
            choice = (
                ModelChoice(table, check_key(params.key))
                if params.key
                else await choose(table, config, self._keys)
            )
            async with self._models.using(
                choice, keep=table == config.user.model and not params.key
            ) as model:
                names = await model.names() if isinstance(model, Endpoint) else None
                await model.write(_GREETING)
        except SidecarError as error:
            failure = error
        result = ModelProbeResult(ok=not failure, ms=round(1000 * (time.monotonic() - started)), names=names)
        return (
            replace(result, reason=failure.reason, message=failure.message, fix=failure.fix)
            if failure
            else result
        )

    async def _with_credential(self, table: ModelTable, key: str | None, before: Config) -> ModelTable:
        """A key for a new origin goes under a new name, so that no crash can pair it with the old one."""
        name = table.credential
        if not key or (name and len(origins_using(before, name)) == 1 and not key_in_environment(name)):
            return table
        return replace(table, credential=await free_secret_name("model", before, self._keys))


def _changed(params: SaveModelParams, before: Config) -> ModelTable:
    """The table as written, with what was given put in. A key never follows the model to another origin."""
    old = before.user.model
    if old is None and params.path is None and params.base_url is None:
        raise no_model()
    table = before.user.file.model or ModelTable()
    if (params.path is not None and table.base_url) or (params.base_url is not None and table.path):
        table = ModelTable()
    given = {"path": params.path, "base_url": params.base_url, "name": params.name, "context": params.context}
    table = replace(table, **{field: value for field, value in given.items() if value is not None})
    try:
        if params.path is not None:
            check_path("path", params.path, None)
        checked = check_model(table, before.user.path.parent)
        if checked.path and params.key:
            raise Problem("key", "means nothing to a model file", "Leave it out.")
    except Problem as problem:
        raise problem.in_request() from None
    if refusal := before.model_refusal(checked):
        raise refusal
    if checked.path and not os.path.isfile(checked.path):  # noqa: PTH113 (Path.is_file can raise)
        raise no_model_file(checked.path)
    if checked.base_url and params.base_url:
        table = replace(table, base_url=checked.base_url)
        if old and old.base_url and origin_of(old.base_url) != origin_of(checked.base_url):
            table = replace(table, credential=None, ca_file=None)
    return replace(table, credential=None) if params.key == "" else table
