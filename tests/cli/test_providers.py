"""`providers`, `login`, `logout` and `doctor`."""

import json

import pytest

from tests.cli.terminal import CTRL_C
from tests.support.daemon import FILE_KEYS
from tests.support.vendors import KEY, FakeBrave, FakeSearxng

pytestmark = pytest.mark.usefixtures("shared_daemon")


def test_providers_are_added_chosen_tested_and_removed(cli, home, run):
    engine = run(FakeSearxng())
    engine.json_enabled = False
    (home.path / "tea.md").write_text("Tea.")
    assert "sidecar setup" in cli("providers").stdout
    cli("providers", "add", "home", "--url", engine.url)
    cli("providers", "add", "notes", "--path", ".")
    rows = [
        line.split() for line in cli("providers", "default", "notes", "--strategy", "rrf").stdout.splitlines()
    ]
    assert rows[1:3] == [
        ["home", "searxng", engine.url, "ready"],
        ["notes", "(default)", "folder", str(home.path), "ready"],
    ]
    assert rows[3][:2] == ["Strategy:", "rrf,"]
    assert "It works" in cli("providers", "test").stdout
    assert "failed at reply" in cli("providers", "test", "home", status=1).stderr
    listing = json.loads(cli("providers", "--json", "remove", "notes").stdout)
    assert [entry["name"] for entry in listing["providers"]] == ["home"]


def test_a_refused_provider_is_bad_usage_and_is_not_saved(cli, home):
    assert "--url" in cli("providers", "add", "what", status=2).stderr
    assert "ssh -L" in cli("providers", "add", "home", "--url", "http://searx.test", status=2).stderr
    assert not home.config.exists()


def test_a_key_is_read_from_a_pipe_untested_and_erased_again(cli, home, run):
    brave = run(FakeBrave())
    home.configure(FILE_KEYS)
    assert "sidecar login brave" in cli("providers", "add", "brave", "--url", brave.url).stdout
    stored = cli("login", "brave", stdin=f"\ufeff{KEY}\r\n")
    assert KEY not in stored.stdout + stored.stderr
    assert brave.requests == []
    cli("search", "x")
    assert "SIDECAR_KEY_BRAVE is set" in cli("logout", "brave", env={"SIDECAR_KEY_BRAVE": KEY}).stderr
    assert "sidecar login brave" in cli("search", "x", status=1).stderr


def test_login_turns_on_basic_auth_for_a_searxng(cli, home, searx):
    searx.authorization = "Basic YW5uOmh1bnRlcjI="
    home.add(FILE_KEYS)
    assert "--login" in cli("search", "x", "--engine", searx.url, status=1).stderr
    assert "user:password" in cli("login", "home", stdin="hunter2", status=2).stderr
    cli("login", "home", stdin="ann:hunter2\n")
    assert "Title 1" in cli("search", "x").stdout


def test_with_no_keyring_login_names_the_other_ways(cli):
    done = cli("login", "brave", stdin=KEY, status=1)
    assert 'store = "file"' in done.stderr
    assert KEY not in done.stderr


def test_ctrl_c_at_the_key_prompt_turns_the_echo_back_on(terminal, home):
    home.configure(FILE_KEYS)
    screen = terminal("login", "brave")
    screen.expect("(not shown): ")
    assert not screen.echoes
    screen.press(CTRL_C)
    assert screen.finish() == 130
    assert screen.echoes


def test_doctor_warns_first_probes_side_by_side_and_shows_progress(terminal, home, run, searx):
    other = run(FakeSearxng())
    home.add(other.toml("other"))
    searx.hold()
    other.hold()
    screen = terminal("doctor")
    screen.expect("one real search")
    searx.wait_arrived()
    other.wait_arrived()
    other.release()
    screen.expect(f"{other.url} answered")
    searx.release()
    assert screen.finish() == 0
    assert f"{searx.url} answered" in screen.text


def test_doctor_names_each_failing_stage_and_its_fix(cli, home, run, searx):
    searx.json_enabled = False
    home.add(run(FakeBrave()).toml("brave"))
    report = cli("doctor", status=1).stdout
    for words in ("no keyring", "reply stage", "search.formats", "key stage", "sidecar login brave"):
        assert words in report
    checks = json.loads(cli("doctor", "--json", status=1).stdout)["checks"]
    assert {check.get("provider", check["kind"]): check["state"] for check in checks} == {
        "daemon": "ok", "config": "ok", "keys": "note", "home": "failed", "brave": "failed",
    }  # fmt: skip


def test_adding_a_provider_says_when_searches_will_not_use_it(cli, home, searx):
    added = cli("providers", "add", "spare", "--url", "searx.example.org")
    assert "https://searx.example.org" in added.stdout
    assert 'will not use "spare"' in added.stderr and "sidecar providers default spare" in added.stderr
    assert cli("providers", "add", "third", "--url", "localhost:9", "--default").stderr == ""
    assert 'base_url = "http://localhost:9"' in home.config.read_text()
