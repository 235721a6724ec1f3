"""What ten times the sessions, messages, calls or files cost. Small and large take turns.

python -m tests.bench.scaling
"""

import asyncio
import random
from contextlib import AsyncExitStack
from statistics import median

import psutil

from tests.bench.folder import search
from tests.bench.rig import milliseconds, new_home, report, searxng, sidecar
from tests.support.chats import ALLOW_SEARCH
from tests.support.vendors import FakeSearxng

SAMPLES, INDEXINGS = 500, 3
RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices("aeioubcdfglmnprst", k=RANDOM.randint(3, 9))) for _ in range(20_000)]


def prose(words):
    return " ".join(RANDOM.choices(WORDS, k=words))


async def fill(link, sessions, messages):
    for first in range(0, sessions, 200):
        await asyncio.gather(
            *(
                link.call("session/update", sessionId=str(n), set={"search": "on"})
                for n in range(first, first + 200)
            )
        )
    for _ in range(messages // 2):
        turn = await link.call("turn/begin", sessionId="long", text=prose(20))
        await link.call("turn/end", sessionId="long", turnId=turn["turnId"], text=prose(100))


async def storage_rows(what, large, small):
    """A size is a number of sessions, and of messages in the one that is measured."""
    requests = {
        "read": ("session/get", {}),
        "write": ("session/update", {"set": {"search": "off"}}),
        "page of history": ("session/history", {}),
    }
    async with AsyncExitStack() as stack:
        links = [await stack.enter_async_context(sidecar(stack.enter_context(new_home()))) for _ in range(2)]
        await asyncio.gather(*map(fill, links, *zip(large, small, strict=True)))
        rows = []
        for name, (method, params) in requests.items():
            pairs = [
                [await milliseconds(link.call(method, sessionId="long", **params)) for link in links]
                for _ in range(SAMPLES)
            ]
            rows.append((f"{what}: a {name} (ms)", *map(median, zip(*pairs, strict=True)), 1.5))
        return rows


async def kibibytes_written(calls):
    """All that the process writes during one turn, its replies included."""
    with FakeSearxng() as engine, new_home(searxng("home", engine.url), ALLOW_SEARCH) as home:
        async with sidecar(home) as link:
            turn = {"sessionId": "a"}
            turn["turnId"] = (await link.call("turn/begin", text=prose(20), **turn))["turnId"]
            process = psutil.Process(link.process.pid)
            before = process.io_counters().write_chars
            for _ in range(calls):
                found = await link.call(
                    "tools/call", name="web_search", arguments={"query": prose(3)}, **turn
                )
                assert found["results"], found
            await link.call("turn/end", text=prose(100), **turn)
            return (process.io_counters().write_chars - before) / 1024


async def index(files):
    """Milliseconds for the first search, and for the next."""
    with new_home('[providers.docs]\nkind = "folder"\npath = "docs"', "[search]\ndeadline = 600") as home:
        for n in range(files):
            (folder := home.path / "docs" / str(n // 100)).mkdir(parents=True, exist_ok=True)
            (folder / f"{n}.md").write_text(f"# {prose(3)}\n{prose(150)}\n## {prose(2)}\n{prose(150)}\n")
        async with sidecar(home) as link:
            await link.call("provider/test", draft={"kind": "folder", "path": str(folder)})  # Loads the code.
            return [await milliseconds(search(link, prose(3))) for _ in range(2)]


async def main():
    rows = await storage_rows("10,000 and 1,000 sessions", (10_000, 100), (1000, 100))
    rows += await storage_rows("1,000 and 100 messages", (1000, 1000), (1000, 100))
    written = await kibibytes_written(200), await kibibytes_written(20)
    rows.append(("200 and 20 calls in a turn: written (KiB)", *written, 12))
    runs = [[*await index(10_000), *await index(1000)] for _ in range(INDEXINGS)]
    large_first, large_next, small_first, small_next = map(median, zip(*runs, strict=True))
    rows.append(("10,000 and 1,000 files: indexing (ms)", large_first, small_first, 10))
    rows.append(("10,000 and 1,000 files: a search, unchanged (ms)", large_next, small_next, None))
    report("Large", "Small", rows)


if __name__ == "__main__":
    asyncio.run(main())
