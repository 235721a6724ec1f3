"""`fallback` beside `single`, when engines take 200 ms and the first stalls on one call in ten.

python -m tests.bench.hedging
"""

import asyncio
import time
from statistics import quantiles

from tests.bench.engine import engine
from tests.bench.rig import new_home, report, searxng, sidecar
from tests.support.chats import ALLOW_SEARCH

SEARCHES, IN_FLIGHT = 1000, 20
ENGINE_SECONDS = 0.2
# Each case is how long a stall lasts, and `hedge_after`. The first is Sidecar's defaults, with no answer.
CASES = [(3600, 2.0), (5, 0.5)]


async def measure(home, strategy):
    """The 99th percentile in milliseconds, and how many requests left."""
    times, sent = [], 0
    numbers = iter(range(SEARCHES))

    async def keep_searching(link):
        nonlocal sent
        for number in numbers:
            started = time.perf_counter()
            result = await link.call(
                "tools/call", sessionId="bench", name="web_search", arguments={"query": f"quokka {number}"}
            )
            times.append((time.perf_counter() - started) * 1000)
            sent += sum(outcome["sent"] for outcome in result["outcomes"])

    async with sidecar(home) as link:
        await link.call("session/update", sessionId="bench", set={"strategy": strategy})
        await asyncio.gather(*(keep_searching(link) for _ in range(IN_FLIGHT)))
    return quantiles(times, n=100)[98], sent


async def main():
    rows = []
    for stall, hedge_after in CASES:
        settings = f"[search]\ncache_seconds = 0\nhedge_after = {hedge_after}"
        with (
            engine(ENGINE_SECONDS, stall) as flaky,
            engine(ENGINE_SECONDS) as steady,
            new_home(searxng("flaky", flaky), searxng("steady", steady), settings, ALLOW_SEARCH) as home,
        ):
            p99s, requests = zip(await measure(home, "fallback"), await measure(home, "single"), strict=True)
        case = f"stalls {'never end' if stall > 15 else f'of {stall} s'}, `hedge_after = {hedge_after}`"
        rows += [(f"p99 (ms); {case}", *p99s, 0.2), (f"Requests; {case}", *requests, 1.2)]
    report("`fallback`", "`single`", rows)


if __name__ == "__main__":
    asyncio.run(main())
