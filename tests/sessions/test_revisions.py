"""Clients are told of a deletion, and can name the revision that a send or a write expects."""

import pytest

from tests.support.chats import Chat

REQUESTS = [
    ("session/update", {"title": "Renamed"}),
    ("session/update", {"set": {"mode": "search"}}),
    ("chat/send", {"text": "Private"}),
    ("chat/retry", {}),
    ("turn/begin", {"text": "Private"}),
]


@pytest.fixture
async def seen(chat):
    await chat.begin()
    await chat.end()
    return await chat.set(search="off")


async def test_a_deletion_is_announced_and_lasts_until_the_id_is_written_again(daemon, client, chat, seen):
    other = Chat(await daemon.connect())
    assert "deleted" not in await other.get()
    assert "deleted" not in await Chat(client, "never written").get()
    assert (await chat.delete())["deleted"]
    while (told := await other.wire.next("session/didChange"))["revision"] <= seen["revision"]:
        pass  # An earlier write may be announced late.
    assert told["deleted"]
    assert (await other.get())["deleted"]
    assert "deleted" not in await other.set()


@pytest.mark.parametrize(("method", "params"), REQUESTS)
async def test_a_request_for_an_older_revision_does_not_bring_a_chat_back(client, chat, seen, method, params):
    deleted = await chat.delete()
    reply = await client.reply(client.send(method, sessionId="a", ifRevision=seen["revision"], **params))
    assert (reply["error"]["data"]["reason"], reply["error"]["data"]["session"]) == ("conflict", deleted)
    assert (await chat.get(), await chat.history()) == (deleted, [])


@pytest.mark.parametrize(("method", "params"), REQUESTS)
async def test_a_request_goes_ahead_only_at_the_revision_that_it_names(client, chat, seen, method, params):
    newer, history = await chat.set(search="on"), await chat.history()
    refusal = await client.fails(method, sessionId="a", ifRevision=seen["revision"], **params)
    assert (refusal.reason, await chat.get(), await chat.history()) == ("conflict", newer, history)
    assert await client.call(method, sessionId="a", ifRevision=newer["revision"], **params)
