"""A file is called broken only if it is, and a folder that was searched in part is said to be."""

from datetime import date

import pytest

from sidecar.search.folder import index
from tests.support.chats import Chat

# Python imports this at its start, if it is on PYTHONPATH.
BREAKAGES = {
    "cannot start": "import os; os._exit(1)",
    "lacks the job": "import sys; sys.modules['sidecar.search.folder.index'] = None",
    "lacks a library": "import sys; sys.modules['selectolax'] = None",
}
CRASH_ON_BAD = """
import os, sys
sys.addaudithook(lambda event, args: event == "open" and str(args[0]).endswith("bad.html") and os._exit(1))
"""


@pytest.fixture
def docs(home):
    (folder := home.path / "docs").mkdir()
    for name in ("a", "b", "bad"):
        (folder / f"{name}.html").write_text(f"<p>The needle of {name}.")
    home.configure('[providers.docs]\nkind = "folder"\npath = "docs"')
    return folder


@pytest.fixture
def in_workers(tmp_path, monkeypatch, at_home):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    return (tmp_path / "sitecustomize.py").write_text


async def search(client):
    while "indexing" in (found := await client.call("search/query", query="needle"))["outcomes"][0]:
        pass
    return len(found["results"]), [
        name for each in found["outcomes"][0].get("skipped", ()) for name in each["examples"]
    ]


@pytest.mark.parametrize("breakage", BREAKAGES)
async def test_a_worker_that_is_itself_broken_blames_no_file(docs, client, in_workers, breakage):
    in_workers(BREAKAGES[breakage])
    error = await client.fails("search/query", query="needle")
    assert (error.reason, "upgraded" in error.fix) == ("internal", True)
    in_workers("")
    assert await search(client) == (3, [])


class Tomorrow(date):
    @classmethod
    def today(cls):
        return date.max


@pytest.mark.parametrize(("name", "value"), [("date", Tomorrow), ("_INSTALLATION", 0)])
async def test_a_file_that_crashed_a_worker_gets_another_try_later(
    docs, daemon, client, in_workers, monkeypatch, name, value
):
    in_workers(CRASH_ON_BAD)
    assert await search(client) == (2, ["bad.html"])
    in_workers("")
    await daemon.restart()
    assert await search(client := await daemon.connect()) == (2, ["bad.html"])
    monkeypatch.setattr(index, name, value)
    assert await search(client) == (3, [])


async def test_a_model_is_told_that_files_were_skipped_but_not_their_names(docs, client):
    (docs / "salaries.pdf").write_text("%PDF-1.7")
    await search(client)
    text = (await Chat(client).call("web_search", {"query": "needle"}))["text"]
    assert 'Only part of "docs" was searched. 1 of its files' in text and "salaries" not in text
