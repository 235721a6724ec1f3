import pytest

from tests.support.fake_model import calls, says
from tests.support.readable import FACT, ReadableSite

SEARCH = calls("web_search", query="tides")


@pytest.mark.parametrize("label", ["Don't allow", None])
async def test_a_refusal_or_a_dismissal_sends_nothing(nvim, searx, model, label):
    model.script(SEARCH)
    await nvim.run("Sidecar ask tides?")
    await nvim.pick(label)
    await nvim.shows("chat", "Nothing was searched. Permission for a search at")
    assert searx.requests == []


@pytest.mark.parametrize("command", ["Sidecar toggle off", "Sidecar stop"])
async def test_an_answer_to_a_withdrawn_question_is_not_used(nvim, client, searx, model, command):
    model.script(SEARCH)
    await nvim.run("Sidecar ask tides?")
    await nvim.picker()
    await nvim.run(command)
    await nvim.until("seen.text('chat')", lambda shown: "Waiting for your permission" not in shown)

    await nvim.pick("Always allow")
    await nvim.notifies("withdrawn")
    assert (await client.call("permission/list"))["grants"] == []
    assert searx.requests == []


async def test_two_tabs_are_asked_in_turn_and_a_withdrawal_takes_only_its_own(nvim, searx, model):
    model.script(calls("web_search", query="first"), calls("web_search", query="second"))
    await nvim.run("Sidecar ask one")
    await nvim.picker(1)
    await nvim.run("tabnew", "Sidecar ask two")
    await nvim.shows("chat", "Waiting for your permission")
    assert await nvim.lua("return #seen.pickers") == 1

    await nvim.run("tabprevious", "Sidecar toggle off", "tabnext")
    assert (await nvim.picker(2))[0].endswith('"second"')
    await nvim.pick("Allow once", 2)
    await nvim.shows("chat", "via Search (home)")
    assert searx.queries == ["second"]


async def test_the_question_waits_until_the_user_stops_typing(nvim, model):
    model.hold()
    model.script(SEARCH)
    await nvim.type(":Sidecar ask tides?<CR>i")
    await nvim.until("vim.fn.mode() == 'i'")
    model.release()
    await nvim.shows("chat", "Waiting for your permission")
    await nvim.type("1<CR>")
    await nvim.until("vim.fn.line('$') == 2")
    assert await nvim.lua("return #seen.pickers") == 0

    await nvim.type("<Esc>")
    await nvim.picker()


async def test_the_built_in_prompt_closes_when_its_question_is_withdrawn(nvim, client, searx, model):
    if not await nvim.lua("return vim.fn.has('nvim-0.11')"):
        pytest.skip("Neovim 0.10 handles no event while its prompt is open")
    model.script(SEARCH)
    await nvim.lua("vim.ui.select = seen.builtin_select")
    await nvim.run("Sidecar ask tides?")
    await nvim.until("vim.fn.mode() ~= 'n'")
    await client.call("permission/set", action="web.search", origin=searx.url, state="denied")

    await nvim.shows("chat", "Nothing was searched.")
    await nvim.until("vim.fn.mode() == 'n'")


async def test_the_tabs_folder_is_its_workspace(nvim, searx, tmp_path):
    (tmp_path / ".sidecar.toml").write_text(
        '[policy]\nrules = [{ action = "web.search", decision = "deny" }]\n'
    )
    await nvim.run("Sidecar search outside")
    await nvim.shows("results", "home answered")
    await nvim.run(f"tcd {tmp_path}", "Sidecar search inside")
    await nvim.shows("results", ".sidecar.toml")
    assert searx.queries == ["outside"]


async def test_reading_shows_its_question_its_progress_and_each_page(nvim, run, home, searx, model):
    pages = run(ReadableSite())
    searx.results = pages.results
    home.add("[defaults]\nsandbox = false")
    model.script(SEARCH, says(FACT))
    pages.hold()
    await nvim.run("Sidecar read", "Sidecar ask tides?")
    await nvim.pick("Allow once")
    assert (await nvim.picker(2))[0].endswith(f"{pages.url}/tides {pages.url}/gone")
    await nvim.pick("Allow once", 2)
    await nvim.shows("chat", f"Opening {pages.url}/tides")
    pages.release()
    await nvim.shows("chat", f"not read: {pages.url}/gone")
