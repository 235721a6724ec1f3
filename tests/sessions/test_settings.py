"""The newest choice wins, in its own session only."""

import pytest

from tests.support.chats import Chat


async def test_each_session_keeps_its_own_values(daemon, client):
    chosen = {
        "a": {"search": "on", "sandbox": False},
        "b": {"search": "off"},
        "'; DROP TABLE é": {"tools": False},
    }
    for name, settings in chosen.items():
        await Chat(client, name).set(**settings)

    async def stored(wire):
        return {name: (await Chat(wire, name).get())["settings"] for name in chosen}

    assert await stored(client) == chosen
    assert await stored(await daemon.connect()) == chosen
    await daemon.restart()
    assert await stored(await daemon.connect()) == chosen


async def test_reads_and_writes_take_effect_in_the_order_sent(client):
    requests = []
    for value in ["on", "off"] * 50:
        client.send("session/update", sessionId="a", set={"search": value})
        requests.append(client.send("session/get", sessionId="a"))
    sessions = [await client.result(request) for request in requests]
    assert [session["settings"]["search"] for session in sessions] == ["on", "off"] * 50
    assert [session["revision"] for session in sessions] == list(range(1, 101))


async def test_reading_a_draft_stores_nothing(home, client, chat):
    home.configure('[defaults]\nmode = "search"')
    assert await chat.get() == {
        "sessionId": "a",
        "revision": 0,
        "provisional": True,
        "settings": {},
        "effective": {"tools": True, "mode": "search", "sandbox": True, "strategy": "single"},
    }
    await chat.tools()
    await chat.history()
    assert await client.call("session/list") == {"sessions": []}
    assert not (home.path / "data").exists()


async def test_unset_returns_a_setting_to_its_default(client, chat):
    await chat.set(search="off", mode="tone")
    session = await client.call("session/update", sessionId="a", unset=["mode"])
    assert (session["settings"], session["effective"]["mode"]) == ({"search": "off"}, "chat")


@pytest.mark.parametrize(
    "params",
    [
        {"set": {"search": True}},
        {"set": {"serach": "on"}},
        {"set": {"mode": "tone"}, "unset": ["mode"]},
        {"sessionId": ""},
        {"sessionId": "x" * 129},
    ],
    ids=lambda params: str(params)[:40],
)
async def test_a_bad_write_changes_nothing(client, chat, params):
    assert (await client.fails("session/update", **{"sessionId": "a"} | params)).reason == "invalid_params"
    assert (await chat.get())["revision"] == 0


async def test_a_stale_revision_is_a_conflict_that_carries_the_session(client, chat):
    current = await chat.set(search="on")
    error = await client.fails("session/update", sessionId="a", set={"search": "off"}, ifRevision=0)
    assert (error.reason, error.data["session"]) == ("conflict", current)
    assert (await client.call("session/update", sessionId="a", ifRevision=1))["revision"] == 2


async def test_deleting_erases_all_but_the_revision(home, client, chat):
    await chat.set(search="on")
    await chat.begin("A private matter")
    await chat.end()
    await client.call(
        "permission/set", action="net.fetch", origin="https://a.test", state="granted", sessionId="a"
    )
    before = await chat.get()
    assert not before["provisional"]
    deleted = await chat.delete()
    assert (deleted["revision"], deleted["settings"], deleted["provisional"]) == (
        before["revision"] + 1,
        {},
        True,
    )
    assert await chat.history() == []
    assert not any(
        b"private matter" in path.read_bytes() for path in (home.path / "data").glob("sidecar.db*")
    )
    assert (await client.call("session/list"))["sessions"] == []
    assert (await client.call("permission/list"))["grants"] == []


async def test_only_those_who_read_a_session_hear_of_it(daemon, chat):
    reader, released, stranger = [await daemon.connect() for _ in range(3)]
    for wire in (reader, released):
        await Chat(wire).get()
    released.notify("session/release", sessionId="a")
    await Chat(released, "b").get()
    written = await chat.set(search="on")
    assert await reader.next("session/didChange") == written
    for wire in (released, stranger):
        await wire.call("daemon/status")
        assert wire.seen("session/didChange") == []


async def test_the_list_comes_in_pages_with_the_latest_first(client):
    for n in [*range(120), 0]:
        await Chat(client, str(n)).set(search="on")
    first = await client.call("session/list")
    second = await client.call("session/list", cursor=first["next"])
    assert "next" not in second
    listed = [int(session["sessionId"]) for session in first["sessions"] + second["sessions"]]
    assert listed == [0, *range(119, 0, -1)]
    assert (await client.fails("session/list", cursor="x")).reason == "invalid_params"


async def test_history_comes_in_pages_from_the_end(client, chat):
    for n in range(30):
        await chat.begin(f"Question {n}")
        await chat.end()
    latest = await client.call("session/history", sessionId="a")
    earlier = await client.call("session/history", sessionId="a", cursor=latest["next"])
    questions = [message["text"] for message in earlier["messages"] + latest["messages"]][::2]
    assert questions == [f"Question {n}" for n in range(30)]
    assert (await client.call("session/list"))["sessions"][0]["title"] == "Question 0"
