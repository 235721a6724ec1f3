from playwright.sync_api import expect

from tests.clients.web.driver import ask, button, choose, composer, send
from tests.support.fake_model import calls, says

LOG = "Starting\nThe ferry leaves at noon.\n<b>Waiting</b>\nDone"
DROP = """(pane, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    pane.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    composer(page).press("Control+v")


def attachments(within):
    return within.get_by_role("list", name="Attachments").get_by_role("listitem")


def test_pasted_text_and_dropped_files_are_shown_kept_sent_and_cited(page, model):
    paste(page, "When?")
    paste(page, LOG)
    files = [["a.py", "x = 1"], ["b.txt", "Spare"], ["c.png", "\0"], ["d.log", "x" * 1_000_001]]
    page.locator(".pane").evaluate(DROP, files)
    expect(page.get_by_role("alert")).to_contain_text("c.png is not text in UTF-8. d.log is over the limit")
    button(page, "Remove b.txt").click()
    page.reload()
    expect(composer(page)).to_have_value("When?")
    expect(attachments(page)).to_contain_text(["Pasted text 4 lines", "a.py 1 line"])

    model.script(says("The ferry leaves at noon."))
    answer = ask(page, "When?")
    assert all(text in str(model.bodies[0]["messages"]) for text in ("<b>Waiting</b>", "x = 1"))
    expect(attachments(page.get_by_role("article", name="You"))).to_contain_text([LOG, "x = 1"])
    expect(attachments(page.locator(".composer"))).to_have_count(0)
    answer.locator(".prose .citation").click()
    expect(answer.locator(".quote[aria-current]")).to_contain_text("The ferry leaves at noon.")
    expect(answer.get_by_role("link")).to_have_count(0)

    choose(page, "Grammar")
    paste(page, LOG)
    expect(composer(page)).to_have_value(LOG)


def test_a_question_about_something_private_shows_the_warning(allowed, page, model, searx):
    line = "total = frobnicate(customer_rows, 'Acme Holdings')"
    page.locator(".pane").evaluate(DROP, [["a.py", line]])
    expect(attachments(page)).to_have_count(1)
    model.script(calls("web_search", query=line))
    send(page, "Why does this fail?")
    question = page.get_by_role("alertdialog")
    expect(question.get_by_role("note")).to_be_visible()
    expect(question.locator(".primary")).to_have_text("Don't allow")
    assert searx.requests == []
