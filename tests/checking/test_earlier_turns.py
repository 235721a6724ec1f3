"""An attachment keeps its number for the whole chat, and no other source shares it."""

import pytest

from tests.checking.conftest import PAGES
from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel, says

LOG = {"kind": "file", "name": "app.log", "text": "INFO started\nERROR the disk is full on volume 7"}
NOTE = {"kind": "text", "text": "The backup runs every night."}
ABOUT_LOG = "Your log shows that the disk is full on volume 7 [1]."


@pytest.fixture(autouse=True)
def allowed(home, searx):
    searx.results = PAGES
    home.add(ALLOW_SEARCH)


def listed(answer):
    return [(source["n"], source["title"]) for source in answer["receipt"]["sources"]]


async def begin(chat, *attachments):
    start = await chat.wire.call("turn/begin", sessionId=chat.id, text="Why?", attachments=attachments)
    chat.turn_id = start["turnId"]
    return start


async def test_a_host_can_cite_an_attachment_of_an_earlier_turn(chat):
    await begin(chat, LOG)
    await chat.end("It is full [1].")

    start = await begin(chat, NOTE)
    assert (start["firstNumber"], "[2] Attached text" in start["attached"]) == (2, True)
    assert "[3] Cup final report" in (await chat.call())["text"]
    answer = await chat.end(ABOUT_LOG)
    assert listed(answer) == [(1, "app.log"), (2, "Attached text"), (3, "Cup final report"), (4, "Fares")]
    assert answer["receipt"]["sources"][0]["attachedTo"] == (await chat.history())[0]["id"]
    assert (answer["receipt"]["cited"], answer["receipt"]["unsupported"]) == ([1], [])
    assert answer["receipt"]["claims"][0]["quotes"][0]["url"] == "attachment:1#L2"

    await begin(chat)
    assert listed(await chat.end("The backup runs every night [2].")) == [(2, "Attached text")]
    await begin(chat)
    assert listed(await chat.end("You are welcome.")) == []


async def test_what_a_hosts_own_tools_found_belongs_to_one_turn(chat, client):
    for _ in range(2):
        await begin(chat)
        answer = await client.call(
            "turn/end", sessionId=chat.id, turnId=chat.turn_id, text="So.", attachments=[NOTE]
        )
        assert listed(answer) == [(1, "Attached text")]


async def test_the_model_sees_each_number_once_and_no_stale_mark(run, home, chat, client):
    model = run(FakeModel())
    home.add(model.toml())
    await chat.set(mode="search")
    model.script(says("Dravik won [2]."), says(ABOUT_LOG), says(ABOUT_LOG))
    await client.call("chat/send", sessionId=chat.id, text="Who won?", attachments=[LOG])
    answer = await client.call("chat/send", sessionId=chat.id, text="And fares?", attachments=[NOTE])

    prompt = "\n".join(message["content"] for message in model.bodies[-1]["messages"][1:])
    assert [prompt.count(f"[{n}]") for n in (1, 2, 3, 4)] == [1, 1, 1, 1]
    assert "[1] app.log" in prompt
    assert answer["receipt"]["cited"] == [1]
    assert listed(await client.call("chat/retry", sessionId=chat.id)) == listed(answer)


async def test_what_an_earlier_search_found_is_not_called_invented(chat, searx):
    await begin(chat)
    await chat.call()
    await chat.end("Dravik won.")
    searx.results = PAGES[1:]
    await begin(chat)
    await chat.call("web_search", {"query": "fares"})
    answer = await chat.end("It scored 3, and not 4.")
    assert answer["receipt"]["claims"][0]["missing"] == ["4"]
