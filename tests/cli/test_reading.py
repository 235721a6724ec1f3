from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel, says
from tests.support.readable import FACT, ReadableSite


def test_ask_shows_the_question_the_progress_and_each_page(terminal, home, run, searx):
    pages, model = run(ReadableSite()), run(FakeModel())
    searx.results = pages.results
    home.add(model.toml(), "[defaults]\nsandbox = false", ALLOW_SEARCH)
    model.script(says(FACT))
    pages.hold()
    screen = terminal("ask", "--read", "When is high tide?")
    screen.expect(f"{pages.url}/gone")
    screen.choose("Yes, this once")
    screen.expect("Opening")
    pages.release()
    assert screen.finish() == 0
    assert f"read {pages.url}/tides" in screen.text and "status 404" in screen.text
    assert FACT in model.bodies[0]["messages"][-1]["content"]
