import json
import stat

import pytest

from tests.support.daemon import FILE_KEYS
from tests.support.vendors import KEY, FakeBrave


@pytest.fixture
def brave(run, home):
    fake = run(FakeBrave())
    home.configure(FILE_KEYS, fake.toml("brave"))
    return fake


def files_holding(home, text):
    files = (path for path in home.path.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]


async def test_a_key_set_while_running_serves_the_next_call(brave, home, client):
    (entry,) = (await client.call("provider/list"))["providers"]
    assert (entry["available"], entry["reason"]) == (False, "no_key")
    await client.call("key/set", name="brave", key=f" {KEY}\r\n")
    assert (await client.call("search/query", query="a"))["results"]
    assert files_holding(home, KEY) == ["keys.json"]
    assert stat.S_IMODE((home.path / "data" / "keys.json").stat().st_mode) == 0o600

    await client.call("key/delete", name="brave")
    assert (await client.fails("search/query", query="a")).reason == "no_key"
    assert KEY not in str(client.received)


async def test_the_environment_outranks_the_store(brave, client, monkeypatch):
    await client.call("key/set", name="brave", key="stale")
    monkeypatch.setenv("SIDECAR_KEY_BRAVE", KEY)
    assert (await client.call("search/query", query="a"))["results"]


async def test_a_key_that_would_break_a_header_is_refused_unseen(brave, client, monkeypatch):
    assert (await client.fails("key/set", name="brave", key="hunter2\r\nX: y")).reason == "invalid_params"
    monkeypatch.setenv("SIDECAR_KEY_BRAVE", "hunter2\nX: y")
    assert (await client.fails("search/query", query="a")).reason == "no_key"
    assert "hunter2" not in str(client.received)
    assert not brave.requests


async def test_a_changed_origin_needs_the_key_again(run, brave, home, client):
    await client.call("key/set", name="brave", key=KEY)
    other = run(FakeBrave(key="another-key"))
    assert (await client.fails("provider/save", name="brave", baseUrl=other.url)).reason == "no_key"
    draft = {"kind": "api", "vendor": "brave", "baseUrl": other.url}
    assert (await client.call("provider/test", name="brave", draft=draft))["reason"] == "no_key"
    assert not other.requests

    await client.call("provider/save", name="brave", baseUrl=other.url, key=other.key)
    assert (await client.call("search/query", query="a"))["results"]
    assert (other.queries, brave.queries) == (["a"], [])
    assert files_holding(home, KEY) == []


async def test_a_failed_move_leaves_the_old_key_with_the_old_origin(run, brave, home, client):
    await client.call("key/set", name="brave", key=KEY)
    home.config.chmod(0o400)
    await client.fails("provider/save", name="brave", baseUrl=run(FakeBrave()).url, key="another-key")
    assert (await client.call("search/query", query="a"))["results"]
    assert files_holding(home, "another-key") == []


async def test_a_key_is_erased_with_the_last_provider_that_uses_it(brave, home, client):
    home.add(brave.toml("twin") + 'credential = "brave"')
    await client.call("key/set", name="twin", key=KEY)
    await client.call("provider/remove", name="brave")
    assert (await client.call("search/query", query="a"))["results"]
    await client.call("provider/remove", name="twin")
    assert files_holding(home, KEY) == []


async def test_removing_a_provider_erases_a_key_left_in_the_file_store(brave, home, client):
    await client.call("key/set", name="brave", key=KEY)
    await client.call("key/configure", store="keyring")
    assert files_holding(home, KEY)
    await client.call("provider/remove", name="brave")
    assert files_holding(home, KEY) == []


@pytest.fixture
async def left_in_keyring(brave, client, memory_keyring):
    await client.call("key/configure", store="keyring")
    await client.call("key/set", name="brave", key=KEY)
    await client.call("key/configure", store="file")
    assert memory_keyring.keys == {"brave": KEY}
    return memory_keyring


