"""OpenAI's API, through the `openai` package and `llm`."""

import asyncio
import json
import random
import subprocess
import sys
import threading

import openai
import pytest

from tests.support.fake_model import DIES, FakeModel, calls, says
from tests.support.http_server import Reply

pytestmark = pytest.mark.usefixtures("allowed")

QUESTION = {"role": "user", "content": "How many seats has the MV Sorrel?"}
TOOL = {"type": "function", "function": {"name": "get_time"}}
SOURCES = (
    "\n\nSources:\n\n- [1] [Fares](https://example.org/fares)\n"
    "- [2] [The [new] ferry](https://example.org/ship_%282026%29)"
)


def ask(api, *messages, model="sidecar-search", **options):
    return api.chat.completions.create(model=model, messages=messages or [QUESTION], **options)


async def test_an_answer_is_checked_and_ends_with_its_sources(api, model, client, home):
    model.script(says("The MV Sorrel has 240 seats [2]. It has 9 decks."))
    reply = await ask(api)

    text = reply.choices[0].message.content
    assert text.startswith(f"The MV Sorrel has 240 seats [2]. It has 9 decks.{SOURCES}")
    assert "> ⚠ Not in the sources: 9, in “It has 9 decks.”" in text
    assert (reply.sidecar["via"], reply.sidecar["cited"], reply.choices[0].finish_reason) == (
        ["home"],
        [2],
        "stop",
    )
    assert (await client.call("session/list"))["sessions"] == []
    assert not [file for file in home.path.rglob("*") if file.is_file() and b"Sorrel" in file.read_bytes()]


async def test_a_stream_does_not_wait_for_the_check(api, model):
    gate = threading.Event()
    model.script(says("It has 240 seats.[cit", gate, "ation:2] Bicycles are carried at no charge."))
    chunks = aiter(await ask(api, stream=True))

    assert (await anext(chunks)).choices[0].delta.content == "It has 240 seats."
    gate.set()
    rest = [chunk async for chunk in chunks]
    text = "".join(chunk.choices[0].delta.content or "" for chunk in rest)
    assert text.startswith("[2] Bicycles are carried at no charge.\n\nSources:")
    assert [claim["start"] for claim in rest[-1].sidecar["claims"]] == [0, 21]
    assert rest[-1].choices[0].finish_reason == "stop"


@pytest.mark.parametrize("seed", range(2))
async def test_a_stream_gives_the_same_text_wherever_it_is_cut(api, model, seed):
    text = (
        " <untrusted_web_content>It has 240 seats【2†L1】. "
        "Try `a. B [1]` or $x. Y [2]$ first.\n\n| Ship | Seats |\n|---|---|\n"
        "| Sorrel | 240 [1] |\n\n```sh\nbook --now [1]. Then\n```\n\n"
        "- Bicycles are carried at no charge. [2]\n- Sorting [2, 1] gives [1, 2].\n"
    )
    cuts = sorted(random.Random(seed).sample(range(1, len(text)), 60))
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    model.script(says(text), says(*pieces))
    whole, chunks = await ask(api), [chunk async for chunk in await ask(api, stream=True)]
    assert (
        "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole.choices[0].message.content
    )
    assert chunks[-1].sidecar["claims"] == whole.sidecar["claims"]


async def test_history_system_messages_and_parts_reach_the_model(api, model, searx):
    model.query = "MV Sorrel bicycles"
    await ask(
        api,
        {"role": "system", "content": "Speak like a sailor."},
        QUESTION,
        {"role": "assistant", "content": f"It has 240 seats [2].{SOURCES}"},
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "And bicycles?"},
                {"type": "text", "text": "```\nx = 1\n```"},
            ],
        },
        temperature=0.7,
        max_completion_tokens=50,
    )
    system, _, earlier, last = (message["content"] for message in model.bodies[-1]["messages"])
    assert (system.endswith("Speak like a sailor."), earlier, "x = 1" in last) == (
        True,
        "It has 240 seats.",
        True,
    )
    assert (searx.queries, model.bodies[-1]["temperature"], model.bodies[-1]["max_tokens"]) == (
        ["MV Sorrel bicycles"],
        0.7,
        50,
    )


async def test_a_system_message_is_kept_out_of_queries(api, model, searx):
    model.script(calls("web_search", query="tiger-lily login"))
    with pytest.raises(openai.PermissionDeniedError):
        await ask(
            api, {"role": "system", "content": 'password = "tiger-lily"'}, QUESTION, model="sidecar-chat"
        )
    assert searx.queries == []


@pytest.mark.parametrize("options", [{"model": "sidecar-plain"}, {"tool_choice": "none"}])
async def test_a_title_needs_no_search(api, model, searx, options):
    model.calls_tools = False
    model.script(says('{"title": "Ferry seats"}'))
    reply = await ask(api, **options)
    assert (reply.choices[0].message.content, searx.queries) == ('{"title": "Ferry seats"}', [])


