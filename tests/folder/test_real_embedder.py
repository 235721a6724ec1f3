"""Finding by meaning, with the real model."""

import asyncio
import json
import sqlite3
import tomllib
from contextlib import closing

import psutil
import pytest

from sidecar.models.hub import EMBEDDER
from tests.cli.terminal import Terminal
from tests.support.chats import ALLOW_SEARCH
from tests.support.embedder import FakeHub, real_embedder
from tests.support.http_server import LoopbackServer, html_reply
from tests.support.vendors import FakeSearxng, Page

DOCUMENTS = {
    "pets.md": "# Animals\n\nDogs and cats may travel on the lower deck, on a leash or in a carrier.",
    "money.md": "# Refunds\n\nIf a crossing is cancelled, the fare is returned to your card within a week.",
    "food.md": "# Restaurant\n\nHot meals and drinks are served until nine in the evening.",
}
OTHER_WORDS = "Is my puppy allowed aboard?"
GERMAN = {
    "a.md": "Die Fähre fährt nicht, wenn der Wind zu stark ist, und das Geld wird dann an Sie erstattet.",
    "b.md": "Der Hund darf mit auf die Fähre, wenn er an der Leine ist und sich nicht auf die Sitze legt.",
    "c.md": "Das Essen auf der Fähre ist warm, und es wird bis um neun Uhr an der Theke für Sie ausgegeben.",
}


@pytest.fixture
def folder(home, tmp_path):
    for name, text in DOCUMENTS.items():
        (tmp_path / name).write_text(text)
    home.configure(f'[providers.ferry]\nkind = "folder"\npath = "{tmp_path}"', ALLOW_SEARCH)
    return tmp_path


@pytest.fixture
async def embedder(client):
    status = await client.call("embedder/save", path=str(real_embedder()))
    assert status["ok"], status


async def progress(client):
    return (await client.call("provider/list"))["providers"][0].get("vectors")


async def finish_vectors(client):
    assert (await client.call("provider/test"))["ok"]
    while await progress(client):
        await asyncio.sleep(0.05)


async def names(client, query):
    found = await client.call("search/query", query=query)
    return [each["url"].rpartition("/")[2].partition("#")[0] for each in found["results"]]


def stored(home):
    """The ids of the vectors, which are never used again."""
    with closing(sqlite3.connect(next(home.path.glob("cache/folders/*.db")))) as db:
        return {number for (number,) in db.execute("SELECT id FROM vectors")}


def write_many(folder, count):
    (folder / "log.md").write_text(
        "".join(f"# Day {n}\n\nThe wind blew at {n} knots.\n\n" for n in range(count))
    )


async def test_a_question_in_other_words_finds_its_passage(folder, client, chat):
    found = await client.call("search/query", query=OTHER_WORDS)
    assert (found["results"], found["outcomes"][0]["rankedBy"]) == ([], "words")
    await client.call("embedder/save", path=str(real_embedder()))
    await finish_vectors(client)
    result = await chat.call("web_search", {"query": OTHER_WORDS})
    assert "on a leash" in result["text"] and "Hot meals" not in result["text"]
    assert result["outcomes"][0]["rankedBy"] == "meaning"
    assert await names(client, "quantum chromodynamics") == []
    await client.call("embedder/remove")
    assert await names(client, OTHER_WORDS) == []


async def test_before_the_vectors_are_made_the_best_by_words_are_compared(folder, client, embedder):
    (folder / "pets.md").write_text(
        "# Animals\n\nDogs and cats may travel aboard, on a leash or in a carrier."
    )
    (folder / "smoke.md").write_text("# Aboard\n\nNo smoking is allowed aboard.")
    found = await client.call("search/query", query="Is a pet such as my puppy allowed aboard?")
    assert found["outcomes"][0]["vectors"] == {"done": 0, "total": 0}
    assert "pets.md" in found["results"][0]["url"]


async def test_a_name_still_leads_to_its_definition(folder, client, embedder):
    (folder / "api.html").write_text("<dl><dt id=deck.bring_dog>bring_dog(n)<dd>Returns a token.</dl>")
    await finish_vectors(client)
    assert (await names(client, "may I travel with my cat on a leash, after bring_dog?"))[0] == "api.html"


async def test_a_language_that_the_model_does_not_know_is_ranked_as_without_it(folder, home, client):
    for name, text in GERMAN.items():
        (folder / name).write_text(text)
    queries = ["Fähre", "Hund Fähre Leine", "wird das Geld erstattet, wenn die Fähre nicht fährt?"]
    before = [await names(client, query) for query in queries]
    await client.call("embedder/save", path=str(real_embedder()))
    await finish_vectors(client)
    assert all(before) and [await names(client, query) for query in queries] == before
    assert len(stored(home)) == len(DOCUMENTS)


