"""Many clients, mixed requests and failing engines, on loopback: `python -m tests.faults.soak`."""

import argparse
import asyncio
import gc
import random
import time
from collections import Counter
from contextlib import AsyncExitStack, aclosing
from typing import NamedTuple

from tests.faults.rig import MIB, daemon_process, scratch_home
from tests.faults.soak_api import ApiCaller
from tests.faults.soak_clients import CHAT_ENDINGS, Client, never_read, vanish
from tests.faults.soak_engines import FAULTS, KEYS, start_engines
from tests.faults.soak_rules import DeniedEngine
from tests.support.projects import kitchen
from tests.support.wire import PATIENCE

_LANES = 4  # Requests that each client keeps in flight.
_WEBSOCKET_SHARE = 4  # Every fourth client uses the WebSocket.
_API_SHARE = 20  # For so many requests of the clients, one more goes to an HTTP API.
# Pools that fill as chance has it: idle connections to engines, and threads for blocking calls.
_SPARE_DESCRIPTORS, _SPARE_THREADS = 32, 4
_SPARE_MEMORY = 1.1

REACHED = "denied", "reached the engine"


class Rest(NamedTuple):
    """The daemon between two waves."""

    requests: int
    mebibytes: float
    threads: int
    descriptors: int


async def soak(home, *, clients, requests, waves, deadline, seed=1, on_rest=lambda rest: None):
    """Returns what each kind of search came to, and the daemon's size after each wave, for `check`."""
    tally, rests, rng = Counter(), [], random.Random(seed)
    async with AsyncExitStack() as stack:
        site = start_engines(stack, home, deadline)
        denied = DeniedEngine(stack, home)
        kitchen(denied.workspace)
        daemon = await stack.enter_async_context(daemon_process(home, KEYS))
        wires = []
        for number in range(clients + 1):
            connect = daemon.connect if number % _WEBSOCKET_SHARE else daemon.connect_by_websocket
            wires.append(await stack.enter_async_context(aclosing(await connect(root=denied.workspace))))
        observer = wires.pop()
        steady = next(
            each for each in (await observer.call("provider/list"))["providers"] if each["name"] == "steady"
        )
        for action, origin in (
            ("web.search", denied.origin),
            ("web.search", steady["origin"]),
            ("web.read", "*"),
        ):
            await observer.call("permission/set", action=action, origin=origin, state="granted")
        crowd = [
            Client(wire, f"c{number}", site, denied.draft, tally, seed) for number, wire in enumerate(wires)
        ]
        # Each fault is met once at leisure, and what loads on first use is not taken for a leak.
        await crowd[0].work(1, 1, only=Client.try_everything)
        caller = ApiCaller(await stack.enter_async_context(daemon.api()), tally, seed)
        await caller.work(3)
        sent = 0
        for _ in range(waves):
            async with denied.rule_being_saved(observer):
                sent += await _wave(daemon, crowd, caller, requests // waves // clients, rng)
            await _until_alone(observer, clients + 1)
            process = daemon.process
            rests.append(
                Rest(sent, process.memory_info().rss / MIB, process.num_threads(), process.num_fds())
            )
            on_rest(rests[-1])
        assert not daemon.faults_logged(), daemon.log.read_text()
    tally.update(denied.saves)
    tally[REACHED] = denied.queries_received
    return tally, rests


def check(tally, rests):
    _check_denials(tally)
    _check_endings(tally)
    _check_level(rests)


async def _wave(daemon, crowd, caller, share, rng):
    async def misbehave():
        for number in range(len(crowd) // 2):
            await vanish(daemon, f"gone-{number}", rng)

    idler = await never_read(daemon, mebibytes=2)
    *sent, _, flooder = await asyncio.gather(
        *(client.work(share, _LANES) for client in crowd),
        caller.work(share * len(crowd) // _API_SHARE),
        misbehave(),
        never_read(daemon, mebibytes=24),
    )
    assert idler is not None, "A client that was under the limit was cut off."
    assert flooder is None, "A client that never reads was not cut off."
    idler.transport.abort()
    return sum(sent)


async def _until_alone(observer, clients):
    async with asyncio.timeout(PATIENCE):
        while (await observer.call("daemon/status"))["clients"] != clients:
            await asyncio.sleep(0.05)


def _check_denials(tally):
    assert tally[REACHED] == 0, f"{tally[REACHED]} queries reached a denied engine."
    endings = {ending for (kind, ending), count in tally.items() if kind == "denied" and count}
    assert endings == {"not_permitted", "forbidden_by_org"}, tally


def _check_endings(tally):
    for manner, ending in CHAT_ENDINGS.items():
        assert tally[f"model {manner}", ending], f"No turn with a model that {manner} ended as {ending}."
    assert tally["result page", "ok"] and tally["result page", "http_error"], tally
    assert tally["packages", "ok"] and tally["search_docs", "ok"], tally
    for fault, (_, _, reason) in FAULTS.items():
        assert tally[fault, reason], f"The fault {fault} was never reported as {reason}."
    assert all(tally["/v1", ending] for ending in CHAT_ENDINGS.values()), tally
    for kind in ("healthy", "fallback", "race", "rrf", "page", "/search", "/mcp"):
        late = tally[kind, "timeout"] + tally[kind, "all_failed"]
        assert late <= 0.05 * tally[kind, "ok"], f"{late} {kind} searches ran out of time: {tally}"


def _check_level(rests):
    """The peaks of the two halves are compared, since single readings swing with the allocator."""
    middle = (len(rests) + 1) // 2
    first, second = (Rest(*map(max, zip(*half, strict=True))) for half in (rests[:middle], rests[middle:]))
    assert second.mebibytes <= first.mebibytes * _SPARE_MEMORY, rests
    assert second.threads <= first.threads + _SPARE_THREADS, rests
    assert second.descriptors <= first.descriptors + _SPARE_DESCRIPTORS, rests


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {
        "clients": 100,
        "requests": 100_000,
        "waves": 10,
        "deadline": 15,
        "seed": 1,
    }.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    started = time.monotonic()

    def report(rest):
        print(
            f"{time.monotonic() - started:4.0f} s, {rest.requests:7,} requests: {rest.mebibytes:.0f} MiB, "
            f"{rest.threads} threads, {rest.descriptors} descriptors",
            flush=True,
        )
        # The fakes keep every request, and a collection that visits them all holds up the editor's thread.
        gc.freeze()

    with scratch_home() as home:
        tally, rests = asyncio.run(soak(home, **vars(parser.parse_args()), on_rest=report))
    for (kind, ending), count in sorted(tally.items()):
        print(f"{kind:14} {ending:18} {count:7,}")
    check(tally, rests)


if __name__ == "__main__":
    main()
