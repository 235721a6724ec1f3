import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import button, picker
from tests.support.vendors import Page


@pytest.fixture
def page(home, searx, visit):
    """Quick search, with no model and no cache, and with the page's clock in the test's hands."""
    home.add("[search]\ncache_seconds = 0\n")
    searx.results = lambda query: [Page(f"All about {query}", "https://example.org/")]
    page = visit()
    button(page, "Quick search").click()
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    return page


def type_slowly(page, text):
    for letter in text:
        page.keyboard.type(letter)
        page.clock.run_for(300)


def expect_results(page, query):
    expect(page.get_by_role("list", name="Results").get_by_role("link")).to_have_text(f"All about {query}")


def test_typing_costs_one_search_for_each_pause(page, searx):
    type_slowly(page, "ti")
    page.clock.run_for(5000)
    type_slowly(page, "de tables")
    page.clock.run_for(300)
    expect_results(page, "tide tables")

    page.keyboard.type(" ")
    page.clock.run_for(5000)
    page.keyboard.press("Enter")
    page.keyboard.type("brest")
    page.keyboard.press("Enter")
    expect_results(page, "tide tables brest")
    assert searx.queries == ["tide tables", "tide tables brest"]


def test_a_newer_search_ends_the_older(page, searx):
    searx.hold(lambda request: request.params["q"] == "slow")
    page.keyboard.type("slow\n")
    searx.wait_arrived()
    page.keyboard.type("er\n")
    searx.wait_hung_up()
    expect_results(page, "slower")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_filter_searches_again(page, searx):
    page.keyboard.type("tides\n")
    expect_results(page, "tides")
    picker(page, "From").select_option("week")
    assert searx.wait_arrived(2).params["time_range"] == "week"


def test_a_failure_is_not_shown_as_nothing_found(page, searx):
    searx.results, searx.json_enabled = [], False
    page.keyboard.type("tides\n")
    expect(page.get_by_role("alert")).to_contain_text("search.formats")
    expect(page.get_by_text("Nothing found")).to_be_hidden()
    searx.json_enabled = True
    button(page, "Try again").click()
    expect(page.get_by_text("Nothing found")).to_be_visible()


def test_an_older_querys_results_are_dimmed_and_its_error_goes(page, searx):
    page.keyboard.type("tides\n")
    expect_results(page, "tides")
    findings = page.locator(".findings")
    expect(findings).to_have_css("opacity", "1")
    page.get_by_role("searchbox").fill("ti")  # Too short to be sent.
    expect(findings).not_to_have_css("opacity", "1")

    searx.json_enabled = False
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    page.keyboard.type("m")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(findings).to_be_hidden()


def test_a_removed_provider_is_no_longer_selected(page, site, tmp_path):
    site.call("provider/save", name="notes", kind="folder", path=str(tmp_path))
    picker(page, "Provider").select_option("notes")
    site.call("provider/remove", name="notes")
    expect(picker(page, "Provider").get_by_role("option")).to_have_text(["Default", "home"])
    page.get_by_role("searchbox").fill("tides")
    page.get_by_role("searchbox").press("Enter")
    expect_results(page, "tides")


def test_a_denied_provider_leads_to_its_permission_and_not_to_a_command(page, site, searx):
    site.call("permission/set", action="web.search", origin=searx.url, state="denied")
    page.keyboard.type("tides\n")
    expect(page.get_by_role("alert")).to_contain_text("denied")
    expect(page.get_by_role("alert")).not_to_contain_text("sidecar permissions")
    button(page, "Show permissions").click()
    expect(page.get_by_role("heading", name="Permissions")).to_be_focused()
    expect(button(page, "Forget home")).to_be_in_viewport()
