import ssl
import tomllib

import pytest
import trustme

from tests.cli.terminal import CTRL_C, CTRL_D
from tests.support.daemon import FILE_KEYS
from tests.support.fake_model import FakeModel, says
from tests.support.readable import FACT, ReadableSite
from tests.support.vendors import KEY, FakeBrave, FakeDuckDuckGo, FakeSearxng

pytestmark = pytest.mark.usefixtures("shared_daemon")

GRANT = "without asking you first?"
READ = "Read the top results after a search?"
LOGIN, LOGIN_HEADER = "ann:hunter2", "Basic YW5uOmh1bnRlcjI="


def saved(home):
    return tomllib.loads(home.config.read_text())


def end(screen, *, searches_the_web=True):
    if searches_the_web:
        screen.answer(READ, "n")
    screen.decline_extras()
    screen.choose("None for now")
    assert screen.finish() == 0


def test_its_defaults_lead_to_a_cited_answer_from_pages_that_were_asked_about(terminal, home, run):
    pages, engine, model = run(ReadableSite()), run(FakeSearxng()), run(FakeModel())
    engine.results = pages.results
    home.configure("[defaults]\nsandbox = false")  # The pages are on this machine.
    screen = terminal("setup")
    screen.answer("Number")
    screen.answer("Address", engine.url.removeprefix("http://"))
    for question in (GRANT, READ, GRANT):
        screen.answer(question)
    screen.decline_extras(packages="")
    screen.answer("Number")
    screen.answer("Address", model.base_url.removeprefix("http://"))
    screen.choose(model.name)
    screen.expect("sidecar ask")
    assert screen.finish() == 0
    assert saved(home)["docs"] == {"packages": True}

    model.script(says(f"{FACT} [1]"))
    tested = len(engine.queries)
    screen = terminal("ask", "When is high tide?")
    screen.expect("Send ")
    assert len(engine.queries) == tested
    screen.choose("Yes, this once")
    screen.expect("Open these results?")
    assert pages.requests == []
    screen.choose("Yes, this once")
    assert screen.finish() == 0
    assert "Verified" in screen.text and f"read {pages.url}/tides" in screen.text


def test_it_tests_before_it_saves_and_offers_the_standing_grant(terminal, cli, home, run):
    broken, engine = run(FakeSearxng()), run(FakeSearxng())
    broken.json_enabled = False
    screen = terminal("setup")
    screen.answer("Number", "99")
    screen.answer("Number", "1")
    screen.answer("Address", "no address")
    screen.choose("Try again")
    assert "Save it anyway" not in screen.text
    screen.answer("Address", broken.url)
    screen.expect("search.formats")
    screen.choose("Try again")
    assert not home.config.exists()
    screen.answer("Address", engine.url)
    screen.answer(GRANT, "y")
    end(screen)
    assert saved(home)["providers"] == {"searxng": {"kind": "self_hosted", "base_url": engine.url}}
    assert f"web.search  {engine.url}  granted" in cli("permissions").stdout


def test_a_second_engine_brings_the_offer_of_fallback(terminal, cli, home, run, searx):
    screen = terminal("setup")
    screen.choose("Add an engine")
    screen.choose("SearXNG")
    screen.answer("Address", run(FakeSearxng()).url)
    screen.answer("the default?")
    screen.answer("(fallback)?")
    screen.answer(GRANT)
    end(screen)
    assert saved(home)["search"] == {"default": "home", "strategy": "fallback"}
    assert "no grants" in cli("permissions").stdout


def test_fallback_keeps_a_scraper_that_was_the_default(terminal, home, run):
    (home.path / "tea.md").write_text("Tea.")
    home.configure('[search]\ndefault = "ddg"', run(FakeDuckDuckGo()).toml("ddg"))
    screen = terminal("setup")
    screen.choose("Add an engine")
    screen.choose("Folder")
    screen.answer("Folder:", ".")
    screen.answer("the default?", "y")
    screen.answer("(fallback)?")
    end(screen)
    assert saved(home)["search"] == {"default": "folder", "strategy": "fallback", "order": ["folder", "ddg"]}


