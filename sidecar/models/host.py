"""The one model of a daemon, whichever the user's file names now."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from sidecar.config.schema import ModelTable
from sidecar.models.choice import ModelChoice
from sidecar.protocol.models import ModelStatus

if TYPE_CHECKING:
    from sidecar.models.base import Model


class ModelHost:
    """Nothing is imported or started until a model is used."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._models: dict[ModelChoice, Model] = {}
        self._users: Counter[ModelChoice] = Counter()
        self._kept: ModelChoice | None = None

    def status(self, table: ModelTable) -> ModelStatus:
        model = self._models[self._kept] if self._kept and self._kept.table == table else None
        status = ModelStatus(
            state=model.state if model else "idle",
            name=Path(table.path).stem if table.path else table.name,
            path=table.path,
            base_url=table.base_url,
            context=table.context,
        )
        if model and (failure := model.failure):
            return replace(status, reason=failure.reason, message=failure.message, fix=failure.fix)
        return status

    @asynccontextmanager
    async def using(self, choice: ModelChoice, *, keep: bool = True) -> AsyncIterator["Model"]:
        """With `keep` it stays loaded afterwards, and any other goes once its running turns have ended."""
        if choice not in self._models:
            self._models[choice] = self._build(choice)
        if keep:
            self._kept = choice
        self._users[choice] += 1
        try:
            await self._close_unwanted()
            yield self._models[choice]
        finally:
            self._users -= Counter([choice])
            await self._close_unwanted()

    async def forget(self) -> None:
        self._kept = None
        await self._close_unwanted()

    async def aclose(self) -> None:
        self._users.clear()
        await self.forget()

    def _build(self, choice: ModelChoice) -> "Model":
        table = choice.table
        if table.path:
            from sidecar.models.jobs import Load
            from sidecar.models.local import LocalModel

            return LocalModel(Load(table.path, table.context, table.threads), self._on_change)
        from sidecar.models.endpoint import Endpoint

        return Endpoint(table, choice.key, self._on_change)

    async def _close_unwanted(self) -> None:
        unwanted = [choice for choice in self._models if choice != self._kept and not self._users[choice]]
        with anyio.CancelScope(shield=True):
            for model in [self._models.pop(choice) for choice in unwanted]:
                await model.aclose()
