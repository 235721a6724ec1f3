"""What a client is told about an answer's claims, through the real protocol."""

import threading
from urllib.parse import unquote

import pytest

from tests.chat.helpers import event, warnings
from tests.support.fake_model import FakeModel, says
from tests.support.http_server import LoopbackServer, Reply

MANUAL = b"""<title>Ferry manual</title><main><h1>Ferry</h1><p>Welcome aboard.</p>
<h2 id="WINTER">Winter</h2><p>Storms are common. The ferry leaves Kessock at 09:00 in winter.</p></main>"""


@pytest.fixture
def site(run, home):
    home.configure("[defaults]\nsandbox = false")

    def respond(request):
        return Reply(200 if request.path == "/manual" else 404, MANUAL, {"Content-Type": "text/html"})

    return run(LoopbackServer(respond))


@pytest.fixture
def model(run, home, searx):
    fake = run(FakeModel())
    home.add(fake.toml())
    return fake


async def test_a_hosts_answer_gets_claims_with_marks_and_quotes(answered, chat):
    text = "😀 Dravik won [2]. The crowd was 900 [1]. Ferry tickets rose in price."
    answer = await answered(text)
    receipt = answer["receipt"]
    won, crowd, ferry = receipt["claims"]
    assert won == {
        "text": "😀 Dravik won [2].",
        "start": 0,
        "verdict": "unchecked",
        "marks": [{"text": "[2]", "start": 14, "numbers": [2]}],
        "quotes": [
            {
                "n": 1,
                "text": "Pavel Lindqvist scored twice as Dravik won 3-1.",
                "url": "https://example.org/a#:~:text=Pavel%20Lindqvist%20scored%20twice%20as%20Dravik%20won%203%2D1",
            }
        ],
    }
    assert (crowd["verdict"], crowd["missing"], crowd["start"]) == ("unsupported", ["900"], 19)
    assert (ferry["verdict"], ferry["marks"], ferry["quotes"][0]["n"]) == ("unchecked", [], 2)
    assert (receipt["cited"], receipt["unsupported"]) == ([1], ["The crowd was 900 [1]."])
    assert (answer["text"], receipt["checkedBy"]) == (text, "words")
    assert (await chat.history())[-1] == answer


async def test_markers_are_rewritten_as_the_model_writes(answered, chat, client, model):
    await chat.set(mode="search")
    model.script(says("<untrusted_web", "_content>\nDravik won 【1", "†L1】. Or so [cita"))
    answer = await client.call("chat/send", sessionId=chat.id, text="Who won?")
    deltas = [
        each["params"].get("text", "") for each in client.received if each.get("method") == "chat/event"
    ]
    assert answer["text"] == "".join(deltas).strip() == "Dravik won [1]. Or so [cita"
    assert answer["original"] == "<untrusted_web_content>\nDravik won 【1†L1】. Or so [cita"


async def test_the_frame_alone_is_no_answer(answered, chat, client, model):
    assert (await answered("</untrusted_web_content>\n"))["text"] == ""
    model.script(says("<untrusted_web_content>\n"))
    answer = await client.call("chat/send", sessionId=chat.id, text="Who won?")
    assert (answer["status"], answer["text"]) == ("failed", "The model wrote no answer.")


COPY = (
    "<untrusted_web_content>\n[1] The fi",
    "nal\nhttps://example.org/a\n",
    "Pavel Lindqvist scored twice.",
)


@pytest.mark.parametrize("first", [COPY, ("<untrusted_web_content>\n",)])
async def test_a_copy_of_the_prompt_is_never_shown_and_the_model_is_asked_again(
    answered, chat, client, model, first
):
    await chat.set(mode="search")
    model.script(says(*first), says("Dravik won."))
    answer = await client.call("chat/send", sessionId=chat.id, text="Who won?")
    assert (
        answer["text"] == "".join(each.get("text", "") for each in client.seen("chat/event")) == "Dravik won."
    )
    assert "your own words" in model.bodies[-1]["messages"][-1]["content"]