@pytest.mark.parametrize("query", ["chó được lên phà", "mbwa kwenye kivuko", "ძაღლი", '"lower deck"'])
async def test_words_alone_decide_for_a_phrase_or_a_language_with_no_stemmer(folder, client, embedder, query):
    (folder / "other.md").write_text("Chó được lên phà. Mbwa kwenye kivuko. ძაღლი.")
    found = await client.call("search/query", query=query)
    assert (len(found["results"]), found["outcomes"][0]["rankedBy"]) == (1, "words")


async def test_only_new_text_is_embedded_and_deleted_text_leaves_no_vector(folder, home, client, embedder):
    await finish_vectors(client)
    before = stored(home)
    (folder / "pets.md").rename(folder / "moved.md")
    (folder / "food.md").unlink()
    (folder / "money.md").write_text(DOCUMENTS["money.md"] + "\n\n## Bicycles\n\nThey go free.")
    await finish_vectors(client)
    assert await names(client, OTHER_WORDS) == ["moved.md"]
    assert len(stored(home)) == 3 and before & stored(home)
    assert await names(client, "where can we eat dinner?") == []


async def test_the_work_has_low_priority_and_resumes_after_a_restart(folder, home, daemon, client, embedder):
    write_many(folder, 2500)
    await client.call("provider/test")
    while not (so_far := await progress(client))["done"]:
        await asyncio.sleep(0.05)
    assert so_far["done"] < so_far["total"] == 2503
    assert any(child.nice() > 0 for child in psutil.Process().children())
    assert (await names(client, "restaurant"))[0] == "food.md"
    await daemon.restart()
    before = stored(home)
    await finish_vectors(await daemon.connect())
    assert before < stored(home) and len(stored(home)) == 2503


@pytest.mark.parametrize(("model", "cause"), [(None, "has no model.onnx"), ("None.", "could not be loaded")])
async def test_with_a_broken_model_words_decide_and_the_answer_says_so(folder, home, chat, model, cause):
    (broken := home.path / "broken").mkdir()
    (broken / "tokenizer.json").symlink_to(real_embedder() / "tokenizer.json")
    if model:
        (broken / "model.onnx").write_text(model)
    home.add('[embedder]\npath = "broken"')
    await chat.begin()
    result = await chat.call("web_search", {"query": "hot meals"})
    (outcome,) = result["outcomes"]
    assert "until nine" in result["text"] and (outcome["status"], outcome["rankedBy"]) == ("ok", "words")
    assert outcome["message"].count(cause) == 1 and "--embedder" in outcome["fix"]
    (warning,) = (await chat.end("Until nine."))["receipt"]["warnings"]
    assert (warning["code"], warning["remedy"]) == ("words_only", {"kind": "set_embedder"})


async def test_a_web_page_gives_the_passage_that_is_meant(run, home, client, chat):
    text = "".join(f"<h2>Rule {n}</h2><p>No smoking is allowed aboard on day {n}." for n in range(30))
    site = run(LoopbackServer(lambda _: html_reply(f"{text}<h2>Animals</h2><p>Dogs and cats may travel.")))
    engine = run(FakeSearxng([Page("Rules", site.url)]))
    reading = '[defaults]\nsandbox = false\nread = "on"'
    home.configure(engine.toml("web"), reading, ALLOW_SEARCH, f'[embedder]\npath = "{real_embedder()}"')
    await client.call("permission/set", action="web.read", state="granted")
    assert (await client.call("embedder/save", path=str(real_embedder())))["ok"]
    result = await chat.call("web_search", {"query": "Is a pet such as my puppy allowed?"}, maxChars=900)
    assert "Dogs and cats" in result["text"]


def test_pull_and_test_in_a_terminal(folder, home, run):
    env = run(FakeHub(EMBEDDER, real_embedder())).env_for(home)
    pulled = home.cli("model", "pull", "--embedder", "--json", env=env)
    assert json.loads(pulled.stdout)["path"] == tomllib.loads(home.config.read_text())["embedder"]["path"]
    assert "huggingface.co" in pulled.stderr
    write_many(folder, 300)
    tested = home.cli("providers", "test")
    assert tested.returncode == 0 and "search by meaning" in tested.stderr and len(stored(home)) == 303
    assert "pets.md" in home.cli("search", OTHER_WORDS).stdout


@pytest.mark.parametrize("is_reachable", [True, False])
def test_set_up_offers_it_and_goes_on_if_it_cannot_be_had(folder, home, run, is_reachable):
    hub = run(FakeHub(EMBEDDER if is_reachable else EMBEDDER._replace(files={}), real_embedder()))
    with closing(Terminal(home, ["setup"], hub.env_for(home))) as screen:
        screen.choose("Leave the engines")
        screen.answer("search installed packages?", "n")
        screen.expect("huggingface.co")
        screen.answer("search by meaning")
        screen.choose("None for now")
        assert screen.finish() == 0
    assert ("embedder" in tomllib.loads(home.config.read_text())) == is_reachable
