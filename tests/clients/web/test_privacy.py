"""No message goes out under other settings than the user chose, and no control shows a guess."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import ask, button, chat_id, choose, composer, last_answer, picker, send

# Lets a test lose the daemon's notifications, as when they are still on their way.
CAN_BE_DEAF = """
const parse = JSON.parse;
JSON.parse = (text) => window.isDeaf && text.includes("session/didChange") ? { method: "lost" } : parse(text);
"""
# Mounts the page anew, as an editor does, and asks twice before it has connected.
ASK_TWICE_AS_A_HOST = """async (sessionId) => {
    const { mount } = await import("/web/src/page.js");
    const { webSocketTransport } = await import("/js/src/index.js");
    const page = mount(document.getElementById("sidecar"), {
        transport: webSocketTransport(`ws://${location.host}/`),
        initialize: { initializationOptions: { token: localStorage.getItem("sidecar.pass") } },
        sessionId,
    });
    for (const text of ["First", "Second"]) page.compose(text, { send: true });
}"""


@pytest.fixture
def page(allowed, context, visit):
    """A chat that searches for every message, without asking."""
    context.add_init_script(CAN_BE_DEAF)
    page = visit()
    choose(page, "Search")
    return page


def expect_no_values(page):
    expect(picker(page, "Search")).to_have_text("–")
    expect(page.get_by_role("switch")).to_have_count(0)
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)


@pytest.mark.own_process
def test_a_choice_made_while_the_daemon_is_down_holds_the_chat_until_the_user_acts(page, site, searx):
    warning = page.get_by_text("That setting was not confirmed: Search off.")
    site.kill()
    button(page, "Reconnect").wait_for()
    picker(page, "Search").select_option("off")
    expect(warning).to_be_visible()
    button(page, "New chat").click()
    expect_no_values(page)

    site.start()
    expect(picker(page, "Search")).to_be_enabled()
    page.go_back()
    page.reload()
    expect(picker(page, "Search")).to_be_enabled()
    send(page, "Private")
    expect(warning).to_be_visible()
    expect(button(page, "Send")).to_be_disabled()

    button(page, "Save it again").click()
    expect(ask(page, "Private")).to_contain_text("Nothing was searched")
    assert searx.requests == []


@pytest.mark.own_process
def test_send_waits_for_a_write_and_sends_nothing_if_that_fails(page, home, site, searx):
    (file,) = home.path.rglob("*.db")
    with closing(sqlite3.connect(file)) as database:
        database.execute("""CREATE TRIGGER full_disk BEFORE INSERT ON sessions
            WHEN new.settings LIKE '%"off"%' BEGIN SELECT RAISE(FAIL, 'no room'); END""")
    with site.suspended():
        picker(page, "Search").select_option("off")
        send(page, "Private")
    expect(page.get_by_text("That setting was not confirmed: Search off.")).to_be_visible()
    expect(composer(page)).to_have_value("Private")
    assert searx.requests == []

    button(page, "Keep what is shown").click()
    expect(ask(page, "Public")).to_contain_text("via Search")


def test_a_deleted_chat_takes_no_message_and_hands_its_settings_on(page, site, searx):
    picker(page, "Search").select_option("off")
    ask(page, "First")
    page.evaluate("window.isDeaf = true")
    site.call("session/delete", sessionId=chat_id(page))
    send(page, "Private")
    expect(page.get_by_role("alert")).to_contain_text("This chat was deleted.")
    expect_no_values(page)

    button(page, "Go on in a new chat").click()
    expect(composer(page)).to_have_value("Private")
    button(page, "Send").click()
    expect(last_answer(page)).to_contain_text("Nothing was searched")
    assert searx.requests == []
    page.go_back()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("This chat was deleted.")


def test_a_broken_config_shows_no_values_and_a_chat_set_back_to_its_defaults_lives_on(page, home):
    working = home.config.read_text()
    home.add("[search")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("config.toml")
    expect_no_values(page)
    home.config.write_text(working)
    expect(page.get_by_role("radio", name="Search")).to_be_checked()

    button(page, "New chat").click()
    for value in ("off", ""):
        picker(page, "Search").select_option(value)
        expect(picker(page, "Search")).to_have_value(value)
    expect(ask(page, "Still here?")).to_contain_text("Hello")


def test_a_hosts_second_question_waits_as_a_draft_until_the_chats_settings_are_known(page, searx):
    picker(page, "Search").select_option("off")
    expect(picker(page, "Search")).to_have_value("off")
    page.evaluate(ASK_TWICE_AS_A_HOST, chat_id(page))
    expect(last_answer(page)).to_contain_text("Nothing was searched")
    expect(composer(page)).to_have_value("Second")
    assert searx.requests == []
