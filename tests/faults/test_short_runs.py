"""A short, seeded form of each run."""

import asyncio
from collections import Counter
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from sidecar.config import saving
from tests.faults import limits
from tests.faults.fuzz import fuzz
from tests.faults.fuzz_targets import TARGETS
from tests.faults.kills import kill_repeatedly
from tests.faults.rig import needs_memory_cap
from tests.faults.soak import REACHED, check, soak
from tests.faults.soak_clients import Client
from tests.faults.soak_rules import DeniedEngine
from tests.support.wire import PATIENCE


async def test_a_soak_leaves_no_request_unanswered_and_nothing_growing(home):
    check(*await soak(home, clients=25, requests=2400, waves=3, deadline=4))


async def test_the_soak_counts_a_denied_query_once_saves_are_not_waited_for(searx, home, daemon, monkeypatch):
    monkeypatch.setattr(saving, "SETTLING_SECONDS", 0)
    with ExitStack() as stack:
        denied = DeniedEngine(stack, home)
        wire = await daemon.connect(root=denied.workspace)
        client = Client(wire, "c0", None, denied.draft, Counter(), seed=1)
        async with asyncio.timeout(PATIENCE), denied.rule_being_saved(wire):
            while not denied.queries_received:
                await client.work(10, 1, only=Client.search_denied)
    with pytest.raises(AssertionError, match="reached a denied engine"):
        check(Counter({REACHED: denied.queries_received}), [])


async def test_kills_lose_nothing_acknowledged(home):
    await kill_repeatedly(home, rounds=8)


@needs_memory_cap
async def test_each_limit_of_size_is_refused_under_a_memory_cap(home):
    async with limits.capped_daemon(home) as rig:
        for case in limits.SIZE_LIMITS:
            await case(rig)


@pytest.mark.skipif(not find_spec("atheris"), reason="atheris is not installed")
def test_fuzzing_finds_nothing():
    for target, outcome in fuzz(TARGETS, "-runs=500").items():
        assert isinstance(outcome, int), f"{target}: {outcome}"
        assert outcome >= 500
