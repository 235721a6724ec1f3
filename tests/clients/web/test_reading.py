from playwright.sync_api import expect

from tests.clients.web.driver import button, last_answer, picker, send
from tests.support.fake_model import calls, says
from tests.support.readable import FACT, ReadableSite


def test_reading_shows_its_question_its_progress_and_each_page(allowed, page, home, run, searx, model):
    pages = run(ReadableSite())
    searx.results = pages.results
    home.add("[defaults]\nsandbox = false")
    model.script(calls("web_search", query="high tide"), says(FACT))
    picker(page, "Read").select_option("on")
    send(page, "When is high tide?")

    question = page.get_by_role("alertdialog", name="Allow reading these results?")
    expect(question).to_contain_text(f"{pages.url}/gone")
    assert pages.requests == []
    pages.hold()
    button(question, "Allow once").click()
    expect(page.get_by_text(f"Opening {pages.url}/tides")).to_be_visible()
    pages.release()

    answer = last_answer(page)
    answer.get_by_text("1 page not read").click()
    listed = answer.get_by_role("list", name="Pages").get_by_role("listitem")
    expect(listed).to_contain_text([f"Read{pages.url}/tides", "status 404"])
