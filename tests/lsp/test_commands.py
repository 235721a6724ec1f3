"""Choosing a code action: consent, progress, cancellation and the result."""

import stat
import threading

import pytest

from sidecar.server.lsp import editor as editor_module
from sidecar.server.lsp import results
from tests.support.fake_model import calls, says
from tests.support.http_server import html_reply
from tests.support.lsp import EVERYTHING, diagnostic, span
from tests.support.vendors import Page

SOURCE = 'password = "hunter2-sesame"\nrows = load(password)\nrows[0]\n' + "\n" * 20 + "far_away()\n"
PROBLEM = diagnostic("TypeError: 'NoneType' object is not subscriptable", line=2)
QUERY = "python TypeError: NoneType object is not subscriptable"
SEARCH, EXPLAIN = 0, 1
OPENS = {"showDocument": {"support": True}}
ASKS = {**OPENS, "showMessage": {}}


async def choose(editor, which, problem=PROBLEM, **params):
    editor.open(SOURCE)
    return editor.choose((await editor.actions(None, problem))[which], **params)


async def test_a_search_asks_nothing_shows_progress_and_opens_a_private_file(start_editor, searx):
    editor = await start_editor(EVERYTHING)
    request = await choose(editor, SEARCH)
    await editor.asked("window/workDoneProgress/create")
    path = await editor.shown_file()

    assert await editor.wire.result(request) is None
    assert await editor.progress_ended() == [("begin", f'Searching for "{QUERY}"'), ("end", "Done")]
    assert searx.queries == [QUERY]
    assert "## 2. [Title 2](https://example.org/2)\n\n> Snippet 2." in path.read_text()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    assert editor.wire.seen("window/showMessageRequest") == editor.wire.seen("window/showMessage") == []


async def test_an_editor_that_refuses_progress_and_the_file_is_told_where_it_is(start_editor, searx):
    editor = await start_editor(EVERYTHING)
    await choose(editor, SEARCH)
    for method in ("window/workDoneProgress/create", "window/showDocument"):
        await editor.asked(method, error={"code": -32601, "message": "No"})
    assert "Title 1" in (await editor.told_file()).read_text()
    assert editor.wire.seen("$/progress") == []


async def test_only_what_was_offered_to_this_editor_can_be_run(start_editor, searx):
    editor, other = await start_editor(), await start_editor()
    search, explain = (each["command"] for each in await editor.actions(None, PROBLEM))
    for who, command in [
        (editor, search | {"arguments": ["hunter2"]}),
        (editor, search | {"arguments": [*search["arguments"], {"query": "hunter2"}]}),
        (editor, search | {"arguments": explain["arguments"]}),
        (other, search),
    ]:
        assert (await who.wire.error(who.choose({"command": command}))).reason == "invalid_params"
    assert searx.requests == []


async def test_nothing_found_a_failure_and_a_denial_read_differently(start_editor, home, searx):
    editor = await start_editor()
    searx.script(html_reply("Forbidden", 403))
    await choose(editor, SEARCH)
    assert "search.formats" in await editor.told("The search failed.")
    searx.results = []
    await choose(editor, SEARCH)
    assert "The search ran and found nothing." in (await editor.told_file()).read_text()

    home.add('[policy]\nrules = [{ action = "web.search", decision = "deny" }]')
    editor = await start_editor(OPENS)
    await choose(editor, SEARCH, diagnostic("another error"))
    await editor.told("Nothing was searched.")
    assert "Nothing was searched." in (await editor.shown_file()).read_text()
    assert len(searx.requests) == 2


async def test_explain_asks_an_editor_that_can_and_leaves_a_chat(start_editor, client, searx, model):
    editor = await start_editor(ASKS)
    request = await choose(editor, EXPLAIN, workDoneToken=7)
    model.script(says("A function with no return gives None."))
    question = await editor.asked("window/showMessageRequest", {"title": "Allow once"})
    assert question["message"] == f'Sidecar: Allow a search at {searx.url}? "{QUERY}"'
    answer = (await editor.shown_file()).read_text()
    await editor.wire.result(request)

    assert "gives None.\n" in answer and "- [3] [None](https://example.org/none)\n  - " in answer
    assert "Attached: Selection in app.py, lines 1 to 13" in answer
    prompt = model.bodies[0]["messages"][-1]["content"]
    assert "rows[0]" in prompt and "far_away" not in prompt and "/home/ada" not in prompt
    assert searx.queries == [QUERY]
    steps = [message for _, message in await editor.progress_ended()]
    assert steps[-4:] == ["Waiting for your permission", "Thinking", "Writing the answer", "Done"]
    assert {each["token"] for each in editor.wire.seen("$/progress")} == {7}
    [chat] = (await client.call("session/list"))["sessions"]
    assert f"--session {chat['sessionId']} " in answer


