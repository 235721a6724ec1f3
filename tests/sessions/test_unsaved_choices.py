"""A restricting choice holds from the moment it is made, whatever becomes of its write."""

import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest

from sidecar.storage import database
from tests.chat.helpers import ending, event, send, start
from tests.support.chats import Chat
from tests.support.fake_model import FakeModel, calls, says
from tests.support.http_server import html_reply
from tests.support.vendors import FakeSearxng

CHOICES = {
    "search off": lambda url: ("session/update", {"set": {"search": "off"}}),
    "tools off": lambda url: ("session/update", {"set": {"tools": False}}),
    "a writing mode": lambda url: ("session/update", {"set": {"mode": "grammar"}}),
    "another engine": lambda url: ("session/update", {"set": {"provider": "other"}}),
    "a denial": lambda url: ("permission/set", {"action": "web.search", "origin": url, "state": "denied"}),
    "a stop": lambda url: ("chat/stop", {}),
    "a deletion": lambda url: ("session/delete", {}),
}


@pytest.fixture(autouse=True)
async def granted(run, home, searx, client):
    home.add(run(FakeSearxng()).toml("other"))
    await client.call("permission/set", action="web.search", origin=searx.url, state="granted")


@pytest.fixture
def locked(home, monkeypatch):
    @contextmanager
    def locked(seconds):
        with (
            closing(sqlite3.connect(home.path / "data" / "sidecar.db")) as db,
            monkeypatch.context() as patch,
        ):
            patch.setattr(database, "LOCK_SECONDS", seconds)
            db.execute("BEGIN IMMEDIATE")
            yield

    return locked


@pytest.mark.parametrize("choice", CHOICES)
async def test_a_choice_whose_write_failed_binds_the_running_turn_and_no_later_one(
    searx, daemon, chat, locked, choice
):
    method, params = CHOICES[choice](searx.url)
    other = await daemon.connect()
    await chat.begin()
    with locked(0):
        assert (await other.fails(method, sessionId="a", **params)).reason == "storage"
    assert (await chat.call())["isError"]
    assert not searx.requests

    await chat.end()
    await chat.begin()
    assert not (await chat.call())["isError"]


async def test_a_revoked_grant_is_asked_for_again_though_its_write_failed(searx, client, chat, locked):
    await chat.begin()
    with locked(0):
        await client.fails("permission/set", action="web.search", origin=searx.url, state="ask")
    assert (await chat.call(answer="deny"))["reason"] == "not_permitted"


async def test_a_choice_whose_write_failed_widens_nothing(searx, client, chat, locked):
    await chat.set(search="off")
    with locked(0.2):
        write = client.send("session/update", sessionId="a", set={"search": "on"})
        assert (await chat.call())["reason"] == "tool_unavailable"
        assert (await client.error(write)).reason == "storage"


async def test_a_search_sent_behind_a_write_that_fails_obeys_it(searx, client, chat, locked):
    with locked(0.2):
        client.send("session/update", sessionId="a", set={"search": "off"})
        assert (await chat.call())["reason"] == "tool_unavailable"
    assert not searx.requests


async def test_a_choice_that_waits_for_the_disk_binds_other_clients(searx, daemon, client, locked):
    other = Chat(await daemon.connect())
    with locked(30):
        client.send("session/update", sessionId="a", set={"search": "off"})
        await client.call("daemon/status")
        assert (await other.call())["reason"] == "tool_unavailable"
        assert not (await Chat(other.wire, "b").call())["isError"]


async def test_the_sandbox_holds_though_its_write_failed(searx, client, chat, locked):
    searx.script(html_reply("<p>Private</p>"))
    await chat.set(sandbox=False)
    await chat.begin()
    with locked(0):
        await client.fails("session/update", sessionId="a", set={"sandbox": True})
    assert (await chat.fetch(f"{searx.url}/page"))["reason"] == "not_permitted"
    assert not searx.requests


async def test_an_answer_ends_at_its_next_search_after_search_off_failed(run, home, searx, client, locked):
    model = run(FakeModel())
    home.add(model.toml())
    model.script(calls("web_search", query="tides"))
    model.hold()
    request = start(client)
    await model.arrived()
    with locked(0):
        await client.fails("session/update", sessionId="s", set={"search": "off"})
    model.release()
    await client.result(request)
    assert not searx.requests


async def test_a_stop_cuts_the_answer_off_before_it_can_be_stored(run, home, daemon, client, locked):
    model = run(FakeModel())
    home.add(model.toml())
    model.script(says("So far", threading.Event()))
    other = await daemon.connect()
    request = start(client)
    await event(client, "delta")
    with locked(30):
        other.send("chat/stop", sessionId="s")
        await model.hung_up()
    assert (await client.error(request)).reason == "cancelled"
    assert ending(await send(client)) == ("answered", None)