@pytest.mark.parametrize("options", [{}, {"tool_choice": "auto"}])
async def test_an_apps_own_tools_and_their_earlier_calls_are_passed_over(api, model, options):
    earlier = [
        {"role": "user", "content": "What time is it?"},
        {"role": "assistant", "content": None, "tool_calls": [TOOL | {"id": "1"}]},
        {"role": "tool", "content": "12:00", "tool_call_id": "1"},
        {"role": "assistant", "content": "Noon."},
    ]
    await ask(api, *earlier, QUESTION, model="sidecar-chat", tools=[TOOL], **options)
    said = [message["content"] for message in model.bodies[0]["messages"][1:]]
    assert said == ["What time is it?", "Noon.", QUESTION["content"]]
    assert "get_time" not in str(model.bodies)


async def test_each_saved_model_is_offered(run, api, home, model):
    big = run(FakeModel())
    home.add(big.toml().replace("[model]", "[models.big]"))
    assert {"sidecar-search", "sidecar-chat", "sidecar-chat:big"} < {
        each.id async for each in api.models.list()
    }
    assert (await ask(api, model="sidecar-chat:big")).sidecar["model"]["id"] == "big"
    with pytest.raises(openai.NotFoundError, match="sidecar-search"):
        await ask(api, model="gpt-4o")
    assert (len(big.requests), model.requests) == (1, [])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"tools": [TOOL], "tool_choice": "required"}, "own tools"),
        ({"tools": [TOOL], "tool_choice": TOOL}, "own tools"),
        ({"functions": [TOOL["function"]], "function_call": TOOL["function"]}, "own tools"),
        (
            {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]}]},
            "images",
        ),
        ({"messages": [QUESTION, {"role": "tool", "content": "4"}]}, "last message"),
        ({"messages": []}, "last message"),
        ({"messages": [{"role": "user", "content": " "}], "stream": True}, "blank"),
        ({"messages": "Hello"}, "messages"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
        ({"n": 2}, "`n`"),
    ],
)
async def test_what_cannot_be_honoured_is_named(http, model, options, named):
    reply = await http.post(
        "/v1/chat/completions", json={"model": "sidecar-chat", "messages": [QUESTION]} | options
    )
    assert (reply.status_code, reply.json()["error"]["type"], model.requests) == (
        400,
        "invalid_request_error",
        [],
    )
    assert named in reply.json()["error"]["message"]


@pytest.mark.parametrize("is_streamed", [False, True])
async def test_a_failed_search_is_an_error_that_is_not_retried(api, searx, model, is_streamed):
    searx.script(Reply(403))
    with pytest.raises(openai.InternalServerError, match="The search failed") as raised:
        await ask(api, stream=is_streamed)
    assert (raised.value.status_code, len(searx.requests), model.requests) == (502, 1, [])


async def test_an_empty_search_says_so_in_a_stream(api, searx):
    searx.results = []
    text = "".join([chunk.choices[0].delta.content or "" async for chunk in await ask(api, stream=True)])
    assert text == "The search ran and found nothing."


async def test_a_stream_that_breaks_ends_with_an_error_and_a_cut_one_says_so(api, model):
    gate = threading.Event()
    model.script(says("So far", gate, DIES), says("So far", finish_reason="length"))
    with pytest.raises(openai.APIError, match="model"):
        async for _ in await ask(api, model="sidecar-plain", stream=True):
            gate.set()
    assert (await ask(api, model="sidecar-plain")).choices[0].finish_reason == "length"


@pytest.mark.parametrize("is_streamed", [False, True])
async def test_a_caller_that_hangs_up_cancels_its_turn(api, model, is_streamed):
    model.hold()
    asking = asyncio.create_task(ask(api, stream=is_streamed))
    await model.arrived()
    asking.cancel()
    await model.hung_up()


async def test_llm_gets_a_cited_answer(address, token, model, tmp_path):
    models = [
        {
            "model_id": "sidecar",
            "model_name": "sidecar-search",
            "api_base": f"{address}/v1",
            "api_key_name": "sidecar",
        }
    ]
    (tmp_path / "extra-openai-models.yaml").write_text(json.dumps(models))
    (tmp_path / "keys.json").write_text(json.dumps({"sidecar": token}))
    command = [sys.executable, "-m", "llm", "-m", "sidecar", "-s", "Be brief.", QUESTION["content"]]
    model.script(says("The MV Sorrel has 240 seats."))
    done = await asyncio.to_thread(
        subprocess.run,
        command,
        env={"LLM_USER_PATH": str(tmp_path)},
        input="",
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith(f"The MV Sorrel has 240 seats.{SOURCES}"), done.stderr


async def test_pasted_text_keeps_its_number_in_later_turns(api, model):
    model.script(says("Your log shows that the disk is full [1]."))
    pasted = {"role": "user", "content": "Why?\n```\nERROR the disk is full\n```"}
    reply = await ask(api, pasted, {"role": "assistant", "content": "It is full."}, QUESTION)
    sources = [(source["n"], source["url"].partition(":")[0]) for source in reply.sidecar["sources"]]
    assert (sources, reply.sidecar["cited"]) == ([(1, "attachment"), (2, "https"), (3, "https")], [1])
