"""As on Windows: Python has no AF_UNIX and no fcntl."""

import asyncio
import json
import os
import subprocess
import sys

import httpx
import pytest

from tests.support.daemon import SIDECAR
from tests.support.wire import PATIENCE

SITECUSTOMIZE = """
import functools, socket, sys
socket.socketpair = functools.partial(socket.socketpair, socket.AF_UNIX)  # Windows has its own.
del socket.AF_UNIX
if "mcp" not in sys.orig_argv:  # Its SDK imports fcntl unless the platform is called win32.
    sys.modules["fcntl"] = None
"""
SHARED = """
import asyncio
from sidecar.client import connect
from sidecar.protocol import methods
async def main():
    async with connect("shared") as client:
        print((await client.call(methods.DAEMON_STATUS)).socket)
asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def no_unix_sockets(home):
    (site := home.path / "site").mkdir()
    (site / "sitecustomize.py").write_text(SITECUSTOMIZE)
    home.env["PYTHONPATH"] = os.pathsep.join(filter(None, (str(site), home.env.get("PYTHONPATH"))))


@pytest.mark.parametrize("command", ["connect", "serve"])
async def test_an_editor_gets_a_private_server(searx, spawn, command):
    editor = await spawn(command)
    assert (await editor.call("daemon/status"))["pid"] == editor.process.pid
    assert (await editor.call("search/query", query="q"))["results"]


def test_commands_and_the_python_client_work(home, searx):
    assert "Title 1" in home.cli("search", "q").stdout
    assert "no Unix sockets" in home.cli("status").stderr
    assert home.cli("stop").stdout == "No daemon is running.\n"
    assert (
        subprocess.check_output([sys.executable, "-c", SHARED], env=home.env, timeout=PATIENCE) == b"None\n"
    )


async def test_the_page_is_served_while_ui_runs(home):
    ui = await asyncio.create_subprocess_exec(
        *SIDECAR, "ui", "--no-browser", stdout=subprocess.PIPE, env=home.env
    )
    url = (await asyncio.wait_for(ui.stdout.readline(), PATIENCE)).decode().strip()
    assert httpx.get(url, trust_env=False).status_code == 200
    assert ui.returncode is None
    ui.terminate()
    await ui.wait()


async def test_an_mcp_host_gets_its_tools(home, searx):
    pipe = subprocess.PIPE
    mcp = await asyncio.create_subprocess_exec(*SIDECAR, "mcp", stdin=pipe, stdout=pipe, env=home.env)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ):
        mcp.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        if "id" in message:
            reply = json.loads(await asyncio.wait_for(mcp.stdout.readline(), PATIENCE))
    assert "web_search" in [tool["name"] for tool in reply["result"]["tools"]]
    mcp.stdin.close()
    assert await asyncio.wait_for(mcp.wait(), PATIENCE) == 0
