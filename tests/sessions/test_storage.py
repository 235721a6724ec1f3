"""The database, under several processes and on a bad disk."""

import asyncio
import resource
import sqlite3
import stat
from contextlib import closing

from tests.support.chats import Chat


async def test_the_database_is_versioned_and_the_users_alone(home, chat):
    await chat.set(search="on")
    data = home.path / "data"
    assert stat.S_IMODE(data.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in data.glob("sidecar.db*")} == {0o600}
    with closing(sqlite3.connect(data / "sidecar.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)


async def test_a_newer_database_is_refused_and_untouched(home, daemon, chat):
    await chat.set(search="on")
    await daemon.stop()
    with closing(sqlite3.connect(path := home.path / "data" / "sidecar.db")) as database:
        database.execute("PRAGMA user_version = 1000")
    before = path.read_bytes()
    await daemon.start()
    error = await (await daemon.connect()).fails("session/update", sessionId="a")
    assert error.reason == "storage"
    assert "newer" in error.message
    await daemon.stop()
    assert path.read_bytes() == before


async def test_a_damaged_database_is_reported_and_kept(home, client):
    (home.path / "data").mkdir()
    (path := home.path / "data" / "sidecar.db").write_text("Not a database. " * 100)
    error = await client.fails("session/get", sessionId="a")
    assert error.reason == "storage"
    assert str(path) in error.message
    assert path.read_text().startswith("Not a database.")


async def test_a_row_that_cannot_be_read_spoils_only_its_own_session(home, client, chat):
    await chat.set(search="on")
    with closing(sqlite3.connect(home.path / "data" / "sidecar.db")) as database, database:
        database.execute("""UPDATE sessions SET settings = '{"odd": 1}', sequence = 99""")
    assert (await client.fails("session/get", sessionId="a")).reason == "storage"
    assert await Chat(client, "b").set(search="on")
    home.configure("")
    assert await client.next("config/didChange") == {}


async def test_a_write_to_a_full_disk_is_reported_and_changes_nothing(spawn):
    server = await spawn(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, 2**19)))
    before = await Chat(server).set(search="on")
    assert (await server.fails("turn/begin", sessionId="a", text="word " * 400_000)).reason == "storage"
    assert await Chat(server).get() == before
    assert await Chat(server).history() == []
    assert server.seen("session/didChange") == [before]
    assert await Chat(server).begin("A short one")


async def test_two_processes_lose_no_write_and_hear_of_each_others(spawn):
    first, second = map(Chat, await asyncio.gather(spawn(), spawn()))
    sessions = await asyncio.gather(
        *(first.set(search="on") for _ in range(40)), *(second.set(mode="tone") for _ in range(40))
    )
    assert sorted(session["revision"] for session in sessions) == list(range(1, 81))
    last = await first.set(tools=False)
    assert last["settings"] == {"search": "on", "mode": "tone", "tools": False}
    while await second.wire.next("session/didChange") != last:
        pass


async def test_a_killed_process_keeps_its_writes_and_leaves_its_turn_interrupted(spawn):
    doomed, survivor = map(Chat, await asyncio.gather(spawn(), spawn()))
    await doomed.set(search="on")
    await doomed.begin("Last words")
    assert (await survivor.wire.fails("turn/begin", sessionId="a", text="Me too")).reason == "conflict"
    doomed.wire.process.kill()
    await doomed.wire.process.wait()
    assert (await survivor.get())["settings"] == {"search": "on"}
    question, answer = await survivor.history()
    assert (question["text"], answer["status"]) == ("Last words", "interrupted")
    assert await survivor.begin()
