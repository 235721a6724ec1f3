"""A remedy reaches the client beside its fix, whichever way the failure travels."""

import pytest

from tests.support.chats import ALLOW_SEARCH
from tests.support.daemon import FILE_KEYS
from tests.support.fake_model import FakeModel, says
from tests.support.vendors import FakeBrave, FakeSearxng


async def send(client, **settings):
    await client.call("session/update", sessionId="s", set=settings)
    return await client.call("chat/send", sessionId="s", text="tides")


async def test_a_refused_key_names_its_provider_everywhere(home, run, client):
    home.configure(FILE_KEYS, run(FakeBrave()).toml("work"), run(FakeModel()).toml(), ALLOW_SEARCH)
    (listed,) = (await client.call("provider/list"))["providers"]
    await client.call("key/set", name="work", key="a-wrong-key")
    error = await client.fails("search/query", query="tides")
    reports = [
        listed,
        error.data,
        error.data["outcomes"][0],
        await client.call("provider/test", name="work"),
        await client.call("tools/call", sessionId="t", name="web_search", arguments={"query": "tides"}),
        await send(client, mode="search"),
        (await client.call("session/history", sessionId="s"))["messages"][-1],
    ]
    for report in reports:
        assert report["remedy"] == {"kind": "enter_key", "target": "work"}
        assert "`sidecar login work`" in report["fix"]


async def test_several_causes_have_no_single_remedy(home, run, client):
    locked = run(FakeSearxng())
    locked.authorization = "Basic another"
    home.configure(
        FILE_KEYS, run(FakeBrave()).toml("work"), locked.toml("home"), '[search]\nstrategy = "race"'
    )
    error = await client.fails("search/query", query="tides")
    assert "remedy" not in error.data
    assert {each["remedy"]["kind"] for each in error.data["outcomes"]} == {"enter_key", "enter_login"}


@pytest.mark.parametrize(("chosen", "default"), [("big", "default"), ("default", "big")])
async def test_a_models_remedy_names_the_chats_own_model(home, run, client, chosen, default):
    model = run(FakeModel())
    home.configure(model.toml(), model.toml().replace("[model]", "[models.big]"))
    await client.call("model/configure", default=default)
    model.script(says("It goes on", finish_reason="length"))
    (warning,) = (await send(client, model=chosen))["receipt"]["warnings"]
    model.key = "a-key"
    failed = await send(client, model=chosen)
    for report, kind in ((warning, "raise_limits"), (failed, "enter_model_key")):
        assert report["remedy"] == {"kind": kind, "target": chosen}
        assert f"sidecar model use --id {chosen} " in report["fix"]


async def test_a_chat_with_no_default_model_is_told_to_choose_a_saved_one(home, run, client):
    home.configure(run(FakeModel()).toml().replace("[model]", "[models.big]"))
    assert (await send(client, mode="chat"))["remedy"] == {"kind": "choose_default_model"}
