"""A slow index is no error, is never taken for an empty one, and holds nothing else up."""

import asyncio
import shutil
import sqlite3
import tempfile
import threading
from contextlib import closing

import openai
import pytest

from sidecar.search.folder import follower, tree
from sidecar.search.folder.index import add_files
from sidecar.workers.pool import Workers
from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel
from tests.support.http_server import LoopbackServer, html_reply
from tests.support.wire import PATIENCE


def add_folder(home, name, files=3):
    (home.path / name).mkdir()
    for n in range(files):
        (home.path / name / f"{n}.md").write_text(f"needle word{n}")
    return f'[providers.{name}]\nkind = "folder"\npath = "{name}"'


@pytest.fixture
def slow(home, monkeypatch):
    """The provider "slow". Its index stops after the first file, until this event is set."""
    go_on, run, batches = threading.Event(), Workers.run, []

    async def held(self, client, function, *args, **options):
        if function is add_files and args[0].folder.name == "slow":
            batches.append(args[1])
            if len(batches) > 1:
                await asyncio.to_thread(go_on.wait, PATIENCE)
        return await run(self, client, function, *args, **options)

    monkeypatch.setattr(Workers, "run", held)
    for name, value in {"_BATCH_FILES": 1, "_PATIENCE_SECONDS": 0, "_BRIEF_WAIT_SECONDS": 0.05}.items():
        monkeypatch.setattr(follower, name, value)
    monkeypatch.setattr(follower, "_PROGRESS_SECONDS", 0)
    home.configure(add_folder(home, "slow"), add_folder(home, "quick"), '[search]\ndefault = "slow"')
    go_on.batches = batches
    yield go_on
    go_on.set()


async def progress_reaches(client, wanted):
    while (await client.call("provider/list"))["providers"][0].get("indexing") != wanted:
        await client.next("config/didChange")


async def complete_search(client, provider):
    async with asyncio.timeout(PATIENCE):
        while (
            "indexing"
            in (found := await client.call("search/query", query="needle", provider=provider))["outcomes"][0]
        ):
            pass
    return found["results"]


async def test_indexing_is_told_and_goes_on_with_nobody_waiting(slow, client):
    probe = await client.call("provider/test")
    assert (probe["ok"], probe["indexing"]["total"]) == (True, 3)
    await progress_reaches(client, {"done": 1, "total": 3})

    found = await client.call("search/query", query="needle")
    assert len(found["results"]) == 1
    assert "still being indexed: 1 of 3 files" in found["outcomes"][0]["message"]
    assert len(await complete_search(client, "quick")) == 3

    slow.set()
    await progress_reaches(client, None)
    assert len(slow.batches) == 3
    assert len(await complete_search(client, "slow")) == 3


async def test_no_match_so_far_does_not_read_as_nothing_found(slow, client, home):
    home.add(ALLOW_SEARCH)
    await client.call("session/update", sessionId="s", set={"mode": "search"})
    answer = await client.call("chat/send", sessionId="s", text="absent")
    tool = await client.call("tools/call", sessionId="t", name="web_search", arguments={"query": "absent"})
    for text in (answer["text"], tool["text"]):
        assert "still being indexed" in text
        assert "found nothing" not in text


async def test_an_answer_from_part_of_a_folder_has_a_warning(slow, client, home, run):
    home.add(ALLOW_SEARCH, run(FakeModel()).toml())
    await client.call("provider/test")
    await progress_reaches(client, {"done": 1, "total": 3})

    async def warnings(chat):
        await client.call("session/update", sessionId=chat, set={"mode": "search"})
        receipt = (await client.call("chat/send", sessionId=chat, text="needle"))["receipt"]
        return [each["message"] for each in receipt["warnings"] if each["code"] == "partly_searched"]

    (warning,) = await warnings("early")
    assert "1 of 3 files" in warning
    tool = await client.call("tools/call", sessionId="t", name="web_search", arguments={"query": "needle"})
    assert warning in tool["text"]
    address = (await client.call("page/open"))["url"].partition("#")[0].rstrip("/")
    token = (await client.call("token/create", name="test"))["token"]
    async with openai.AsyncOpenAI(base_url=f"{address}/v1", api_key=token) as api:
        question = [{"role": "user", "content": "needle"}]
        reply = await api.chat.completions.create(model="sidecar-search", messages=question)
    assert "1 of 3 files" in reply.choices[0].message.content

    slow.set()
    await complete_search(client, "slow")
    assert await warnings("late") == []
    (home.path / "slow/scan.pdf").write_text("%PDF-1.7")
    await complete_search(client, "slow")
    assert await warnings("later") == [
        'Only part of "slow" was searched. 1 of its files could not be searched.'
    ]


