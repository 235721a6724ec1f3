import pytest

from tests.support.http_server import html_reply
from tests.support.vendors import FakeSearxng


async def is_cached(client, **params):
    (outcome,) = (await client.call("search/query", **{"query": "q"} | params))["outcomes"]
    assert outcome["sent"] != outcome["cached"]
    return outcome["cached"]


async def test_a_repeat_is_served_from_the_cache(searx, client):
    assert [await is_cached(client), await is_cached(client)] == [False, True]
    assert len(searx.requests) == 1


@pytest.mark.parametrize("change", [{"query": "Q"}, {"count": 2}, {"filters": {"language": "de"}}], ids=str)
async def test_a_changed_request_gets_no_old_answer(searx, client, change):
    await is_cached(client)
    assert await is_cached(client)
    assert not await is_cached(client, **change)


async def test_a_changed_address_gets_no_old_answer(run, searx, home, client):
    await is_cached(client)
    assert await is_cached(client)
    home.configure(run(FakeSearxng()).toml("home"))
    assert not await is_cached(client)


async def test_no_failure_is_cached(searx, client):
    searx.script(html_reply("Bad gateway", 502))
    await client.fails("search/query", query="q")
    searx.results, searx.unresponsive = [], [["google", "timeout"]]
    assert (await client.fails("search/query", query="q")).reason == "engines_down"
    searx.unresponsive = []
    assert not await is_cached(client)


@pytest.mark.parametrize("seconds", [0, 1e-9])
async def test_an_answer_older_than_the_setting_is_not_used(searx, home, client, seconds):
    await is_cached(client)
    assert await is_cached(client)
    home.add(f"[search]\ncache_seconds = {seconds}")
    assert not await is_cached(client)


async def test_the_cache_is_bounded_and_one_connection_serves_all(searx, client):
    for n in range(300):
        await is_cached(client, query=f"q{n}")
    assert [await is_cached(client, query="q299"), await is_cached(client, query="q0")] == [True, False]
    assert searx.connections_opened == 1


async def test_a_burst_leaves_no_more_than_32_connections_open(searx, client):
    searx.hold()
    requests = [client.send("search/query", query=f"q{n}") for n in range(50)]
    await searx.arrived(50)
    searx.release()
    for request in requests:
        await client.result(request)
    assert sum(request.headers.get("connection") != "close" for request in searx.requests) == 32


async def test_a_denial_also_covers_the_cache(searx, client):
    await is_cached(client)
    await client.call("permission/set", action="web.search", origin=searx.url, state="denied")
    assert (await client.fails("search/query", query="q")).reason == "not_permitted"
    assert (await client.call("provider/test", name="home"))["reason"] == "not_permitted"
