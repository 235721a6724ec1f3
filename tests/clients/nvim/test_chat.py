import threading

from tests.support.fake_model import DIES, HELLO, FakeModel, calls, says
from tests.support.vendors import pages

SEARCH = calls("web_search", query="tides")
# Keeps the long timers, so that a test can let them run out at once.
KEEP_DEADLINES = """
local defer = vim.defer_fn
_G.deadlines = {}
vim.defer_fn = function(run, ms) if ms > 10000 then table.insert(deadlines, run) else defer(run, ms) end end
"""


async def test_an_answer_streams_in_and_ends_with_its_sources_and_receipt(nvim, searx, model):
    gate = threading.Event()
    model.script(SEARCH, says("The Moon raises ", gate, "two tides a day. Atlantis has 99 tides."))
    await nvim.run("Sidecar ask Why are there tides?")
    prompt, labels = await nvim.picker()
    assert prompt == f'Allow a search at {searx.url}? "tides"'
    assert labels == ["Allow once", "Allow in this chat", "Always allow", "Don't allow", "Never allow"]
    assert searx.requests == []

    await nvim.pick("Allow once")
    assert "via Search" not in await nvim.shows("chat", "The Moon raises")
    await nvim.has_status("Sidecar: chat mode, search auto, answering…")
    gate.set()
    shown = await nvim.shows("chat", "home answered")

    assert shown.startswith(
        "You\nWhy are there tides?\n\nSidecar  via Search (home)\n"
        "The Moon raises two tides a day. Atlantis has 99 tides.\n\n"
        "Not in the sources: 99\n"
        "This answer is from the results' snippets only"
    )
    assert (
        "\n\n[1] Tides\n    https://example.org/tides\n[2] Waves (not cited)\n\nweb_search: tides\n" in shown
    )
    assert await nvim.lua("return vim.bo.filetype") == ""
    await nvim.type(":Sidecar<CR>gg/] Tides<CR><CR>")
    [opened] = await nvim.until("seen.opened")
    assert opened.startswith("https://example.org/tides#:~:text=The%20Moon")


async def test_a_claim_to_have_searched_gets_a_warning_and_no_tag(nvim, client, model):
    model.script(says("I searched the web and found that it is high tide."))
    await nvim.run("Sidecar ask Is it high tide?")
    await nvim.shows("chat", "it is high tide.")
    await nvim.has_status("Sidecar: chat mode, search auto")

    [session] = (await client.call("session/list"))["sessions"]
    answer = (await client.call("session/history", sessionId=session["sessionId"]))["messages"][-1]
    [warning] = answer["receipt"]["warnings"]
    assert "via Search" not in await nvim.shows("chat", warning["message"])


async def test_stop_keeps_what_was_written_and_the_next_question_is_answered(nvim, model):
    model.script(says("Half an ", threading.Event()))
    await nvim.run("Sidecar ask first")
    await nvim.shows("chat", "Half an")
    await nvim.run("Sidecar ask too soon")
    await nvim.notifies("Not sent")

    await nvim.run("Sidecar stop", "Sidecar ask second")
    await model.hung_up()
    shown = await nvim.shows("chat", HELLO)
    assert "Half an \nStopped.\n\nYou\nsecond" in shown and "too soon" not in shown


async def test_a_model_that_fails_keeps_its_text_and_is_retried(nvim, model):
    gate = threading.Event()
    model.script(says("Half an ", DIES), says("<think>Counting waves", gate, "</think>A whole one."))
    await nvim.run("Sidecar retry")
    await nvim.notifies("no message to retry")
    await nvim.run("Sidecar ask anything")
    assert "Half an\nThe model failed." in await nvim.shows("chat", "Fix: ")
    await nvim.type(":Sidecar<CR>r")
    await nvim.shows("chat", "Thinking… Counting waves")
    gate.set()
    assert (await nvim.shows("chat", "A whole one.")).strip() == "You\nanything\n\nSidecar\nA whole one."


async def test_search_mode_with_no_model_lists_the_sources(nvim, searx):
    await nvim.run("Sidecar mode search", "Sidecar ask tides")
    await nvim.pick("Allow once")
    await nvim.shows("chat", "[3] Title 3\n    https://example.org/3\n    Snippet 3.")


