import re
import threading

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import ask, button, choose, composer, last_answer, picker, send
from tests.support.fake_model import DIES, FakeModel, calls, says
from tests.support.http_server import LoopbackServer
from tests.support.vendors import FakeSearxng, Page

MARKDOWN = r"""# Plan
Some **bold**, *slanted* and `a_b * c` text, and [a link](https://example.org/a_(b)).

1. First
   - inner
2. Second

| Name | Size |
|---|--:|
| a | 1 |

> Quoted

So \(x^2\) and
$$
\begin{aligned} a &= \frac{1}{2} \end{aligned}
$$

```python
if a < b:
    print("[1] **not bold**")
```
"""


def test_an_answer_streams_and_can_be_stopped(page, model):
    model.script(says("The **first** part", threading.Event(), " and the rest."))
    composer(page).fill("Go on")
    button(page, "Send").dblclick(delay=50)  # Its second click lands on Stop.
    expect(last_answer(page).locator("strong")).to_have_text("first")
    button(page, "Stop").click()
    model.wait_hung_up()
    expect(last_answer(page)).to_contain_text("Stopped before the answer was finished.")
    page.reload()
    expect(last_answer(page)).to_contain_text(re.compile("The first part ?Stopped"))
    expect(button(last_answer(page), "Copy the answer")).to_be_visible()
    expect(ask(page, "Again")).to_contain_text("Hello from the model.")


def test_markdown_is_set_and_can_be_copied(page, context, model):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    model.script(says(*MARKDOWN))
    answer = ask(page, "Plan it")
    expect(answer.get_by_role("heading")).to_have_text("Plan")
    expect(answer.locator("p > :is(strong, em, code)")).to_have_text(["bold", "slanted", "a_b * c"])
    expect(answer.get_by_role("link", name="a link")).to_have_attribute("href", "https://example.org/a_(b)")
    expect(answer.locator("ol > li > ul > li")).to_have_text("inner")
    expect(answer.get_by_role("cell")).to_have_text(["a", "1"])
    expect(answer.get_by_role("blockquote")).to_have_text("Quoted")
    expect(answer.get_by_role("cell").last).to_have_css("text-align", "right")
    expect(answer.get_by_role("heading")).to_have_css("font-size", "22.5px")
    expect(answer.locator("pre .keyword")).to_have_text("if")
    top, bottom = (part.bounding_box() for part in answer.locator("math mfrac > mn").all())
    assert top["y"] < bottom["y"]
    expect(answer.locator("math msup")).to_have_text("x2")
    for label, text in (("code", 'if a < b:\n    print("[1] **not bold**")'), ("answer", MARKDOWN.strip())):
        copy = button(answer, f"Copy the {label}")
        copy.click()
        expect(copy).to_have_attribute("data-said", "Copied")
        assert page.evaluate("navigator.clipboard.readText()") == text


def test_the_users_words_stay_as_typed_but_for_fenced_code(page):
    ask(page, "Why **this**?\n\n````md\n```\ninner\n```\n````\nAnd ``` this?")
    asked = page.get_by_role("article", name="You")
    assert asked.locator("pre").text_content() == "```\ninner\n```"
    expect(asked).to_have_text(re.compile(r"^Why \*\*this\*\*\?.*And ``` this\?$", re.DOTALL))


def test_a_message_that_is_not_accepted_goes_back_into_the_composer(page, home):
    home.add("[search]\nstrateggy = 1\n")
    send(page, "Do not lose this")
    expect(page.locator(".composer").get_by_role("alert").first).to_contain_text("strateggy")
    expect(composer(page)).to_have_value("Do not lose this")


def test_a_claimed_search_is_marked_and_gets_no_tag(page, model):
    model.script(says("I searched the web and found that it is raining."))
    answer = ask(page, "Weather?")
    expect(answer.get_by_role("note")).to_contain_text("no search was run")
    expect(answer).to_contain_text("nothing was searched")
    expect(answer).not_to_contain_text("via Search")


def test_the_receipt_shows_each_providers_outcome_and_time(home, run, allowed, searx, visit):
    spare = run(FakeSearxng())
    home.add(spare.toml("spare"), '[search]\ndefault = "home"\nstrategy = "fallback"\nhedge_after = 10.0')
    searx.json_enabled = False
    page = visit()
    choose(page, "Search")
    answer = ask(page, "Tides?")
    answer.get_by_text("via Search (spare)").click()
    outcomes = answer.get_by_role("list", name="Providers").get_by_role("listitem")
    expect(outcomes).to_have_text(
        [re.compile(r"home.*Failed.*\d m?s.*JSON"), re.compile(rf"spare.*Answered.*{spare.url}.*\d m?s")]
    )