def test_run_again_it_changes_a_key_and_never_shows_one(terminal, cli, home, run):
    brave = run(FakeBrave())
    home.configure("# Mine.", brave.toml("work"))
    screen = terminal("setup")
    screen.choose("Change work")
    screen.answer("Keep keys in a file", "y")
    screen.answer("(not shown): ", "a-wrong-key")
    screen.expect("failed at auth")
    screen.choose("Try again")
    screen.answer("(not shown): ", KEY)
    screen.answer(GRANT)
    end(screen)
    assert KEY not in screen.text + home.config.read_text()
    assert home.config.read_text().startswith("# Mine.")
    assert "Title 1" in cli("search", "x").stdout


def test_a_key_in_the_environment_is_used_and_not_stored(terminal, home, run):
    home.configure(run(FakeBrave()).toml("work"), FILE_KEYS)
    screen = terminal("setup", SIDECAR_KEY_WORK=KEY)
    screen.choose("Change work")
    screen.expect("It works")
    screen.answer(GRANT)
    end(screen)
    assert not (home.path / "data/keys.json").exists()


def test_with_nowhere_to_keep_a_key_none_is_asked_for(terminal, home, run):
    home.configure(run(FakeBrave()).toml("work"))
    screen = terminal("setup")
    screen.choose("Change work")
    screen.answer("Keep keys in a file", "n")
    assert screen.finish() == 1
    assert "SIDECAR_KEY_" in screen.text
    assert "not shown" not in screen.text


def test_a_certificate_and_a_login_are_asked_for_when_a_test_shows_the_need(terminal, cli, home, run):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(home.path / "ca.pem")
    engine = run(FakeSearxng(ssl_context=context))
    engine.authorization = LOGIN_HEADER
    home.configure(FILE_KEYS)
    screen = terminal("setup")
    screen.choose("SearXNG")
    screen.answer("Address", engine.url)
    screen.answer("certificate authority (CA)?")
    screen.answer("certificate file:", "ca.pem")
    screen.answer("Enter a login now?")
    screen.answer("(not shown): ", LOGIN)
    screen.answer(GRANT)
    end(screen)
    assert "Title 1" in cli("search", "x").stdout


def test_a_login_never_follows_a_changed_address(terminal, cli, home, run, searx):
    mistaken, moved = run(FakeSearxng()), run(FakeSearxng())
    mistaken.authorization = "Basic another"
    home.add(FILE_KEYS)
    cli("login", "home", stdin=LOGIN)
    screen = terminal("setup")
    screen.choose("Change home")
    screen.answer("Address", mistaken.url)
    screen.answer("Enter a login now?")
    screen.answer("(not shown): ", "bob:secret")
    screen.choose("Try again")
    screen.answer("Address", moved.url)
    screen.answer(GRANT)
    end(screen)
    assert saved(home)["providers"]["home"] == {"kind": "self_hosted", "base_url": moved.url}
    assert [request.headers.get("authorization") for request in moved.requests] == [None]
    assert "authorization" not in mistaken.requests[0].headers


@pytest.mark.parametrize(("keys", "status"), [(CTRL_C, 130), (CTRL_D, 1)], ids=["ctrl-c", "ctrl-d"])
def test_leaving_midway_saves_nothing(terminal, home, keys, status):
    screen = terminal("setup")
    screen.choose("SearXNG")
    screen.expect("Address")
    screen.press(keys)
    assert screen.finish() == status
    assert not home.config.exists()
    assert home.processes() == []


def test_off_a_terminal_it_names_the_commands_for_a_script(cli):
    assert "sidecar providers add" in cli("setup", status=2).stderr


def test_reading_is_explained_and_offered_with_its_grant(terminal, cli, home, searx):
    screen = terminal("setup")
    screen.choose("Leave the engines")
    screen.answer(READ, "y")
    screen.answer("open them without asking", "y")
    end(screen, searches_the_web=False)
    assert saved(home)["defaults"] == {"read": "on"}
    assert "web.read  every site  granted" in cli("permissions").stdout
    assert "no grants" in cli("permissions", "reset", "web.read").stdout
