import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.support.daemon import spawned, temporary_home
from tests.support.folder import Library


@pytest.fixture(scope="package")
def shared_daemon():
    """One process serves all these tests, so that its workers start only once."""
    with temporary_home() as home, asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        stack = AsyncExitStack()
        wire = runner.run(stack.enter_async_context(spawned(home)))
        yield home, lambda method, **params: runner.run(wire.call(method, **params))
        runner.run(stack.aclose())


@pytest.fixture
def library(tmp_path, shared_daemon):
    return Library(tmp_path, *shared_daemon)
