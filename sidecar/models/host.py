"""The models that a daemon has in use."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from sidecar.config.schema import DEFAULT_CONTEXT, ModelTable
from sidecar.models.choice import ModelChoice, name_of
from sidecar.protocol.models import ModelStatus

if TYPE_CHECKING:
    from sidecar.models.base import Model


class ModelHost:
    """Nothing is imported or started until a model is used."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._models: dict[ModelChoice, Model] = {}
        self._users: Counter[ModelChoice] = Counter()
        self._kept: dict[str, ModelChoice] = {}

    def status(self, model_id: str, table: ModelTable) -> ModelStatus:
        kept = self._kept.get(model_id)
        model = self._models[kept] if kept and kept.table == table else None
        status = ModelStatus(
            state=model.state if model else "idle",
            id=model_id,
            name=name_of(table),
            path=table.path,
            base_url=table.base_url,
            context=table.context or (DEFAULT_CONTEXT if table.path else None),
            allow_http=table.allow_http or None,
            temperature=table.temperature,
            max_tokens=table.max_tokens,
        )
        if model and (failure := model.failure):
            return replace(
                status, reason=failure.reason, message=failure.message, fix=failure.fix, remedy=failure.remedy
            )
        return status

    @asynccontextmanager
    async def using(self, choice: ModelChoice, *, keep: bool = True) -> AsyncIterator["Model"]:
        """With `keep` it stays loaded afterwards. One that it replaces goes once its turns have ended."""
        if choice not in self._models:
            self._models[choice] = self._build(choice)
        if keep:
            self._keep(choice)
        self._users[choice] += 1
        try:
            await self._close_unwanted()
            yield self._models[choice]
        finally:
            self._users -= Counter([choice])
            await self._close_unwanted()

    async def forget(self, model_id: str) -> None:
        self._kept.pop(model_id, None)
        await self._close_unwanted()

    async def aclose(self) -> None:
        self._users.clear()
        self._kept.clear()
        await self._close_unwanted()

    def _keep(self, choice: ModelChoice) -> None:
        if choice.table.path:  # A file takes gigabytes of memory, so only the one last used stays loaded.
            self._kept = {model_id: kept for model_id, kept in self._kept.items() if not kept.table.path}
        self._kept[choice.id] = choice

    def _build(self, choice: ModelChoice) -> "Model":
        table = choice.table
        if table.path:
            from sidecar.models.base import Sampling
            from sidecar.models.jobs import Load
            from sidecar.models.local import LocalModel

            return LocalModel(
                Load(table.path, table.context or DEFAULT_CONTEXT, table.threads),
                self._on_change,
                sampling=Sampling(table.temperature, table.max_tokens),
            )
        from sidecar.models.endpoint import ModelEndpoint

        return ModelEndpoint(table, choice.key, self._on_change)

    async def _close_unwanted(self) -> None:
        unwanted = self._models.keys() - self._kept.values() - self._users.keys()
        with anyio.CancelScope(shield=True):
            for model in [self._models.pop(choice) for choice in unwanted]:
                await model.aclose()
