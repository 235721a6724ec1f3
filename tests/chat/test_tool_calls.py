"""Chat mode, with a model that calls tools itself."""

import pytest

from tests.chat.helpers import choose, ending, send, start, tool_names, warnings
from tests.support.fake_model import HELLO, FakeModel, calls, says
from tests.support.http_server import Reply, json_reply


async def test_the_schema_is_in_the_very_first_request_even_if_deferred(home, model, client):
    home.add('[tools]\ndeferred = ["web_search", "fetch_url"]\n')
    await send(client, search="on")
    search = model.bodies[0]["tools"][tool_names(model.bodies[0]).index("web_search")]["function"]
    assert list(search["parameters"]["properties"]) == ["query", "recency", "site"]
    assert not [aside for aside in model.asides if aside.method == "POST"]


async def test_the_tool_list_does_not_change_within_a_turn(home, model, client):
    home.add('[tools]\ndeferred = ["fetch_url"]\n')
    model.script(calls("tool_search", query="fetch_url"), calls("web_search", query="tides"))
    await send(client, search="on")
    await send(client)
    *first_turn, next_turn = model.bodies
    assert len(first_turn) == 3
    assert all(body["tools"] == first_turn[0]["tools"] for body in first_turn)
    assert "fetch_url" not in tool_names(first_turn[0])
    assert "fetch_url" in tool_names(next_turn)


async def test_results_go_back_in_a_tool_message_and_are_numbered_across_calls(model, searx, client):
    model.script(calls("web_search", query="tides"), calls("web_search", query="moon"))
    answer = await send(client)
    assert searx.queries == ["tides", "moon"]
    assert [source["n"] for source in answer["receipt"]["sources"]] == [1, 2, 3, 4, 5, 6]
    messages = model.bodies[-1]["messages"]
    assert [each["role"] for each in messages] == ["system", "user", "assistant", "tool", "assistant", "tool"]
    assert "[4] Title 1" in messages[-1]["content"]


@pytest.mark.parametrize(
    "written",
    [
        ["<tool_", 'call>\n{"name": "web_search", "arguments": {"query": "tides"}}\n</tool_call>'],
        ['{"na', 'me": "web_search", "parameters": {"query": "tides"}}'],
        ['[TOOL_CALLS][{"name": "web_search", "arguments": {"query": "tides"}}]'],
        ["<think>Hm.</think>", "<function=web_search><parameter=query>\ntides\n</parameter></function>"],
    ],
)
async def test_a_call_written_as_text_is_run_and_not_shown(model, searx, client, written):
    model.script(says(*written), says("Snippet 1."))
    await send(client)
    assert searx.queries == ["tides"]
    assert [each["text"] for each in client.seen("chat/event") if "text" in each] == ["Snippet 1."]


@pytest.mark.parametrize("arguments", [{}, {"query": " "}, {"query": ["a"]}])
async def test_a_blank_query_goes_back_to_the_model_and_nowhere_else(model, searx, client, arguments):
    model.script(calls("web_search", **arguments), calls("web_search", query=2026))
    assert (await send(client))["status"] == "answered"
    assert model.bodies[1]["messages"][-1]["content"].startswith("NOT SEARCHED.")
    assert searx.queries == ["2026"]


async def test_an_invented_tool_is_refused_to_the_model(model, client):
    model.script(calls("google", query="tides"))
    answer = await send(client)
    assert (answer["text"], answer["receipt"]["calls"][0]["reason"]) == (HELLO, "tool_unavailable")


async def test_a_model_that_never_stops_calling_is_told_to_answer(model, searx, client):
    model.script(*(calls("web_search", query=f"tides {n}") for n in range(4)))
    assert (await send(client))["status"] == "answered"
    assert ["tools" in body for body in model.bodies] == [True] * 4 + [False]
    assert [each["role"] for each in model.bodies[-1]["messages"]] == ["system", "user"]


async def test_a_failed_call_ends_the_turn_with_no_answer_in_its_place(model, searx, client):
    searx.script(Reply(500))
    model.script(calls("web_search", query="tides"))
    assert ending(await send(client)) == ("failed", "http_error")
    assert len(model.requests) == 1


async def test_search_switched_off_mid_turn_stops_the_call(model, searx, client):
    model.script(calls("web_search", query="tides"))
    model.hold()
    request = start(client)
    await model.arrived()
    await choose(client, search="off")
    model.release()
    assert ending(await client.result(request)) == ("refused", "tool_unavailable")
    assert searx.requests == []


async def test_a_server_that_refuses_tools_is_routed_instead(model, searx, client):
    model.script(json_reply({"error": {"message": "gemma:2b does not support tools"}}, 400))
    answer = await send(client)
    assert (answer["receipt"]["searched"], warnings(answer)) == (True, ["no_tool_calling", "snippets_only"])
    assert ["tools" in body for body in model.bodies] == [True, False]


async def test_a_claimed_search_is_exposed(model, searx, client):
    model.script(says("I searched the web and found that high tide is at six [1]."))
    answer = await send(client)
    assert (answer["receipt"]["searched"], warnings(answer)) == (False, ["claimed_search"])
    assert (answer["receipt"]["cited"], answer["receipt"]["claims"]) == ([], [])


@pytest.mark.parametrize("change", ["replaced", "forbidden"])
async def test_a_model_that_is_withdrawn_between_rounds_is_sent_nothing_more(
    run, home, model, searx, client, change
):
    model.script(calls("web_search", query="tides"))
    searx.hold()
    request = start(client)
    await searx.arrived()
    other = run(FakeModel())
    if change == "replaced":
        await client.call("model/save", baseUrl=other.base_url, name=other.name)
    else:
        home.policy.write_text('[model]\norigins = ["https://models.example.org"]\n')
    searx.release()
    assert ending(await client.result(request))[1] == (
        "no_model" if change == "replaced" else "forbidden_by_org"
    )
    assert (len(model.requests), other.requests) == (1, [])
