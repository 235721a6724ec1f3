from playwright.sync_api import expect

from tests.clients.web.driver import ask, button, choose, last_answer, picker, send
from tests.support.fake_model import FakeModel, calls, says
from tests.support.readable import FACT, ReadableSite


def test_reading_shows_its_question_its_progress_and_each_page(allowed, page, home, run, searx, model):
    pages = run(ReadableSite())
    searx.results = pages.results
    home.add("[defaults]\nsandbox = false")
    model.script(calls("web_search", query="high tide"), says(FACT))
    picker(page, "Read").select_option("on")
    send(page, "When is high tide?")

    question = page.get_by_role("alertdialog", name="Allow reading these results?")
    expect(question.locator(".line")).to_have_text([f"{pages.url}/tides", f"{pages.url}/gone"])
    assert pages.requests == []
    pages.hold()
    button(question, "Allow once").click()
    expect(page.get_by_text(f"Opening {pages.url}/tides")).to_be_visible()
    pages.release()

    answer = last_answer(page)
    expect(answer.get_by_role("list", name="Not searched or not read")).to_contain_text("status 404")
    answer.get_by_text("1 page not read").click()
    listed = answer.get_by_role("list", name="Pages").get_by_role("listitem")
    expect(listed).to_contain_text([f"Read{pages.url}/tides", "status 404"])


def test_a_folders_file_has_its_own_name_and_opens_at_the_quote(home, visit, run):
    (home.path / "notes").mkdir()
    (home.path / "notes" / "café.txt").write_text("Gulls nest.\n\n" * 150 + f"{FACT}\n")
    model = run(FakeModel())
    home.configure(f'[providers.notes]\nkind = "folder"\npath = "{home.path / "notes"}"\n', model.toml())
    model.script(says(FACT))
    page = visit()
    choose(page, "Search")
    ask(page, "high tide").locator(".prose .citation").click()
    link = button(page, "Show in café.txt")
    link.click()
    quote = page.get_by_role("dialog", name="café.txt").locator("mark")
    expect(quote).to_contain_text(FACT)
    expect(quote).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(link).to_be_focused()
