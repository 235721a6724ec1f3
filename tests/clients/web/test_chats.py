"""Each chat keeps its own settings, whatever else happens."""

import re
import threading

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from tests.clients.web.driver import NARROW, WIDE, ask, button, choose, composer, last_answer, picker, send
from tests.support.fake_model import says

DEFAULTS = {"Search": "", "Profile": "", "Agent": "", "Tools": True, "Sandbox": True, "mode": "Chat"}
A = DEFAULTS | {"Search": "on", "Profile": "reading", "Sandbox": False}
B = DEFAULTS | {"Search": "off", "Agent": "reviewer", "Tools": False, "mode": "Brainstorm"}


@pytest.fixture(autouse=True)
def profiles_and_agents(home, model):
    home.add('[profiles]\nreading = ["fetch_url"]', '[agents.reviewer]\nmode = "none"')


def switch(within, name):
    return within.get_by_role("switch", name=name)


def set_controls(pane, values):
    for name in ("Search", "Profile", "Agent"):
        picker(pane, name).select_option(values[name])
    for name in ("Tools", "Sandbox"):
        if not values[name]:
            switch(pane, name).click()
    choose(pane, values["mode"])
    expect_controls(pane, values)


def expect_controls(pane, values):
    expect(picker(pane, "Search")).to_be_enabled()  # Until then, nothing has been read.
    for name in ("Search", "Profile", "Agent"):
        expect(picker(pane, name)).to_have_value(values[name])
    for name in ("Tools", "Sandbox"):
        expect(switch(pane, name)).to_be_checked(checked=values[name])
    expect(pane.get_by_role("radio", name=values["mode"])).to_be_checked()
    expect(pane.locator(".banner")).to_contain_text([] if values["mode"] == "Chat" else [values["mode"]])


def test_a_to_b_to_a_and_a_reload(page, model):
    set_controls(page, A)
    ask(page, "About A")
    composer(page).fill("A draft")
    button(page, "New chat").click()
    expect_controls(page, DEFAULTS)
    set_controls(page, B)
    ask(page, "About B")

    button(page, "About A").click()
    expect_controls(page, A)
    expect(composer(page)).to_have_value("A draft")
    page.reload()
    expect_controls(page, A)
    expect(page.get_by_role("article", name="You")).to_have_text(["About A"])
    button(page, "About B").click()
    expect_controls(page, B)
    offered = [{tool["function"]["name"] for tool in body.get("tools", [])} for body in model.bodies]
    assert offered == [{"web_search", "fetch_url"}, set()]


def test_two_panes_keep_their_own_values_and_answers(page, model):
    button(page, "Open a second chat beside this one").click()
    left, right = page.get_by_role("region", name="Left chat"), page.get_by_role("region", name="Right chat")
    set_controls(left, A)
    expect_controls(right, DEFAULTS)
    set_controls(right, B)

    gate = threading.Event()
    model.script(says("Slow ", gate, "answer."), says("Quick answer."))
    send(left, "First")
    expect(last_answer(left)).to_contain_text("Slow")
    ask(right, "Second")
    gate.set()
    expect(last_answer(left)).to_contain_text("Slow answer.")

    page.reload()
    expect_controls(left, A)
    expect_controls(right, B)
    expect(right.locator(".prose")).to_have_text(["Quick answer."])


def test_a_chat_follows_what_another_client_does_to_it(page, site):
    ask(page, "Mine")
    (chat,) = site.call("session/list")["sessions"]
    site.call("session/update", sessionId=chat["sessionId"], set={"search": "off"})
    expect(picker(page, "Search")).to_have_value("off")
    site.call("chat/send", sessionId=chat["sessionId"], text="Theirs")
    expect(page.get_by_role("article", name="You")).to_have_text(["Mine", "Theirs"])


def test_deleting_asks_first(page, site):
    ask(page, "Keep me")
    button(page, "Delete this chat").click()
    button(page, "Keep").click()
    assert len(site.call("session/list")["sessions"]) == 1
    button(page, "Delete this chat").click()
    button(page, "Delete").click()
    expect(button(page, "Keep me")).to_be_hidden()
    assert site.call("session/list")["sessions"] == []


