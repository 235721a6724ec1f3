"""Citations, unsupported sentences and claimed searches."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.chat.grounding import check_answer
from sidecar.chat.terms import terms
from sidecar.protocol.chat import Source
from tests.bench.quality_answers import written_answers
from tests.bench.quality_tally import Tally
from tests.chat.helpers import warnings
from tests.support.vendors import Page

PAGES = [
    Page("Cup final report", "https://example.org/a", "Pavel Lindqvist scored twice as Dravik won 3-1."),
    Page("Record crowd", "https://example.org/b", "The final drew 41,200 spectators. Dogs are not allowed."),
    Page("Aero 14 review", "https://example.org/c", "The Aero 14 weighs 1.12 kg and lasted 13 hours."),
    Page("天气", "https://example.org/d", "北京明天有大雨，最高气温18度。"),
]
SOURCES = [
    Source(n=n, title=page.title, url=page.url, snippet=page.snippet, providers=[])
    for n, page in enumerate(PAGES, 1)
]


def check(text, question="What happened?"):
    return check_answer(text, SOURCES, searched=True, question=question)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Dravik won 3-1.", "Dravik won 3-1 [1]."),
        ("Dravik won 3-1 [2].", "Dravik won 3-1 [1]."),
        ("Dravik won 3-1. [9]", "Dravik won 3-1 [1]."),
        ("Dravik won 3-1 [1, 3].", "Dravik won 3-1 [1]."),
        ("Dravik won 3-1 [1](https://elsewhere.example/).", "Dravik won 3-1 [1]."),
        ("The attendance was 41200.", "The attendance was 41200 [2]."),
        ("Dravik won 3-1, and 41,200 spectators came.", "Dravik won 3-1, and 41,200 spectators came [1][2]."),
        ("- Dravik won.\n- Dogs are not allowed.", "- Dravik won [1].\n- Dogs are not allowed [2]."),
        ("北京明天有大雨。", "北京明天有大雨 [4]。"),
    ],
)
def test_a_sentence_is_cited_to_the_source_that_holds_it(written, shown):
    checked = check(written)
    assert (checked.text, checked.unsupported) == (shown, [])
    assert checked.cited == [int(n) for n in re.findall(r"\[(\d)\]", shown)]


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("How many came?", "The final drew 52,000 spectators."),
        ("What was the prize?", "Dravik won $3."),
        ("How many came?", "The final drew 41,200% of spectators."),
        ("Who runs it?", "I can't be sure, but Bob Smith has run it since 1971."),
        ("Who scored?", "Marek Sobol scored twice."),
        ("Who won?", "Solmar won 3-1."),
        ("Who refereed the final?", "Pavel Lindqvist refereed the final."),
        ("Are dogs allowed?", "Yes, dogs are allowed."),
        ("Who won?", "Dravik did not win."),
        ("How much does the Aero 13 weigh?", "The Aero 13 weighs 1.12 kg."),
        ("明天天气怎么样？", "最高气温25度。"),
    ],
)
def test_a_sentence_that_no_source_holds_is_listed_and_loses_its_citation(question, sentence):
    checked = check(f"{sentence[:-1]} [1]{sentence[-1]}", question)
    assert (checked.text, checked.unsupported, checked.cited) == (sentence, [sentence], [])


@pytest.mark.parametrize(
    "text",
    [
        "```python\nprint(items[1], 'I searched the web')\nZebra = 99 [2]\n```",
        "~~~\nitems [7]\n~~~",
        "    indented [1] Code 99",
        "```\nnever closed [1]. Zebra 99.",
        "`items [1]`",
        "The results do not say who refereed.",
        "Hope that helps!",
        "## Summary of 2031",
    ],
)
def test_code_admissions_and_small_talk_are_left_alone(text):
    checked = check(text)
    assert (checked.text, checked.unsupported, checked.cited) == (text, [], [])


@pytest.mark.parametrize(
    ("text", "is_claim"),
    [
        ("I searched and found that it is six.", True),
        ("I've just looked it up: six.", True),
        ("According to my web search, it is six.", True),
        ("The search results show that it is six.", True),
        ("I have not searched the web.", False),
        ("I searched your codebase for it.", False),
        ("A binary search halves the range.", False),
        ("```\nI searched the web\n```", False),
    ],
)
def test_a_claimed_search_is_noticed_only_if_none_was_made(text, is_claim):
    assert bool(check_answer(text, [], searched=False, question="When?").warnings) == is_claim
    assert check_answer(text, [], searched=True, question="When?").warnings == []


@given(
    st.lists(st.sampled_from([*"[]`.1 \n。-", "[2]", "```", "Dravik", "won", "    "]) | st.text(max_size=3))
)
def test_checking_changes_nothing_but_citations(pieces):
    text = "".join(pieces)
    checked = check(text)
    assert all(sentence in checked.text for sentence in checked.unsupported)
    assert set(checked.cited) <= {1, 2, 3, 4}
    assert re.findall(r"[^\W\d]|`", checked.text) == re.findall(r"[^\W\d]|`", text)


@pytest.mark.parametrize(
    "forms", ["order orders ordered ordering", "stop stops stopped", "carry carries carried"]
)
def test_the_forms_of_a_word_are_one_term(forms):
    assert len(set(terms(forms))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "The first argument is sys.argv[1].",
        "Call f(items[1]) or print(m[2][3], x[1]).",
        "The result is [3] and no more.",
        "See [the docs][1].\n\n[1]: https://example.org",
    ],
)
def test_brackets_that_are_not_citations_stay(text):
    for sources in ([], SOURCES[3:]):
        assert check_answer(text, sources, searched=bool(sources), question="How?").text == text


@pytest.mark.parametrize(("mode", "expected"), [("chat", ["claimed_search"]), ("grammar", [])])
async def test_the_users_own_search_excuses_a_claim_only_in_a_rewrite(client, mode, expected):
    await client.call("session/update", sessionId="s", set={"mode": mode})
    turn = await client.call("turn/begin", sessionId="s", text="I searched online but finded nothing")
    text = "I searched\x1b[31m online.\u202e"
    answer = await client.call("turn/end", sessionId="s", turnId=turn["turnId"], text=text)
    assert (answer["text"], warnings(answer)) == ("I searched online.", expected)


async def test_a_turn_is_over_at_once_though_its_long_answer_is_still_being_checked(searx, client):
    turn = {"sessionId": "s", "turnId": (await client.call("turn/begin", sessionId="s", text="Q"))["turnId"]}
    ended = client.send("turn/end", **turn, text="The quokka is small. " * 5000)
    late = client.send("tools/call", **turn, name="web_search", arguments={"query": "late"})
    await client.call("turn/begin", sessionId="s", text="Next")
    answer = await client.result(ended)
    await client.reply(late)
    assert (answer["status"], searx.requests) == ("answered", [])
    assert (await client.call("session/history", sessionId="s"))["messages"][1] == answer


async def test_the_written_answers_of_the_benchmark_meet_the_targets():
    tally = Tally()
    await written_answers(None, "tune", tally)
    assert tally.share("written: citations on a source that holds the fact") >= 0.95
    assert tally.share("written: unsupported answers flagged") >= 0.8
    assert tally.share("written: sound answers flagged") <= 0.1


async def test_a_hosts_own_answer_is_checked_too(searx, client):
    searx.results = PAGES
    turn = {
        "sessionId": "s",
        "turnId": (await client.call("turn/begin", sessionId="s", text="Who won?"))["turnId"],
    }
    await client.call("tools/call", **turn, name="web_search", arguments={"query": "cup final"})
    answer = await client.call("turn/end", **turn, text="Dravik won [3]. The coach is Rita Amaral.")
    assert answer["text"] == "Dravik won [1]. The coach is Rita Amaral."
    assert (answer["receipt"]["cited"], answer["receipt"]["unsupported"]) == (
        [1],
        ["The coach is Rita Amaral."],
    )


@pytest.mark.parametrize("unit", ["1", "1,", "a-", "not ", "[", "`a"])
async def test_a_huge_monotonous_turn_is_still_checked(searx, client, unit):
    text = unit * 100_000
    turn = {"sessionId": "s", "turnId": (await client.call("turn/begin", sessionId="s", text=text))["turnId"]}
    await client.call("tools/call", **turn, name="web_search", arguments={"query": "tides"})
    answer = await client.call("turn/end", **turn, text=f"Zebras number 99.\n{text}")
    assert answer["receipt"]["unsupported"][0] == "Zebras number 99."


async def test_a_hosts_claimed_search_is_exposed_too(searx, client):
    turn = await client.call("turn/begin", sessionId="s", text="Who won?")
    answer = await client.call(
        "turn/end", sessionId="s", turnId=turn["turnId"], text="I searched online: Dravik."
    )
    assert (answer["receipt"]["searched"], warnings(answer)) == (False, ["claimed_search"])
