"""Models that think before they answer, behind servers that each have rules of their own."""

import pytest

from tests.chat.helpers import ending, history, send
from tests.support.fake_model import HELLO, says
from tests.support.hosted_models import (
    THINKERS,
    THOUGHT,
    DeepSeek,
    Gemini,
    Mistral,
    OpenedByTemplate,
    Tagged,
    Thinker,
    error,
)


@pytest.fixture
def use(run, home, searx):
    def use(kind, *settings):
        server = run(kind())
        home.add(server.toml() + "".join(settings))
        return server

    return use


@pytest.mark.parametrize("kind", THINKERS)
async def test_a_thinking_model_passes_its_test_calls_tools_and_follows_up(use, searx, client, kind):
    server = use(kind)
    tested = await client.call("model/test")
    assert (tested["ok"], tested["text"], tested["tools"]) == (True, HELLO, "called")
    for text in ("When is high tide?", "And tomorrow?"):
        assert (await send(client, text))["text"] == "Snippet 1."

    server.query = "tides on Sunday"
    assert (await send(client, "and on Sunday?", mode="search"))["text"] == "Snippet 1."
    assert searx.queries[-1] == server.query


async def test_only_short_steps_turn_thinking_off(use, client):
    server = use(Thinker)
    await send(client, "When is high tide?", mode="search")
    await send(client, "and on Sunday?")
    assert [body.get("reasoning_effort") for body in server.bodies] == [None, None, "none", None, None]


async def test_what_a_server_refused_is_not_sent_again(use, client):
    server = use(Gemini)
    await client.call("model/test")
    first = len(server.bodies)
    await client.call("model/test")
    assert (first, len(server.bodies) - first) == (6, 3)


@pytest.mark.parametrize("kind", [Thinker, Gemini])
async def test_thinking_that_uses_up_the_limit_is_named(use, client, kind):
    use(kind, "max_tokens = 100\n")
    answer, tested = await send(client), await client.call("model/test")
    assert ending(answer) == ("failed", "model_failed")
    assert ("thinking" in answer["text"], "--max-tokens" in answer["fix"]) == (True, True)
    assert (tested["ok"], "thinking" in tested["message"]) == (False, True)


async def test_a_model_that_writes_nothing_fails_its_test(model, client):
    model.script(says(" "))
    assert (await client.call("model/test"))["message"] == "The model replied with no text."


async def test_a_test_says_what_became_of_the_tool(model, client):
    assert (await client.call("model/test"))["tools"] == "unused"
    model.script(says("Hello"), error("gemma:2b does not support tools"))
    assert (await client.call("model/test"))["tools"] == "routed"


async def test_errors_in_a_list_are_read_and_a_bad_key_is_known_by_its_words(model, client):
    model.script(Gemini.error("User location is not supported."))
    assert "User location is not supported." in (await send(client))["text"]
    model.script(Gemini.error("API key not valid. Please pass a valid API key."))
    assert (await client.call("model/test"))["reason"] == "bad_key"


@pytest.mark.parametrize("kind", [Thinker, Gemini])
async def test_thinking_that_uses_up_the_usual_limit_gets_more_from_then_on(run, home, searx, client, kind):
    server = run(kind())
    server.thinking_tokens = 9000
    home.add(server.toml().replace("8192", "128000"))
    assert [(await send(client, tools=False))["text"] for _ in range(2)] == [HELLO, HELLO]
    assert [body["max_tokens"] for body in server.bodies] == [4096, 16384, 16384]


@pytest.mark.parametrize("kind", [Thinker, DeepSeek, Mistral, Tagged, OpenedByTemplate])
async def test_thinking_is_progress_and_never_the_answer(use, client, kind):
    use(kind)
    await send(client, tools=False)
    draft = thinking = ""
    for each in client.seen("chat/event"):
        draft = each.get("draft", draft) + each.get("text", "")
        thinking += each.get("thinking", "")
    assert (draft, thinking) == (HELLO, THOUGHT)
    assert THOUGHT not in str(await history(client))
