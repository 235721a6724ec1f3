import threading

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from sidecar.server.http.footer import footer
from tests.clients.web.driver import ask, button, choose, last_answer, picker, send
from tests.support import cited
from tests.support.fake_model import calls, says
from tests.support.http_server import LoopbackServer, Reply
from tests.support.vendors import Page

HIGH, DOGS = "High tide at Brest is at 06:12 today.", "Dogs are not allowed on the <b>quay</b>."


@pytest.fixture
def page(allowed, page, searx):
    searx.results = [Page("Tides", "https://example.org/", f"{HIGH} The ferry leaves at noon. {DOGS}")]
    choose(page, "Search")
    return page


def reopened(page, home, answer):
    ask(page, "Ferry?")
    cited.put_in_place_of_the_last_answer(home, answer)
    page.reload()
    expect(page.locator(".prose .citation").first).to_be_visible()
    return last_answer(page)


def copy_of(page, answer):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(answer, "Copy the answer").click()
    expect(button(answer, "Copy the answer")).to_have_attribute("data-said", "Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_each_standing_is_named_and_leads_to_its_own_passage(page, home):
    answer = reopened(page, home, cited.ANSWER)
    marks = answer.locator(".prose .citation")
    expected = [
        ("Source 1: Ferry (Verified)", "The ferry leaves at noon."),
        ("Source 2: Fares (Cited)", "Run book --seats N, for up to 3.5 hours."),
        ("Source 3: Quay (Found by Sidecar)", cited.CAFE.text),
        ("Source 1: Ferry (Cited, but the closest passage is in [2])", cited.BIKES.text),
        ("Source 2: Fares (Found by Sidecar)", cited.BIKES.text),
        ("Source 2: Fares (Cited, but no passage was found)", None),
        ("Source 2: Fares (Cited)", "Run book --seats N, for up to 3.5 hours."),
        ("Source 1: Ferry (Seems to contradict)", cited.DOGS.text),
    ]
    expect(marks).to_have_count(len(expected))
    for mark, (name, passage) in zip(marks.all(), expected, strict=True):
        expect(mark).to_have_accessible_name(name)
        mark.click()
        expect(answer.locator(".quote[aria-current]")).to_be_focused()
        expect(answer.locator(".quote[aria-current] blockquote")).to_have_text([passage] if passage else [])
        page.keyboard.press("Escape")
        expect(mark).to_be_focused()

    expect(answer.locator(".prose mark.unsupported")).to_have_text(["--lunar", "5"])
    expect(answer.locator(".prose mark.contradicted")).to_have_text(["Dogs are welcome"])
    expect(answer.locator(".legend")).to_contain_text(["Verified", "found by Sidecar", "No passage"])
    expect(answer.locator(".flag")).to_contain_text(["Not in the sources: --lunar, 5.", cited.DOGS.text])
    expect(answer).to_contain_text(cited.WARNING.message)
    expect(answer.get_by_role("list", name="Not searched or not read").get_by_role("listitem")).to_have_text(
        [
            "Not searched: “dogs”. Permission for a search was refused.",
            f"Not read: {cited.NEWS}. It answered with status 404.",
            f"Not read: {cited.FERRY}, {cited.FARES}. Reading is denied.",
        ]
    )

    answer.get_by_text("Receipt", exact=True).click()
    expect(answer.locator(".call")).to_contain_text(
        ["Answered", "Not allowed", "It answered with status 404."]
    )

    # The page and the daemon each word this, and have to agree. The page leaves out a source that is unused.
    copied, ending = copy_of(page, answer), footer(cited.ANSWER).partition("\n- [4]")[0]
    assert MarkdownIt().render(copied.partition("> ⚠")[0]) == MarkdownIt().render(cited.TEXT + ending)
    assert "> ⚠ Not in the sources: --lunar, 5, in" in copied


def test_a_verdict_shows_every_passage_that_it_rests_on(page, home):
    answer = reopened(page, home, cited.TWICE_QUOTED)
    answer.locator(".prose .citation").first.click()
    passages = answer.locator(".quote[aria-current] blockquote")
    expect(passages).to_have_text(["The ferry leaves at noon.", cited.DOGS.text])


def test_an_answer_of_an_earlier_release_keeps_its_marks(page, home):
    answer = reopened(page, home, cited.EARLIER_ANSWER)
    expect(answer.locator(".prose")).to_have_text("Use times[1] for noon 1. It has 9 decks.")
    expect(answer.locator(".prose .citation")).to_have_accessible_name(
        "Source 1: Ferry (Matched by its words)"
    )
    expect(answer.locator(".prose mark")).to_have_text("It has 9 decks.")


def test_missing_words_are_marked_where_they_stand_and_are_announced(page, model):
    model.script(says("🌊 Low tide at **Calais** is in 19 hours.\n\n```\ntide --lunar\n```"))
    answer = ask(page, "Tides?")
    expect(answer.locator('.prose mark[title="Not in the sources"]')).to_have_text(["19", "--lunar"])
    expect(page.locator(".unseen[aria-live]")).to_contain_text("Not in the sources: 19, in")


def test_show_on_the_page_lands_on_the_quote(page, context, home, run, model):
    filler = "".join(f"<p>Berth {n} is dredged in spring, as the chart shows.</p>" for n in range(60))
    fact = "<p>Pass <code>--wait</code> to hold the <a href='/gate'>lock gate</a> for a late boat.</p>"
    site = run(LoopbackServer())
    body = f"<title>Locks</title><main><h2 id='locks'>Locks</h2>{filler}{fact}{filler}</main>"
    site.respond = lambda _: Reply(200, body.encode(), {"content-type": "text/html"})
    home.add("[defaults]\nsandbox = false")
    choose(page, "Chat")
    model.script(
        calls("fetch_url", url=site.url), says("A late boat can hold the lock gate with `--wait` [1].")
    )
    send(page, "How do I hold the gate?")
    button(page, "Allow once").click()
    last_answer(page).locator(".prose .citation.cited").click()
    with context.expect_page() as opened:
        page.get_by_role("link", name="Show on the page").click()
    assert "#locks:~:text=" in page.get_by_role("link", name="Show on the page").get_attribute("href")
    expect(opened.value.get_by_text("for a late boat")).to_be_in_viewport()


def test_a_stopped_answer_says_that_it_is_unchecked(page, model):
    model.script(says("Low tide is at 19:45 [1]. And", threading.Event()))
    send(page, "Tides?")
    expect(last_answer(page)).to_contain_text("And")
    button(page, "Stop").click()
    for _ in range(2):
        expect(last_answer(page)).to_contain_text("its citations are unchecked.")
        expect(last_answer(page).get_by_role("button", name="Source 1: Tides")).to_be_visible()
        page.reload()


def test_a_copy_lists_only_real_marks_outside_any_fence_and_reading_is_a_button_away(page, model, searx):
    searx.results.append(Page("Zebras", "https://example.org/zebras", "Stripes confuse flies."))
    text = f"{HIGH[:-1]} [1].\n\n```c\nputs(argv[2]);"
    model.script(says(text))
    answer = ask(page, "Tides?")
    copied = copy_of(page, answer)
    assert copied.startswith(f"{text}\n```\n\nSources:\n\n- [1] [Tides](<https://example.org/>)\n")
    assert "Zebras" not in copied
    button(answer, "Read pages in this chat").click()
    expect(picker(page, "Read")).to_have_value("on")


def test_a_corrected_text_is_not_read_as_markdown(page, model):
    choose(page, "Grammar")
    model.script(says("It is 2*3*4.\n# So"))
    assert ask(page, "it are 2*3*4").locator(".prose").inner_text() == "It is 2*3*4.\n# So"
