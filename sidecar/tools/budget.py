"""Fitting a tool's text into the room that its reader has."""

from collections.abc import Awaitable, Callable

# Whether a text fits. It may wait, since a model counts tokens in another process.
Fits = Callable[[str], Awaitable[bool]]


def within_chars(limit: int) -> Fits:
    async def fits(text: str) -> bool:
        return len(text) <= limit

    return fits


async def most_that_fits(most: int, render: Callable[[int], str], fits: Fits) -> tuple[int, str] | None:
    """The largest amount from 1 to `most` whose text fits, with that text."""
    if await fits(text := render(most)):
        return most, text
    best = None
    low, high = 1, most - 1
    while low <= high:
        middle = (low + high) // 2
        if await fits(text := render(middle)):
            best, low = (middle, text), middle + 1
        else:
            high = middle - 1
    return best
