"""What `/search` adds to the time of a 200 ms engine, with 32 calls in flight. See docs/figures.md.

python -m tests.bench.http_search
"""

import asyncio
import itertools
from statistics import median, quantiles

import aiohttp

from tests.bench.engine import engine
from tests.bench.rig import milliseconds, new_home, report, searxng, sidecar
from tests.support.chats import ALLOW_SEARCH

IN_FLIGHT, CALLS_EACH, ROUNDS = 32, 15, 3
QUERIES = (f"quokka {n}" for n in itertools.count())


async def times(http, address):
    async def search():
        async with http.get(f"{address}/search", params={"q": next(QUERIES), "format": "json"}) as reply:
            assert (await reply.json())["results"]

    async def lane():
        return [await milliseconds(search()) for _ in range(CALLS_EACH)]

    return [each for lane in await asyncio.gather(*(lane() for _ in range(IN_FLIGHT))) for each in lane]


async def main():
    with engine(delay=0.2) as url, new_home(searxng("home", url), ALLOW_SEARCH) as home:
        async with sidecar(home, "serve", "--stdio", "--http", "0") as link:
            token = (await link.call("token/create", name="bench"))["token"]
            address = (await link.call("daemon/status"))["ws"].replace("ws", "http").rstrip("/")
            async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}) as http:
                await times(http, address)
                ours, direct = [], []
                for _ in range(ROUNDS):
                    ours += await times(http, address)
                    direct += await times(http, url)
    p95 = [quantiles(each, n=20)[-1] for each in (ours, direct)]
    report(
        "`/search`",
        "The engine alone",
        [("Median (ms)", median(ours), median(direct), 1.1), ("p95 (ms)", *p95, None)],
    )


if __name__ == "__main__":
    asyncio.run(main())
