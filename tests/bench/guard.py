"""The CPU that the guard, and a whole turn, cost after the usual attachments and after ten times as many.

python -m tests.bench.guard
"""

import asyncio
import random

import psutil

from tests.bench.rig import new_home, report, sidecar
from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel
from tests.support.vendors import FakeSearxng

USUAL_LOGS, TURNS, QUERIES = 2, 20, 200
SIZES = {"10 kB": 10_000, "1 MB": 990_000}


def log(chance, chars):
    lines = (
        f"2026-03-01 10:{n // 60 % 60:02}:{n % 60:02} INFO order {chance.getrandbits(40):x} "
        f"of /srv/shop/{chance.randrange(10**4)}.json took {chance.randrange(999)} ms"
        for n in range(chars // 60)
    )
    return "\n".join(lines)[:chars]


async def cpu_ms(link, work):
    process = psutil.Process(link.process.pid)
    before = sum(process.cpu_times()[:2])
    await work
    return (sum(process.cpu_times()[:2]) - before) * 1000


async def measure(link, logs, chars):
    """For a turn that attaches one log, for a later one, and for the guard: a query that it refuses."""
    chance, chat = random.Random(logs), {"sessionId": f"{logs} of {chars}"}
    first_line = log(random.Random(logs), 200).splitlines()[0]
    await link.call("session/update", **chat, set={"mode": "search"})

    async def attach():
        for _ in range(logs):
            attachments = [{"kind": "text", "text": log(chance, chars)}]
            await link.call("chat/send", **chat, text="Why is it slow?", attachments=attachments)

    async def thank():
        for _ in range(TURNS):
            assert (await link.call("chat/send", **chat, text="thanks"))["receipt"]["searched"]

    async def leak():
        for _ in range(QUERIES):
            result = await link.call("tools/call", **chat, name="web_search", arguments={"query": first_line})
            assert "The query contains" in result["text"], result

    return [await cpu_ms(link, work()) / n for work, n in ((attach, logs), (thank, TURNS), (leak, QUERIES))]


async def main():
    rows = []
    with (
        FakeSearxng() as engine,
        FakeModel() as model,
        new_home(engine.toml("home"), ALLOW_SEARCH, model.toml()) as home,
    ):
        async with sidecar(home) as link:
            await measure(link, 1, 1000)  # Libraries load on first use.
            for size, chars in SIZES.items():
                usual, tenfold = (
                    await measure(link, USUAL_LOGS, chars),
                    await measure(link, 10 * USUAL_LOGS, chars),
                )
                rows.append((f"Attaching a log of {size} (ms)", tenfold[0], usual[0], None))
                rows.append((f'"thanks" after logs of {size} (ms)', tenfold[1], usual[1], 1.5))
                rows.append((f"The guard after logs of {size} (ms)", tenfold[2], usual[2], 1.5))
    report(f"{10 * USUAL_LOGS} logs", f"{USUAL_LOGS} logs", rows)


if __name__ == "__main__":
    asyncio.run(main())
