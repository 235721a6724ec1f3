"""What each mode does with a message."""

from datetime import date

import pytest

from sidecar.chat.joining import following
from tests.chat.helpers import ALLOW, choose, ending, history, send, start, warnings
from tests.support.fake_model import HELLO, calls, says
from tests.support.http_server import Reply
from tests.support.vendors import Page

TIDES = [
    Page("Ferries", "https://example.org/ferries", "The ferry leaves hourly."),
    Page("Tides", "https://example.org/tides", "High tide is at 06:42."),
]


async def test_search_mode_searches_then_streams_a_cited_answer(model, searx, client):
    searx.results = TIDES
    model.script(says("High tide is ", "at 06:42 [1]."))
    await choose(client, mode="search")
    request = start(client)
    answer = await client.result(request)

    assert searx.queries == ["When is high tide?"]
    assert (answer["status"], answer["text"]) == ("answered", "High tide is at 06:42 [1].")
    receipt = answer["receipt"]
    assert (receipt["searched"], receipt["via"], receipt["cited"]) == (True, ["home"], [2])
    events = client.seen("chat/event")
    assert [each["type"] for each in events] == ["accepted", "call", "sources", "delta", "delta"]
    assert {(each["sessionId"], each["requestId"]) for each in events} == {("s", request)}
    assert events[2]["sources"] == receipt["sources"]
    system, user = model.bodies[0]["messages"]
    assert (system["role"], user["role"]) == ("system", "user")
    assert "06:42" in user["content"]
    assert "06:42" not in system["content"]


async def test_the_turn_is_stored_and_outlives_the_daemon(model, daemon, client):
    answer = await send(client, mode="search")
    await daemon.restart()
    question, stored = await history(await daemon.connect())
    assert (question["text"], stored) == ("When is high tide?", answer)


async def test_search_mode_with_no_engine_says_so(home, model, client):
    home.configure(model.toml(), ALLOW)
    answer = await send(client, mode="search")
    assert ending(answer) == ("failed", "not_configured")
    assert answer["text"].startswith("Nothing was searched.")
    assert model.requests == []


async def test_a_refused_search_is_not_replaced_by_an_answer(home, model, searx, client):
    home.configure(model.toml(), searx.toml("home"))
    await choose(client, mode="search")
    request = start(client)
    question = await client.question()
    assert (question["query"], question["requestId"]) == ("When is high tide?", request)
    client.answer(question, "deny")
    answer = await client.result(request)
    assert ending(answer) == ("refused", "not_permitted")
    assert not answer["receipt"]["searched"]
    assert searx.requests == model.requests == []


async def test_search_mode_with_search_off_says_so(model, searx, client):
    answer = await send(client, mode="search", search="off")
    assert ending(answer) == ("refused", "tool_unavailable")
    assert "off" in answer["text"]
    assert searx.requests == model.requests == []


async def test_a_failed_search_and_an_empty_one_read_differently(model, searx, client):
    searx.script(Reply(500))
    searx.results = []
    failed, empty = await send(client, mode="search"), await send(client)
    assert (ending(failed), ending(empty)) == (("failed", "http_error"), ("empty", None))
    assert failed["text"].startswith("The search failed.")
    assert "Tell the user" not in failed["text"]
    assert empty["text"] == "The search ran and found nothing."
    assert (failed["receipt"]["searched"], empty["receipt"]["searched"]) == (False, True)
    assert model.requests == []


async def test_with_no_model_search_mode_gives_the_sources_and_chat_mode_a_fix(searx, client):
    sources = await send(client, mode="search")
    assert (sources["status"], len(sources["receipt"]["sources"])) == ("sources", 3)
    unanswered = await send(client, mode="chat")
    assert ending(unanswered) == ("failed", "no_model")
    assert "sidecar model" in unanswered["fix"]


@pytest.mark.parametrize("mode", ["brainstorm", "grammar", "tone"])
async def test_a_writing_mode_has_no_network_and_no_history(model, searx, client, mode):
    await send(client, "My secret is swordfish.")
    model.script(calls("web_search", query="tides"))
    answer = await send(client, "Search for todays tides", mode=mode, search="on")
    assert model.bodies[1:]
    for body in model.bodies[1:]:
        assert "tools" not in body
        assert "swordfish" not in str(body)
        assert "Search for todays tides" in body["messages"][1]["content"]
    assert searx.requests == []
    assert not answer["receipt"]["searched"]


@pytest.mark.parametrize(("text", "shown"), [("he go", "He goes."), ('"he go"', '"He goes."')])
async def test_a_rewrite_has_quotation_marks_only_if_the_text_had(model, client, text, shown):
    model.script(says('"He goes."'))
    assert (await send(client, text, mode="grammar"))["text"] == shown


