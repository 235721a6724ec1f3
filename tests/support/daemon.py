"""A home of the test's own, and daemons that run in it."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal

from sidecar.app import open_app
from sidecar.paths import ACTIVATION_VARIABLES, Paths
from sidecar.server.daemon import Daemon
from sidecar.server.run import web_listener
from sidecar.server.unix import accepting, claim_socket
from tests.support.forked import run_forked
from tests.support.wire import PATIENCE, Wire

SIDECAR = (sys.executable, "-m", "sidecar")
FILE_KEYS = '[keys]\nstore = "file"\n'


def _is_the_users_own(variable):
    name = variable.upper()
    is_ours = name.startswith("SIDECAR_") and not name.startswith("SIDECAR_TEST_")
    return is_ours or name.endswith("_PROXY") or name in ("DBUS_SESSION_BUS_ADDRESS", *ACTIVATION_VARIABLES)


class Home:
    """`env` points Sidecar here, and away from the user's own keyring, keys and proxies."""

    def __init__(self, path):
        self.path = path
        self.config = path / "config.toml"
        self.policy = path / "org.toml"
        self.policy.write_text("\n")  # A new file that is empty would be taken for one being saved.
        self.env = {name: value for name, value in os.environ.items() if not _is_the_users_own(name)} | {
            "SIDECAR_HOME": str(path),
            "SIDECAR_ORG_POLICY": str(self.policy),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }

    def configure(self, *tables):
        """Replace the config file in one step, as an editor does."""
        draft = self.path / "config.draft"
        draft.write_text("\n".join(tables), encoding="utf-8")
        draft.replace(self.config)

    def add(self, *tables):
        self.configure(self.config.read_text(encoding="utf-8"), *tables)

    def cli(self, *arguments, stdin="", env=None, cwd=None):
        """Run the command line to its end. `env` can change how Python starts, and so gets a new one."""
        arguments = [*map(str, arguments)]
        options = {"input": stdin, "cwd": cwd or self.path, "timeout": PATIENCE * 2}
        if env is None and self.env.get("PYTHONPATH") == os.environ.get("PYTHONPATH"):
            return run_forked(arguments, env=self.env, **options)
        env = self.env | (env or {})
        return subprocess.run(
            [*SIDECAR, *arguments], capture_output=True, encoding="utf-8", env=env, **options
        )

    def processes(self, command=None):
        """Every other live process that was started with this home, or those that run `command`."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_ours = process.environ().get("SIDECAR_HOME") == str(self.path)
                if is_ours and process.pid != os.getpid() and command in (None, *process.cmdline()):
                    found.append(process)
        return found


@contextmanager
def temporary_home():
    """A new SIDECAR_HOME, with a path short enough for a socket. Its shared daemon ends with the block."""
    home = Home(Path(tempfile.mkdtemp(prefix="sidecar-")).resolve())
    yield home
    for process in home.processes():
        process.send_signal(signal.SIGKILL)
    shutil.rmtree(home.path, ignore_errors=True)


class InProcessDaemon:
    def __init__(self, home, socket=None):
        self.socket = socket or home.path / "test.sock"
        self._paths = Paths.under(home.path)
        self._wires = []

    async def start(self):
        started = asyncio.get_running_loop().create_future()
        self._serving = asyncio.create_task(self._serve(started))
        await asyncio.wait([started, self._serving], return_when=asyncio.FIRST_COMPLETED)
        self._daemon = (started if started.done() else self._serving).result()
        self.app = self._daemon.app

    async def stop(self):
        self._daemon.stop()
        await asyncio.wait_for(self._serving, PATIENCE)
        while self._wires:
            await self._wires.pop().aclose()

    async def restart(self):
        await self.stop()
        await self.start()

    async def dial(self):
        """A Wire that is not initialized."""
        self._wires.append(Wire(*await asyncio.open_unix_connection(self.socket)))
        return self._wires[-1]

    async def connect(self, **options):
        return await (await self.dial()).initialize(**options)

    async def _serve(self, started):
        with claim_socket(self.socket) as listener:
            async with (
                open_app(self._paths) as app,
                aclosing(Daemon(app, self.socket, web_listener, on_stop=lambda: None)) as daemon,
                accepting(daemon, listener),
            ):
                started.set_result(daemon)
                await daemon.wait_for_stop()


@contextmanager
def daemon_on_a_thread(home, socket):
    """For a test that blocks. The test's own process must have the home's environment."""
    daemon = InProcessDaemon(home, socket)
    with start_blocking_portal() as thread:
        thread.call(daemon.start)
        try:
            yield
        finally:
            thread.call(daemon.stop)


@asynccontextmanager
async def spawned(home, *arguments, env=None, initialize=True, preexec_fn=None, **options):
    """A Wire to a real process, which it has as `process`. Its stderr goes to the file `log`."""
    log = home.path / "stderr.log"
    with log.open("ab") as stderr:
        process = await asyncio.create_subprocess_exec(
            *SIDECAR,
            *(arguments or ("serve", "--stdio")),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=home.env | (env or {}),
            preexec_fn=preexec_fn,
        )
    wire = Wire(process.stdout, process.stdin)
    wire.process, wire.log = process, log
    try:
        yield await wire.initialize(**options) if initialize else wire
    finally:
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), 10)
        except TimeoutError:
            process.kill()
            await process.wait()
        await wire.aclose()
