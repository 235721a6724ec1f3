import threading

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import ask, button, choose, last_answer, picker, send
from tests.support.fake_model import says
from tests.support.vendors import Page

HIGH, DOGS = "High tide at Brest is at 06:12 today.", "Dogs are not allowed on the <b>quay</b>."


@pytest.fixture
def page(allowed, page, searx):
    searx.results = [Page("Tides", "https://example.org/", f"{HIGH} The ferry leaves at noon. {DOGS}")]
    choose(page, "Search")
    return page


def test_a_mark_leads_to_its_own_quote_and_escape_comes_back(page, model):
    model.script(says("🌊 High tide at Brest is at 06:12. The ferry leaves at noon. Zebras use items[1]."))
    answer = ask(page, "Tides?")
    marks = button(answer, "Source 1: Tides")
    expect(marks).to_have_count(2)
    expect(marks.first).to_have_attribute("title", f"Tides\n\n“{HIGH}”")
    for mark, words, fragment in (
        (marks.last, "The ferry leaves at noon.", "The%20ferry"),
        (marks.first, HIGH, "High"),
    ):
        mark.click()
        quote = answer.locator(".quote[aria-current]")
        expect(quote).to_be_focused()
        expect(quote.get_by_role("blockquote")).to_have_text(words)
        assert (
            quote.get_by_role("link")
            .get_attribute("href")
            .startswith(f"https://example.org/#:~:text={fragment}")
        )
        page.keyboard.press("Escape")
        expect(mark).to_be_focused()


def test_doubtful_sentences_are_marked_where_they_stand(page, model):
    model.script(says("🌊 Low tide at **Calais** is at 19:45. Dogs are allowed.\n\n```\ntide --lunar\n```"))
    answer = ask(page, "Tides?")
    not_found = answer.locator('.prose mark[title="Not found in the sources"]')
    assert "".join(not_found.all_text_contents()) == "🌊 Low tide at Calais is at 19:45.--lunar"
    expect(answer).to_contain_text("It may still be true.")
    expect(page.locator(".unseen[aria-live]")).to_contain_text("Not found in the sources: 🌊 Low tide")

    expect(answer.locator('.prose mark[title="A source seems to say otherwise"]')).to_have_text(
        "Dogs are allowed."
    )
    button(answer, "Source 1: Tides").click()
    expect(answer.locator(".quote[aria-current] blockquote")).to_have_text(DOGS)


def test_a_stopped_answer_says_that_it_is_unchecked(page, model):
    model.script(says("Low tide is at 19:45 [1]. And", threading.Event()))
    send(page, "Tides?")
    expect(last_answer(page)).to_contain_text("And")
    button(page, "Stop").click()
    for _ in range(2):
        expect(last_answer(page)).to_contain_text("Its citations are unchecked.")
        expect(button(last_answer(page), "Source 1: Tides (unchecked)")).to_be_visible()
        page.reload()


def test_a_copy_keeps_its_marks_apart_and_reading_is_a_button_away(page, context, model):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    model.script(says(HIGH))
    answer = ask(page, "Tides?")
    button(answer, "Copy the answer").click()
    expect(button(answer, "Copy the answer")).to_have_attribute("data-said", "Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"{HIGH[:-1]} [1].\n\nSources:\n\n- \\[1\\] [Tides](<https://example.org/>)"
    button(answer, "Read pages in this chat").click()
    expect(picker(page, "Read")).to_have_value("on")