@pytest.mark.usefixtures("allowed")
def test_nothing_found_and_a_failure_do_not_look_alike(page, searx, model):
    choose(page, "Search")
    searx.results = []
    answer = ask(page, "First")
    expect(answer.locator(".notice.info")).to_contain_text(re.compile("found nothing.*“First”.*Try"))
    searx.json_enabled = False
    answer = ask(page, "Second")
    expect(answer.locator(".notice.error")).to_contain_text("search.formats")
    expect(answer).not_to_contain_text("via Search")

    choose(page, "Chat")
    model.script(says("Half an ans", DIES))
    expect(ask(page, "Third").locator(".notice.error")).to_contain_text(model.url)


def test_a_refused_search_is_not_sent(page, searx):
    choose(page, "Search")
    send(page, "Something private")
    button(page, "Don't allow").click()
    refusal = last_answer(page).locator(".notice.warning")
    expect(refusal).to_contain_text(re.compile("was refused.*Retry to be asked again"))
    expect(last_answer(page)).not_to_contain_text("via Search")
    button(page, "Retry").click()
    button(page, "Never allow").click()
    expect(refusal).to_be_visible()
    refusal = ask(page, "Something else").locator(".notice.warning")
    expect(refusal).to_contain_text("denied earlier")
    expect(refusal).not_to_contain_text("sidecar")
    button(refusal, "Show permissions").click()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    assert searx.requests == []


def test_a_question_goes_when_it_is_withdrawn(page, site, searx):
    choose(page, "Search")
    question = page.get_by_role("alertdialog")
    send(page, "First")
    expect(question).to_be_visible()
    button(page, "Stop").click()
    expect(question).to_be_hidden()
    expect(last_answer(page)).to_contain_text("Stopped")

    send(page, "Second")
    expect(question).to_be_visible()
    site.call("permission/set", action="web.search", origin=searx.url, state="denied")
    expect(question).to_be_hidden()
    expect(button(page, "Send")).to_be_visible()
    assert searx.requests == []


def test_a_question_waits_in_its_own_chat(page):
    choose(page, "Search")
    send(page, "Tides")
    expect(page.get_by_role("alertdialog")).to_be_visible()
    button(page, "New chat").click()
    expect(page.get_by_role("alertdialog")).to_be_hidden()
    button(page, "Tides Asking").click()
    button(page, "Allow once").click()
    expect(last_answer(page)).to_contain_text("via Search (home)")


def test_html_from_anywhere_shows_as_text_and_loads_nothing(run, searx, model, browser, site):
    outside = run(LoopbackServer())
    html = f'<img src="{outside.url}/a" onerror="document.title=1"><script>document.title=2</script>'
    searx.results = [Page(f"Title {html}", "https://example.org/", f"Snippet {html}")]
    markdown = f"![picture]({outside.url}/b) [click](javascript:document.title=3)"
    model.script(calls("web_search", query=html), says(f"Answer {html} {markdown}"))

    # With the page's policy lifted, so that it is the page's own code that is tested.
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(site.start())
        send(page, html)
        expect(page.get_by_role("alertdialog")).to_contain_text(html)
        button(page, "Allow once").click()
        answer = last_answer(page)
        for part in ("Title", "Snippet", "Answer"):
            expect(answer).to_contain_text(f"{part} {html}")
        expect(page.get_by_role("article", name="You")).to_have_text(html)
        expect(answer.get_by_role("link", name="picture")).to_be_visible()
        foreign = page.locator("body :is(img, script, iframe, [onerror], [href^=javascript])")
        assert foreign.count() == 0

        button(page, "Quick search").click()
        page.get_by_role("searchbox").fill("anything")
        expect(page.get_by_role("list", name="Results")).to_contain_text(f"Snippet {html}")
        assert (foreign.count(), page.title()) == (0, "Quick search – Sidecar")
    assert outside.connections_opened == 0


