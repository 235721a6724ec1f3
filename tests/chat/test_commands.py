"""`sidecar ask`, `sidecar model` and set-up's model step, as real processes."""

import hashlib
import json
import threading
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from sidecar.cli.pull import pick_file
from sidecar.protocol.errors import SidecarError
from tests.cli.terminal import CTRL_C, Terminal
from tests.support.daemon import FILE_KEYS
from tests.support.fake_model import DIES, HELLO, FakeModel, says
from tests.support.http_server import LoopbackServer, Reply, json_reply
from tests.support.vendors import FakeSearxng

pytestmark = pytest.mark.usefixtures("shared_daemon")

WEIGHTS = b"GGUF" + bytes(5000)


@pytest.fixture
def terminal(home, run):
    return lambda *arguments, **env: run(closing(Terminal(home, arguments, env)))


@pytest.fixture
def hub(run, home, local_extra):
    """Hugging Face, with one repository. `env` points its client here."""

    def respond(request):
        if "/tree/" in request.path and "/acme/tiny-GGUF/" in request.path:
            names = ["README.md", "tiny-Q4_K_M.gguf", "tiny-Q8_0.gguf"]
            return json_reply([{"type": "file", "path": name, "size": 1, "oid": "0"} for name in names])
        if request.path.startswith("/acme/tiny-GGUF/resolve/"):
            headers = {"ETag": hashlib.sha256(WEIGHTS).hexdigest(), "X-Repo-Commit": "a" * 40}
            body = b"" if request.method == "HEAD" else WEIGHTS
            return Reply(200, body, headers | {"Content-Length": str(len(WEIGHTS))})
        return json_reply({"error": "Not found"}, 404, {"X-Error-Code": "RepoNotFound"})

    server = run(LoopbackServer(respond))
    server.env = {"HF_ENDPOINT": server.url, "HF_HOME": str(home.path / "hf"), "HF_HUB_DISABLE_XET": "1"}
    return server


def saved_model(home):
    return tomllib.loads(home.config.read_text())["model"]


def test_ask_asks_streams_and_shows_the_sources(home, model, searx, terminal):
    home.configure(searx.toml("home"), model.toml())
    gate = threading.Event()
    model.script(says("It is snippet ", gate, "2. Zebras number 99."))
    screen = terminal("ask", "Which", "snippet?")
    screen.expect(f'Send "Which snippet?" to {searx.url}?')
    assert searx.requests == []
    screen.choose("Yes, this once")
    screen.expect("It is snippet")
    gate.set()
    for words in ["! Not in the sources: 99", "[2] Title 2 https://example.org/2", "Found by Sidecar"]:
        screen.expect(words)
    screen.expect("via Search (home)")
    assert screen.finish() == 0


def test_ctrl_c_interrupts_the_turn(home, model, terminal):
    model.script(says("So far", threading.Event()))
    screen = terminal("ask", "Tides?", "--session", "s")
    screen.expect("So far")
    screen.press(CTRL_C)
    assert screen.finish() == 130
    stored = json.loads(home.cli("sessions", "show", "s", "--json").stdout)["messages"][-1]
    assert (stored["status"], stored["text"]) == ("interrupted", "So far")


def test_a_pipe_gets_the_checked_answer_once(home, model):
    model.script(says("Snippet 2 [1]."))
    done = home.cli("ask", "Which?")
    assert (done.returncode, done.stderr.count("note:"), "snippets only" in done.stderr) == (0, 1, True)
    assert done.stdout.startswith("Snippet 2 [1].\n\n[1] Title 1 https://example.org/1\n")
    assert done.stdout.endswith('via Search (home) for "Which?"\n')


def test_with_nobody_to_ask_it_fails_and_names_the_command(home, model, searx):
    home.configure(searx.toml("home"), model.toml())
    done = home.cli("ask", "Tides?")
    assert (done.returncode, done.stdout, searx.requests) == (1, "", [])
    assert "sidecar permissions allow" in done.stderr


