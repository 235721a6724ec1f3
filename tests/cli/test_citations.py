import threading
from contextlib import closing

import pytest

from tests.cli.terminal import CTRL_C, Terminal
from tests.support import cited
from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel, says
from tests.support.vendors import Page


@pytest.fixture
def model(run, home, searx, shared_daemon):
    searx.results = [Page("Ferry", "https://example.org/", "The ferry leaves at noon. Dogs are not allowed.")]
    fake = run(FakeModel())
    home.add(fake.toml(), ALLOW_SEARCH)
    return fake


def test_an_answer_keeps_its_text_and_shows_its_quotes_and_its_flags(run, home, model):
    model.script(says("🌊 Zebras number 99. The ferry leaves at noon [1]."))
    screen = run(closing(Terminal(home, ["ask", "When?"], {})))
    screen.expect("! Not in the sources: 99, in “🌊 Zebras number 99.”\n")
    screen.expect("[1] Ferry https://example.org/\n    ✓ Verified: The ferry leaves at noon.\n")
    assert screen.finish() == 0
    assert "🌊 Zebras number \x1b[4;33m99\x1b[0m. The ferry leaves at noon \x1b]8;" in screen.raw.decode()
    assert "\x1b[1;32m[1]" in screen.raw.decode()


def test_a_pipe_is_told_every_standing_and_every_warning_in_words(home, model):
    home.cli("ask", "--session", "s", "When?")
    cited.put_in_place_of_the_last_answer(home, cited.ANSWER)
    assert home.cli("sessions", "show", "s").stdout.partition(cited.TEXT)[2].splitlines()[2:] == [
        "! Not in the sources: --lunar, 5, in “Add --lunar for 5 seats and 3.5 hours.”",
        "  The closest passage, in [2]: “Run book --seats N, for up to 3.5 hours.”",
        "! A source seems to contradict: “Dogs are welcome.”",
        "  [1] “Dogs are not allowed on the <b>deck</b>.”",
        "",
        f"[1] Ferry {cited.FERRY}",
        "    ✓ Verified: 🌊 The ferry leaves at noon.",
        "      “The ferry leaves at noon.”",
        "    Cited, but the closest passage is in [2]: Bikes cost nothing.",
        f"[2] Fares {cited.FARES}",
        "    Cited: Book with argv[4] as the count.",
        "      “Run book --seats N, for up to 3.5 hours.”",
        "    Found by Sidecar: Bikes cost nothing.",
        "      “Bicycles go free.”",
        "    Cited, but no passage was found: The view is lovely.",
        f"[3] Quay {cited.QUAY}",
        "    Found by Sidecar: You can get coffee nearby.",
        "      “A café stands on the quay.”",
        f"[4] News {cited.NEWS}",
        'via Search (home) for "ferry"',
        "not searched: “dogs”. Permission for a search was refused.",
        f"not read: {cited.FERRY}, {cited.FARES}. Reading is denied.",
        f"not read: {cited.NEWS}. It answered with status 404.",
        "note: Only a part was searched.",
        "fix: Ask again later.",
    ]

    cited.put_in_place_of_the_last_answer(home, cited.TWICE_QUOTED)
    shown = home.cli("sessions", "show", "s").stdout
    assert f"      “The ferry leaves at noon.”\n      “{cited.DOGS.text}”\n" in shown

    cited.put_in_place_of_the_last_answer(home, cited.EARLIER_ANSWER)
    shown = home.cli("sessions", "show", "s", "--quotes").stdout
    assert "! Not in the sources: It has 9 decks.\n" in shown
    assert (
        f"its words: Use times[1] for noon.\n      “The ferry leaves at noon.”\n      {cited.NOON.url}\n"
        in shown
    )


def test_a_stopped_answer_says_that_it_is_unchecked(run, home, model):
    model.script(says("Zebras number 99 [1].", threading.Event()))
    screen = run(closing(Terminal(home, ["ask", "--session", "s", "When?"], {})))
    screen.expect("Zebras")
    screen.press(CTRL_C)
    screen.finish()
    assert "its citations are unchecked" in home.cli("sessions", "show", "s").stdout
