"""Streams, failures and interruptions of a model's server."""

import threading

import pytest

from tests.chat.helpers import ending, event, history, replies_to, send, start
from tests.support import fake_model
from tests.support.fake_model import DIES, HELLO, says
from tests.support.http_server import HANG_UP, html_reply, json_reply, redirect, stream

HALF = fake_model.event({"content": "Half an ans"})
FAILURES = {
    "dies mid-stream": says("Half an ans", DIES),
    "ends without finishing": stream([HALF]),
    "reports an error mid-stream": stream([HALF, 'data: {"error": {"message": "Out of memory"}}\n\n']),
    "sends junk": stream([HALF, "data: {{{\n\n"]),
    "hangs up": HANG_UP,
    "writes nothing": says(" "),
    "is a web page": html_reply("<h1>Welcome</h1>"),
    "redirects": redirect("/elsewhere"),
    "400": json_reply({"error": {"message": "Bad request"}}, 400),
    "401": json_reply({"error": "Who are you?"}, 401),
    "429": json_reply({}, 429),
    "502": html_reply("Bad gateway", 502),
}


@pytest.mark.parametrize("failure", FAILURES)
async def test_a_failing_server_ends_the_turn_once_and_the_next_works(model, client, failure):
    model.script(FAILURES[failure])
    request = start(client, "First")
    failed = await client.result(request)
    assert ending(failed) == ("failed", "model_failed")
    assert failed["fix"]
    assert "The model" in failed["text"]

    assert (await send(client, "Second"))["text"] == HELLO
    assert [each["text"] for each in await history(client)] == ["First", failed["text"], "Second", HELLO]
    assert len(replies_to(client, request)) == 1
    assert failed["text"] not in str(model.bodies[-1])


async def test_when_the_server_is_down_the_search_is_still_on_the_receipt(model, client):
    model.stop()
    answer = await send(client, mode="search")
    assert ending(answer) == ("failed", "model_failed")
    assert len(answer["receipt"]["sources"]) == 3
    assert (await client.call("model/status"))["reason"] == "unreachable"


async def test_a_silent_server_is_given_up_on_though_it_sends_keep_alives(model, client, monkeypatch):
    monkeypatch.setattr("sidecar.models.endpoint.SILENCE_SECONDS", 0.3)
    model.script(says(threading.Event()))
    answer = await send(client)
    assert ending(answer) == ("failed", "model_failed")
    assert "sent nothing" in answer["text"]


async def test_a_cancelled_turn_hangs_up_and_keeps_what_was_written(model, client):
    model.script(says("So far", threading.Event()))
    request = start(client)
    assert (await event(client, "delta"))["text"] == "So far"
    assert (await client.fails("chat/send", sessionId="s", text="Me too")).reason == "conflict"
    client.cancel(request)
    assert (await client.error(request)).code == -32800
    await model.hung_up()
    stored = (await history(client))[-1]
    assert (stored["status"], stored["text"]) == ("interrupted", "So far")
    assert (await send(client))["text"] == HELLO


async def test_a_client_that_leaves_interrupts_its_turn(model, daemon, client):
    leaver = await daemon.connect()
    model.hold()
    start(leaver)
    await model.arrived()
    assert (await client.call("session/get", sessionId="s"))["answering"]
    await leaver.aclose()
    await model.hung_up()
    while (await client.next("session/didChange")).get("answering"):
        pass
    assert (await history(client))[-1]["status"] == "interrupted"


async def test_deleting_the_session_ends_its_turn(model, client):
    model.hold()
    request = start(client)
    await model.arrived()
    await client.call("session/delete", sessionId="s")
    assert (await client.error(request)).reason == "cancelled"
    await model.hung_up()
    assert await history(client) == []


async def test_one_slow_chat_holds_up_no_other(model, client):
    model.hold(lambda request: b"Slow" in request.body)
    slow = start(client, "Slow")
    await model.arrived()
    assert (await client.call("chat/send", sessionId="other", text="Quick"))["text"] == HELLO
    model.release()
    assert (await client.result(slow))["text"] == HELLO


async def test_a_reply_split_inside_a_character_is_read_whole(model, client):
    raw = 'data: {"choices":[{"delta":{"content":"潮汐"},"finish_reason":"stop"}]}\r\n\r\n'.encode()
    model.script(stream(bytes([byte]) for byte in raw))
    assert (await send(client))["text"] == "潮汐"


async def test_a_server_that_does_not_stream_is_understood(model, client):
    model.script(json_reply({"choices": [{"message": {"content": "All at once."}}]}))
    assert (await send(client))["text"] == "All at once."


async def test_reasoning_and_terminal_escapes_are_left_out(model, client):
    model.script(says("<thi", "nk>Let me see.</think>\n\n", "\x1b[2JSix."))
    assert (await send(client))["text"] == "Six."
    assert [each["text"] for each in client.seen("chat/event") if "text" in each] == ["Six."]


async def test_fields_that_a_server_turns_down_are_dropped(model, client):
    model.script(
        json_reply({"error": {"message": "Use 'max_completion_tokens' instead of 'max_tokens'."}}, 400),
        json_reply({"error": {"message": "'temperature' does not support 0.3."}}, 400),
    )
    assert (await send(client))["text"] == HELLO
    assert model.bodies[-1].keys() & {"max_tokens", "max_completion_tokens", "temperature"} == {
        "max_completion_tokens"
    }


async def test_a_server_with_a_smaller_window_gives_context_full(model, client):
    model.script(json_reply({"error": {"message": "The request exceeds the available context size."}}, 400))
    assert ending(await send(client)) == ("failed", "context_full")
