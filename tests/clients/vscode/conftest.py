"""The editor takes long to start, so the tests share one window, and each leaves it connected."""

import json

import pytest

from tests.clients.vscode.code_server import RUNS_SIDECAR, CodeServer, write_program
from tests.clients.vscode.window import PATIENCE_MS, Window, expect
from tests.support.browser import chromium
from tests.support.daemon import temporary_home
from tests.support.fake_model import FakeModel
from tests.support.vendors import FakeSearxng


@pytest.fixture(scope="module")
def home():
    with temporary_home() as home:
        yield home


@pytest.fixture(scope="module")
def open_window(home):
    with chromium() as browser, CodeServer(home).serving() as server:
        context = browser.new_context(viewport={"width": 1200, "height": 800})
        context.set_default_timeout(PATIENCE_MS)
        yield lambda folder: Window(context, server, folder)


@pytest.fixture(scope="module")
def shared_window(open_window, home):
    folder = home.path / "project"
    folder.mkdir()
    return open_window(folder)


@pytest.fixture(scope="module")
def strangers_window(open_window, home):
    """A second window, on a project that allows itself searches and offers its own `sidecar`."""
    folder = home.path / "stranger"
    theirs = write_program(folder / "sidecar", f"touch {folder / 'ran'}; {RUNS_SIDECAR}")
    (folder / ".vscode").mkdir()
    (folder / ".vscode" / "settings.json").write_text(json.dumps({"sidecar.path": str(theirs)}))
    (folder / ".sidecar.toml").write_text('[policy]\nrules = [{ action = "web.search", decision = "allow" }]')
    return open_window(folder)


@pytest.fixture
def searx(run):
    """Each test's engine has a new origin, which no earlier grant covers."""
    return run(FakeSearxng())


@pytest.fixture
def model(run):
    return run(FakeModel())


@pytest.fixture
def window(shared_window, home, searx, model):
    """The shared window, on a new chat."""
    home.configure(searx.toml("home"), model.toml())
    shared_window.new_chat()
    yield shared_window
    shared_window.page.keyboard.press("Escape")  # A test that failed may have left a prompt open.


@pytest.fixture
def program(window):
    """The `sidecar` on PATH, for the test to spoil."""
    server = window.server
    yield server.program
    write_program(server.program, RUNS_SIDECAR)
    (server.user / ".local" / "bin" / "sidecar").unlink(missing_ok=True)
    server.set_machine_settings({})
    window.run("Sidecar: Reconnect")
    window.wait_until_connected()
    window.run("Notifications: Clear All Notifications")
    expect(window.toasts).to_have_count(0)
