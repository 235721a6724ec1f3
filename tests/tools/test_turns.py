"""A running turn can lose a right, never gain one; and its receipt says what happened."""

import pytest

from tests.support.chats import Chat
from tests.support.http_server import html_reply
from tests.support.vendors import FakeSearxng, pages


async def switch_off(chat, searx):
    await chat.set(search="off")
    return "tool_unavailable"


async def deny_origin(chat, searx):
    await chat.wire.call("permission/set", action="web.search", origin=searx.url, state="denied")
    return "not_permitted"


async def test_a_turn_is_stored_with_what_it_froze_and_a_receipt_of_its_calls(searx, chat):
    await chat.set(search="on", tools=False)
    start = await chat.begin("What are they?")
    searx.results = lambda query: pages(2, f"{query}.test")
    await chat.call("web_search", {"query": "one"}, answer="session")
    assert "[3] Title 1" in (await chat.call("web_search", {"query": "two"}))["text"]
    await chat.set(tools=True)
    answer = await chat.end()

    receipt = answer["receipt"]
    assert (answer["status"], receipt["searched"], receipt["via"]) == ("answered", True, ["home"])
    assert [call["query"] for call in receipt["calls"]] == ["one", "two"]
    assert [(source["n"], source["url"]) for source in receipt["sources"]][1:3] == [
        (2, "https://one.test/2"),
        (3, "https://two.test/1"),
    ]
    question, stored = await chat.history()
    assert stored == answer
    assert question["config"] == start["config"]
    assert start["config"]["tools"] == ["web_search"]


async def test_a_failed_search_is_no_search_whatever_the_model_says(searx, chat):
    searx.script(html_reply("Bad gateway", 502))
    await chat.begin()
    await chat.call(answer="once")
    receipt = (await chat.end("I searched the web and found that it is blue."))["receipt"]
    assert (receipt["searched"], receipt["calls"][0]["reason"]) == (False, "http_error")
    assert [warning["code"] for warning in receipt["warnings"]] == ["claimed_search"]


async def test_a_host_that_ignores_must_search_is_reported(chat):
    await chat.set(mode="search")
    assert (await chat.begin())["mustSearch"]
    assert [warning["code"] for warning in (await chat.end())["receipt"]["warnings"]] == ["search_skipped"]


@pytest.mark.parametrize("revoke", [switch_off, deny_origin])
async def test_a_lost_right_stops_the_next_call(searx, chat, revoke):
    await chat.begin()
    await chat.call(answer="session")
    reason = await revoke(chat, searx)
    assert (await chat.call("web_search", {"query": "second"}))["reason"] == reason
    assert searx.queries == ["q"]


@pytest.mark.parametrize("revoke", [switch_off, deny_origin])
async def test_a_lost_right_withdraws_an_open_question(searx, client, chat, revoke):
    await chat.begin()
    request = chat.send()
    question = await client.question()
    reason = await revoke(chat, searx)
    assert await client.next("$/cancelRequest") == {"id": question["id"]}
    client.answer(question, "always")
    assert (await client.result(request))["reason"] == reason
    assert not searx.requests


@pytest.mark.parametrize("revoke", [switch_off, deny_origin])
async def test_an_answer_is_checked_again_even_if_no_change_was_heard_of(searx, spawn, client, chat, revoke):
    elsewhere = Chat(await spawn())
    await chat.begin()
    request = chat.send()
    question = await client.question()
    reason = await revoke(elsewhere, searx)
    client.answer(question, "always")
    assert (await client.result(request))["reason"] == reason
    assert not searx.requests


@pytest.mark.parametrize("revoke", [switch_off, deny_origin])
async def test_a_right_lost_in_another_process_stops_the_next_call(searx, spawn, chat, revoke):
    await chat.call(answer="always")
    await chat.call()
    reason = await revoke(Chat(await spawn()), searx)
    assert (await chat.call())["reason"] == reason


async def test_switching_search_on_gives_a_running_turn_nothing(searx, chat):
    await chat.set(search="off")
    await chat.begin()
    await chat.set(search="on")
    assert (await chat.call())["reason"] == "tool_unavailable"
    await chat.end()
    await chat.begin()
    assert not (await chat.call(answer="once"))["isError"]
    assert len(searx.requests) == 1


async def test_a_turn_searches_neither_engine_once_another_is_chosen(run, searx, home, chat):
    home.add((other := run(FakeSearxng())).toml("other"))
    await chat.begin()
    await chat.set(provider="other")
    assert (await chat.call())["reason"] == "tool_unavailable"
    assert (searx.queries, other.queries) == ([], [])


async def test_one_turn_runs_in_a_session(client, chat):
    turn_id = (await chat.begin())["turnId"]
    assert (await client.fails("turn/begin", sessionId="a", text="Again")).reason == "conflict"
    assert await Chat(client, "b").begin()
    assert (await client.fails("turn/end", sessionId="b", turnId=turn_id, text="x")).reason == "not_found"
    await chat.end()
    assert (await client.fails("turn/end", sessionId="a", turnId=turn_id, text="x")).reason == "not_found"


async def test_a_turn_whose_connection_dies_keeps_the_call_that_had_left(searx, daemon, chat):
    leaver = Chat(await daemon.connect())
    await leaver.begin()
    searx.hold()
    leaver.send()
    leaver.wire.answer(await leaver.wire.question(), "once")
    await searx.arrived()
    leaver.wire.writer.write_eof()
    await leaver.wire.closed()
    _, answer = await chat.history()
    assert answer["status"] == "interrupted"
    (call,) = answer["receipt"]["calls"]
    assert (call["query"], call["reason"], answer["receipt"]["searched"]) == ("q", "cancelled", False)
    assert [(outcome["origin"], outcome["sent"]) for outcome in call["outcomes"]] == [(searx.url, True)]
    assert await chat.begin()


async def test_a_search_that_had_left_when_its_turn_ended_is_not_called_unsearched(searx, client, chat):
    await chat.begin()
    searx.hold()
    request = chat.send()
    client.answer(await client.question(), "once")
    await searx.arrived()
    (call,) = (await chat.end())["receipt"]["calls"]
    assert call["outcomes"][0]["sent"]
    assert (await client.result(request))["text"].startswith("SEARCH FAILED.")


async def test_deleting_a_session_ends_its_turn_and_nothing_comes_back(searx, client, chat):
    await chat.begin()
    request = chat.send()
    question = await client.question()
    await chat.delete()
    client.answer(question, "session")
    assert (await client.result(request))["isError"]
    assert (
        await client.fails("turn/end", sessionId="a", turnId=chat.turn_id, text="x")
    ).reason == "not_found"
    assert await chat.history() == []
    assert (await client.call("permission/list"))["grants"] == []
    assert not searx.requests
