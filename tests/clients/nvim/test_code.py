"""Asking about the code in a buffer, and bringing the answer back to it."""

import threading

import pytest

from tests.support.fake_model import calls, says

CODE = [
    'password = "hunter2-sesame"',
    "rows = load(password)",
    "# The loader gives nothing on Sundays.",
    "rows[0]",
]
ERROR = "TypeError: 'NoneType' object is not subscriptable"
PLACE = "{ vim.fs.basename(vim.api.nvim_buf_get_name(0)), vim.fn.line('.') }"
LINES = "return vim.fn.getline(1, '$')"


@pytest.fixture
async def nvim(nvim, home):
    (home.path / "app.py").write_text("\n" * 20 + "\n".join(CODE) + "\n")
    await nvim.run("edit app.py")
    return nvim


async def sent(client):
    [session] = (await client.call("session/list"))["sessions"]
    history = await client.call("session/history", sessionId=session["sessionId"])
    return [message for message in history["messages"] if message["role"] == "user"][-1]


async def test_a_selection_is_attached_and_none_of_it_is_searched_for(nvim, client, searx, model):
    model.script(calls("web_search", query="hunter2-sesame"), says("Never mind."))
    await nvim.run("Sidecar mode search", "21,22Sidecar ask why does this raise?")
    await nvim.pick("Always allow")
    prompt, labels = await nvim.picker(2)
    assert prompt.startswith('The query contains a password ("hunter2-sesame"). Allow a search')
    await nvim.pick("Don't allow", 2)
    await nvim.shows("chat", "Attached: Selection in app.py, lines 21 to 22 (python, 49 bytes)")
    await nvim.shows("chat", "Never mind")

    assert (labels, searx.queries) == (["Allow once", "Don't allow"], ["python why does this raise?"])
    message = await sent(client)
    assert message["text"] == "why does this raise?"
    assert message["attachments"] == [
        {
            "kind": "selection",
            "text": "\n".join(CODE[:2]),
            "name": "app.py, lines 21 to 22",
            "language": "python",
        }
    ]


async def test_what_is_attached_is_shown_first_and_escape_sends_nothing(nvim, client, model):
    await nvim.run("Sidecar diagnostic")
    await nvim.notifies("no diagnostic")
    found = [
        {"lnum": 23, "col": 5, "end_col": 6, "severity": 1, "message": "beside the cursor"},
        {"lnum": 23, "col": 0, "end_col": 4, "severity": 2, "message": ERROR, "code": "E1136"},
    ]
    await nvim.lua("vim.diagnostic.set(vim.api.nvim_create_namespace('test'), 0, ...)", found)
    await nvim.lua("vim.ui.input = function(_, on_text) seen.answer = on_text end")
    await nvim.run("Sidecar file")
    assert "app.py (python, 116 bytes)" in await nvim.shows("attached", CODE[0])
    await nvim.lua("seen.answer(nil)")
    assert await nvim.lua("return vim.fn.winnr('$')") == 1

    await nvim.run("24", "Sidecar diagnostic")
    assert "lines 14 to 24" in await nvim.shows("attached", f"E1136 {ERROR}")
    assert await nvim.lua("return vim.fn.bufname(vim.fn.winbufnr(2))") == "sidecar://attached/1"
    assert model.requests == []
    await nvim.lua("seen.answer('')")
    await model.arrived(1)
    message = await sent(client)
    assert message["text"] == "Explain this error"
    assert [(each["kind"], each["name"]) for each in message["attachments"]] == [
        ("diagnostic", "app.py, line 24"),
        ("selection", "app.py, lines 14 to 24"),
    ]


