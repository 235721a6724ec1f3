"""Keys in a real GNOME Keyring."""

import json

import pytest

from tests.support.gnome_keyring import gnome_keyring
from tests.support.vendors import KEY, FakeBrave


@pytest.fixture
def keyring(run):
    return run(gnome_keyring())


@pytest.fixture
def brave(run, home):
    fake = run(FakeBrave())
    home.configure(fake.toml("brave"))
    return fake


async def test_a_key_is_stored_used_and_erased(keyring, brave, home, spawn):
    server = await spawn(env=keyring.env)
    assert (await server.fails("search/query", query="tea")).reason == "no_key"

    await server.call("key/set", name="brave", key=KEY)
    assert keyring.secrets() == [KEY]
    assert (await server.call("search/query", query="tea"))["results"]
    assert not any(KEY.encode() in path.read_bytes() for path in home.path.rglob("*") if path.is_file())

    await server.call("key/delete", name="brave")
    assert keyring.secrets() == []
    assert (await server.fails("search/query", query="tea")).reason == "no_key"
    assert brave.queries == ["tea"]
    assert KEY not in json.dumps(server.received)


async def test_keys_move_between_the_keyring_and_the_file(keyring, brave, home, spawn):
    server = await spawn(env=keyring.env)
    await server.call("key/set", name="brave", key=KEY)
    for store in ("file", "keyring"):
        await server.call("key/configure", store=store, move=True)
        assert (await server.call("provider/test", name="brave"))["ok"]
        assert keyring.secrets() == ([KEY] if store == "keyring" else [])
        assert (KEY in (home.path / "data" / "keys.json").read_text()) == (store == "file")


async def test_a_locked_keyring_is_an_error_and_not_a_missing_key(keyring, brave, spawn):
    server = await spawn(env=keyring.env)
    await server.call("key/set", name="brave", key=KEY)
    keyring.lock()

    error = await server.fails("search/query", query="tea")
    assert (error.reason, brave.requests) == ("keyring_unavailable", [])
    assert "locked" in error.message
    (listed,) = (await server.call("provider/list"))["providers"]
    assert (listed["available"], listed["reason"]) == (False, "keyring_unavailable")
    assert (await server.fails("key/set", name="brave", key="another")).reason == "keyring_unavailable"
