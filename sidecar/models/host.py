"""The one model of a daemon."""

from collections.abc import Callable


class ModelHost:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change

    async def aclose(self) -> None:
        pass