@pytest.mark.parametrize("method", ["provider/remove", "key/delete"])
async def test_a_key_left_in_the_keyring_is_erased_too(left_in_keyring, client, method):
    await client.call(method, name="brave")
    assert left_in_keyring.keys == {}
    assert (await client.call("config/get"))["warnings"] == []


async def test_a_key_that_cannot_be_erased_is_said_to_remain_until_it_is(left_in_keyring, daemon, client):
    left_in_keyring.is_locked = True
    assert (await client.call("provider/remove", name="brave"))["providers"] == []
    await daemon.restart()
    client = await daemon.connect()
    (warning,) = (await client.call("config/get"))["warnings"]
    assert (warning["code"], "sidecar logout brave" in warning["fix"]) == ("key_not_erased", True)

    left_in_keyring.is_locked = False
    await client.call("key/delete", name="brave")
    assert (left_in_keyring.keys, (await client.call("config/get"))["warnings"]) == ({}, [])


async def test_a_removal_that_fails_erases_no_key(left_in_keyring, home, client):
    home.config.chmod(0o400)
    await client.fails("provider/remove", name="brave")
    assert left_in_keyring.keys == {"brave": KEY}


async def test_a_key_in_a_half_written_file_is_erased_too(brave, home, client):
    await client.call("key/set", name="other", key="other")
    (home.path / "data/.keys.json.new").write_text(json.dumps({"version": 1, "keys": {"brave": KEY}}))
    await client.call("provider/remove", name="brave")
    assert files_holding(home, KEY) == []


async def test_keys_that_cannot_be_moved_stay_in_use(brave, home, client):
    await client.call("key/set", name="brave", key=KEY)
    assert (await client.fails("key/configure", store="keyring", move=True)).reason == "keyring_unavailable"
    assert (await client.call("search/query", query="a"))["results"]


async def test_a_provider_that_replaces_another_takes_its_place_and_erases_its_key(brave, home, client):
    await client.call("key/set", name="brave", key=KEY)
    await client.call("provider/save", name="spare", kind="folder", path=str(home.path))
    await client.call("search/configure", order=["spare", "brave"])
    folder = {"kind": "folder", "path": str(home.path), "replaces": "brave"}
    assert (await client.fails("provider/save", name="spare", **folder)).reason == "conflict"
    listed = await client.call("provider/save", name="notes", **folder)
    assert [provider["name"] for provider in listed["providers"]] == ["spare", "notes"]
    assert (listed["default"], listed["order"]) == ("notes", ["spare", "notes"])
    assert files_holding(home, KEY) == []


async def test_without_a_keyring_nothing_is_saved_and_the_ways_on_are_named(run, home, client):
    error = await client.fails("provider/save", name="brave", **run(FakeBrave()).draft)
    assert error.reason == "keyring_unavailable"
    assert 'store = "file"' in error.fix
    assert not home.config.exists()
    assert not (await client.call("key/status"))["ok"]
    assert await client.call("key/configure", store="file") == {"store": "file", "ok": True}


async def test_a_newer_key_file_is_left_alone(brave, home, client):
    (home.path / "data").mkdir(exist_ok=True)
    (path := home.path / "data" / "keys.json").write_text(content := json.dumps({"version": 2, "keys": {}}))
    assert "newer" in (await client.fails("key/set", name="brave", key=KEY)).message
    assert path.read_text() == content


async def test_a_blocked_keyring_holds_up_nothing_else(run, searx, home, client, blocked_keyring):
    home.add(run(FakeBrave()).toml("brave"))
    waiting = client.send("search/query", query="a", provider="brave")
    await blocked_keyring.asked()
    assert (await client.call("search/query", query="b"))["results"]
    assert await client.call("session/update", sessionId="a", set={"search": "on"})
    blocked_keyring.unlock(KEY)
    assert (await client.result(waiting))["results"]