def test_a_long_history_is_read_a_page_at_a_time_and_exported_whole(page, site):
    send(page, "Message 0")
    expect(last_answer(page)).to_contain_text("Hello")
    (chat,) = site.call("session/list")["sessions"]
    sent = 1
    while "next" not in site.call("session/history", sessionId=chat["sessionId"]):
        site.call("chat/send", sessionId=chat["sessionId"], text=f"Message {sent}")
        sent += 1
    page.reload()
    expect(last_answer(page)).to_be_in_viewport()
    with page.expect_download() as download:
        button(page, "Export this chat as Markdown").click()
    blocks = download.value.path().read_text().split("\n\n")
    assert [block for block in blocks if "Message" in block] == [
        "# Message 0",
        *(f"Message {n}" for n in range(sent)),
    ]
    assert blocks.count("## You") == sent
    button(page, "Show earlier messages").click()
    expect(page.get_by_role("article", name="You")).to_have_text([f"Message {n}" for n in range(sent)])
    expect(page.locator("article:focus")).to_be_in_viewport()
    expect(page.get_by_role("heading", level=1)).to_have_text("Message 0")
    expect(composer(page)).to_be_in_viewport()


def test_a_broken_answer_keeps_its_text_and_is_retried_in_its_place(page, model):
    gate = threading.Event()
    model.script(says("**Half** an ans", DIES))
    model.script(
        says("<think>Counting waves", gate, "</think>It goes on and on and on", finish_reason="length")
    )
    answer = ask(page, "Tides?")
    expect(answer.locator(".prose strong")).to_have_text("Half")
    expect(answer.get_by_role("note")).to_contain_text(re.compile(r"^\s*The model failed"))
    button(page, "Retry").click()
    expect(answer).to_contain_text("Counting waves")
    gate.set()
    expect(answer.get_by_role("note")).to_contain_text("cut short")
    expect(answer.get_by_role("note")).to_contain_text("a larger context window or longest answer")
    expect(page.locator(".asked, .prose")).to_have_text(["Tides?", "It goes on and on and on"])
    answer.get_by_text("The model's thinking").click()
    expect(answer.get_by_text("Counting waves")).to_be_visible()


def test_a_chat_picks_its_model_and_the_default_is_removed(run, home, model, visit):
    big = run(FakeModel())
    home.add(big.toml().replace("[model]", "[models.big]"))
    page = visit()
    picker(page, "Model").select_option("big")
    expect(ask(page, "Hi")).to_contain_text(f"Model: {big.name} at {big.url}")
    button(page, "Settings").click()
    default = page.get_by_role("listitem", name="default")
    button(default, "Remove").click()
    button(default, f"Remove {model.name}").click()
    expect(default).to_be_hidden()
    assert "[model]" not in home.config.read_text()


def test_an_answer_from_another_tab_is_shown_as_running_and_can_be_stopped(page, context, model):
    ask(page, "Hi")
    other = context.new_page()
    other.goto(page.url)
    expect(last_answer(other)).to_be_visible()
    model.script(says("So far", threading.Event()))
    send(page, "Go on")
    expect(other.get_by_text("Answering in another window")).to_be_visible()
    button(other, "Stop").click()
    expect(last_answer(page)).to_contain_text("Stopped before the answer was finished.")
    expect(button(other, "Send")).to_be_visible()
    expect(other.get_by_role("alert")).to_have_count(0)


def test_a_long_answer_streams_as_it_will_look_and_stays_put_when_it_ends(page, model):
    text = "".join(f"## Part {n}\n\n1. a\n\n2. **b**\n\n```\nx\n\ny\n```\n🌊 {n}\n\n" for n in range(20))
    gates = [threading.Event() for _ in range(3)]
    inside_a_fence, inside_a_list = text.index("y\n```\n🌊 5"), text.index("2. **b**", 600) + 1
    pieces = text[:inside_a_fence], text[inside_a_fence:inside_a_list], text[inside_a_list:] + "The end."
    model.script(says(*(each for pair in zip(pieces, gates, strict=True) for each in pair)))
    send(page, "Go on")
    prose = last_answer(page).locator(".prose")
    for gate, seen in zip(gates[:2], ("Part 5", "🌊 10"), strict=True):
        expect(prose).to_contain_text(seen)
        gate.set()
    end = prose.locator("p:not(.unparsed)", has_text="The end.")
    expect(end).to_be_in_viewport()
    streamed, place = prose.inner_text(), end.bounding_box()
    gates[2].set()
    expect(button(page, "Retry")).to_be_visible()
    assert (prose.inner_text(), end.bounding_box()) == (streamed, place)
    expect(prose.locator("ol")).to_have_count(20)


def test_a_page_that_the_sandbox_blocked_is_told_outside_the_receipt(page, model, run):
    private = run(LoopbackServer())
    model.script(calls("fetch_url", url=private.url), says("It is probably fine."))
    missed = ask(page, "Read it").get_by_role("list", name="Not searched or not read")
    expect(missed).to_be_visible()
    expect(missed).to_contain_text(re.compile(f"{private.url}.*sandbox is on"))
