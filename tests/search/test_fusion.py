import asyncio
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.protocol.search import Result
from sidecar.search.fusion import fuse
from tests.support.outcomes import urls
from tests.support.vendors import Page

RANKINGS = st.lists(st.lists(st.integers(0, 9), unique=True, max_size=6), min_size=3, max_size=3)


@given(RANKINGS)
def test_pages_come_once_and_by_falling_score(rankings):
    fused = fuse(
        [
            [
                Result(title="", url=f"https://x.test/{page}", snippet="", providers=[str(n)])
                for page in ranking
            ]
            for n, ranking in enumerate(rankings)
        ]
    )
    order = [int(result.url[-1]) for result in fused]
    scores = [
        sum(1 / (61 + ranking.index(page)) for ranking in rankings if page in ranking) for page in order
    ]
    assert sorted(order) == sorted(set().union(*rankings))
    assert all(higher >= lower - 1e-12 for higher, lower in pairwise(scores))


async def test_the_order_does_not_depend_on_arrival(engines, client):
    fakes = engines("a", "b", "c", strategy="rrf", cache_seconds=0)
    loop = asyncio.get_running_loop()

    async def search(arrival):
        for fake in fakes:
            fake.requests.clear()
            fake.hold()
        request = client.send("search/query", query="q", count=20)
        for index in arrival:
            await fakes[index].arrived()
            fakes[index].release()
            # A whole search behind it, by which time that reply has been read.
            await client.call("search/query", query="q", provider="abc"[index])
        return urls(await client.result(request))

    @settings(max_examples=25)
    @given(RANKINGS, st.permutations(range(3)))
    def check(rankings, arrival):
        for fake, ranking in zip(fakes, rankings, strict=True):
            fake.results = [Page("Title", f"https://x.test/{page}") for page in ranking]
        shuffled, in_order = (
            asyncio.run_coroutine_threadsafe(search(order), loop).result() for order in (arrival, range(3))
        )
        assert shuffled == in_order

    await asyncio.to_thread(check)
