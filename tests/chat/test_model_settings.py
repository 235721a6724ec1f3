"""model/status, model/save and model/test."""

import pytest

from tests.chat.helpers import ending, send
from tests.support.daemon import FILE_KEYS
from tests.support.fake_model import HELLO, FakeModel
from tests.support.http_server import json_reply

KEY = "sk-model-7c1e95a0"


@pytest.fixture
def hosted(run, home):
    home.configure("# Mine.\n", FILE_KEYS)
    return run(FakeModel(key=KEY))


async def save(client, server, **fields):
    return await client.call("model/save", baseUrl=server.base_url, name=server.name, **fields)


async def test_a_saved_model_answers_the_next_message(home, hosted, client):
    assert (await client.call("model/status"))["state"] == "none"
    assert (await save(client, hosted, key=KEY))["state"] == "idle"
    assert (await send(client))["text"] == HELLO
    assert (await client.call("model/status"))["state"] == "ready"
    await client.next("config/didChange")
    assert "# Mine." in home.config.read_text()
    assert KEY not in home.config.read_text() + str(client.received)


async def test_fields_left_out_are_kept(hosted, client):
    await save(client, hosted, key=KEY)
    status = await client.call("model/save", context=8192)
    assert (status["name"], status["context"]) == (hosted.name, 8192)
    assert (await client.call("model/test"))["ok"]


async def test_a_key_never_follows_the_model_to_another_origin(run, home, hosted, client):
    other = run(FakeModel())
    await save(client, hosted, key=KEY)
    assert (await client.call("model/test", baseUrl=other.base_url))["ok"]
    await save(client, other)
    await send(client)
    assert not any("authorization" in request.headers for request in other.requests + other.asides)
    assert KEY not in (home.path / "data" / "keys.json").read_text()


async def test_a_draft_is_tested_without_being_saved(hosted, client):
    refused = await client.call("model/test", baseUrl=hosted.base_url, name=hosted.name, key="wrong")
    misnamed = await client.call("model/test", baseUrl=hosted.base_url, name="other", key=KEY)
    assert (refused["ok"], refused["reason"]) == (False, "bad_key")
    assert (misnamed["ok"], misnamed["names"]) == (False, [hosted.name])
    assert (await client.call("model/status"))["state"] == "none"


async def test_a_newer_test_in_the_slot_supersedes_the_older(model, client):
    model.hold()
    older = client.send("model/test", slot="form")
    await model.arrived()
    newer = client.send("model/test", slot="form")
    assert (await client.error(older)).reason == "superseded"
    model.release()
    assert (await client.result(newer))["ok"]


async def test_a_key_that_the_server_repeats_is_not_shown(hosted, client):
    await save(client, hosted, key=KEY)
    hosted.script(json_reply({"error": {"message": f"No quota for {KEY}"}}, 402))
    assert "No quota for [key]" in (await send(client))["text"]


async def test_a_missing_key_names_its_command(home, hosted, client):
    home.add(hosted.toml() + 'credential = "work"\n')
    answer = await send(client)
    assert ending(answer) == ("failed", "no_key")
    assert "sidecar login work" in answer["fix"]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"baseUrl": "http://llm.example.invalid/v1"}, "invalid_params"),
        ({"baseUrl": "https://user:secret@llm.example.invalid/v1"}, "invalid_params"),
        ({"path": "relative.gguf"}, "invalid_params"),
        ({"path": "/no/such/model.gguf"}, "no_model"),
        ({"path": "/a.gguf", "baseUrl": "https://llm.example.invalid/v1"}, "invalid_params"),
        ({"context": 1}, "invalid_params"),
    ],
)
async def test_a_bad_save_changes_nothing(home, model, client, fields, reason):
    before = home.config.read_text()
    assert (await client.fails("model/save", **fields)).reason == reason
    assert home.config.read_text() == before


async def test_the_organisation_binds_the_saved_model_and_drafts(home, model, client):
    home.policy.write_text('[model]\norigins = ["https://llm.example.invalid"]\n')
    assert ending(await send(client)) == ("refused", "forbidden_by_org")
    assert (await client.call("model/status"))["reason"] == "forbidden_by_org"
    assert (await client.call("model/test", baseUrl=model.base_url))["reason"] == "forbidden_by_org"
    assert (await client.fails("model/save", baseUrl=model.base_url)).reason == "forbidden_by_org"
    assert model.requests == model.asides == []


async def test_a_running_turn_finishes_on_the_model_that_it_began_with(run, model, client):
    other = run(FakeModel())
    model.hold()
    running = client.send("chat/send", sessionId="first", text="Hi")
    await model.arrived()
    await save(client, other)
    await send(client)
    model.release()
    assert (await client.result(running))["text"] == HELLO
    assert (len(model.requests), len(other.requests)) == (1, 1)
