"""Stopping a turn, retrying one, and keeping what the user has read."""

import asyncio
import json
import sqlite3
import threading
from contextlib import closing, suppress

import pytest

from tests.chat.helpers import choose, ending, event, history, send, start
from tests.support import fake_model
from tests.support.fake_model import DIES, HELLO, calls, says
from tests.support.http_server import Reply, stream
from tests.support.vendors import pages


def retry(client):
    return client.call("chat/retry", sessionId="s")


def roles_and_texts(body):
    return [(each["role"], each["content"]) for each in body["messages"][1:]]


def says_and_searches(text):
    return stream([fake_model.event({"content": text}), *calls("web_search", query="tides").body])


async def test_a_retry_searches_afresh_and_replaces_the_answer(model, searx, client):
    searx.results = []
    assert (await send(client, mode="search"))["status"] == "empty"
    question, _ = await history(client)
    searx.results = pages()
    answer = await retry(client)

    assert (answer["status"], await history(client)) == ("answered", [question, answer])
    before, now = answer["receipt"]["calls"]
    assert (before["earlier"], before["outcomes"][0]["status"]) == (True, "empty")
    assert ("earlier" in now, now["outcomes"][0]["cached"]) == (False, False)
    cached = await client.call("search/query", query=question["text"])
    assert (len(cached["results"]), len(searx.requests)) == (3, 2)


async def test_a_retry_has_the_present_settings_and_claims_no_earlier_search(model, client):
    await send(client, mode="search")
    await choose(client, mode="chat")
    await retry(client)
    receipt = (await retry(client))["receipt"]
    assert (receipt["searched"], [call["earlier"] for call in receipt["calls"]]) == (False, [True])
    assert roles_and_texts(model.bodies[-1]) == [("user", "When is high tide?")]


async def test_a_retry_needs_a_finished_turn(model, client):
    assert (await client.fails("chat/retry", sessionId="s")).reason == "not_found"
    model.hold()
    request = start(client)
    await model.arrived()
    assert (await client.fails("chat/retry", sessionId="s")).reason == "conflict"
    model.release()
    assert (await client.result(request))["text"] == HELLO


@pytest.mark.parametrize("where", ["the same daemon", "another process"])
async def test_any_client_sees_a_turn_running_and_can_stop_it(model, daemon, client, spawn, where):
    other = await (daemon.connect() if where == "the same daemon" else spawn())
    model.script(says("So far", threading.Event()))
    request = start(client)
    await event(client, "delta")
    assert (await other.call("session/get", sessionId="s"))["answering"]

    stopped = await other.call("chat/stop", sessionId="s")
    assert "answering" not in stopped
    assert (await client.error(request)).reason == "cancelled"
    await model.hung_up()
    stored = (await history(other))[-1]
    assert (stored["status"], stored["text"]) == ("interrupted", "So far")
    assert await other.call("chat/stop", sessionId="s") == stopped


async def test_a_stop_sent_right_behind_its_message_stops_it(model, client):
    model.hold()
    request, stop = start(client), client.send("chat/stop", sessionId="s")
    assert (await client.error(request)).reason == "cancelled"
    assert "answering" not in await client.result(stop)


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("Once upon", [("user", "Tell a story"), ("assistant", "Once upon"), ("user", "Shorter please")]),
        ("", [("user", "Tell a story\n\nShorter please")]),
    ],
)
async def test_a_stopped_turn_stays_in_context(model, client, written, sent):
    model.script(says(written, threading.Event()))
    start(client, "Tell a story")
    await (event(client, "delta") if written else model.arrived())
    await client.call("chat/stop", sessionId="s")
    await send(client, "Shorter please")
    assert roles_and_texts(model.bodies[-1]) == sent


async def test_text_outlives_a_dropped_connection_and_stays_in_context(model, client):
    model.script(says("Half an ans", DIES))
    failed = await send(client)
    assert (ending(failed), failed["partial"]) == (("failed", "model_failed"), "Half an ans")
    assert failed["text"].startswith("Half an ans\n\nThe model failed.")
    await send(client, "Go on")
    assert roles_and_texts(model.bodies[-1])[1] == ("assistant", "Half an ans")


async def test_text_before_a_tool_call_is_kept_however_the_turn_ends(model, searx, client):
    searx.script(Reply(500))
    model.script(says_and_searches("One moment."), says_and_searches("One moment."))
    assert (await send(client))["partial"] == "One moment."
    assert (await retry(client))["text"].startswith("One moment.\n\nSnippet 1")


async def test_text_outlives_a_killed_daemon_and_thinking_does_not(home, model, spawn):
    wire, gate = await spawn(), threading.Event()

    async def stored(text):
        async with asyncio.timeout(20):
            while await asyncio.to_thread(streamed_text, home) != text:
                await asyncio.sleep(0.02)

    model.script(says("Hm, six.\n", gate, "</think>", "It is ", "at six", threading.Event()))
    start(wire)
    await stored("Hm, six.\n")
    gate.set()
    await stored("It is at six")
    wire.process.kill()
    await wire.process.wait()

    restarted = await spawn()
    answer = (await history(restarted))[-1]
    assert (answer["status"], answer["text"]) == ("interrupted", "It is at six")
    assert answer["receipt"]["model"]["name"] == model.name
    assert "answering" not in await restarted.call("session/get", sessionId="s")


def streamed_text(home):
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"file:{home.path}/data/sidecar.db?mode=ro", uri=True)) as db,
    ):
        pieces = db.execute("SELECT body FROM turn_parts WHERE kind = 'text' ORDER BY number")
        return "".join(json.loads(body) for (body,) in pieces)


@pytest.mark.parametrize(
    ("finish_reason", "cause"), [("length", "token limit"), ("content_filter", "filter")]
)
async def test_a_cut_answer_names_its_cause(model, client, finish_reason, cause):
    model.script(says("It goes on", finish_reason=finish_reason), says(finish_reason=finish_reason))
    (warning,) = (await send(client))["receipt"]["warnings"]
    assert (warning["code"], cause in warning["message"]) == ("cut_short", True)
    nothing = await retry(client)
    assert (nothing["status"], cause in nothing["text"]) == ("failed", True)


async def test_an_answer_that_loops_is_stopped(model, client):
    model.script(says(*["Again and again. " * 100] * 12, threading.Event()))
    (warning,) = (await send(client))["receipt"]["warnings"]
    assert "repeat" in warning["message"]
