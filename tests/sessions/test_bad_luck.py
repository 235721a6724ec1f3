"""A database that is held, moved or read-only, and turns that end badly."""

import asyncio
import ctypes
import os
import resource
import sqlite3
import threading
from contextlib import closing

import psutil
import pytest

from sidecar.chat import endings
from sidecar.storage import database
from tests.chat.helpers import event, history, start
from tests.support.chats import ALLOW_SEARCH, Chat
from tests.support.fake_model import FakeModel, says
from tests.support.vendors import Page
from tests.support.wire import PATIENCE

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 24, 1, 2


@pytest.fixture
def path(home):
    return home.path / "data" / "sidecar.db"


@pytest.fixture
def allowed(searx, home):
    home.add(ALLOW_SEARCH)
    return searx


def outsider(path):
    return closing(sqlite3.connect(path, isolation_level=None))


def is_answered(wire, request):
    return any(message.get("id") == request for message in wire.received)


def obey_permissions():
    """Root ignores a file's mode unless it gives up these capabilities."""
    if os.geteuid() == 0:
        for capability in (CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH):
            assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0


def make_version_1(path):
    with outsider(path) as db:
        for table in ("turn_parts", "marked_chats", "marks"):
            db.execute(f"DROP TABLE {table}")
        db.execute("PRAGMA user_version = 1")


async def test_a_blocked_write_holds_up_only_what_it_bears_on(allowed, home, path, daemon, client, chat):
    await chat.set(search="on")
    other = Chat(await daemon.connect())
    with outsider(path) as db:
        db.execute("BEGIN IMMEDIATE")
        write = client.send("session/update", sessionId="a", set={"search": "off"})
        search = chat.send()
        assert not (await Chat(client, "b").call())["isError"]
        assert (await other.get())["settings"] == {"search": "on"}
        assert await other.history() == []
        home.add("# A change")
        await other.wire.next("config/didChange")
        assert not is_answered(client, write)
    await client.result(write)
    assert (await client.result(search))["reason"] == "tool_unavailable"


async def test_a_blocked_denial_holds_for_the_search_sent_after_it(allowed, path, client, chat):
    await chat.set(search="on")
    with outsider(path) as db:
        db.execute("BEGIN IMMEDIATE")
        client.send("permission/set", action="web.search", origin=allowed.url, state="denied")
        search = chat.send()
        await chat.get()
    assert (await client.result(search))["reason"] == "not_permitted"
    assert not allowed.requests


async def test_queued_writes_share_one_deadline(monkeypatch, path, client, chat):
    await chat.set(search="on")
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.5)
    with outsider(path) as db:
        db.execute("BEGIN IMMEDIATE")
        writes = [client.send("session/update", sessionId=str(n)) for n in range(50)]
        error = await client.error(writes[0])
        async with asyncio.timeout(10):  # A deadline each would take 25 seconds.
            await client.error(writes[-1])
    assert "locked" in error.message
    assert "move" not in error.fix


async def test_a_scrub_that_meets_a_reader_is_finished_later(path, daemon, chat):
    def is_on_disk():
        return any(b"private matter" in file.read_bytes() for file in path.parent.glob("sidecar.db*"))

    await chat.begin("A private matter")
    with outsider(path) as db:
        db.execute("BEGIN")
        db.execute("SELECT * FROM messages").fetchall()
        await chat.delete()
        assert await Chat(chat.wire, "b").set(search="on")
        assert is_on_disk()
    async with asyncio.timeout(PATIENCE):  # A try can meet one of the daemon's own readers too.
        while is_on_disk():
            await daemon.app.watcher.look()


async def test_a_moved_file_keeps_its_writes_and_can_be_put_back(path, daemon, chat):
    await chat.set(search="on")
    moved = path.rename(path.with_name("moved.db"))
    assert (await chat.set(mode="tone"))["settings"] == {"mode": "tone"}
    await daemon.restart()
    chat = Chat(await daemon.connect())
    assert (await chat.set(tools=False))["settings"] == {"mode": "tone", "tools": False}
    moved.replace(path)
    assert (await chat.get())["settings"] == {"search": "on"}


async def test_writes_after_the_file_is_deleted_are_kept(path, daemon, chat):
    await chat.set(search="on")
    path.unlink()
    await chat.set(mode="tone")
    await daemon.restart()
    assert (await Chat(await daemon.connect()).get())["settings"] == {"mode": "tone"}


