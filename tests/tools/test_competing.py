"""The passages of all a search's sources compete for the prompt."""

import pytest

from tests.support.chats import ALLOW_SEARCH
from tests.support.http_server import LoopbackServer, html_reply
from tests.support.vendors import FakeSearxng, Page

QUESTION = {"query": "refund for a cancelled night ferry"}
ANSWER = "A cancelled night ferry earns a refund within a week."


@pytest.fixture
def sources(home, run, tmp_path):
    """The web and three folders, of which only the last has the answer."""
    engine = run(
        FakeSearxng([Page(f"Web {n}", f"https://example.org/{n}", f"Snippet {n}.") for n in range(8)])
    )
    texts = {"cooking": "Soak the beans for a night.", "stars": "Orion rises at night.", "ferry": ANSWER}
    tables = [engine.toml("web"), '[search]\nstrategy = "rrf"', ALLOW_SEARCH]
    for name, text in texts.items():
        (tmp_path / name).mkdir()
        for n in range(4):
            (tmp_path / name / f"{n}.md").write_text(f"# Part {n}\n\n{text} See note {n}.")
        tables.append(f'[providers.{name}]\nkind = "folder"\npath = "{tmp_path / name}"')
    home.configure(*tables)


async def test_the_last_folder_is_read_and_irrelevant_ones_add_nothing(sources, client, chat):
    result = await chat.call("web_search", QUESTION)
    assert ANSWER in result["text"] and "Snippet 0." in result["text"]
    assert "beans" not in result["text"] and "Orion" not in result["text"]
    assert "truncated" not in result
    listed = [each["url"] for each in (await client.call("search/query", **QUESTION))["results"]]
    given = [each["url"] for each in result["results"]]
    assert [url for url in given if url in listed] == [url for url in listed if url in given]


async def test_a_folder_may_give_more_than_its_share_of_the_results(sources, chat):
    text = (await chat.call("web_search", QUESTION))["text"]
    assert all(f"{ANSWER} See note {n}." in text for n in range(4))


async def test_the_model_reads_the_best_source_first_under_its_own_number(sources, chat):
    result = await chat.call("web_search", QUESTION)
    first = result["text"].split("\n")[2]
    number = int(first[1 : first.index("]")])
    assert number > 1 and result["results"][number - 1]["providers"] == ["ferry"]


async def test_a_sources_best_passage_is_read_first_but_listed_in_page_order(home, tmp_path, chat):
    (tmp_path / "a.md").write_text(f"# Times\n\nThe night ferry is rarely cancelled.\n\n# Money\n\n{ANSWER}")
    home.configure(f'[providers.ferry]\nkind = "folder"\npath = "{tmp_path}"', ALLOW_SEARCH)
    result = await chat.call("web_search", QUESTION)
    assert result["text"].index(ANSWER) < result["text"].index("rarely")
    assert [each["heading"] for each in result["results"][0]["passages"]] == ["Times", "Money"]


async def test_where_an_entrys_opening_does_not_fit_its_snippet_does_but_no_later_part(home, tmp_path, chat):
    opening = "The refund for a cancelled night ferry. " + "It is paid by the office on the quay. " * 30
    later = "A later remark on the ferry, which makes no sense without the rest of it. " * 3
    (tmp_path / "a.html").write_text(f"<dl><dt id=a.refund>refund()<dd><p>{opening}<p>{later}</dl>")
    home.configure(f'[providers.ferry]\nkind = "folder"\npath = "{tmp_path}"', ALLOW_SEARCH)
    text = (await chat.call("web_search", QUESTION, maxChars=1100))["text"]
    assert "The refund for" in text and "later remark" not in text


async def test_a_weak_web_page_still_fills_room_that_is_left(home, run, client, chat):
    texts = {"/a": ANSWER, "/b": "The ferry has a bar on deck two."}
    site = run(LoopbackServer(lambda request: html_reply(f"<p>{texts[request.path]}")))
    engine = run(FakeSearxng([Page("A page", site.url + path) for path in texts]))
    home.configure(engine.toml("web"), '[defaults]\nsandbox = false\nread = "on"', ALLOW_SEARCH)
    assert "deck two" in (await chat.call("web_search", QUESTION, answer="once"))["text"]