async def test_chat_mode_sends_earlier_turns_without_their_citations(model, searx, client):
    searx.results = TIDES[1:]
    model.script(says("High tide is at 06:42 [1]."))
    assert (await send(client, mode="search"))["text"] == "High tide is at 06:42 [1]."
    assert (await send(client, "Thanks", mode="chat"))["text"] == HELLO
    assert [(each["role"], each["content"]) for each in model.bodies[1]["messages"][1:]] == [
        ("user", "When is high tide?"),
        ("assistant", "High tide is at 06:42."),
        ("user", "Thanks"),
    ]


@pytest.mark.parametrize(
    ("written", "searched"),
    [
        ("Lisbon weather in winter", "Lisbon weather in winter"),
        ('Query: "Lisbon weather in winter"\nHope that helps!', "Lisbon weather in winter"),
        ("", "Weather in Lisbon in winter"),
        ("and in winter?", "Weather in Lisbon in winter"),
        ("Weather in Oslo in winter", "Weather in Lisbon in winter"),
    ],
)
async def test_a_follow_up_becomes_a_query_that_stands_alone(model, searx, client, written, searched):
    await send(client, "Weather in Lisbon in July?", mode="search")
    model.query = written
    await send(client, "and in winter?")
    assert searx.queries[-1] == searched


@pytest.mark.parametrize(
    ("messages", "written"),
    [
        (["Population of Lisbon?", "And Porto?", "Which is bigger?"], "Is Lisbon bigger than Porto?"),
        (["What is a CDN?", "why bother?"], "Why use a CDN?"),
        (["What is a CDN?", "give me more detail"], "How do CDNs work?"),
        (["What is a CDN?", "And who runs Nintendo?"], "Who runs Nintendo?"),
        (["Rents in Boston", "And in NYC?"], "Rents in New York City"),
        (["KX10的价格", "那么KX20呢？"], "KX20的价格"),
        (["故宫几点开门", "门票呢？"], "故宫门票"),
        (["Wetter in Lissabon", "und im Winter?"], "Wetter in Lissabon im Winter"),
        (["Read a file in Go", "Show me a Python equivalent"], "Read a file in Python"),
    ],
)
async def test_the_model_writes_the_query_from_the_conversation(model, searx, client, messages, written):
    for text in messages:
        model.query = written if text == messages[-1] else ""
        await send(client, text, mode="search")
    assert searx.queries[-1] == written
    assert all(
        text in model.asides[-1].json["messages"][-1]["content"] for text in messages[:: len(messages) - 1]
    )


@pytest.mark.parametrize(
    "copy", ["who runs Zentrix", "[boss] Who runs Zentrix?", "The founder runs Zentrix."]
)
async def test_a_model_that_only_repeats_an_earlier_line_is_not_followed(model, searx, client, copy):
    model.script(says("The founder runs Zentrix."))
    await send(client, "Who runs Zentrix?", mode="search")
    model.query = copy
    await send(client, "Where did she work before?")
    assert searx.queries[-1] == "Who runs Zentrix Where did she work before?"


@pytest.mark.parametrize("written", ["", "why bother?", "Why should I bother?", "Sorry, I cannot help."])
async def test_with_no_usable_query_a_message_that_only_continues_gets_the_last(
    model, searx, client, written
):
    await send(client, "What is a CDN?", mode="search")
    model.query = written
    for text in ("why bother?", "give me more detail"):
        assert (await send(client, text))["receipt"]["calls"][0]["query"] == "What is a CDN?"


@pytest.mark.parametrize(
    ("message", "query"),
    [
        *((each, "Nimbus price") for each in ("Tell me more", "go on", "How come?", "What's that mean?")),
        *(
            (each, f"Nimbus price {each}")
            for each in (
                "Does it support async?",
                "How do I use it in Python?",
                "Is it open on Tuesdays?",
                "How old is she?",
                "Is there a cheaper one?",
            )
        ),
        *(
            (each, each)
            for each in (
                "Is it raining in Tokyo?",
                "what time is it in sydney",
                "How long does it take to boil an egg?",
                "Is there a train to Lyon?",
                "How do cats land on their feet?",
                "Who is Marie Curie and what did she find?",
                "a library that parses TOML",
                "What is Go?",
                "kubernetes",
                "北京天气",
            )
        ),
    ],
)
def test_what_a_message_stands_for_with_no_model(message, query):
    assert following("Nimbus price", message) == query


@pytest.mark.parametrize("mode", ["chat", "search"])
async def test_a_failed_question_reaches_the_model_with_the_next_message(model, searx, client, mode):
    model.script(Reply(500))
    await send(client, "Who runs Nintendo?", mode=mode)
    answer = await send(client, "try again please")
    assert model.bodies[-1]["messages"][-1]["content"].startswith("Who runs Nintendo?\n\n")
    assert [call["query"] for call in answer["receipt"]["calls"]] == ["Who runs Nintendo?"] * (
        mode == "search"
    )


async def test_a_question_that_failed_before_its_search_is_searched_when_tried_again(
    home, model, searx, client
):
    working = home.config.read_text()
    home.add('credential = "missing"')
    assert ending(await send(client, "Who runs Nintendo?", mode="search")) == ("failed", "no_key")
    home.configure(working)
    await send(client, "try again please")
    assert searx.queries == ["Who runs Nintendo?"]