async def test_version_1_is_read_in_a_read_only_home_and_migrated_later(allowed, path, daemon, spawn, chat):
    await chat.begin()
    await chat.end("")
    stored = await chat.history()
    await daemon.stop()
    make_version_1(path)
    path.chmod(0o400)
    path.parent.chmod(0o500)
    reader = Chat(await spawn(preexec_fn=obey_permissions))
    assert await reader.history() == stored
    assert not (await reader.call())["isError"]
    error = await reader.wire.fails("session/update", sessionId="a")
    assert "read-only" in error.message
    assert "move" not in error.fix
    path.chmod(0)
    assert "not permitted" in (await reader.wire.fails("session/get", sessionId="a")).message

    path.parent.chmod(0o700)
    path.chmod(0o600)
    await reader.begin()
    await reader.call()
    answer = await reader.end()
    assert (await reader.history())[:2] == stored
    assert answer["receipt"]["searched"]
    await daemon.start()


async def test_an_editor_can_search_in_a_read_only_home(searx, home, spawn):
    home.path.joinpath("stderr.log").touch()
    home.path.chmod(0o500)
    editor = await spawn("connect", preexec_fn=obey_permissions)
    assert (await editor.call("search/query", query="q"))["results"]
    home.path.chmod(0o700)


async def test_a_turn_whose_end_cannot_be_stored_frees_the_chat(spawn, chat):
    full = Chat(await spawn(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**18, 2**18))))
    await full.begin()
    error = await full.wire.fails("turn/end", sessionId="a", turnId=full.turn_id, text="word " * 60_000)
    assert error.reason == "storage"
    assert "move" not in error.fix
    assert await chat.begin()


async def test_a_crash_leaves_every_call_and_source(allowed, spawn, chat):
    doomed = Chat(await spawn())
    await doomed.begin()
    found = [await doomed.call("web_search", {"query": query}) for query in ("one", "two")]
    doomed.wire.process.kill()
    await doomed.wire.process.wait()
    _, answer = await chat.history()
    receipt = answer["receipt"]
    assert (answer["status"], receipt["via"]) == ("interrupted", ["home"])
    assert [call["query"] for call in receipt["calls"]] == ["one", "two"]
    urls = [result["url"] for each in found for result in each["results"]]
    assert [(source["n"], source["url"]) for source in receipt["sources"]] == list(enumerate(urls, 1))


@pytest.mark.skipif(not psutil.LINUX, reason="counting a process's writes needs Linux")
async def test_ten_times_the_calls_in_a_turn_write_about_ten_times_the_bytes(allowed, spawn):
    allowed.results = [Page("Title", f"https://example.org/{n}", "Some words. " * 30) for n in range(8)]
    server = await spawn()
    process = psutil.Process(server.process.pid)

    async def bytes_written(calls):
        chat = Chat(server, f"{calls} calls")
        await chat.begin()
        before = process.io_counters().write_chars
        for _ in range(calls):
            assert (await chat.call())["results"]
        return process.io_counters().write_chars - before

    await bytes_written(1)  # The first call may write bytecode.
    assert await bytes_written(50) < 15 * await bytes_written(5)


async def test_an_answer_being_checked_is_never_read_as_interrupted(monkeypatch, daemon, client, chat):
    checking, go_on, check = threading.Event(), threading.Event(), endings.review

    def slow_check(*arguments):
        checking.set()
        go_on.wait(30)
        return check(*arguments)

    monkeypatch.setattr(endings, "review", slow_check)
    await chat.begin()
    end = client.send("turn/end", sessionId="a", turnId=chat.turn_id, text="word " * 5000)
    client.cancel(end)
    page = client.send("session/history", sessionId="a")
    again = client.send("turn/begin", sessionId="a", text="Next")
    await asyncio.to_thread(checking.wait, 30)
    assert [message["role"] for message in await Chat(await daemon.connect()).history()] == ["user"]
    go_on.set()
    answer = await client.result(end)
    assert answer["status"] == "answered"
    assert (await client.result(page))["messages"][1:] == [answer]
    assert await client.result(again)


async def test_a_message_sent_straight_after_a_cancel_starts_its_turn(run, home, allowed, client):
    model = run(FakeModel())
    home.add(model.toml(context=2048))
    model.script(says("So far", threading.Event()))
    request = start(client)
    await event(client, "delta")
    client.cancel(request)
    assert (await client.result(start(client)))["status"] == "answered"
    assert (await client.error(request)).reason == "cancelled"
    stored = (await history(client))[1]
    assert (stored["status"], stored["text"]) == ("interrupted", "So far")
