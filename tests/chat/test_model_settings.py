"""Listing, saving, removing and testing models."""

import tomllib

import pytest

from sidecar.net.private import private_address
from sidecar.protocol.errors import SidecarError
from tests.chat.helpers import ending, send
from tests.support.daemon import FILE_KEYS
from tests.support.fake_model import HELLO, FakeModel
from tests.support.http_server import LoopbackServer, json_reply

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


async def test_further_models_are_saved_listed_tested_and_removed_by_id(run, home, hosted, client):
    other = run(FakeModel())
    await save(client, other)
    await save(client, hosted, id="big", key=KEY)
    assert tomllib.loads(home.config.read_text())["models"]["big"]["credential"] == "model-big"
    assert (await client.call("model/test", id="big"))["ok"]
    listed = (await client.call("model/list"))["models"]
    assert [(each["id"], each["state"]) for each in listed] == [("default", "idle"), ("big", "ready")]
    assert listed[1] == await client.call("model/status", id="big")
    assert other.requests == other.asides == []

    assert (await client.call("model/remove", id="big"))["models"] == listed[:1]
    assert KEY not in (home.path / "data" / "keys.json").read_text()
    assert (await client.call("model/remove"))["models"] == []
    assert (await client.call("model/status"))["state"] == "none"
    assert "# Mine." in home.config.read_text()


async def test_a_key_that_two_models_share_outlives_one_of_them(home, hosted, client):
    await save(client, hosted, key=KEY)
    home.add(hosted.toml().replace("[model]", "[models.twin]") + 'credential = "model"\n')
    await client.call("model/remove")
    assert (await client.call("model/test", id="twin"))["ok"]


@pytest.mark.parametrize("method", ["model/status", "model/remove", "model/save"])
async def test_an_unknown_id_is_not_taken_for_the_default(model, client, method):
    refused = await client.fails(method, id="bgi")
    assert (refused.reason, "default" in refused.fix) == ("not_found", True)


async def test_the_organisation_binds_every_model(home, model, client):
    await save(client, model, id="big")
    home.policy.write_text('[model]\norigins = ["https://llm.example.invalid"]\n')
    assert [each["reason"] for each in (await client.call("model/list"))["models"]] == [
        "forbidden_by_org"
    ] * 2
    assert (await client.call("model/test", id="big"))["reason"] == "forbidden_by_org"
    assert model.requests == model.asides == []


async def test_temperature_and_limit_are_sent_until_they_are_unset(model, client):
    await client.call("model/save", temperature=0.6, maxTokens=9000)
    await send(client, mode="search")
    await client.call("model/save", unset=["temperature", "maxTokens"])
    await send(client, "When is low tide in Lisbon?")
    chosen, usual = model.bodies
    assert (chosen["temperature"], chosen["max_tokens"]) == (0.6, 9000)
    assert (usual["temperature"], usual["max_tokens"] < 2048) == (0, True)


async def test_a_file_that_is_no_gguf_is_not_saved(home, client):
    (path := home.path / "model.gguf").write_text("<html>Sign in</html>")
    assert "not a GGUF file" in (await client.fails("model/save", path=str(path))).message
    assert not home.config.exists()


async def test_http_is_saved_only_for_a_private_network_and_only_if_allowed(home, client):
    """Saving connects to nothing."""
    private, public = "http://192.168.1.20:11434/v1", "http://203.0.113.5/v1"
    assert "--allow-http" in (await client.fails("model/save", baseUrl=private)).fix
    assert (await client.fails("model/save", baseUrl=public, allowHttp=True)).reason == "invalid_params"
    assert (await client.call("model/save", baseUrl=private, allowHttp=True))["allowHttp"]
    assert (await client.fails("model/save", baseUrl="http://10.0.0.7/v1")).reason == "invalid_params"

    home.policy.write_text("[search]\nrequire_https = true\n")
    assert (await client.call("model/status"))["reason"] == "forbidden_by_org"


async def test_a_private_name_is_dialled_at_its_address_and_not_through_a_proxy(
    run, model, client, monkeypatch
):
    async def resolve(host, *args, **kwargs):
        assert host == "llm.home.invalid"
        return [(0, 0, 0, "", ("127.0.0.1", 0))]

    proxy = run(LoopbackServer())
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setattr("anyio.getaddrinfo", resolve)
    await client.call("model/save", baseUrl=f"http://llm.home.invalid:{model.port}/v1", allowHttp=True)
    assert (await send(client))["text"] == HELLO
    assert (model.requests[0].headers["host"], proxy.requests) == (f"llm.home.invalid:{model.port}", [])


def test_of_a_names_addresses_only_a_private_one_is_chosen():
    found = ["203.0.113.5", "fe80::1", "fd00::7", "100.101.102.103"]
    assert private_address("http://llm", found) == "100.101.102.103"
    with pytest.raises(SidecarError, match="not on a private network"):
        private_address("http://llm", found[:2])


async def test_a_new_key_ends_the_failure_of_the_old_one(hosted, client):
    await save(client, hosted, key="a-wrong-key")
    await send(client)
    assert (await client.call("model/status"))["state"] == "failed"
    assert (await client.call("model/save", key=KEY))["state"] == "idle"
