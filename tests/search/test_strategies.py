import asyncio
import threading

import pytest

from sidecar.search.folder import tree
from tests.support.chats import ALLOW_SEARCH
from tests.support.http_server import html_reply
from tests.support.outcomes import statuses, urls
from tests.support.vendors import FakeBrave, FakeSearxng, Page
from tests.support.wire import PATIENCE

DOWN = html_reply("Bad gateway", 502)
MANY = ["fallback", "race", "rrf"]


@pytest.fixture(autouse=True)
async def nothing_is_left_over(daemon):
    async def other_tasks():
        return asyncio.all_tasks() - {asyncio.current_task()}

    yield
    async with asyncio.timeout(PATIENCE):
        while await daemon.app.network.run(other_tasks()):
            pass
    await daemon.stop()
    for thread in threading.enumerate():
        if thread.name.startswith("sidecar-"):
            thread.join(PATIENCE)
            assert not thread.is_alive(), thread.name


async def test_single_asks_the_default_alone_even_when_it_fails(engines, client):
    a, b = engines("a", "b", default="b")
    b.script(DOWN)
    error = await client.fails("search/query", query="q")
    assert (error.reason, statuses(error.data)) == ("http_error", {"b": "http_error"})
    assert not a.requests


async def test_single_passes_over_a_default_that_has_no_key(run, engines, home, client):
    engines("a", default="brave")
    home.add(run(FakeBrave()).toml("brave"))
    found = await client.call("search/query", query="q")
    assert statuses(found) == {"brave": "no_key", "a": "ok"}
    assert [outcome["sent"] for outcome in found["outcomes"]] == [False, True]


@pytest.mark.parametrize("state", ["renamed", "a file", "a dead link", "empty", "no login"])
@pytest.mark.parametrize("first", ["own", "keyless"])
async def test_single_never_passes_on_what_was_meant_for_the_users_own_provider(
    run, engines, home, client, state, first
):
    web, _ = engines("web", "unused", default=first, order=["own", "web"])
    folder = home.path / "notes"
    own = f'[providers.own]\nkind = "folder"\npath = "{folder}"'
    if state == "a file":
        folder.touch()
    elif state == "a dead link":
        folder.symlink_to("unplugged")
    elif state == "empty":
        folder.mkdir()
    elif state == "no login":
        own = run(FakeSearxng()).toml("own") + 'basic_auth = "own"'
    home.add(own, run(FakeBrave()).toml("keyless"), ALLOW_SEARCH)

    error = await client.fails("search/query", query="salary of Ann")
    assert statuses(error.data)["own"] == ("no_key" if state == "no login" else "invalid_config")
    assert state == "no login" or str(folder) in error.message
    tool = await client.call("tools/call", sessionId="s", name="web_search", arguments={"query": "salary"})
    assert tool["isError"]
    assert web.connections_opened == 0


async def test_fallback_moves_on_after_a_failure_or_nothing_and_then_stops(engines, client):
    a, b, _, d = engines("a", "b", "c", "d", strategy="fallback", hedge_after=3600)
    a.script(DOWN)
    b.results = []
    found = await client.call("search/query", query="q")
    assert statuses(found) == {"a": "http_error", "b": "empty", "c": "ok", "d": "skipped"}
    assert urls(found)[0] == "https://c.test/1"
    assert d.connections_opened == 0


@pytest.mark.parametrize("winner", "ab")
async def test_fallback_hedges_after_silence_and_takes_the_first_to_answer(engines, client, winner):
    fakes = dict(zip("ab", engines("a", "b", strategy="fallback", hedge_after=0.01), strict=True))
    for fake in fakes.values():
        fake.hold()
    request = client.send("search/query", query="q")
    for fake in fakes.values():
        await fake.arrived()
    fakes.pop(winner).release()
    ((loser, fake),) = fakes.items()
    assert statuses(await client.result(request)) == {winner: "ok", loser: "cancelled"}
    await fake.hung_up()
    await fake.all_closed()


async def test_a_race_waits_for_no_loser_and_no_empty_reply_wins(engines, client):
    empty, slow, stuck = engines("empty", "slow", "stuck", strategy="race")
    empty.results = []
    slow.hold()
    stuck.hold()
    request = client.send("search/query", query="q")
    for fake in (empty, slow, stuck):
        await fake.arrived()
    # A whole search behind it, by which time the empty reply has been read.
    await client.call("search/query", query="other", provider="empty")
    slow.release()
    found = await client.result(request)
    assert statuses(found) == {"empty": "empty", "slow": "ok", "stuck": "cancelled"}
    assert all(outcome["sent"] for outcome in found["outcomes"])
    await stuck.hung_up()
    await stuck.all_closed()


