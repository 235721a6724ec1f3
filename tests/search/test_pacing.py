"""Limits, the one retry, and rest."""

import asyncio

import pytest

from tests.support.http_server import Reply
from tests.support.outcomes import statuses
from tests.support.vendors import KEY, FakeBrave


@pytest.fixture(autouse=True)
def key(daemon, monkeypatch):
    monkeypatch.setenv("SIDECAR_KEY_BRAVE", KEY)


async def test_calls_in_a_row_succeed_on_a_plan_of_one_a_second(run, home, client):
    brave = run(FakeBrave(per_second=1))
    home.configure(brave.toml("brave"))
    for query in ("a", "b"):
        assert (await client.call("search/query", query=query))["results"]
    assert brave.rejected == 0


async def test_a_burst_succeeds_before_the_limit_is_known(run, home, client):
    brave = run(FakeBrave(per_second=1))
    home.configure(brave.toml("brave"))
    for found in await asyncio.gather(*(client.call("search/query", query=query) for query in "abc")):
        assert found["results"]


async def test_a_faster_plan_is_not_slowed(run, home, client):
    """At one a second, most of these would miss the deadline."""
    brave = run(FakeBrave(per_second=50))
    home.configure("[search]\ndeadline = 10", brave.toml("brave"))
    await client.call("search/query", query="first")
    brave.hold()
    requests = [client.send("search/query", query=f"q{n}") for n in range(40)]
    await brave.arrived(41)
    brave.release()
    for request in requests:
        assert (await client.result(request))["results"]


async def test_a_429_is_retried_once(searx, client):
    throttled = Reply(429, headers={"Retry-After": "0"})
    searx.script(throttled)
    assert (await client.call("search/query", query="a"))["results"]
    searx.script(throttled, throttled)
    assert (await client.fails("search/query", query="b")).reason == "rate_limited"
    assert searx.queries == ["a", "a", "b", "b"]


@pytest.mark.parametrize("retry_after", ["600", "Fri, 01 Jan 2100 00:00:00 GMT"])
async def test_a_wait_past_the_deadline_is_reported_at_once(searx, client, retry_after):
    searx.script(Reply(429, headers={"Retry-After": retry_after}))
    assert (await client.fails("search/query", query="a")).reason == "rate_limited"
    (outcome,) = (await client.fails("search/query", query="b")).data["outcomes"]
    assert (outcome["reason"], outcome["sent"]) == ("rate_limited", False)
    assert searx.queries == ["a"]


async def test_a_spent_provider_rests_while_another_can_serve(run, engines, home, client):
    (spare,) = engines("spare", strategy="fallback", default="brave", hedge_after=3600)
    brave = run(FakeBrave())
    home.add(brave.toml("brave"))
    brave.script(brave.spent())
    for query in ("a", "b"):
        assert statuses(await client.call("search/query", query=query)) == {
            "brave": "out_of_credit",
            "spare": "ok",
        }
    assert brave.queries == ["a"]

    spare.stop()
    assert statuses(await client.call("search/query", query="c")) == {"brave": "ok", "spare": "unreachable"}
    assert statuses(await client.call("search/query", query="d")) == {"brave": "ok", "spare": "skipped"}
