"""What the user deletes or excludes is gone from the bytes of the cache, and not only from the results."""

import asyncio
import os
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing

import pytest

from tests.support.wire import PATIENCE

SECRET = "zqxjkvbw"  # Its own stem, and first among the words with its letter, so FTS5 stores it whole.
PROVIDER = '[providers.notes]\nkind = "folder"\npath = "notes"\n'


@pytest.fixture
def notes(home):
    (folder := home.path / "notes").mkdir()
    chance = random.Random(1)
    for n in range(60):
        words = (f"w{chance.randrange(3000)}" for _ in range(chance.randrange(20, 900)))
        (folder / f"{n}.md").write_text(f"needle {' '.join(words)}")
    (folder / f"3{SECRET}.md").write_text(f"# {SECRET}\n\n" + f"The needle is {SECRET}.\n\n" * 400)
    home.configure(PROVIDER)
    return folder


def holders(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if SECRET[1:].encode() in path.read_bytes()]


async def search(client, **params):
    async with asyncio.timeout(PATIENCE):
        while "indexing" in (await client.call("search/query", query="needle", **params))["outcomes"][0]:
            pass


async def is_soon_gone(folder):
    async with asyncio.timeout(PATIENCE):
        while True:
            try:
                if not holders(folder):
                    return True
            except FileNotFoundError:
                pass
            await asyncio.sleep(0.02)


@pytest.fixture
async def cache(notes, home, client):
    await search(client)
    assert holders(home.path / "cache")
    return home.path / "cache"


@pytest.mark.parametrize("how", ["deleted", "ignored"])
async def test_a_file_that_has_left_is_gone_after_the_next_search(notes, cache, client, how):
    # An open connection keeps SQLite from deleting its log.
    with closing(sqlite3.connect(*cache.glob("folders/*.db"))) as other_process:
        other_process.execute("SELECT count(*) FROM files").fetchall()
        if how == "deleted":
            (notes / f"3{SECRET}.md").unlink()
        else:
            (notes / ".gitignore").write_text("3z*")
        await search(client)
        assert await is_soon_gone(cache)


async def test_words_cut_from_a_file_are_gone_after_the_next_search(notes, cache, client):
    (notes / f"3{SECRET}.md").rename(notes / "diary.md")
    await search(client)
    (notes / "diary.md").write_text("The needle is elsewhere.")
    await search(client)
    assert await is_soon_gone(cache)


@pytest.mark.parametrize(
    ("method", "params"),
    [("provider/remove", {}), ("provider/save", {"exclude": ["3z*"]}), ("provider/save", {"path": "/"})],
    ids=["removed", "excluded", "moved"],
)
async def test_a_change_of_the_provider_erases_before_it_is_answered(notes, cache, client, method, params):
    await client.call("provider/test", draft={"kind": "folder", "path": str(notes)})  # As a form does.
    await client.call(method, name="notes", **params)
    assert holders(cache) == []


@pytest.mark.parametrize(
    "config", ["# Nothing.", PROVIDER + 'exclude = ["3z*"]'], ids=["removed", "excluded"]
)
@pytest.mark.parametrize("is_running", [True, False])
async def test_an_edit_of_the_config_file_erases_too(cache, home, daemon, config, is_running):
    if not is_running:
        await daemon.stop()
    home.configure(config)
    if not is_running:
        await daemon.start()
    assert await is_soon_gone(cache)


async def test_a_folder_that_is_found_missing_loses_its_index(notes, cache, client):
    shutil.rmtree(notes)
    await client.fails("search/query", query="needle")
    assert await is_soon_gone(cache)


async def test_a_broken_config_file_costs_no_index(cache, home, daemon):
    home.add("[oops")
    await daemon.restart()
    await daemon.app.services.searcher.erase_unwanted_indexes()
    assert holders(cache)


async def test_an_unsaved_folder_keeps_its_index_for_a_day(notes, home, daemon, client):
    home.configure("# No provider is saved, and this file is no shorter than it was, so none is waited for.")
    await daemon.app.services.searcher.erase_unwanted_indexes()
    await search(client, draft={"kind": "folder", "path": str(notes)})
    await daemon.restart()
    await daemon.app.services.searcher.erase_unwanted_indexes()
    assert holders(home.path / "cache")
    os.utime(*home.path.glob("cache/folders/*.lease"), (0, 0))
    await daemon.restart()
    assert await is_soon_gone(home.path / "cache")


async def test_what_an_earlier_release_left_is_erased_at_the_start(
    notes, home, daemon, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for folder in (home.path / "cache/folders", tmp_path / "sidecar-abc"):
        folder.mkdir(parents=True)
        for suffix in ("db", "db-wal"):
            (folder / f"0123456789abcdef.{suffix}").write_text(SECRET)
    (tmp_path / "sidecar-abc/someone-elses.txt").touch()
    await daemon.restart()
    assert await is_soon_gone(home.path / "cache") and await is_soon_gone(tmp_path)
    assert (tmp_path / "sidecar-abc/someone-elses.txt").exists()


async def test_a_temporary_index_lasts_only_as_long_as_its_process(
    notes, home, daemon, spawn, tmp_path, monkeypatch
):
    (home.path / "cache").mkdir(exist_ok=True)
    (home.path / "cache/folders").write_text("in the way")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    other = await spawn(env={"TMPDIR": str(tmp_path)})
    await search(other)
    await daemon.restart()
    await daemon.app.services.searcher.erase_unwanted_indexes()
    assert holders(tmp_path)

    other.process.kill()
    await other.process.wait()
    await daemon.restart()
    await daemon.app.services.searcher.erase_unwanted_indexes()
    assert list(tmp_path.iterdir()) == []
