"""A chat's text goes to the model that was chosen for it, and to no other."""

import pytest

from tests.chat.helpers import choose, ending, send, start
from tests.support.fake_model import FakeModel, calls, says


@pytest.fixture
def big(run, home, model):
    fake = run(FakeModel())
    home.add(fake.toml(context=32_000).replace("[model]", "[models.big]"))
    return fake


async def test_each_chat_has_its_model_and_the_receipt_names_it(model, big, client):
    chosen = await send(client, model="big")
    usual = await client.call("chat/send", sessionId="other", text="Hi")
    assert chosen["receipt"]["model"] == {"id": "big", "name": big.name, "origin": big.url}
    assert usual["receipt"]["model"] == {"id": "default", "name": model.name, "origin": model.url}
    assert (len(model.requests), len(big.requests)) == (1, 1)


@pytest.mark.parametrize("mode", ["chat", "search"])
async def test_a_chat_whose_model_is_down_or_gone_gets_no_other(model, big, client, mode):
    big.stop()
    assert ending(await send(client, model="big", mode=mode)) == ("failed", "model_failed")
    await client.call("model/remove", id="big")
    gone = await send(client)
    assert (ending(gone), "model" in gone["receipt"]) == (("failed", "no_model"), False)
    assert model.requests == model.asides == []


async def test_the_organisation_binds_a_chats_own_model(home, model, big, client):
    home.policy.write_text(f'[model]\norigins = ["{model.url}"]\n')
    assert ending(await send(client, model="big")) == ("refused", "forbidden_by_org")
    assert big.requests == big.asides == model.requests == []


async def test_a_model_that_is_removed_mid_turn_is_sent_no_more(big, client):
    big.script(calls("web_search", query="tides"))
    big.hold()
    await choose(client, model="big")
    request = start(client)
    await big.arrived()
    await client.call("model/remove", id="big")
    big.release()
    assert (ending(await client.result(request)), len(big.requests)) == (("failed", "no_model"), 1)


async def test_the_model_of_every_chat_can_be_set_and_then_not_removed(home, big, client):
    home.add('[defaults]\nmodel = "big"\n')
    assert (await send(client))["receipt"]["model"]["id"] == "big"
    assert (await send(client, model="default"))["receipt"]["model"]["id"] == "default"
    assert (await client.fails("model/remove", id="big")).reason == "conflict"


async def test_an_answers_limit_is_modest_and_its_fix_names_the_model(big, client):
    big.script(says("It goes on", finish_reason="length"))
    (warning,) = (await send(client, model="big"))["receipt"]["warnings"]
    assert big.bodies[0]["max_tokens"] == 4096
    assert "sidecar model use --id big --context" in warning["fix"]