def test_a_setting_pinned_by_the_organisation_is_locked(page, home):
    set_controls(page, A)
    home.policy.write_text("[policy]\nsandbox = true\n")
    expect(switch(page, "Sandbox")).to_be_disabled()
    expect(switch(page, "Sandbox")).to_be_checked()


@pytest.mark.own_process
def test_a_daemon_restart_is_survived(page, site, model):
    set_controls(page, A)
    model.script(says("Half an answer", threading.Event()))
    send(page, "Before")
    expect(last_answer(page)).to_contain_text("Half an answer")
    composer(page).fill("After")

    site.kill()
    expect(page.get_by_role("alert")).to_contain_text("sidecar ui")
    page.set_viewport_size(NARROW)
    button(page, "Chats and settings").click()
    button(page, "Reconnect").focus()
    expect(button(page, "Reconnect")).to_be_in_viewport()
    page.set_viewport_size(WIDE)

    site.start()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(composer(page)).to_be_focused()
    expect_controls(page, A)
    button(page, "Send").click()
    expect(page.get_by_role("article")).to_contain_text(
        ["Before", "Stopped", "After", "Hello from the model."]
    )


@pytest.mark.own_process
def test_a_suspended_daemon_is_noticed_and_a_message_can_be_taken_back(page, site, model):
    with site.suspended():
        send(page, "Anyone there?")
        expect(page.get_by_role("alert")).to_contain_text("not answering")
        button(page, "Stop").click()
        expect(composer(page)).to_have_value("Anyone there?")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert model.requests == []


def test_each_chat_has_an_address_and_its_draft_survives_back_and_reload(page, context):
    ask(page, "First")
    address = page.url
    composer(page).fill("Draft one")
    button(page, "New chat").click()
    composer(page).fill("Draft two")
    button(page, "Settings").click()
    page.go_back()
    expect(composer(page)).to_have_value("Draft two")
    page.go_back()
    page.reload()
    expect(composer(page)).to_have_value("Draft one")
    assert page.url == address
    expect(button(page, "Draft two")).to_be_visible()
    page.go_forward()
    expect(composer(page)).to_have_value("Draft two")

    other = context.new_page()
    other.goto(address)
    expect(other.get_by_role("article", name="You")).to_have_text(["First"])


def test_chats_are_dated_renamed_and_found_and_a_control_moves_none(page):
    rows = page.get_by_role("list", name="Chats").get_by_role("listitem")
    for text in ("Tides", "Ferries"):
        ask(page, text)
        button(page, "New chat").click()
    choose(page, "Tone")
    button(page, "Tides").click()
    choose(page, "Brainstorm")
    button(page, "Rename this chat").click()
    page.keyboard.type("Sea <b>levels</b>\n")
    expect(rows).to_have_text(["Today", "Ferries", "Sea <b>levels</b>"])
    expect(composer(page)).to_be_focused()
    expect(last_answer(page).locator("time")).to_have_text(re.compile(r"\d{4}.*\d:\d\d"))

    page.get_by_role("textbox", name="Find a chat").fill("tides")
    expect(rows).to_have_text(["Today", "Sea <b>levels</b>"])
    page.get_by_role("textbox", name="Find a chat").fill("zebras")
    expect(page.get_by_text("No chat has those words.")).to_be_visible()


def test_older_chats_come_a_page_at_a_time_and_take_the_focus(page, site):
    site.call("chat/send", sessionId="oldest", text="The oldest")
    for number in range(100):
        site.call("session/update", sessionId=f"settings only {number}", set={"search": "on"})
    page.reload()
    button(page, "Show older chats").click()
    expect(button(page, "The oldest")).to_be_focused()


def test_an_export_keeps_markdown_and_makes_no_markup_of_anything_else(page, model):
    model.script(says("It is **six**, in `<b>`."), says("See <img src=x>"), says("```py\nprint(1"))
    for text in ("When *is* it?", "And?", "Code?"):
        ask(page, text)
    with page.expect_download() as download:
        button(page, "Export this chat as Markdown").click()
    assert download.value.suggested_filename == "When is it.md"
    html = MarkdownIt().render(download.value.path().read_text())
    assert html.startswith("<h1>When *is* it?</h1>")
    assert "It is <strong>six</strong>, in <code>&lt;b&gt;</code>." in html
    assert "<pre><code>See &lt;img src=x&gt;" in html
    assert html.endswith('<pre><code class="language-py">print(1\n</code></pre>\n')