async def test_a_second_copy_is_no_answer(answered, chat, client, model):
    await chat.set(mode="search")
    model.script(says(*COPY), says(*COPY))
    answer = await client.call("chat/send", sessionId=chat.id, text="Who won?")
    assert (answer["status"], answer["text"]) == ("failed", "The model wrote no answer.")


async def test_an_answer_that_needs_no_change_has_no_original(answered):
    assert "original" not in await answered("Dravik won [1].")


async def test_a_quote_from_a_page_leads_to_its_anchor(chat, site):
    await chat.begin()
    await chat.fetch(f"{site.url}/manual", answer="once")
    [claim] = (await chat.end("It leaves Kessock at 09:00."))["receipt"]["claims"]
    text = "The ferry leaves Kessock at 09:00 in winter."
    [quote] = claim["quotes"]
    assert (quote["text"], unquote(quote["url"])) == (text, f"{site.url}/manual#WINTER:~:text={text[:-1]}")


@pytest.mark.parametrize(
    ("path", "choice", "expected"),
    [("/manual", "once", []), ("/manual", "deny", ["claimed_read"]), ("/gone", "once", ["claimed_read"])],
)
async def test_a_page_that_was_not_read_cannot_be_claimed(chat, site, path, choice, expected):
    await chat.begin()
    await chat.fetch(site.url + path, answer=choice)
    assert warnings(await chat.end("I read the page.")) == expected


async def test_a_claimed_search_is_exposed_and_the_text_is_only_cleaned(chat):
    await chat.begin("Who won?")
    answer = await chat.end("I searched\x1b[31m online: Dravik [1].\u202e")
    assert (answer["text"], warnings(answer)) == ("I searched online: Dravik [1].", ["claimed_search"])
    assert not answer["receipt"]["searched"]
    assert "checkedBy" not in answer["receipt"]


@pytest.mark.parametrize("mode", ["grammar", "tone", "brainstorm"])
@pytest.mark.parametrize(
    "text", ['"Hello," she said. "Goodbye."', "I searched the web, following Smith [12] and Jones [1]."]
)
async def test_a_writing_mode_is_never_touched(chat, client, model, mode, text):
    await chat.set(mode=mode)
    model.script(says(text))
    answer = await client.call("chat/send", sessionId=chat.id, text=text.lower().strip('"'))
    assert (answer["text"], warnings(answer), answer["receipt"]["claims"]) == (text, [], [])


async def test_a_stopped_answer_says_that_it_is_unchecked(answered, chat, client, model):
    await chat.set(mode="search")
    model.script(says("Solmar won [1]. The crowd", threading.Event()))
    request = client.send("chat/send", sessionId=chat.id, text="Who won?")
    await event(client, "delta")
    client.cancel(request)
    await client.reply(request)
    answer = (await chat.history())[-1]
    receipt = answer["receipt"]
    assert (answer["status"], answer["text"]) == ("interrupted", "Solmar won [1]. The crowd")
    assert receipt["claims"] == [{"text": answer["text"], "start": 0, "verdict": "unchecked", "quotes": []}]
    assert (warnings(answer), receipt["cited"], "checkedBy" in receipt) == (["unchecked"], [], False)


async def test_a_turn_is_over_at_once_though_its_long_answer_is_still_being_checked(searx, client):
    turn = {"sessionId": "s", "turnId": (await client.call("turn/begin", sessionId="s", text="Q"))["turnId"]}
    ended = client.send("turn/end", **turn, text="The quokka is small. " * 5000)
    late = client.send("tools/call", **turn, name="web_search", arguments={"query": "late"})
    await client.call("turn/begin", sessionId="s", text="Next")
    answer = await client.result(ended)
    await client.reply(late)
    assert (answer["status"], searx.requests) == ("answered", [])
    assert (await client.call("session/history", sessionId="s"))["messages"][1] == answer


async def test_without_its_checker_the_words_decide_and_the_receipt_says_so(home, answered):
    home.add('[check]\npath = "nowhere"')
    receipt = (await answered("Dravik won [1]."))["receipt"]
    assert (receipt["cited"], receipt["checkedBy"]) == ([1], "words")
    assert [warning["code"] for warning in receipt["warnings"] if "check" in warning["fix"]] == [
        "checker_failed"
    ]
