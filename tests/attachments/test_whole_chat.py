"""The guard knows the whole chat, studies each message once, and forgets a chat that is deleted."""

import sqlite3
from contextlib import closing

import pytest

from sidecar.paths import Paths
from sidecar.tools import leaks
from tests.chat.helpers import choose, send
from tests.support.chats import Chat
from tests.support.fake_model import calls, says

LOG = {
    "kind": "text",
    "text": "DB_PASSWORD=tigerlily\n" + "".join(f"step {n} went well\n" for n in range(200)),
}


async def is_refused(client, query="tigerlily"):
    return (await Chat(client, "s").call("web_search", {"query": query})).get("reason") == "not_permitted"


def stored(home, statement):
    with closing(sqlite3.connect(Paths.under(home.path).database)) as db, db:
        return db.execute(statement).fetchall()


@pytest.fixture
async def attached(model, daemon):
    client = await daemon.connect(canAsk=False)
    await client.call("chat/send", sessionId="s", text="Is it done?", attachments=[LOG])
    return client


async def test_it_outlasts_a_restart_and_a_retry(attached, daemon):
    await attached.call("chat/retry", sessionId="s")
    await daemon.restart()
    assert await is_refused(await daemon.connect(canAsk=False))


async def test_four_million_later_characters_push_nothing_out(attached):
    chat, filler = Chat(attached, "s"), [{"kind": "file", "text": ("a" * 999 + "\n") * 850}]
    for _ in range(5):
        start = await attached.call("turn/begin", sessionId="s", text="More", attachments=filler)
        chat.turn_id = start["turnId"]
        await chat.end("")
    assert await is_refused(attached)


async def test_a_later_turn_does_not_study_it_again(attached, daemon, monkeypatch):
    studied, marks_of = [], leaks.marks_of
    monkeypatch.setattr(
        leaks, "marks_of", lambda asked, *more, **how: studied.append(asked) or marks_of(asked, *more, **how)
    )
    await daemon.restart()
    await send(await daemon.connect(), "thanks", mode="search")
    assert (bool(studied), [asked for asked in studied if asked.attachments]) == (True, [])


async def test_another_process_is_heard_at_once(attached, spawn):
    assert not await is_refused(attached, "snapdragon")
    other = await spawn()
    await other.call("turn/begin", sessionId="s", text="And this?\nDB_PASSWORD=snapdragon")
    assert await is_refused(attached, "snapdragon")


async def test_what_a_hosts_tools_found_counts_from_the_end_of_its_turn(attached):
    start = await attached.call("turn/begin", sessionId="s", text="Look", attachments=[LOG])
    found = [{"kind": "file", "text": "DB_PASSWORD=snapdragon"}]
    await attached.call("turn/end", sessionId="s", turnId=start["turnId"], text="Done.", attachments=found)
    assert await is_refused(attached, "snapdragon")


async def test_marks_of_other_rules_are_made_again(attached, home):
    stored(home, "DELETE FROM marks")
    stored(home, "UPDATE marked_chats SET rules = 0")
    assert await is_refused(attached)


async def test_a_deleted_chat_leaves_no_mark(attached, home):
    assert stored(home, "SELECT 1 FROM marks LIMIT 1")
    await Chat(attached, "s").delete()
    assert stored(home, "SELECT 1 FROM marks UNION SELECT 1 FROM marked_chats") == []
    assert not await is_refused(attached)


@pytest.mark.parametrize("private", [{"search": "off"}, {"mode": "grammar"}])
async def test_what_was_typed_with_search_off_is_asked_about(model, searx, client, private):
    await send(client, "My biopsy showed a melanoma", **private)
    await choose(client, search="on", mode="chat")
    model.script(calls("web_search", query="treating melanomas"), says("Done."))
    request = client.send("chat/send", sessionId="s", text="What can be done?")

    question = await client.question()
    assert question["warning"].endswith('sent with search off ("melanomas").')
    client.answer(question, "deny")
    await client.result(request)
    await send(client, "How is a melanoma treated?", mode="search")
    assert searx.queries == ["How is a melanoma treated?"]
