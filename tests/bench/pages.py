"""Reading pages through the daemon. It needs Node and npm.

    python -m tests.bench.pages PAGES.jsonl.gz

It times real pages beside mcp-searxng's `web_url_read`, and then one client's small requests while another
fetches many large pages.
"""

import asyncio
import gzip
import itertools
import json
import sys
import tempfile
from collections import Counter
from statistics import mean, median

import psutil

from tests.bench.peer import Peer
from tests.bench.rig import milliseconds, new_home, report, sidecar
from tests.support.http_server import LoopbackServer, Reply, html_reply

ALLOWED = '[defaults]\nsandbox = false\n[policy]\nrules = [{ action = "net.fetch", decision = "allow" }]'
WARM_UP, LARGE_PAGES = 10, 50
LARGE = "".join(f"Line {n} of a long log, with a few more words.\n" for n in range(105_000))


async def fetch(link, url, **arguments):
    arguments = {"url": url, **arguments}
    return await link.call(
        "tools/call", sessionId="bench", name="fetch_url", arguments=arguments, maxChars=10**6
    )


async def timed(work):
    task = asyncio.ensure_future(work)
    return await milliseconds(task), task.result()


async def beside_the_peer(pages, home, site):
    """Each side gives the whole page, and they take turns. No address is asked for twice."""
    with tempfile.TemporaryDirectory() as folder:
        peer = Peer(folder, home.env | {"MCP_HTTP_ALLOW_PRIVATE_URLS": "true"}, site.url)
        async with sidecar(home) as ours, peer.start() as theirs:
            times = []

            for turn, n in enumerate([*range(WARM_UP), *range(len(pages))]):
                url = f"{site.url}/{n}?{turn}"
                our_time, our_page = await timed(fetch(ours, url))
                their_time, their_page = await timed(
                    theirs.call("tools/call", name="web_url_read", arguments={"url": url})
                )
                if turn >= WARM_UP and not (our_page["isError"] or their_page.get("isError")):
                    times.append((our_time, their_time))
    print(f"Both read {len(times)} of {len(pages)} pages.")
    columns = list(zip(*times, strict=True))
    rows = [("Median page (ms)", *map(median, columns), 0.5), ("Mean page (ms)", *map(mean, columns), 0.5)]
    report("Sidecar", "mcp-searxng", rows)


async def beside_large_pages(home, site):
    numbers = itertools.count()
    async with sidecar(home, "connect") as busy, sidecar(home, "connect") as other:
        daemon = psutil.Process((await other.call("daemon/status"))["pid"])

        async def sample():
            status = await milliseconds(other.call("daemon/status"))
            page = await milliseconds(fetch(other, f"{site.url}/0?again{next(numbers)}"))
            memory = sum(each.memory_info().rss for each in (daemon, *daemon.children())) / 2**20
            await asyncio.sleep(0.05)
            return status, page, memory

        idle = [await sample() for _ in range(30)][WARM_UP:]
        load = asyncio.gather(
            *(fetch(busy, f"{site.url}/large?{n}", query="line 7") for n in range(LARGE_PAGES))
        )
        loaded = []
        while not load.done():
            loaded.append(await sample())
        endings = Counter(result.get("reason") or "read" for result in await load)
        print("The large pages:", ", ".join(f"{count} {ending}" for ending, count in endings.items()))
    (statuses, pages, memory), quiet = zip(*loaded, strict=True), list(zip(*idle, strict=True))
    rows = [
        ("`daemon/status`, median (ms)", median(statuses), median(quiet[0]), None),
        ("`daemon/status`, worst (ms)", max(statuses), max(quiet[0]), None),
        ("A usual page, median (ms)", median(pages), median(quiet[1]), None),
        ("A usual page, worst (ms)", max(pages), max(quiet[1]), None),
        ("Memory with the readers, peak (MiB)", max(memory), max(quiet[2]), None),
    ]
    report(f"Beside {LARGE_PAGES} pages of 5 MB", "Alone", rows)


async def main(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        pages = [json.loads(line)["html"] for line in lines]

    def serve(request):
        if request.path == "/large":
            return Reply(200, LARGE, {"Content-Type": "text/plain"})
        return html_reply(pages[int(request.path[1:])])

    with LoopbackServer(serve) as site, new_home(ALLOWED) as home:
        await beside_the_peer(pages, home, site)
        await beside_large_pages(home, site)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
