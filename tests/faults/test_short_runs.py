"""A short, seeded form of each run."""

from importlib.util import find_spec

import pytest

from tests.faults import limits
from tests.faults.fuzz import fuzz
from tests.faults.fuzz_targets import TARGETS
from tests.faults.kills import kill_repeatedly
from tests.faults.rig import needs_memory_cap
from tests.faults.soak import check, soak


async def test_a_soak_leaves_no_request_unanswered_and_nothing_growing(home):
    check(*await soak(home, clients=25, requests=2400, waves=3, deadline=4))


async def test_kills_lose_nothing_acknowledged(home):
    await kill_repeatedly(home, rounds=8)


@needs_memory_cap
async def test_each_limit_of_size_is_refused_under_a_memory_cap(home):
    async with limits.capped_daemon(home) as rig:
        for case in limits.SIZE_LIMITS:
            await case(rig)


@pytest.mark.skipif(not find_spec("atheris"), reason="atheris is not installed")
@pytest.mark.parametrize("target", TARGETS)
def test_fuzzing_finds_nothing(target):
    assert fuzz(target, "-runs=500") >= 500