async def test_the_window_follows_an_answer_but_its_sources_do_not_push_it_away(nvim, searx, model):
    searx.results = pages(8)
    gate = threading.Event()
    model.script(says("line\n" * 30, "last", gate), SEARCH, says("Briefly."))
    visible = "table.concat(vim.fn.getline('w0', 'w$'), '\\n')"
    await nvim.run("Sidecar", "Sidecar ask Go on at length")
    await nvim.until(visible, lambda text: text.endswith("last"))
    gate.set()
    await nvim.has_status("Sidecar: chat mode, search auto")

    await nvim.run("Sidecar ask tides?")
    await nvim.pick("Allow once")
    await nvim.shows("chat", "home answered")
    await nvim.run("redraw")
    assert (await nvim.until(visible)).startswith("Sidecar  via Search (home)\nBriefly.")


async def test_a_second_question_runs_beside_the_first_with_its_settings(nvim, model):
    gates = threading.Event(), threading.Event()
    model.script(says("One ", gates[0], "is done."), says("Two ", gates[1], "is done."))
    await nvim.run("Sidecar toggle off", "Sidecar ask first")
    await nvim.shows("chat", "One")
    await nvim.run("Sidecar! ask second")
    assert "first" not in await nvim.shows("chat.2", "Two")
    assert await nvim.lua("return vim.fn.winnr('$')") == 3
    assert "web_search" not in str(model.bodies[1].get("tools"))

    await nvim.run("2wincmd w", "Sidecar stop")
    await nvim.shows("chat", "One \nStopped.")
    gates[1].set()
    await nvim.shows("chat.2", "Two is done.")
    await nvim.run("wincmd w")
    await nvim.has_status("Sidecar: chat mode, search off")
    await nvim.type("q:Sidecar<CR>aAnd then?<CR>")
    await nvim.shows("chat", "And then?")
    assert await nvim.lua("return seen.text('chat.2')") == ""


async def test_a_chat_is_given_another_model(nvim, run, home, model):
    other = run(FakeModel())
    home.add(other.toml().replace("[model]", "[models.large]"))
    await nvim.run("Sidecar model huge")
    await nvim.notifies("Not changed.")
    await nvim.run("Sidecar model")
    await nvim.pick(f"large  fake-model at {other.base_url}")
    await nvim.run("Sidecar ask anything")
    await nvim.shows("chat", "model: large")
    await nvim.has_status("Sidecar: chat mode, search auto, model large")
    assert (len(model.requests), len(other.requests)) == (0, 1)


async def test_a_new_chat_starts_afresh_and_an_earlier_one_can_be_resumed(nvim, model):
    await nvim.run("Sidecar mode brainstorm", "Sidecar ask Names for a boat")
    await nvim.shows("chat", HELLO)
    await nvim.has_status("Sidecar: brainstorm mode, search auto")
    earlier = await nvim.shows("chat", HELLO)

    await nvim.run("Sidecar new")
    assert HELLO not in await nvim.shows("chat", "A new chat")
    await nvim.has_status("Sidecar: chat mode, search auto")

    await nvim.run("bwipeout", "Sidecar resume")
    _, [label] = await nvim.picker()
    assert label.endswith("Names for a boat")
    await nvim.pick(label)
    assert await nvim.shows("chat", HELLO) == earlier
    await nvim.has_status("Sidecar: brainstorm mode, search auto")


async def test_a_retry_may_take_longer_than_other_requests(nvim, model):
    model.script(says("A poor answer."), says("A slow ", gate := threading.Event(), "one."))
    await nvim.lua(KEEP_DEADLINES)
    await nvim.run("Sidecar ask anything")
    await nvim.shows("chat", "A poor answer.")
    await nvim.run("Sidecar retry")
    await nvim.shows("chat", "A slow")
    await nvim.lua("assert(#deadlines > 0); for _, expire in ipairs(deadlines) do expire() end")
    gate.set()
    await nvim.shows("chat", "A slow one.")


async def test_a_failed_or_stopped_retry_keeps_the_answer_and_says_why(nvim, model):
    model.script(says("A good answer."), says("Half", DIES), says("So far", threading.Event()))
    await nvim.run("Sidecar ask anything")
    await nvim.shows("chat", "A good answer.")
    await nvim.run("Sidecar retry")
    assert "A good answer." in await nvim.shows("chat", "the earlier one was kept. The model failed.")
    await nvim.run("Sidecar retry")
    await nvim.shows("chat", "So far")
    await nvim.run("Sidecar stop")
    shown = await nvim.shows("chat", "was stopped, so the earlier answer was kept")
    assert ("A good answer." in shown, "So far" in shown) == (True, False)
