"""What has not been sent when consent is withdrawn is not sent."""

import pytest

from tests.support.http_server import RESET, Reply, html_reply
from tests.support.outcomes import statuses
from tests.support.vendors import FakeSearxng


async def deny(client, name, engine):
    await client.call("permission/set", action="web.search", origin=engine.url, state="denied")
    return "not_permitted"


async def forget_grant(client, name, engine):
    await client.call("permission/set", action="web.search", origin=engine.url, state="ask")
    return "not_permitted"


async def remove(client, name, engine):
    await client.call("provider/remove", name=name)
    return "not_configured"


async def leave_out(client, name, engine):
    await client.call("search/configure", order=["first" if name == "second" else "second"])
    return "not_configured"


async def switch_off(client, name, engine):
    await client.call("session/update", sessionId="a", set={"search": "off"})
    return "tool_unavailable"


WITHDRAWALS = [deny, forget_grant, remove, leave_out, switch_off]


@pytest.fixture
async def engines(run, home, client):
    first, second = run(FakeSearxng()), run(FakeSearxng())
    search = '[search]\nstrategy = "fallback"\nhedge_after = 3600\ndeadline = 3600'
    home.configure(search, first.toml("first"), second.toml("second"))
    for engine in (first, second):
        await client.call("permission/set", action="web.search", origin=engine.url, state="granted")
    return first, second


@pytest.mark.parametrize("withdraw", WITHDRAWALS)
async def test_the_next_provider_of_a_fallback_is_not_asked(engines, client, chat, withdraw):
    first, second = engines
    first.hold()
    first.script(html_reply("Bad gateway", 502))
    request = chat.send()
    await first.arrived()
    reason = await withdraw(client, "second", second)
    first.release()
    outcome = (await client.result(request))["outcomes"][1]
    assert (outcome["status"], outcome["reason"], outcome["sent"]) == ("skipped", reason, False)
    assert second.connections_opened == 0


@pytest.mark.parametrize("withdraw", WITHDRAWALS)
@pytest.mark.parametrize("reply", [Reply(429, headers={"Retry-After": "0"}), RESET], ids=["429", "reset"])
async def test_a_retry_is_not_sent(engines, client, chat, withdraw, reply):
    first, _ = engines
    await chat.call("web_search", {"query": "opens the connection"})
    first.hold()
    first.script(reply)
    request = chat.send()
    await first.arrived(2)
    reason = await withdraw(client, "first", first)
    first.release()
    outcome = (await client.result(request))["outcomes"][0]
    assert (outcome["reason"], outcome["sent"], len(first.requests)) == (reason, True, 2)


@pytest.mark.parametrize("withdraw", [deny, remove, leave_out])
async def test_a_persons_own_search_is_stopped_too_from_another_process(engines, client, spawn, withdraw):
    first, second = engines
    first.hold()
    first.script(html_reply("Bad gateway", 502))
    request = client.send("search/query", query="q")
    await first.arrived()
    reason = await withdraw(await spawn(), "second", second)
    first.release()
    assert statuses((await client.error(request)).data) == {"first": "http_error", "second": reason}
    assert not second.requests


async def test_an_answer_of_once_covers_the_whole_fallback(engines, client, chat):
    first, second = engines
    await forget_grant(client, "second", second)
    first.script(html_reply("Bad gateway", 502))
    assert statuses(await chat.call(answer="once")) == {"first": "http_error", "second": "ok"}


@pytest.mark.parametrize("other", ['kind = "self_hosted"', 'kind = "scrape"\nprovider = "duckduckgo"'])
async def test_removing_a_provider_brings_in_none_that_was_left_out(run, searx, home, client, other):
    spare = run(FakeSearxng())
    home.add(f'[providers.spare]\n{other}\nbase_url = "{spare.url}"', '[search]\norder = ["home"]')
    assert (await client.call("provider/remove", name="home"))["order"] == []
    assert (await client.fails("search/query", query="q")).reason == "not_configured"
    assert not spare.requests
    assert (await client.call("search/configure", default="spare"))["order"] == ["spare"]
    assert (await client.call("provider/remove", name="spare"))["providers"] == []