async def test_removing_a_folder_stops_its_indexing_and_erases_what_was_indexed(slow, client, home):
    await client.call("provider/test")
    await progress_reaches(client, {"done": 1, "total": 3})
    await client.call("provider/remove", name="slow")
    slow.set()
    assert not list(home.path.glob("cache/folders/*"))
    listing = await client.call("provider/save", name="slow", kind="folder", path=str(home.path / "slow"))
    assert not any("indexing" in provider for provider in listing["providers"])
    assert len(await complete_search(client, "slow")) == 3


async def test_an_index_that_is_deleted_halfway_is_begun_again(slow, client, home):
    await client.call("provider/test")
    await progress_reaches(client, {"done": 1, "total": 3})
    shutil.rmtree(home.path / "cache/folders")
    slow.set()
    async with asyncio.timeout(PATIENCE):
        while slow.batches.count(slow.batches[0]) < 2:  # With no further search to set it going.
            await client.next("config/didChange")


async def test_many_folders_that_are_indexing_leave_pages_to_be_read(run, home, client, monkeypatch):
    home.configure(*(add_folder(home, f"f{n}", files=4) for n in range(20)))
    monkeypatch.setattr(follower, "_BATCH_FILES", 1)
    monkeypatch.setattr(follower, "_PATIENCE_SECONDS", 0)
    ask = Workers._ask

    async def for_ever(self, worker, job, *rest):
        return await (asyncio.Future() if b"add_files" in job else ask(self, worker, job, *rest))

    monkeypatch.setattr(Workers, "_ask", for_ever)
    await asyncio.gather(*(client.call("provider/test", name=f"f{n}") for n in range(20)))
    site = run(LoopbackServer(lambda request: html_reply("<p>Small.")))
    assert (await client.call("url/read", url=site.url))["text"] == "Small."


async def test_searches_of_a_stalled_folder_hold_up_no_other(home, client, monkeypatch):
    home.configure(add_folder(home, "stalled"), add_folder(home, "quick"), "[search]\ndeadline = 120")
    unblocked, walk = threading.Event(), tree.walk

    def on_a_stalled_disk(folder, exclude):
        if folder.name == "stalled":
            unblocked.wait(PATIENCE * 2)
        return walk(folder, exclude)

    monkeypatch.setattr(tree, "walk", on_a_stalled_disk)
    waiting = [client.send("search/query", query="needle", provider="stalled") for _ in range(12)]
    assert len(await complete_search(client, "quick")) == 3
    unblocked.set()
    for request in waiting:
        await client.result(request)


async def test_a_cache_that_cannot_be_written_gives_way_to_a_temporary_index(
    home, daemon, client, tmp_path, monkeypatch
):
    home.configure(add_folder(home, "docs"))
    (home.path / "cache").mkdir(exist_ok=True)
    (home.path / "cache/folders").write_text("in the way")  # File modes would not stop root.
    monkeypatch.setattr(tempfile, "tempdir", str(home.path / "cache/folders"))
    assert (await client.fails("search/query", query="needle")).reason == "storage"

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert len(await complete_search(client, "docs")) == 3
    await daemon.restart()
    assert not list(tmp_path.iterdir())


async def test_two_processes_share_one_index(home, client, spawn):
    home.configure(add_folder(home, "docs", files=100))
    await asyncio.gather(complete_search(client, "docs"), complete_search(await spawn(), "docs"))
    with closing(sqlite3.connect(*home.path.glob("cache/folders/*.db"))) as index:
        assert index.execute("SELECT count(*) FROM passages").fetchone() == (100,)