def test_a_named_chat_keeps_its_mode_and_history(home, model, searx):
    assert home.cli("ask", "I am Ann", "--session", "s", "--mode", "chat").stdout == f"{HELLO}\n"
    answer = json.loads(home.cli("ask", "Who am I?", "--session", "s", "--json").stdout)
    assert (answer["config"]["settings"]["mode"], searx.requests) == ("chat", [])
    assert "I am Ann" in str(model.bodies[1])


def test_a_server_is_chosen_with_its_key_and_tested(home, run):
    home.configure(FILE_KEYS)
    server = run(FakeModel(key="sk-model-7c1e95a0"))
    assert home.cli("model", "use", server.base_url, "--name", server.name).returncode == 0
    refused = home.cli("model", "test")
    assert (refused.returncode, "sidecar model use --login" in refused.stderr) == (1, True)
    assert home.cli("model", "use", "--login", stdin=f"{server.key}\n").returncode == 0
    assert json.loads(home.cli("model", "test", "--json").stdout)["ok"]


def test_setup_asks_for_a_key_and_a_name_once_they_prove_needed(home, run, searx, terminal):
    home.add(FILE_KEYS)
    server = run(FakeModel(key="sk-model-7c1e95a0"))
    screen = terminal("setup")
    screen.choose("Leave the engines")
    screen.answer("Read the top results", "n")
    screen.decline_extras()
    screen.choose("One on a server")
    screen.answer("Address", server.base_url)
    screen.answer("key (not shown)", server.key)
    screen.choose(server.name)
    assert screen.finish() == 0
    assert saved_model(home) == {"base_url": server.base_url, "name": server.name, "credential": "model"}
    assert server.key not in screen.text


def test_without_the_extra_setup_explains_its_build_time(home, searx, terminal):
    (home.path / "sitecustomize.py").write_text("import sys; sys.modules['llama_cpp'] = None")
    screen = terminal("setup", PYTHONPATH=str(home.path))
    screen.choose("Leave the engines")
    screen.answer("Read the top results", "n")
    screen.decline_extras()
    screen.choose("Download a small one")
    screen.expect("minutes")
    screen.choose("None for now")
    assert screen.finish() == 0


def test_pull_downloads_with_a_progress_bar_and_uses_the_file(home, hub, terminal):
    screen = terminal("model", "pull", "acme/tiny-GGUF", **hub.env)
    assert screen.finish() == 0, screen.text
    assert "100%" in screen.text
    path = Path(saved_model(home)["path"])
    assert (path.name, path.read_bytes()) == ("tiny-Q4_K_M.gguf", WEIGHTS)


def test_a_failed_pull_changes_nothing(home, hub):
    done = home.cli("model", "pull", "acme/missing", env=hub.env)
    assert (done.returncode, "no repository acme/missing" in done.stderr) == (1, True)
    assert not home.config.exists()


def test_the_file_to_pull_is_never_a_guess():
    names = ["a-q8_0.gguf", "a-f16.gguf", "mmproj-q4_k_m.gguf", "a-q4_k_m-00001-of-00002.gguf"]
    assert (pick_file("a/b", names, None), pick_file("a/b", names, "F16")) == ("a-q8_0.gguf", "a-f16.gguf")
    with pytest.raises(SidecarError, match="No single file"):
        pick_file("a/b", names, "a-")


@pytest.mark.parametrize("wanted", ["Q6_K", "F16", "Q6_K_L", "BF16"])
def test_a_whole_name_wins_over_one_that_contains_it(wanted):
    names = ["a-Q6_K.gguf", "a-Q6_K_L.gguf", "a-F16.gguf", "a-BF16.gguf"]
    assert pick_file("a/b", names, wanted.lower()) == f"a-{wanted}.gguf"


