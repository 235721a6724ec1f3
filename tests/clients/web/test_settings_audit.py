"""Settings with everything open, in both themes and at both widths."""

from itertools import product

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import NARROW, WIDE, button, choose
from tests.clients.web.test_accessibility import AXE, FIND_OVERFLOW, FIND_VIOLATIONS
from tests.support.daemon import FILE_KEYS
from tests.support.vendors import FakeBrave, FakeSearxng

# A tick box or a select is pressed through the label around it.
FIND_SMALL_CONTROLS = """() =>
    [...document.querySelectorAll(".screen :is(button, input, select, summary, .help a)")]
    .filter((control) => control.checkVisibility())
    .map((control) => control.closest("label") ?? control)
    .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 32)
    .map((target) => target.outerHTML)"""

pytestmark = pytest.mark.skipif(
    not AXE.exists(), reason="axe-core is not installed: run `npm ci` in clients/"
)


def audit(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    for size, scheme in product((NARROW, WIDE), ("dark", "light")):
        # Tall, since axe-core cannot judge the contrast of what is scrolled out of sight.
        page.set_viewport_size(
            size | {"height": page.locator(".column").evaluate("(e) => e.offsetHeight") * 2}
        )
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        assert page.evaluate(FIND_VIOLATIONS) == []
        assert page.evaluate(FIND_OVERFLOW) == []
        assert size is WIDE or page.evaluate(FIND_SMALL_CONTROLS) == []


def test_set_up_and_quick_search(visit, run):
    page = visit()
    choose(page, "SearXNG")
    page.get_by_text("More options").click()
    button(page, "Test connection").click()
    audit(page)
    page.get_by_label("Address").fill(run(FakeSearxng()).url)
    button(page, "Save and continue").click()
    page.get_by_role("radio", name="Ask first").wait_for()
    audit(page)
    button(page, "Continue").click()
    button(page, "Not now").click()
    page.get_by_text("More options").click()
    audit(page)
    button(page, "Go on without a model").click()
    page.get_by_role("searchbox").fill("tides")
    page.get_by_role("list", name="Results").wait_for()
    audit(page)


def test_settings(home, run, model, site, visit):
    home.add(FILE_KEYS, run(FakeBrave()).toml("brave"), '[search]\nstrategy = "fallback"\n')
    page = visit()
    site.call("permission/set", action="net.fetch", origin="https://ads.example.org", state="denied")
    button(page, "Settings").click()
    button(page, "Change provider or key").first.click()
    choose(page, "Tavily")
    button(page, "Remove").first.click()
    button(page, "Test model").click()
    button(page, "Add a model").click()
    page.get_by_label("Endpoint address").fill(model.base_url)
    button(page.get_by_role("form", name="Model", exact=True), "Test connection").click()
    expect(page.get_by_text("It works.")).to_have_count(2)
    page.get_by_role("textbox", name="Site").fill("https://docs.example.org/private/page")
    page.get_by_label("New token for").fill("open-webui")
    button(page, "Create a token").click()
    button(page, "Copy the token").wait_for()
    audit(page)