async def test_a_selection_alone_asks_for_a_question_unless_it_is_to_be_rewritten(nvim, client, model):
    model.script(says("One."), says("Two."))
    await nvim.run("24Sidecar ask")
    await nvim.until("vim.fn.mode() == 'c'")
    await nvim.type("Why?<CR>")
    await nvim.shows("chat", "Why?\nAttached: Selection in app.py, line 24")
    await nvim.until("seen.text('chat'):find('%[1%]')")
    await nvim.run("Sidecar mode grammar", "23Sidecar ask")
    await nvim.shows("chat", "Two.")
    assert (await sent(client))["text"] == CODE[2]


async def test_a_file_that_is_binary_or_too_long_is_refused_by_name(nvim, model):
    await nvim.lua("vim.api.nvim_set_current_line('a\\0b')")
    await nvim.run("Sidecar file why?")
    await nvim.notifies("app.py is binary")
    await nvim.lua("vim.api.nvim_set_current_line(('a'):rep(5000000))")
    await nvim.run("Sidecar file why?")
    await nvim.notifies("app.py is over the limit")
    assert model.requests == []


async def test_a_question_about_code_does_not_wait_for_the_running_one(nvim, model):
    model.script(*[says("Half an ", threading.Event())] * 2)
    await nvim.run("Sidecar file first", "24Sidecar ask second")
    await nvim.shows("chat", "Half an")
    assert "second" in await nvim.shows("chat.2", "Half an")


async def test_a_cited_attachment_opens_at_its_line_or_as_it_was_sent(nvim, model):
    model.script(says("The loader gives nothing on Sundays [1]."))
    await nvim.run("21,24Sidecar ask why?")
    await nvim.shows("chat", "[1] Selection in app.py")
    await nvim.type(":Sidecar<CR>gg/Sundays<CR><CR>")
    await nvim.until(PLACE, lambda place: place == ["app.py", 23])

    await nvim.type("dd:Sidecar<CR><CR>")
    await nvim.until(PLACE, lambda place: place == ["", 3])
    assert await nvim.lua(LINES) == CODE


async def test_a_folders_text_opens_at_the_quote_and_its_html_in_the_browser(nvim, home, model, tmp_path):
    filler = "Unrelated words.\n\n" * 30
    (tmp_path / "tides.md").write_text(f"# Sea\n\n{filler}The **Moon** raises two\ntides a day.\n\n{filler}")
    (tmp_path / "waves.html").write_text('<title>Sea</title><h1 id="w">Waves</h1><p>Wind makes waves.</p>')
    home.configure(f'[providers.manuals]\nkind = "folder"\npath = "{tmp_path}"\n', model.toml())
    await nvim.run("Sidecar search wind")
    await nvim.shows("results", "manuals answered")
    await nvim.type("<CR>")
    [opened] = await nvim.until("seen.opened")
    assert opened.startswith((tmp_path / "waves.html").as_uri())

    model.script(says("The Moon raises two tides a day."))
    await nvim.run("Sidecar mode search", "Sidecar ask moon tides")
    await nvim.shows("chat", "[1] Sea")
    await nvim.type("gg/tides.md<CR><CR>")
    await nvim.until(PLACE, lambda place: place == ["tides.md", 63])


async def test_a_code_block_is_inserted_or_replaces_a_range(nvim, model):
    answer = (
        "1. Guard it:\n   ```python\n   if rows:\n       go()\n   ```\n\n````md\n```\nb\n```\n````\n```\ncut"
    )
    model.script(says(answer))
    await nvim.run("Sidecar insert")
    await nvim.notifies("no code block")
    await nvim.run("24", "Sidecar ask how?")
    await nvim.shows("chat", "cut")
    await nvim.has_status("Sidecar: chat mode, search auto")
    await nvim.type(":Sidecar<CR>gg/cut<CR>i")
    await nvim.notifies("not finished")
    await nvim.type("gg/go()<CR>i")
    await nvim.until(PLACE, lambda place: place == ["app.py", 25])

    await nvim.run("1,23Sidecar insert")
    await nvim.pick("md  ```")
    assert await nvim.lua(LINES) == ["```", "b", "```", "rows[0]", "if rows:", "    go()"]