def test_a_further_model_is_added_listed_and_removed(home, model):
    options = ("--id", "warm", "--name", model.name, "--temperature", "0.7", "--max-tokens", "900")
    assert "sidecar model test warm" in home.cli("model", "use", model.base_url, *options).stderr
    assert home.cli("model", "remove").returncode == 0
    assert home.cli("model").stdout == (
        f"warm: {model.name} at {model.base_url} (temperature 0.7, answers up to 900, idle)\n"
    )


def test_the_latest_chat_is_retried_and_continued_with_its_model_and_engine(run, home, model, searx):
    big, spare = run(FakeModel()), run(FakeSearxng())
    home.add(big.toml().replace("[model]", "[models.big]"), spare.toml("spare"))
    big.script(says("Half an ans", DIES))
    failed = home.cli("ask", "Tides?", "--model", "big", "--engine", "spare")
    assert (failed.returncode, failed.stdout.startswith("Half an ans\n")) == (1, True)
    assert failed.stderr.startswith("error: The model failed.")
    assert home.cli("ask", "--retry").stdout.startswith("Snippet 1.\n")
    assert home.cli("ask", "--continue", "Who runs Nintendo?").returncode == 0
    assert spare.queries == ["Tides?", "Tides?", "Who runs Nintendo?"]
    assert (len(big.bodies[-1]["messages"]), model.requests, searx.requests) == (4, [], [])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--model", "bgi"], "one of: default"),
        (["--engine", "hoem"], "one of: home"),
        (["-c"], "no chat yet"),
    ],
)
def test_a_wrong_name_asks_nothing(home, model, arguments, words):
    done = home.cli("ask", "Tides?", *arguments)
    assert (done.returncode, words in done.stderr, model.requests) == (1, True, [])


def test_a_chat_is_stopped_renamed_found_and_exported_from_another_terminal(home, model, terminal):
    model.script(
        says("<think>Counting waves", gate := threading.Event(), "</think>So far", threading.Event())
    )
    screen = terminal("ask", "Tides?", "--session", "s")
    screen.expect("Thinking: Counting waves")
    gate.set()
    screen.expect("So far")
    assert home.cli("sessions", "stop", "s").stdout == "Stopped.\n"
    assert screen.finish() == 1
    home.cli("sessions", "rename", "s", "Sea", "levels")
    assert "Sea levels" in home.cli("sessions", "--query", "so FAR").stdout
    assert home.cli("sessions", "export").stdout.startswith(
        "# Sea levels\n\n## You\n\nTides?\n\n## Sidecar (fake-model)\n\nSo far\n\n"
        "> Stopped before the answer was finished.\n\n"
        '> The answer was not finished, so its citations are unchecked.\n\nSearched home for "Tides?".\n\n'
        "- [1] [Title 1](https://example.org/1)\n"
    )


def test_any_saved_model_can_be_the_default_and_is_never_overwritten_unnamed(home, run):
    small, big, new = run(FakeModel()), run(FakeModel()), run(FakeModel())
    home.configure(small.toml(), big.toml().replace("[model]", "[models.big]"))

    def default():
        return json.loads(home.cli("model", "list", "--json").stdout).get("default")

    assert "Use one of: default, big" in home.cli("model", "default", "huge").stderr
    assert "the default" in home.cli("model", "default", "big").stdout.splitlines()[0]
    assert home.cli("ask", "--mode", "chat", "Hello").returncode == 0
    assert (len(big.requests), small.requests) == (1, [])
    home.cli("model", "use", "--context", "9000")
    assert "sidecar model default" in home.cli("model", "remove").stderr

    home.cli("model", "use", new.base_url.removeprefix("http://"))
    written = tomllib.loads(home.config.read_text())
    assert (default(), written["model"]["base_url"]) == ("default", new.base_url)
    assert (written["models"]["big"]["base_url"], written["models"]["big"]["context"]) == (big.base_url, 9000)
    assert "sidecar model default" in home.cli("model", "remove").stderr
    assert default() is None
    home.cli("model", "default", "big")
    assert home.cli("model", "remove").returncode == 0
