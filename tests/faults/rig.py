"""What the runs share: a home, and a daemon process that can be measured."""

import asyncio
import os
import secrets
import subprocess
import tempfile
from contextlib import aclosing, asynccontextmanager, contextmanager
from pathlib import Path

import aiohttp
import psutil
import pytest
from websockets.asyncio.client import connect

from sidecar.embedding.encoder import is_installed
from tests.support.daemon import SIDECAR, Home
from tests.support.programs import running, wait_until_ready
from tests.support.web_wire import WebWire
from tests.support.wire import Wire

MIB = 2**20

needs_memory_cap = pytest.mark.skipif(not psutil.LINUX, reason="the memory cap needs Linux")


def embedder_table():
    """The real model joins a run wherever it can."""
    path = is_installed() and os.environ.get("SIDECAR_TEST_EMBEDDER")
    return f'[embedder]\npath = "{path}"' if path else ""


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory(prefix="sidecar-") as folder:
        yield Home(Path(folder).resolve())


class DaemonProcess:
    def __init__(self, pid, socket, log):
        self.process = psutil.Process(pid)
        self.socket = socket
        self.log = log

    async def dial(self):
        """Bare streams, for a client that misbehaves."""
        return await asyncio.open_unix_connection(self.socket)

    async def connect(self, **options):
        return await Wire(*await self.dial()).initialize(**options)

    async def connect_by_websocket(self, **options):
        async with aclosing(await self.connect()) as opener:
            await opener.call("page/open")
            status = await opener.call("daemon/status")
        peer = await connect(status["ws"], proxy=None, max_size=None, ping_interval=None)
        return await WebWire(peer).initialize(token=Path(status["tokenFile"]).read_text(), **options)

    @asynccontextmanager
    async def api(self):
        """An HTTP client with a token of its own."""
        async with aclosing(await self.connect()) as opener:
            address = (await opener.call("page/open"))["url"].partition("#")[0]
            token = (await opener.call("token/create", name=secrets.token_hex(4)))["token"]
        headers, connector = (
            {"Authorization": f"Bearer {token}"},
            aiohttp.TCPConnector(limit=0, keepalive_timeout=5),
        )
        async with aiohttp.ClientSession(address, headers=headers, connector=connector) as http:
            yield http

    def faults_logged(self):
        return [line for line in self.log.read_text().splitlines() if " INFO " not in line]


@asynccontextmanager
async def daemon_process(home, env=None):
    socket, log = home.path / "faults.sock", home.path / "faults.log"
    with (
        log.open("wb") as stderr,
        running(
            [*SIDECAR, "serve", "--socket", socket],
            env=home.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stderr=stderr,
        ) as process,
    ):
        await asyncio.to_thread(wait_until_ready, process, lambda: "Listening" in log.read_text())
        yield DaemonProcess(process.pid, socket, log)
