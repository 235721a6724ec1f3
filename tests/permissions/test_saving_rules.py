"""A rules file that is in the middle of being saved loosens nothing."""

import asyncio
import time

import pytest

from sidecar.config import files, saving
from tests.support.chats import Chat
from tests.support.daemon import FILE_KEYS


def rules(decision):
    return f'[policy]\nrules = [{{ action = "web.search", decision = "{decision}" }}]\n'


def empty(path):
    path.write_text("")


def cut_short(path):
    path.write_text(path.read_text().partition("[policy]")[0] + "\n")


def move_away(path):
    path.rename(f"{path}~")


@pytest.fixture
async def chat(searx, daemon, tmp_path):
    """Its searches are granted, so only a rule holds them back."""
    client = await daemon.connect(root=tmp_path)
    await client.call("permission/set", action="web.search", origin=searx.url, state="granted")
    return Chat(client)


@pytest.fixture(params=["user", "project", "org"])
def path(request, searx, home, tmp_path):
    path = {"user": home.config, "project": tmp_path / ".sidecar.toml", "org": home.policy}[request.param]
    path.touch()
    return path


@pytest.mark.parametrize("begin_save", [empty, cut_short, move_away])
async def test_a_denied_query_does_not_leave_during_a_save(
    searx, daemon, chat, path, begin_save, monkeypatch
):
    monkeypatch.setattr(saving, "SETTLING_SECONDS", 60)
    path.write_text(content := path.read_text() + rules("deny"))
    refusal = await chat.call()
    assert refusal["isError"]
    begin_save(path)
    requests = [chat.send(), chat.wire.send("search/query", query="q")]
    while not daemon.app.files.saves.doubts(path):
        await chat.wire.call("session/list")
    path.write_text(content)
    assert (await chat.wire.result(requests[0]))["reason"] == refusal["reason"]
    assert (await chat.wire.error(requests[1])).reason == refusal["reason"]
    assert not searx.requests


async def test_a_rule_that_stays_removed_stops_counting(chat, tmp_path):
    (path := tmp_path / ".sidecar.toml").write_text(rules("deny"))
    assert (await chat.call())["isError"]
    path.unlink()
    assert (await chat.call())["results"]


async def test_a_new_process_does_not_trust_a_file_that_was_just_emptied(searx, home, daemon, monkeypatch):
    monkeypatch.setattr(saving, "SETTLING_SECONDS", 60)
    monkeypatch.setattr(files, "_MOST_SECONDS_IN_DOUBT", 0)
    empty(home.policy)
    await daemon.restart()
    error = await (await daemon.connect()).fails("search/query", query="q")
    assert (error.reason, str(home.policy) in error.message) == ("invalid_config", True)
    assert not searx.requests


async def test_an_open_question_is_not_settled_by_a_loosened_rule(searx, chat, tmp_path):
    (path := tmp_path / ".sidecar.toml").write_text(rules("ask"))
    request = chat.send()
    question = await chat.wire.question()
    path.write_text("#" * 200)
    assert (await Chat(chat.wire, "b").call("web_search", {"query": "later"}))["results"]
    await chat.set(mode="chat")  # Any change has open questions looked at again.
    chat.wire.answer(question, "deny")
    assert (await chat.wire.result(request))["reason"] == "not_permitted"
    assert searx.queries == ["later"]


async def test_a_rule_added_between_requests_is_not_lost_to_its_next_save(searx, chat, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "SETTLING_SECONDS", 60)
    monkeypatch.setattr(files, "_MOST_SECONDS_IN_DOUBT", 0)
    await chat.wire.next("config/didChange")  # The grant.
    (path := tmp_path / ".sidecar.toml").write_text(rules("deny"))
    await chat.wire.next("config/didChange")
    move_away(path)
    assert (await chat.wire.fails("search/query", query="q")).reason == "invalid_config"
    assert not searx.requests


async def test_the_wait_for_a_deleted_file_begins_when_it_is_deleted(daemon, chat, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "SETTLING_SECONDS", 0.1)
    monkeypatch.setattr(files, "_MOST_SECONDS_IN_DOUBT", 0)
    (path := tmp_path / ".sidecar.toml").write_text(rules("deny"))
    assert (await chat.call())["isError"]
    await daemon.app.watcher.look()
    path.unlink()
    await daemon.app.watcher.look()
    await asyncio.sleep(saving.SETTLING_SECONDS)
    assert (await chat.call())["results"]


@pytest.mark.parametrize("begin_save", [empty, cut_short, move_away])
def test_two_saves_a_second_apart_are_not_taken_for_a_lasting_change(tmp_path, begin_save, monkeypatch):
    """A busy daemon may not look in between."""
    monkeypatch.setattr(saving, "SETTLING_SECONDS", 0.2)
    config, path = files.ConfigFiles(tmp_path / "config.toml"), tmp_path / ".sidecar.toml"
    path.write_text(rules("deny"))
    assert config.if_settled([tmp_path])
    begin_save(path)
    assert not config.if_settled([tmp_path])
    path.write_text(rules("deny"))
    time.sleep(saving.SETTLING_SECONDS)
    begin_save(path)
    assert not config.if_settled([tmp_path])


def test_a_file_that_is_deleted_from_a_busy_folder_stops_counting(tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "SETTLING_SECONDS", 0.2)
    config, path = files.ConfigFiles(tmp_path / "config.toml"), tmp_path / ".sidecar.toml"
    path.write_text(rules("deny"))
    assert config.if_settled([tmp_path])
    path.unlink()
    for number in range(5):
        (tmp_path / f"{number}.o").touch()
        loaded = config.if_settled([tmp_path])
        time.sleep(saving.SETTLING_SECONDS / 3)
    assert loaded[1] == []


async def test_a_turn_and_a_key_wait_for_the_whole_config_file(home, daemon, chat, monkeypatch):
    monkeypatch.setattr(saving, "SETTLING_SECONDS", 60)
    home.add('[defaults]\nsearch = "off"', FILE_KEYS)
    await chat.get()
    content = home.config.read_text()
    empty(home.config)
    turn = chat.wire.send("turn/begin", sessionId="a", text="Hello")
    keys = [chat.wire.send("key/set", name="spare", key=key) for key in ("older-key", "newer-key")]
    await chat.wire.call("daemon/status")
    home.config.write_text(content)
    assert (await chat.wire.result(turn))["config"]["settings"]["search"] == "off"
    for key in keys:
        await chat.wire.result(key)
    assert "newer-key" in daemon.app.paths.key_file.read_text()


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_file_that_is_empty_before_its_time_has_changed_is_not_trusted(tmp_path, was_seen):
    saves, long_ago = saving.SaveDetector(), 0
    if was_seen:
        saves.observe(tmp_path, 100, "whole", long_ago)
    saves.observe(tmp_path, 0, "being emptied", long_ago)
    assert saves.doubts(tmp_path)
