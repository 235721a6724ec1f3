"""An answer stays until a retry has given a better one."""

import threading

import pytest

from tests.chat.helpers import ending, event, history, send, warnings
from tests.support.fake_model import DIES, says
from tests.support.http_server import html_reply, json_reply


def retry(client):
    return client.call("chat/retry", sessionId="s")


@pytest.fixture
async def good(model, client):
    answer = await send(client, mode="search")
    assert answer["status"] == "answered"
    return answer


async def assert_kept(client, good, why, searches=1):
    _, kept = await history(client)
    receipt = kept["receipt"]
    first, *others = receipt["calls"]
    assert (kept | {"receipt": None}, [first]) == (good | {"receipt": None}, good["receipt"]["calls"])
    assert receipt["sources"] == good["receipt"]["sources"]
    assert [(call["earlier"], call["outcomes"][0]["sent"]) for call in others] == [(True, True)] * searches
    assert warnings(kept) == [*warnings(good), "retry_failed"]
    assert why in receipt["warnings"][-1]["message"]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (says("Half an ans", DIES), "The model failed."),
        (json_reply({"error": {"message": "No."}}, 400), "HTTP 400"),
        (says("Half an ans", finish_reason="length"), "cut short"),
    ],
)
async def test_a_model_that_gives_no_whole_answer(model, client, good, reply, why):
    model.script(reply)
    assert (await retry(client))["discarded"]
    await assert_kept(client, good, why)


async def test_a_search_that_fails_then_finds_nothing_then_works(model, searx, client, good):
    searx.script(html_reply("Forbidden", 403))
    assert ending(await retry(client))[0] == "failed"
    await assert_kept(client, good, "The search failed.")

    results, searx.results = searx.results, []
    assert ending(await retry(client)) == ("empty", None)
    await assert_kept(client, good, "found nothing", searches=2)

    searx.results = results
    model.script(says("A better answer."))
    better = await retry(client)
    assert (await history(client))[1:] == [better]
    assert (len(better["receipt"]["calls"]), "retry_failed" in warnings(better)) == (4, False)


@pytest.mark.parametrize("how", ["cancel", "stop", "stop from another process", "kill"])
async def test_a_retry_that_is_stopped(model, spawn, client, good, how):
    model.script(says("So far", threading.Event()))
    runner = await spawn() if how in ("kill", "stop from another process") else client
    request = runner.send("chat/retry", sessionId="s")
    while (await event(runner, "delta"))["requestId"] != request:
        pass
    if how == "kill":
        runner.process.kill()
        await runner.process.wait()
    else:
        runner.cancel(request) if how == "cancel" else await client.call("chat/stop", sessionId="s")
        await runner.error(request)
    await assert_kept(client, good, "was stopped")

    model.script(says(DIES))
    await retry(client)
    await assert_kept(client, good, "The model failed.", searches=2)
    await send(client, "Thanks", mode="chat")
    assert [each["role"] for each in model.bodies[-1]["messages"][1:]] == ["user", "assistant", "user"]
    assert model.bodies[-1]["messages"][2]["content"][:8] == good["text"][:8]


async def test_part_of_an_answer_gives_way_only_to_more(model, client):
    model.script(says("Half an answer", DIES), says("Half", DIES), says("Half an answer, and more", DIES))
    await send(client)
    await retry(client)
    assert (await history(client))[1]["partial"] == "Half an answer"
    await retry(client)
    assert (await history(client))[1]["partial"] == "Half an answer, and more"
