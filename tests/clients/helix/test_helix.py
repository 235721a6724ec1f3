"""Helix in an 80-column terminal, with the documented configuration and Ruff's diagnostics."""

import subprocess
import threading
import time

import pytest

from tests.support.fake_model import FakeModel, says
from tests.support.programs import require
from tests.support.wire import PATIENCE

SOURCE = 'import json\n\npassword = "hunter2-é😀"; rows = json.loads(missing)\n'


def wait_for(text, read):
    deadline = time.monotonic() + PATIENCE
    while text not in (seen := read()):
        assert time.monotonic() < deadline, seen
        time.sleep(0.05)
    return seen


class Terminal:
    def __init__(self, socket, env):
        self._command, self._env = [require("tmux"), "-f", "/dev/null", "-S", socket], env

    def tmux(self, *arguments):
        options = {"env": self._env, "encoding": "utf-8", "timeout": PATIENCE}
        return subprocess.check_output([*self._command, *arguments], **options)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def shows(self, text):
        return wait_for(text, lambda: self.tmux("capture-pane", "-p"))

    def choose(self, title, from_the_end):
        self.press("Space", "a")
        self.shows(title)
        self.press(*["Up"] * from_the_end, "Enter")


@pytest.fixture
def helix(home, searx, editor_env, documented, tmp_path):
    config = home.path / "editor" / "helix"
    config.mkdir(parents=True)
    (config / "languages.toml").write_text(documented("Helix"))
    (config / "config.toml").write_text("[editor.lsp]\ndisplay-progress-messages = true\n")
    (tmp_path / "app.py").write_text(SOURCE)
    terminal = Terminal(home.path / "tmux", editor_env)
    log = tmp_path / "helix.log"
    log.touch()
    command = [require("hx"), "-v", "--log", log, "app.py"]
    terminal.tmux("new-session", "-d", "-x", "80", "-y", "30", "-c", tmp_path, *command)
    try:
        wait_for('sidecar -> {"jsonrpc":"2.0","method":"textDocument/didOpen"', log.read_text)
        yield terminal
    finally:
        terminal.tmux("kill-server")


def test_searching_explaining_and_stopping(helix, run, home, searx):
    model = run(FakeModel())
    home.add(model.toml())
    model.script(says("Half an ", threading.Event()), says("Define it first."))
    helix.shows("●")
    helix.press("/missing", "Enter")
    query = "python F821 Undefined name"
    helix.choose(f'Search the web for "{query}"', 2)
    assert "https://example.org/1" in helix.shows(f"# Search: {query}")

    helix.press("g", "a")
    helix.choose(f'Explain, searching for "{query}"', 1)
    helix.shows("Writing the answer")
    helix.choose("Stop Sidecar", 1)
    helix.shows("Stopped")
    helix.choose("Explain, searching", 1)
    helix.shows("Define it first.")

    # The selection is found in a line that was edited, after characters of several bytes.
    helix.press("g", "a", "x", "s", "json", "Enter", "c", "os.fork(); json", "Escape")
    helix.shows("os.fork(); json")
    helix.press("x", "s", "fork", "Enter")
    helix.choose('Search the web for "python fork"', 2)
    helix.shows("# Search: python fork")
    assert searx.queries == [query, "python fork"]
