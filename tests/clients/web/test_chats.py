"""Each chat keeps its own settings, whatever else happens."""

import threading

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import ask, button, choose, composer, last_answer, picker, send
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
    site.call("session/delete", sessionId=chat["sessionId"])
    expect(page.get_by_role("article")).to_have_count(0)
    expect_controls(page, DEFAULTS)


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


def test_a_daemon_restart_is_survived(page, site, model):
    set_controls(page, A)
    model.script(says("Half an answer", threading.Event()))
    send(page, "Before")
    expect(last_answer(page)).to_contain_text("Half an answer")
    composer(page).fill("After")

    site.kill()
    expect(page.get_by_role("alert")).to_contain_text("sidecar ui")
    picker(page, "Search").select_option("off")
    expect(page.get_by_text("That setting was not confirmed.")).to_be_visible()
    expect_controls(page, A)

    site.start()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect_controls(page, A)
    button(page, "Send").click()
    expect(page.get_by_role("article")).to_contain_text(
        ["Before", "Stopped", "After", "Hello from the model."]
    )
