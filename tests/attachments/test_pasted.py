"""Pasted material is an attachment, however it was wrapped."""

import pytest

from tests.chat.helpers import send

README = "Deploy zebrafin\n```\nmake zebrafin\n```\nThen ring the zebrafin desk"
QUERIES = {
    "Why is it refused?\nDB_HOST=db1.corp.internal\nDB_PASSWORD=Tr0ub4dor&3": "Why is it refused?",
    "is this safe\n    fee = zebrafin(order)": "is this safe",
    "server:\n  name: zebrafin\nwhat is wrong with it": "what is wrong with it",
    "Name: Ingrid Zebrafin\nStreet: 14 Harbour Road\n\nIs this a valid address?": "Is this a valid address?",
    "why is `total = zebrafin_rate(order) * margin` slow?": "why is slow?",
    "what now? ERROR payment declined for customer zebrafin": "what now?",
    "Is this polite:\n\n" + "Dear all, the zebrafin sale is off. " * 8: "Is this polite:",
    "Dear all, the zebrafin sale is off. " * 8 + "\n\nIs this too blunt?": "Is this too blunt?",
    f"```docs/deploy.md\n{README}\n```\nis it clear?": "markdown is it clear?",
    "```src/zebrafin.rs (10-20)\nlet x = 1;\n```\nis it idiomatic?": "rust is it idiomatic?",
    "```\nzebrafin()\n```\nwhy does it print\n```\nzebrafin\n```": "why does it print",
    "Current terminal contents:\n\nzebrafin plans\nexplique cela": "explique cela",
    "<context>\nWe buy zebrafin.\n</context>\n<user_query>\ndefine merger\n</user_query>": "define merger",
}


@pytest.mark.parametrize(("text", "query"), QUERIES.items(), ids=QUERIES.values())
async def test_the_model_gets_it_and_the_engine_only_the_question(model, searx, client, text, query):
    await send(client, text, mode="search")
    assert searx.queries == [query]
    prompt = model.bodies[-1]["messages"][-1]["content"]
    assert [line for line in text.splitlines() if line.strip() not in prompt and line[0] not in "`<C"] == []


async def complete(http, text):
    messages = [{"role": "user", "content": text}]
    reply = await http.post("/v1/chat/completions", json={"model": "sidecar-search", "messages": messages})
    assert reply.status_code == 200


async def test_open_webuis_instructions_go_to_the_model_alone(model, searx, http):
    template = "### Task:\nAnswer from the <source> tags.\n\n### Output:\nBe brief."
    await complete(
        http, f"{template}\n\n<context>\n<source>We buy zebrafin.</source>\n</context>\n\nmerger law"
    )
    system, user = (message["content"] for message in model.bodies[0]["messages"])
    assert (searx.queries, template in system, "We buy zebrafin." in user) == (["merger law"], True, True)


@pytest.mark.parametrize(
    "text",
    [
        "Given the following... please reply with a title for the chat in 3-4 words.\n\nZebrafin is late.",
        "### Task:\nSuggest tags.\n### Chat:\n<chat_history>\nUSER: Zebrafin is late.\n</chat_history>",
    ],
)
async def test_an_apps_request_for_a_title_or_tags_is_answered_and_not_searched(model, searx, http, text):
    await complete(http, text)
    assert (searx.requests, b"Zebrafin is late." in model.requests[0].body) == ([], True)