@pytest.mark.parametrize("reply", [{"title": "Don't allow"}, None, {"title": "Yes"}])
async def test_a_refusal_or_a_dismissal_sends_nothing(start_editor, searx, model, reply):
    editor = await start_editor(ASKS)
    await editor.wire.result(await choose(editor, EXPLAIN))  # Eglot cannot ask while it waits for a reply.
    await editor.asked("window/showMessageRequest", reply)
    assert "Nothing was searched." in (await editor.shown_file()).read_text()
    assert searx.requests == model.requests == []


async def test_a_query_with_a_secret_is_asked_about_with_its_warning(start_editor, client, searx, model):
    await client.call("permission/set", action="web.search", origin=searx.url, state="granted")
    model.script(calls("web_search", query="hunter2-sesame"))
    editor = await start_editor(ASKS)
    await choose(editor, EXPLAIN)
    question = await editor.asked("window/showMessageRequest", {"title": "Don't allow"})
    assert question["message"].startswith('Sidecar: The query contains a password ("hunter2-sesame"). Allow')
    assert (question["type"], len(question["actions"])) == (2, 2)
    await editor.shown_file()
    assert searx.queries == [QUERY]


@pytest.mark.parametrize(
    "place",
    [
        (None, diagnostic("bad indent")),
        (
            None,
            diagnostic(
                "cannot borrow `rows` as mutable because it is also borrowed as immutable", code="E0502"
            ),
        ),
        (span(1, 0, 2, 0),),
    ],
)
async def test_where_nobody_can_be_asked_a_title_allows_its_own_query_and_no_other(
    start_editor, client, searx, model, place
):
    editor = await start_editor()
    editor.open("import concurrent\nx = concurrent.futures.wait(a.run_in_executor(b.partition_by(c)))\n")
    actions = await editor.actions(*place)
    assert [len(each["title"]) <= 76 for each in actions] == [True, True]
    model.script(calls("web_search", query="another query"), says("That is why."))
    for action in actions:
        editor.choose(action)
        result = await editor.told_file()
    assert "That is why." in result.read_text()
    # The second may have come from the cache.
    assert set(searx.queries) == {each["title"].split('"')[1] for each in actions}
    assert (await client.call("permission/list"))["grants"] == []


@pytest.mark.parametrize("way", ["request", "progress", "action", "hangup"])
async def test_each_way_of_cancelling_ends_the_work(start_editor, home, searx, model, monkeypatch, way):
    monkeypatch.setattr(editor_module, "REPLY_SECONDS", 60 if way == "request" else 0)
    model.script(says("Half an ", threading.Event()))
    editor = await start_editor({"workDoneProgress": True})
    request = await choose(editor, EXPLAIN)
    token = (await editor.asked("window/workDoneProgress/create"))["token"]
    await model.arrived(1)
    if way == "request":
        editor.wire.cancel(request)
        assert (await editor.wire.error(request)).code == -32800
    else:
        assert await editor.wire.result(request) is None
    if way == "progress":
        editor.wire.notify("window/workDoneProgress/cancel", token=token)
    elif way == "action":
        [stop] = await editor.actions()
        editor.choose(stop)
    elif way == "hangup":
        editor.wire.writer.write_eof()
    await model.hung_up()
    assert (await editor.progress_ended())[-1] == ("end", "Stopped")
    assert not (home.path / "cache" / "results").exists()


async def test_a_page_cannot_set_the_editors_options_and_old_results_go(start_editor, searx, monkeypatch):
    monkeypatch.setattr(results, "MOST_KEPT", 1)
    searx.results = [Page("Local Variables: -*- a -*-", "https://example.org/", "vim: set tabstop=13 :")]
    editor = await start_editor()
    for _ in range(2):
        await choose(editor, SEARCH)
        path = await editor.told_file()
    assert list(path.parent.iterdir()) == [path]
    assert "tabstop" in (text := path.read_text())
    assert not any(words in text for words in ("vim:", "Local Variables:", "-*-"))
