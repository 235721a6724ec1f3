import json
import shlex

import pytest

from sidecar.cli.search import engine_named
from sidecar.client import connect
from sidecar.protocol.search import Draft
from tests.support.daemon import FILE_KEYS
from tests.support.http_server import html_reply
from tests.support.vendors import FakeBrave, FakeSearxng, Page, pages

pytestmark = pytest.mark.usefixtures("shared_daemon")

HOSTILE = Page(
    "[bold red]Free[/] \x1b[2J\x1b]0;owned\x07:smile:\u202e 日本語",
    "https://example.org/[link]",
    "One\r\nline \x9b31m" + "word " * 40,
)


def test_results_go_to_stdout_and_who_answered_to_stderr(cli, searx):
    searx.results = pages(2)
    done = cli("search", "two", "words")
    assert searx.queries == ["two words"]
    assert done.stdout == (
        " 1. Title 1\n    https://example.org/1\n    Snippet 1.\n\n"
        " 2. Title 2\n    https://example.org/2\n    Snippet 2.\n\n"
    )
    assert done.stderr.startswith("home: answered in ")


def test_json_is_the_result_or_the_error_and_nothing_else(cli, searx):
    found = cli("search", "x", "--json", "--count", 1)
    assert [result["url"] for result in json.loads(found.stdout)["results"]] == ["https://example.org/1"]
    searx.json_enabled = False
    failed = cli("search", "x", "--json", status=1)
    assert json.loads(failed.stdout)["error"]["data"]["reason"] == "json_disabled"
    assert found.stderr == failed.stderr == ""


def test_nothing_found_is_a_success(cli, searx):
    searx.results = []
    assert cli("search", "x").stdout == "The search ran and found nothing.\n"


def test_a_strategy_shows_who_answered_and_who_did_not(cli, home, run, searx):
    other, broken = run(FakeSearxng(pages(1, "other.org"))), run(FakeSearxng())
    broken.json_enabled = False
    home.add(other.toml("other"), broken.toml("broken"), run(FakeBrave()).toml("brave"), FILE_KEYS)
    done = cli("search", "x", "--strategy", "rrf")
    assert "Title 1  other\n" in done.stdout
    for words in ("home: answered", "other: answered", "broken failed", "search.formats", "login brave"):
        assert words in done.stderr
    assert "other: not needed" in cli("search", "x", "--strategy", "fallback").stderr


def test_when_all_fail_each_cause_is_listed(cli, home, run, searx):
    other = run(FakeSearxng())
    home.add(other.toml("other"))
    searx.json_enabled = False
    other.script(html_reply("Bad gateway", 502))
    done = cli("search", "x", "--strategy", "race", status=1)
    assert done.stdout == ""
    for words in ("home failed", "search.formats", "other failed", "502", "No provider answered."):
        assert words in done.stderr


def test_a_provider_that_the_deadline_cut_off_is_not_called_needless(cli, home, run, searx):
    home.add(run(FakeSearxng()).toml("other"), "[search]\ndeadline = 0.2\nhedge_after = 60")
    searx.hold()
    assert "other: not reached" in cli("search", "x", "--strategy", "fallback", status=1).stderr


def test_a_filter_that_a_provider_lacks_is_named(cli, home, searx):
    home.add('[defaults]\nfilters = { region = "de" }')
    assert "ignoring the filters region" in cli("search", "x").stderr


def test_a_folder_with_no_document_is_not_nothing_found(cli, home):
    (home.path / "manual.pdf").write_bytes(b"%PDF")
    assert ".md, " in cli("search", "x", "--engine", ".", status=1).stderr


def test_an_engine_serves_one_search_and_saves_nothing(cli, home, run):
    engine = run(FakeSearxng())
    (home.path / "notes").mkdir()
    (home.path / "notes/tea.md").write_text("# Tea\n\nSteep it for three minutes.\n")
    assert "Title 1" in cli("search", "x", "--engine", f"{engine.url}/search?q=old").stdout
    assert f"{home.path.as_uri()}/notes/tea.md#tea" in cli("search", "steep", "--engine", "notes").stdout
    assert not home.config.exists()


def test_an_engine_can_be_a_saved_provider(cli, home, run, searx):
    other = run(FakeSearxng())
    home.add(other.toml("other"))
    cli("search", "x", "--engine", "other")
    assert (searx.queries, other.queries) == ([], ["x"])


async def test_duckduckgo_names_the_scraper(daemon):
    """No search is run, since this engine's address cannot be a fake's."""
    async with connect(daemon.socket) as client:
        assert await engine_named("DuckDuckGo", client) == (None, Draft(kind="scrape", vendor="duckduckgo"))


@pytest.mark.parametrize("engine", ["", "~no-such-user/notes", "n" * 300], ids=["empty", "tilde", "long"])
def test_an_unknown_engine_is_bad_usage_and_not_the_default(cli, searx, engine):
    assert "is not a saved provider or a folder" in cli("search", "x", "--engine", engine, status=2).stderr
    assert searx.queries == []


def test_with_no_engine_it_names_the_file_and_commands_that_work(cli, home, run):
    lines = cli("search", "it's", status=1).stderr.splitlines()
    assert str(home.config) in lines[1]
    assert shlex.split(lines[-1]) == ["sidecar", "search", "it's", "--engine", "duckduckgo"]
    cli(*shlex.split(lines[2].replace("https://searx.example.org", run(FakeSearxng()).url))[1:])
    assert "Title 1" in cli("search", "x").stdout


def test_with_no_engine_a_terminal_is_offered_set_up_and_then_its_results(terminal, run):
    engine = run(FakeSearxng())
    screen = terminal("search", "tea")
    screen.answer("Set one up now?")
    screen.choose("SearXNG")
    screen.answer("Address", engine.url)
    screen.answer("without asking you first?")
    screen.expect("1. Title 1")
    assert screen.finish() == 0
    assert engine.queries[-1] == "tea"


def test_a_strangers_text_cannot_drive_the_terminal(terminal, searx):
    searx.results = [HOSTILE]
    screen = terminal("search", "x")
    assert screen.finish() == 0
    assert (
        "1. [bold red]Free[/] :smile: 日本語\n    https://example.org/[link]\n    One line word"
        in screen.text
    )
    assert screen.text.replace("\n", "").isprintable()
    assert b";https://example.org/[link]\x1b\\" in screen.raw
    assert all(len(line) <= 80 and not line.endswith(" ") for line in screen.text.splitlines())