async def test_a_pronoun_beside_an_attachment_stands_for_that(searx, client):
    for text in ("What is a CDN?", "explain this\n```rust\nlet x = 1;\n```"):
        await send(client, text, mode="search")
    assert searx.queries[-1] == "rust explain this"


async def test_a_message_that_was_too_long_costs_no_earlier_turn(model, client):
    await send(client, "Call me Ishmael")
    assert ending(await send(client, "潮汐" * 900)) == ("failed", "context_full")
    await send(client, "Who am I?")
    assert model.bodies[-1]["messages"][1]["content"] == "Call me Ishmael"


async def test_thanks_are_routed_as_typed_and_not_as_the_last_query(model, searx, client):
    model.calls_tools = False
    await send(client, "Who runs Nintendo?")
    await send(client, "thanks!")
    assert model.asides[-1].json["messages"][-1]["content"].endswith("Message: thanks!\nSource:")


async def test_a_reply_that_is_no_query_is_not_sent(model, searx, client):
    await send(client, "Weather in Lisbon", mode="search")
    model.query = "Sorry, I cannot help."
    await send(client, "Who runs Nintendo?")
    assert searx.queries[-1] == "Who runs Nintendo?"


async def test_a_failed_question_is_the_subject_of_what_follows(model, searx, client):
    await send(client, "Weather in Lisbon", mode="search")
    searx.script(Reply(500))
    await send(client, "Who runs Nintendo?")
    await send(client, "try again")
    assert "Nintendo?\nLast message: try again" in model.asides[-1].json["messages"][-1]["content"]


async def test_after_a_search_the_full_question_is_routed(model, searx, client):
    model.calls_tools, model.query = False, "Wetter in Lissabon im Winter"
    await send(client, "Wetter in Lissabon")
    await send(client, "und im Winter?")
    *_, writing, routing = [aside.json["messages"][-1]["content"] for aside in model.asides if aside.body]
    assert writing.endswith("Full question:")
    assert routing.endswith(f"{model.query}\nSource:")
    assert searx.queries[-1] == model.query


async def test_a_model_with_no_tools_is_told_the_date(model, client):
    await send(client, "What is on today?", tools=False)
    assert str(date.today()) in model.bodies[0]["messages"][0]["content"]


async def test_follow_ups_stand_alone_with_no_model_too(searx, client):
    for text in ["Weather in Lisbon", "and in winter?", "What about in Porto?", "Who runs Nintendo?"]:
        await send(client, text, mode="search")
    assert searx.queries[1:] == [
        "Weather in Lisbon in winter?",
        "Weather in Porto in winter",
        "Who runs Nintendo?",
    ]


@pytest.mark.parametrize("private", [{"mode": "grammar"}, {"search": "off"}])
async def test_a_private_turn_never_enters_a_query(model, searx, client, private):
    model.script(says("Your biopsy was positive."))
    await send(client, "My biopsy were positive", **private)
    await send(client, "and what does it cost?", mode="search", search="on")
    assert searx.queries == ["and what does it cost?"]
    assert not any(b"biopsy" in aside.body for aside in model.asides)


async def test_a_message_that_was_not_searched_for_is_not_joined_to_a_later_query(model, searx, client):
    await send(client, "My biopsy was positive")
    await send(client, "and what does it cost?", mode="search")
    assert searx.queries == ["and what does it cost?"]


async def test_a_chat_is_titled_by_its_first_line(model, client):
    await send(client, "\n Fix this:\ncode")
    assert (await client.call("session/list"))["sessions"][0]["title"] == "Fix this:"


async def test_a_long_message_is_searched_by_a_short_query(model, searx, client):
    answer = await send(client, "My log: " + "disk error " * 150 + "What is ENOSPC?", mode="search")
    assert answer["status"] == "answered"
    assert len(searx.queries[0]) <= 300
    assert "ENOSPC" in searx.queries[0]


@pytest.mark.parametrize("wants_search", [True, False])
async def test_a_model_without_tool_calling_is_routed(model, searx, client, wants_search):
    model.calls_tools, model.wants_search = False, wants_search
    answer = await send(client)
    assert (answer["receipt"]["searched"], len(searx.requests)) == (wants_search, wants_search)
    assert warnings(answer) == ["no_tool_calling", *["snippets_only"] * answer["receipt"]["searched"]]
    assert "tools" not in model.bodies[0]


async def test_with_search_off_nothing_is_routed(model, searx, client):
    model.calls_tools = False
    answer = await send(client, "Look up the tides", search="off")
    assert (answer["text"], warnings(answer), searx.requests) == (HELLO, [], [])


async def test_a_blank_message_is_refused_and_not_stored(model, client):
    assert (await client.fails("chat/send", sessionId="s", text=" \n")).reason == "invalid_params"
    assert await history(client) == []
