"""The one runner behind all four strategies: a staggered race.

The next contestant starts when a running one ends without winning, or after `stagger` seconds of silence.
So a stagger of zero is a race, a longer one is hedged fallback, and a race that nobody wins collects all.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio

T = TypeVar("T")


async def run_staggered(
    contestants: Sequence[T], run: Callable[[T], Awaitable[bool]], stagger: float
) -> None:
    """`run` says whether its contestant won. A win cancels the others, and those queued never start."""
    if len(contestants) == 1:
        await run(contestants[0])
        return
    vacancies = anyio.Semaphore(0)

    async def compete(contestant: T) -> None:
        if await run(contestant):
            group.cancel_scope.cancel()
        vacancies.release()

    async with anyio.create_task_group() as group:
        for index, contestant in enumerate(contestants):
            if index and stagger:
                with anyio.move_on_after(stagger):
                    await vacancies.acquire()
            if not group.cancel_scope.cancel_called:
                group.start_soon(compete, contestant)
