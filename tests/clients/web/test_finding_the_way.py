"""Finding a chat, knowing what it waits for, and getting about by keyboard or on a small screen."""

import threading

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import ask, button, chat_id, choose, composer, last_answer, picker, send
from tests.clients.web.test_losses import LOG
from tests.support.fake_model import says


def finder(page):
    return page.get_by_role("textbox", name="Find a chat")


def test_a_found_chat_opens_at_its_match_even_on_an_earlier_page(page, site):
    for text in ("Hello", "Where is the café?", *(f"Question {number}" for number in range(30))):
        turn = site.call("chat/send", sessionId="long", text=text)
        assert turn["status"] == "answered"
    finder(page).fill("cafe")
    button(page, "Hello").click()
    expect(page.get_by_text("Where is the café?")).to_be_in_viewport()
    expect(page).to_have_title("Hello – Sidecar")
    button(page, "Back to Find a chat").press("Enter")
    expect(finder(page)).to_be_focused()
    button(page, "New chat").click()
    expect(finder(page)).to_have_value("")


def test_a_question_shows_through_a_filter_and_in_other_tabs_until_it_is_withdrawn(page, context, site):
    choose(page, "Search")
    send(page, "Tides")
    expect(page.get_by_role("alertdialog")).to_be_focused()
    expect(page).to_have_title("(Asking) Tides – Sidecar")
    other = context.new_page()
    other.goto(page.url)
    expect(other.get_by_text("Waiting for permission in another window")).to_be_visible()

    finder(page).fill("zebras")
    expect(page.get_by_text("No chat has those words.")).to_be_visible()
    expect(page.get_by_role("list", name="Chats")).to_contain_text("Asking")
    page.get_by_role("alertdialog").focus()
    site.call("session/update", sessionId=chat_id(page), set={"search": "off"})
    expect(composer(page)).to_be_focused()
    expect(other.get_by_text("in another window")).to_be_hidden()


@pytest.mark.own_process
def test_no_other_window_is_answering_once_the_daemon_has_died(page, site, model):
    model.script(says("So far", threading.Event()))
    send(page, "Tides")
    expect(last_answer(page)).to_contain_text("So far")
    site.kill()
    expect(last_answer(page)).to_contain_text("Stopped")
    expect(page.get_by_text("in another window")).to_be_hidden()


def test_escape_keeps_the_chat(page):
    ask(page, "Keep me")
    button(page, "Delete this chat").click()
    page.keyboard.press("Escape")
    expect(button(page, "Keep")).to_be_hidden()
    expect(composer(page)).to_be_focused()


def test_send_stays_on_a_small_screen_and_takes_an_attachment_alone(page):
    page.set_viewport_size({"width": 320, "height": 568})
    choose(page, "Search")
    picker(page, "Search").select_option("off")
    page.locator("input[type=file]").set_input_files([LOG] * 4)
    composer(page).fill("A long draft. " * 200)
    expect(page.get_by_text("Search is off in this chat")).to_be_visible()
    expect(button(page, "Send")).to_be_in_viewport(ratio=1)
    expect(button(page, "Chats and settings")).to_be_in_viewport(ratio=1)
    composer(page).fill("")
    button(page, "Send").click()
    expect(page.get_by_role("article", name="You")).to_contain_text("Explain this.")
