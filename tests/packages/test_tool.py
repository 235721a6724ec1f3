"""`search_docs` for a host's model and for Sidecar's own."""

import pytest

from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel, calls, says
from tests.support.http_server import html_reply
from tests.support.projects import DOCS, write

QUESTION = "kettle remove limescale"
ERROR = (
    'Traceback (most recent call last):\n  File "/app/main.py", line 2, in run\n    Kettle(volts=2)\n'
    "TypeError: Kettle.__init__() got an unexpected keyword argument 'volts'\n"
)


@pytest.fixture
def model(run):
    return run(FakeModel())


def last_prompt(model):
    return model.bodies[-1]["messages"][-1]["content"]


async def test_it_is_offered_once_set_up_and_says_what_it_has(client, chat):
    assert "search_docs" not in (await chat.tools())[0]
    assert (await chat.call("search_docs", {"query": "kettle"}))["reason"] == "tool_unavailable"
    await client.call("docs/configure", packages=True)
    assert (await client.call("config/get"))["docs"] == {"packages": True, "folders": []}
    for listing in (await client.call("tools/list", sessionId="a"), await chat.begin()):
        assert "kettle 1.0, toaster 2.0.0" in listing["tools"][-1]["description"]


async def test_it_obeys_tools_profile_and_agent_but_not_search_off(home, chat):
    home.configure(DOCS, '[profiles]\nweb = ["web_search"]\n[agents.plain]\nexclude = ["search_docs"]')
    await chat.set(search="off")
    assert "An electric kettle" in (await chat.call("search_docs", {"query": "kettle.Kettle"}))["text"]
    for number, settings in enumerate([{"tools": False}, {"profile": "web"}, {"agent": "plain"}]):
        chat.id = str(number)
        await chat.set(**settings)
        assert (await chat.call("search_docs", {"query": "kettle"}))["reason"] == "tool_unavailable"


async def test_a_results_link_opens_and_no_other_file(home, chat, project):
    home.configure(DOCS)
    url = (await chat.call("search_docs", {"query": "Kettle.descale", "package": "kettle"}))["results"][0][
        "url"
    ]
    text = (await chat.fetch(url))["text"]
    assert "def descale" in text and "class Kettle" not in text
    write(project.path, {".env": "KEY=1", "node_modules/toaster/.npmrc": "KEY=1"})
    (project.site / "kettle/_errors.py").unlink()
    (project.site / "kettle/_errors.py").symlink_to(project.path / ".env")
    for file in (
        "kettle/_errors.py",
        "kettle/../../../../../.env",
        "../../../../node_modules/toaster/.npmrc",
    ):
        assert (await chat.fetch(f"{project.site.as_uri()}/{file}"))["reason"] == "not_permitted"
    home.configure("")
    assert (await chat.fetch(url))["reason"] == "not_permitted"
    assert "def descale" in (await chat.wire.call("url/read", url=url))["text"]


async def test_the_model_learns_what_is_not_installed_or_not_defined(home, chat):
    home.configure(DOCS)
    result = await chat.call("search_docs", {"query": "pour", "package": "teapot"})
    assert result["text"].startswith('NOT SEARCHED. No package named "teapot" is installed')
    assert (
        "No definition of kettle.Whistle"
        in (await chat.call("search_docs", {"query": "kettle.Whistle"}))["text"]
    )


async def test_folders_are_searched_too(home, client, chat, tmp_path):
    write(tmp_path, {"manuals/care.md": "# Care\n\nTo remove limescale from a kettle, boil vinegar in it.\n"})
    home.configure(f'[providers.manuals]\nkind = "folder"\npath = "{tmp_path / "manuals"}"')
    await client.call("docs/configure", packages=True, folders=["manuals"])
    await chat.set(search="off")
    result = await chat.call("search_docs", {"query": QUESTION})
    assert "boil vinegar" in result["text"] and "hard water" in result["text"]
    assert [each["provider"] for each in result["outcomes"]] == ["python packages", "manuals"]
    await client.call("provider/remove", name="manuals")
    assert (await client.call("config/get"))["docs"]["folders"] == []


async def test_search_mode_runs_it_alone_or_beside_the_web(home, client, chat, model, searx):
    async def receipt(text=QUESTION):
        chat.id += "a"
        await chat.set(mode="search")
        answer = await client.call("chat/send", sessionId=chat.id, text=text)
        return answer["status"], answer["receipt"]["via"]

    home.configure(DOCS)
    assert await receipt() == ("sources", ["python packages"])
    home.configure(DOCS, model.toml())
    assert await receipt() == ("answered", ["python packages"])
    home.configure(DOCS, model.toml(), searx.toml("home"), ALLOW_SEARCH)
    assert await receipt() == ("answered", ["python packages", "home"])
    assert "hard water" in last_prompt(model) and "Snippet 1." in last_prompt(model)
    searx.script(html_reply("Forbidden", 403))
    assert await receipt("kettle pour water") == ("answered", ["python packages"])


async def test_a_model_calls_it_and_an_errors_definition_comes_unasked(home, client, model):
    home.configure(DOCS, model.toml())
    model.script(calls("search_docs", query=QUESTION), says("It removes the limescale [1]."))
    receipt = (await client.call("chat/send", sessionId="a", text="How do I clean it?"))["receipt"]
    assert receipt["searched"] and receipt["sources"][0]["package"] == "kettle"
    await client.call("chat/send", sessionId="b", text="Why?", attachments=[{"kind": "text", "text": ERROR}])
    assert "watts: int = 2000" in last_prompt(model)


async def test_its_query_never_becomes_that_of_a_follow_up(home, client, chat, model, searx):
    home.configure(DOCS, model.toml(), searx.toml("home"), ALLOW_SEARCH)
    model.script(calls("search_docs", query="kettle zebrafin"), says("It boils."))
    await client.call("chat/send", sessionId=chat.id, text="What does a kettle do?")
    await chat.set(mode="search")
    await client.call("chat/send", sessionId=chat.id, text="tell me more")
    assert searx.queries and "zebrafin" not in str(
        [searx.queries, [each.json for each in model.asides if each.body]]
    )
