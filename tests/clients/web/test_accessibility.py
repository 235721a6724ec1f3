"""The keyboard, what a screen reader is given, and the width of a side panel."""

import itertools
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import NARROW, WIDE, ask, button, choose, composer, last_answer, picker, send
from tests.support import cited
from tests.support.fake_model import says
from tests.support.vendors import FakeSearxng, Page

AXE = Path(__file__).parents[3] / "clients/node_modules/axe-core/axe.min.js"
FIND_VIOLATIONS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations.flatMap(({ nodes }) => nodes.map((node) => `${node.html}: ${node.failureSummary}`));
}"""
FIND_OVERFLOW = """() => [...document.querySelectorAll("html, .log, .scroll, .composer, .box, .title-bar")]
    .filter((element) => element.scrollWidth > element.clientWidth).map((element) => element.className)"""
FIND_SMALL_CONTROLS = """() =>
    [...document.querySelectorAll("button:not(.citation, .skip), select, summary, .modes input")]
    .filter((each) => each.checkVisibility() && Math.min(each.offsetWidth, each.offsetHeight) < 32)
    .map((each) => each.outerHTML)"""
RICH = f"""
### Code
```python
def tide(n=1): return "{"long " * 30}"  # Why
```
|a|b|
|-|-|
|c|d|

$${"x^2 + " * 30}1$$
"""


@pytest.fixture
def audit():
    """Checks what is on the screen with axe-core: wide and narrow, in the light theme and the dark."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `npm ci` in clients/")

    def audit(page, sizes=(NARROW, WIDE)):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text(encoding="utf-8"))
        for size, scheme in itertools.product(sizes, ("dark", "light")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            assert page.evaluate(FIND_VIOLATIONS) == []
            assert page.evaluate(FIND_OVERFLOW) == []

    return audit


def test_every_standing_of_a_citation_can_be_read(page, home, audit):
    ask(page, "Ferry?")
    cited.put_in_place_of_the_last_answer(home, cited.ANSWER)
    page.reload()
    page.locator(".prose .citation").first.click()
    page.mouse.move(0, 0)
    audit(page)


def tab_to(page, target, key="Tab"):
    target.wait_for()
    for _ in range(40):
        page.keyboard.press(key)
        if target.evaluate("(element) => element === document.activeElement"):
            return
    pytest.fail(f"The keyboard cannot reach {target}.")


def test_set_up_passes_the_audit(audit, visit):
    page = visit()
    choose(page, "SearXNG")
    page.get_by_text("More options").click()
    page.get_by_label("Address").fill("http://searx.example.org")
    button(page, "Save and continue").click()
    expect(page.get_by_role("alert")).to_be_in_viewport()
    audit(page)
    page.get_by_label("Address").fill("https://searx.example.org")
    button(page, "Save and continue").click()
    page.get_by_role("radio", name="Ask first").wait_for()
    audit(page)
    button(page, "Continue").click()
    button(page, "Not now").wait_for()
    audit(page)
    button(page, "Not now").click()
    page.get_by_label("Endpoint address").wait_for()
    audit(page)


def test_chats_pass_the_audit(audit, page, searx, model):
    audit(page)
    long_word = "Donaudampfschifffahrt" * 8
    searx.results = [Page(long_word, f"https://example.org/{long_word}", "High tide at Brest is at 06:12.")]
    model.script(says(f"# Tides\nHigh tide at Brest is at 06:12. Calais has 19:45.\n{RICH}"))
    choose(page, "Search")
    page.locator("input[type=file]").set_input_files({"name": long_word, "mimeType": "", "buffer": b"Brest"})
    page.get_by_role("list", name="Attachments").get_by_text(long_word).click()
    audit(page)
    send(page, long_word)
    page.get_by_role("alertdialog").wait_for()
    audit(page)
    button(page, "Allow once").click()
    page.get_by_text("via Search (home)").click()
    button(page, "Rename this chat").click()
    audit(page)
    page.set_viewport_size(NARROW)
    assert page.evaluate(FIND_SMALL_CONTROLS) == []
    page.set_viewport_size(WIDE)
    button(page, "Open a second chat beside this one").click()
    expect(picker(page, "Search").last).to_be_enabled()
    audit(page)


def test_search_and_settings_pass_the_audit(audit, home, run, allowed, visit):
    home.add(run(FakeSearxng()).toml("spare"), '[search]\nstrategy = "rrf"\n')
    page = visit()
    button(page, "Quick search").click()
    page.get_by_role("searchbox").fill("tides")
    page.get_by_role("list", name="Results").wait_for()
    audit(page)
    button(page, "Settings").click()
    button(page, "Change provider or key").first.click()
    button(page, "Change model").click()
    audit(page)


def test_an_open_file_and_the_phones_menu_pass_the_audit(audit, home, visit):
    (home.path / "notes").mkdir()
    (home.path / "notes" / "sea.md").write_text(f"# Tides\nHigh tide is at six.{RICH}")
    home.configure(f'[providers.notes]\nkind = "folder"\npath = "{home.path / "notes"}"\n')
    page = visit()
    choose(page, "Search")
    ask(page, "high tide").locator(".result .link").click()
    expect(page.get_by_role("dialog")).to_contain_text("High tide is at six.")
    audit(page)
    button(page, "Close the file").click()
    page.set_viewport_size(NARROW)
    button(page, "Chats and settings").click()
    audit(page, [NARROW])
    assert page.evaluate(FIND_SMALL_CONTROLS) == []


def test_the_keyboard_is_enough(page, searx):
    keys = page.keyboard
    tab_to(page, page.get_by_role("radio", name="Chat"), "Shift+Tab")
    keys.press("ArrowRight")
    expect(page.get_by_text("Search mode:")).to_be_visible()
    tab_to(page, page.get_by_role("switch", name="Sandbox"))
    keys.press("Space")
    expect(page.get_by_role("switch", name="Sandbox")).not_to_be_checked()
    tab_to(page, composer(page), "Shift+Tab")
    keys.type("Tides")
    keys.press("Shift+Enter")
    expect(composer(page)).to_have_value("Tides\n")
    keys.press("Enter")

    question = page.get_by_role("alertdialog")
    expect(question).to_be_focused()
    keys.press("Enter")  # A stray key gives no consent.
    keys.press("Escape")
    expect(last_answer(page).get_by_role("note")).to_be_visible()
    assert searx.requests == []

    keys.type("Tides again\n")
    tab_to(page, button(question, "Allow once"))
    keys.press("Enter")
    expect(composer(page)).to_be_focused()
    expect(page.locator(".unseen[aria-live]")).to_contain_text("Snippet 1")
    tab_to(page, page.get_by_role("button", name="Source 1: Title 1"), "Shift+Tab")
    keys.press("Enter")
    keys.press("Tab")
    expect(page.get_by_role("link", name="Show on the page")).to_be_focused()
    tab_to(page, button(page, "Skip the list of chats"), "Shift+Tab")
    keys.press("Enter")
    expect(composer(page)).to_be_focused()


def test_in_a_side_panel_the_list_and_the_chat_take_turns(page):
    page.set_viewport_size(NARROW)
    ask(page, "First")
    button(page, "Start a new chat").click()
    expect(page.get_by_role("navigation")).to_be_hidden()
    button(page, "Chats and settings").click()
    expect(button(page, "Close the menu")).to_be_focused()
    page.keyboard.press("Escape")
    expect(composer(page)).to_be_focused()
    button(page, "Chats and settings").click()
    button(page, "First").click()
    expect(page.get_by_role("article", name="You")).to_have_text("First")
    expect(button(page, "Send")).to_be_in_viewport(ratio=1)
