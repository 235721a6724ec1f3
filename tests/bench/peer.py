"""Sidecar beside mcp-searxng, in alternating rounds against one loopback engine. It needs Node and npm.

python -m tests.bench.peer [ROUNDS]
"""

import asyncio
import itertools
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median

import psutil

from tests.bench.engine import engine
from tests.bench.rig import linked, milliseconds, new_home, report, searxng, sidecar
from tests.support.chats import ALLOW_SEARCH

PEER = "mcp-searxng@1.16.0"
WARM_UP, IN_TURN, UNDER_LOAD, IN_FLIGHT = 100, 300, 1000, 32
QUERIES = (f"quokka {n}" for n in itertools.count())


class Ours:
    trivial = "daemon/status"

    def __init__(self, home):
        self.home = home

    def start(self, *arguments):
        return sidecar(self.home, *arguments)

    async def search(self, link):
        arguments = {"query": next(QUERIES)}
        result = await link.call("tools/call", sessionId="bench", name="web_search", arguments=arguments)
        assert "part 8" in result["text"], result


class Peer:
    trivial = "ping"

    def __init__(self, folder, env, url):
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, PEER], check=True
        )
        self.script = Path(folder, "node_modules/mcp-searxng/dist/cli.js")
        # Its cache has no switch, but one entry for a millisecond is as good as none.
        cache = {"SEARCH_CACHE_TTL_MS": "1", "SEARCH_CACHE_MAX_ENTRIES": "1"}
        self.env = env | cache | {"SEARXNG_URL": url, "SEARXNG_MAX_RESULTS": "8", "SIDECAR_HOME": ""}

    @asynccontextmanager
    async def start(self):
        async with linked("node", self.script, env=self.env, lines=True) as link:
            about = {"name": "bench", "version": "1"}
            await link.call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
            link.send(method="notifications/initialized")
            yield link

    async def search(self, link):
        result = await link.call("tools/call", name="searxng_web_search", arguments={"query": next(QUERIES)})
        assert "part 8" in result["content"][0]["text"], result


async def first_result(product, *arguments):
    started = time.perf_counter()
    async with product.start(*arguments) as link:
        await product.search(link)
        return (time.perf_counter() - started) * 1000


async def under_load(product, link):
    """Runs the searches, and returns the median time of the trivial requests sent meanwhile."""
    remaining, trivial = iter(range(UNDER_LOAD)), []

    async def keep_searching():
        for _ in remaining:
            await product.search(link)

    load = asyncio.gather(*(keep_searching() for _ in range(IN_FLIGHT)))
    while not load.done():
        trivial.append(await milliseconds(link.call(product.trivial)))
        await asyncio.sleep(0.01)
    await load
    return median(trivial)


async def running(product):
    async with product.start() as link:
        process = psutil.Process(link.process.pid)
        in_turn = [await milliseconds(product.search(link)) for _ in range(WARM_UP + IN_TURN)][WARM_UP:]
        cpu_before = sum(process.cpu_times()[:2])
        trivial = await under_load(product, link)
        return {
            "search": median(in_turn),
            "cpu": (sum(process.cpu_times()[:2]) - cpu_before) * 1000 / UNDER_LOAD,
            "trivial": trivial,
            "memory": sum(each.memory_info().rss for each in (process, *process.children(True))) / 2**20,
        }


async def on_the_shared_daemon(ours):
    figures = {"cold": await first_result(ours, "connect"), "joining": await first_result(ours, "connect")}
    async with ours.start("connect") as link:
        for _ in range(WARM_UP + IN_TURN):
            await ours.search(link)
        figures["trivial"] = await under_load(ours, link)
    daemons = ours.home.processes()
    for daemon in daemons:
        daemon.kill()
    psutil.wait_procs(daemons, timeout=1)
    return figures


async def our_round(ours):
    shared = await on_the_shared_daemon(ours)
    return {"private": await first_result(ours)} | await running(ours) | shared


async def peer_round(peer):
    return dict.fromkeys(["cold", "joining", "private"], await first_result(peer)) | await running(peer)


async def main(rounds):
    with (
        engine() as url,
        new_home(searxng("bench", url), ALLOW_SEARCH, "[search]\ncache_seconds = 0") as home,
        tempfile.TemporaryDirectory() as folder,
    ):
        contestants = {our_round: Ours(home), peer_round: Peer(folder, home.env, url)}
        figures = defaultdict(list)
        async with sidecar(home) as link:
            await link.call("session/update", sessionId="bench", set={"search": "on"})
        for product in contestants.values():
            await first_result(product)  # Fills the disk's cache, and Python's bytecode.
        for _ in range(rounds):
            for play, product in contestants.items():
                for measure, figure in (await play(product)).items():
                    figures[play, measure].append(figure)
    rows = [
        ("joining", "Spawn to first result, joining a running daemon (ms)", 0.25),
        ("cold", "Spawn to first result, cold, starting the shared daemon (ms)", 1.5),
        ("private", "Spawn to first result, cold, as a private server (ms)", 1.5),
        ("search", "One search, median (ms)", 0.9),
        ("cpu", f"CPU per search, {IN_FLIGHT} in flight (ms)", 0.9),
        ("trivial", "A trivial request under that load, on the shared daemon, median (ms)", 0.5),
        ("memory", "Memory after those searches (MiB)", 0.55),
    ]
    report(
        "Sidecar",
        PEER,
        [(name, *(median(figures[play, key]) for play in contestants), target) for key, name, target in rows],
    )


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 7))