async def test_rrf_fuses_what_has_arrived_at_the_deadline(engines, client):
    a, b, stuck = engines("a", "b", "stuck", strategy="rrf", deadline=2)
    a.results = [Page("Only", "https://a.test/"), Page("Both", "http://www.both.test/x/?utm_source=a", "")]
    b.results = [Page("Other", "https://b.test/"), Page("Both", "https://both.test/x", "Words.")]
    stuck.hold()
    found = await client.call("search/query", query="q")
    assert statuses(found) == {"a": "ok", "b": "ok", "stuck": "timeout"}
    assert urls(found) == ["http://www.both.test/x/?utm_source=a", "https://a.test/", "https://b.test/"]
    assert (found["results"][0]["providers"], found["results"][0]["snippet"]) == (["a", "b"], "Words.")
    await stuck.all_closed()


@pytest.mark.parametrize("strategy", MANY)
async def test_all_empty_is_a_success_that_still_shows_a_failure(engines, client, strategy):
    a, b, c = engines("a", "b", "c")
    a.results = b.results = []
    c.script(DOWN)
    found = await client.call("search/query", query="q", strategy=strategy)
    assert (found["results"], statuses(found)) == ([], {"a": "empty", "b": "empty", "c": "http_error"})


@pytest.mark.parametrize("strategy", MANY)
async def test_all_failed_is_an_error_that_lists_each_cause(engines, client, strategy):
    a, b = engines("a", "b")
    a.script(DOWN, DOWN)
    b.json_enabled = False
    error = await client.fails("search/query", query="q", strategy=strategy)
    assert (error.reason, statuses(error.data)) == ("all_failed", {"a": "http_error", "b": "json_disabled"})
    assert all(outcome["message"] in error.message for outcome in error.data["outcomes"])
    b.script(DOWN)
    assert (await client.fails("search/query", query="q", strategy=strategy)).reason == "http_error"


async def test_a_deadline_with_no_success_is_an_error_and_starts_nothing_queued(engines, client):
    a, b = engines("a", "b", strategy="fallback", hedge_after=3600, deadline=0.2)
    a.hold()
    error = await client.fails("search/query", query="q")
    assert (error.reason, statuses(error.data)) == ("timeout", {"a": "timeout", "b": "skipped"})
    assert b.connections_opened == 0
    await a.all_closed()


@pytest.mark.parametrize("strategy", ["race", "rrf"])
async def test_cancelling_stops_every_provider(engines, client, strategy):
    fakes = engines("a", "b", strategy=strategy)
    for fake in fakes:
        fake.hold()
    request = client.send("search/query", query="q")
    for fake in fakes:
        await fake.arrived()
    client.cancel(request)
    assert (await client.error(request)).reason == "cancelled"
    for fake in fakes:
        await fake.all_closed()


async def test_a_blocked_folder_holds_nobody_up(engines, home, client, tmp_path, monkeypatch):
    entered, unblocked = threading.Event(), threading.Event()
    walk = tree.walk

    def on_a_stalled_disk(*arguments):
        entered.set()
        unblocked.wait(PATIENCE)
        return walk(*arguments)

    monkeypatch.setattr(tree, "walk", on_a_stalled_disk)
    (web,) = engines("web", strategy="race")
    home.add(f'[providers.disk]\nkind = "folder"\npath = "{tmp_path}"')
    web.hold()
    request = client.send("search/query", query="q")
    assert await asyncio.to_thread(entered.wait, PATIENCE)
    web.release()
    assert statuses(await client.result(request)) == {"web": "ok", "disk": "cancelled"}
    unblocked.set()


async def test_a_session_lends_its_choices_and_the_request_outranks_them(engines, client):
    a, b = engines("a", "b")
    await client.call("session/update", sessionId="s", set={"provider": "b", "filters": {"recency": "day"}})
    assert statuses(await client.call("search/query", query="q", sessionId="s")) == {"b": "ok"}
    assert b.requests[0].params["time_range"] == "day"
    assert statuses(await client.call("search/query", query="q", sessionId="s", provider="a")) == {"a": "ok"}
    assert (await client.fails("search/query", query="q", provider="c")).reason == "not_found"
    assert len(a.requests) == 1
