from playwright.sync_api import expect

from tests.clients.web.driver import button, choose, last_answer, send
from tests.support.fake_model import FakeModel, calls, says
from tests.support.readable import FACT, ReadableSite
from tests.support.vendors import FakeSearxng, Page

TIDES = Page("Tides at Brest", "https://tides.example.org/brest", "High tide at Brest is at 06:12 today.")
FERRIES = Page("Ferries", "https://ferries.example.org/", "Crossings are cancelled in winter.")


def test_from_nothing_to_a_cited_answer(home, run, context):
    searx, model = run(FakeSearxng([FERRIES, TIDES])), run(FakeModel())
    page = context.new_page()
    page.goto(home.cli("ui", "--no-browser").stdout.strip())

    choose(page, "SearXNG")
    page.get_by_label("Address").fill(searx.url)
    button(page, "Test connection").click()
    expect(page.get_by_text("It works.")).to_be_visible()
    button(page, "Save and continue").click()
    choose(page, "Always read")
    assert "every site" in home.cli("permissions").stdout and 'read = "on"' in home.config.read_text()
    choose(page, "Snippets only")
    button(page, "Continue").click()
    button(page, "Not now").click()
    page.get_by_role("checkbox", name="installed packages").click()
    page.get_by_label("Endpoint address").fill(model.base_url)
    button(page, "Test connection").click()
    expect(page.get_by_text("It works.")).to_be_visible()
    expect(page.get_by_label("Model name")).to_have_value(model.name)
    assert "[docs]\npackages = true" in home.config.read_text()
    button(page, "Save and finish").click()

    model.script(calls("web_search", query="high tide Brest"), says("High tide at Brest ", "is at 06:12."))
    send(page, "When is high tide?")
    question = page.get_by_role("alertdialog", name="Allow this search?")
    expect(question.get_by_role("definition")).to_have_text(["high tide Brest", searx.url])
    assert "high tide Brest" not in searx.queries
    button(question, "Allow once").click()

    answer = last_answer(page)
    expect(answer.get_by_text("via Search (searxng)")).to_be_visible()
    expect(question).to_be_hidden()
    answer.get_by_role("button", name="Source 2: Tides at Brest").click()
    card = answer.get_by_role("list", name="Sources", exact=True).locator(".source")
    expect(card.locator(".quote")).to_be_focused()
    expect(card.get_by_role("link").first).to_have_attribute("href", TIDES.url)
    assert searx.queries.count("high tide Brest") == 1


def test_the_defaults_lead_to_pages_that_are_asked_about_and_read(home, run, visit):
    pages, searx, model = run(ReadableSite()), run(FakeSearxng()), run(FakeModel())
    searx.results = pages.results
    home.configure("[defaults]\nsandbox = false")  # The pages are on this machine.
    page = visit()
    choose(page, "SearXNG")
    page.get_by_label("Address").fill(searx.url.removeprefix("http://"))
    button(page, "Save and continue").click()
    expect(page.get_by_role("radio", name="Ask first")).to_be_checked()
    button(page, "Continue").click()
    button(page, "Not now").click()
    page.get_by_label("Endpoint address").fill(model.base_url.removeprefix("http://"))
    page.get_by_label("Model name").fill(model.name)
    button(page, "Save and finish").click()

    model.script(calls("web_search", query="high tide"), says(f"{FACT} [1]"))
    send(page, "When is high tide?")
    search = page.get_by_role("alertdialog", name="Allow this search?")
    expect(search).to_be_visible()
    assert searx.queries == []
    button(search, "Allow once").click()
    reading = page.get_by_role("alertdialog", name="Allow reading these results?")
    expect(reading).to_be_visible()
    assert pages.requests == []
    button(reading, "Allow once").click()
    expect(last_answer(page).get_by_text("1 page read")).to_be_visible()
    expect(last_answer(page).locator(".prose .citation.verified")).to_be_visible()


def test_a_folder_with_no_model_gives_sources(visit, site, tmp_path):
    (tmp_path / "tide tables.md").write_text("# Tides\n\nHigh tide at Brest is at six.\n")
    page = visit()
    choose(page, "Folder")
    page.get_by_role("textbox", name="Folder").fill(str(tmp_path))
    button(page, "Save and continue").click()
    button(page, "Not now").click()
    button(page, "Go on without a model").click()
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("high tide\n")
    expect(page.get_by_role("list", name="Results")).to_contain_text("tide tables.md")
    assert site.call("session/list")["sessions"] == []


def test_skipping_the_set_up_leaves_a_way_back(visit):
    page = visit()
    button(page, "Skip for now").click()
    expect(page.get_by_role("status")).to_contain_text("No model is set.")
    button(page, "Set up search").click()
    expect(page.get_by_role("heading", name="Where should searches go?")).to_be_focused()


def test_set_up_can_be_reloaded_and_gone_back_through(visit, run, site):
    first, second = run(FakeSearxng()), run(FakeSearxng())
    page = visit()
    choose(page, "SearXNG")
    page.get_by_label("Address").fill(first.url)
    button(page, "Save and continue").click()
    choose(page, "Snippets only")
    page.reload()
    button(page, "Back").click()
    expect(page.get_by_label("Address")).to_have_value(first.url)
    page.get_by_label("Address").fill(second.url)
    button(page, "Save and continue").click()
    expect(page.get_by_role("radio", name="Snippets only")).to_be_checked()
    grant = page.get_by_label("Let models search searxng without asking")
    grant.click()
    expect(grant).to_be_checked()
    button(page, "Continue").click()
    button(page, "Back").click()
    expect(grant).to_be_checked()
    assert [provider["origin"] for provider in site.call("provider/list")["providers"]] == [second.url]
    assert [grant["origin"] for grant in site.call("permission/list")["grants"]] == [second.url]
