import os
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from sidecar.paths import Paths, make_private_folder
from tests.support import daemon as daemons
from tests.support.chats import Chat
from tests.support.daemon import temporary_home
from tests.support.forked import start_fork_server
from tests.support.vendors import FakeSearxng

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# The tests start hundreds of Python processes. Without cached bytecode, each compiles every library again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

MAX_WORKERS = 6
# Editors and browsers, real servers and models, and tests of what happens to a real process.
SLOW_PATHS = (
    "tests/clients/",
    "tests/faults/",
    "tests/real/",
    "tests/checking/test_real_checker.py",
    "tests/cli/test_process.py",
    "tests/folder/test_real_embedder.py",
    "tests/mcp/test_command.py",
    "tests/server/test_processes.py",
    "tests/server/test_without_unix_sockets.py",
)
SLOW_FIXTURES = {"spawn", "gguf", "open_host"}
SLOWEST_FIRST = ("tests/clients/vscode/", "tests/faults/", "tests/clients/web/", "tests/cli/", "tests/chat/")


def pytest_addoption(parser):
    parser.addoption(
        "--all", action="store_true", help="Also run the slow tests: editors, browsers, real servers, faults."
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs only with --all, or when its file is named")


def names_files(config):
    return bool(config.args) and not any(Path(argument).is_dir() for argument in config.args)


def pytest_xdist_auto_num_workers(config):
    """One more than the cores, because tests often wait. Named files run in this process."""
    return 0 if names_files(config) else min((os.cpu_count() or 1) + 1, MAX_WORKERS)


@pytest.hookimpl(tryfirst=True)  # Before `-m` looks at the marks.
def pytest_collection_modifyitems(config, items):
    """Slow files start first, so that no worker is left to finish one alone."""
    items.sort(key=lambda item: [not item.nodeid.startswith(folder) for folder in SLOWEST_FIRST])
    for item in items:
        if item.nodeid.startswith(SLOW_PATHS) or SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker("slow")
    if not (config.getoption("all") or names_files(config)):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs every outside program, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def fork_server():
    start_fork_server()


@pytest.fixture
def home():
    with temporary_home() as home:
        yield home


@pytest.fixture
def run():
    """Keeps a fake server up until the test ends: `brave = run(FakeBrave())`."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def searx(run, home):
    """A fake SearXNG, saved as the provider "home"."""
    fake = run(FakeSearxng())
    home.configure(fake.toml("home"))
    return fake


@pytest.fixture
def at_home(home, monkeypatch):
    """Gives the test's own process the home's environment."""
    for name in os.environ.keys() - home.env.keys():
        monkeypatch.delenv(name)
    for name, value in home.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
async def daemon(home, at_home):
    """The daemon on its Unix socket, inside the test's process, where it starts in milliseconds."""
    running = daemons.InProcessDaemon(home)
    await running.start()
    yield running
    await running.stop()


@pytest.fixture
def shared_daemon(home, at_home):
    """The same on a thread, where commands find it. That spares each the start of a private server."""
    socket = Paths.from_environment().socket
    make_private_folder(socket.parent)
    with daemons.daemon_on_a_thread(home, socket):
        yield


@pytest.fixture
async def client(daemon):
    """An initialized Wire that can be asked for permission."""
    return await daemon.connect()


@pytest.fixture
async def spawn(home):
    """Starts real processes: `await spawn(env={...})` is an initialized Wire to `sidecar serve --stdio`."""
    async with AsyncExitStack() as stack:
        yield lambda *command, **options: stack.enter_async_context(
            daemons.spawned(home, *command, **options)
        )


@pytest.fixture
def chat(client):
    return Chat(client)


@pytest.fixture(scope="session")
def gguf():
    """SmolLM2-135M-Instruct, as `python -m tests.support.smollm 135M FOLDER` makes it."""
    if not (path := os.environ.get("SIDECAR_TEST_MODEL")):
        pytest.skip("SIDECAR_TEST_MODEL is not set")
    return Path(path)
