import threading
from contextlib import closing

import pytest

from tests.cli.terminal import CTRL_C, Terminal
from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel, says
from tests.support.vendors import Page

QUOTE_URL = "https://example.org/#:~:text=The%20ferry%20leaves%20at%20noon"


@pytest.fixture
def model(run, home, searx, shared_daemon):
    searx.results = [Page("Ferry", "https://example.org/", "The ferry leaves at noon. Dogs are not allowed.")]
    fake = run(FakeModel())
    home.add(fake.toml(), ALLOW_SEARCH)
    return fake


def test_an_answer_shows_its_quotes_and_its_doubts(run, home, model):
    model.script(says("🌊 Zebras number 99. The ferry leaves at noon. Dogs are allowed."))
    screen = run(closing(Terminal(home, ["ask", "--session", "s", "When?"], {})))
    screen.expect("[1] Ferry https://example.org/\n    “The ferry leaves at noon.”\n")
    screen.expect("not found in the sources: 🌊 Zebras number 99.\n")
    screen.expect("a source seems to say otherwise: Dogs are allowed.\n    [1] “Dogs are not allowed.”\n")
    assert screen.finish() == 0
    assert "\x1b[33m🌊 Zebras number 99.\x1b[0m" in screen.raw.decode()
    assert f";{QUOTE_URL}\x1b\\\x1b[34m[1]" in screen.raw.decode()

    shown = home.cli("sessions", "show", "s", "--quotes").stdout
    assert (
        f"supported: The ferry leaves at noon [1].\n    [1] “The ferry leaves at noon.”\n    {QUOTE_URL}\n"
        in shown
    )


def test_a_stopped_answer_says_that_it_is_unchecked(run, home, model):
    model.script(says("Zebras number 99 [1].", threading.Event()))
    screen = run(closing(Terminal(home, ["ask", "--session", "s", "When?"], {})))
    screen.expect("Zebras")
    screen.press(CTRL_C)
    screen.finish()
    assert "its citations are unchecked" in home.cli("sessions", "show", "s").stdout
