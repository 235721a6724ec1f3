"""How a server ends, and how daemons are found: with the editor, after an upgrade, and when suspended."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import sidecar
from sidecar.paths import Paths
from tests.support.wire import PATIENCE

either_server = pytest.mark.parametrize("command", [("connect",), ("serve", "--stdio")], ids=" ".join)


async def ended(wire):
    return await asyncio.wait_for(wire.process.wait(), PATIENCE)


@either_server
async def test_exit_is_a_failure_unless_shutdown_came_first(spawn, command):
    polite, abrupt = await asyncio.gather(spawn(*command), spawn(*command))
    await polite.call("shutdown")
    polite.notify("exit")
    abrupt.notify("exit")
    assert (await ended(polite), await ended(abrupt)) == (0, 1)


@either_server
async def test_a_server_ends_with_the_editors_process(spawn, command):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as editor:
        servers = await asyncio.gather(
            spawn(*command, f"--clientProcessId={editor.pid}"),
            spawn(*command, "--clientProcessId", str(editor.pid)),
            spawn(*command, initialize=False),
        )
        await servers[2].call("initialize", processId=editor.pid)
        for server in servers:
            await server.call("daemon/status")
    assert [await ended(server) for server in servers] == [1, 1, 1]


@either_server
async def test_an_editor_on_another_machine_is_not_taken_for_dead(searx, spawn, command):
    server = await spawn(*command, initialize=False)
    await server.call("initialize", processId=2**31 - 1)
    assert (await server.call("search/query", query="q"))["results"]


@pytest.mark.parametrize("variable", ["SIDECAR_ORG_POLICY", "SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_a_relative_path_is_resolved_by_each_client(home, monkeypatch, variable):
    def socket(folder, value):
        monkeypatch.chdir(folder)
        monkeypatch.setenv(variable, value)
        return Paths.under(home.path).socket

    (other := home.path / "other").mkdir()
    assert socket(home.path, "file") != socket(other, "file") == socket(home.path, str(other / "file"))


async def test_an_upgraded_daemon_finishes_its_work_and_retires(home, searx, spawn):
    package = shutil.copytree(Path(sidecar.__file__).parent, home.path / "site" / "sidecar")
    env = {"PYTHONPATH": str(package.parent), "PYTHONSAFEPATH": "1"}
    home.add("[search]\ndeadline = 3600")
    editor = await spawn("connect", env=env)
    old = (await editor.call("daemon/status"))["pid"]
    searx.hold()
    search = editor.send("search/query", query="slow")
    await searx.arrived()
    os.utime(package / "__init__.py", (1, 1))
    assert (await (await spawn("connect", env=env)).call("daemon/status"))["pid"] != old
    searx.release()
    assert (await editor.result(search))["results"]
    await ended(editor)
    assert "upgraded" in editor.seen("window/showMessage")[-1]["message"]


async def test_a_moved_daemon_says_so_when_it_misses_a_module(home, searx, spawn):
    package = shutil.copytree(Path(sidecar.__file__).parent, home.path / "site" / "sidecar")
    editor = await spawn(env={"PYTHONPATH": str(package.parent), "PYTHONSAFEPATH": "1"})
    await editor.call("turn/begin", sessionId="a", text="An open turn keeps it from retiring.")
    package.parent.rename(home.path / "moved")
    error = await editor.fails("search/query", query="q")
    assert (error.reason, "moved" in error.message) == ("unreachable", True)


async def test_status_and_stop_find_every_daemon_and_name_a_suspended_one(home, spawn):
    editors = await asyncio.gather(spawn("connect"), spawn("connect", env={"SIDECAR_KEY_WORK": "k"}))
    ours, keyed = [await editor.call("daemon/status") for editor in editors]
    # The first release named its sockets so.
    Path(keyed["socket"]).rename(home.path / "run" / "0123456789abcdef.sock")
    found = json.loads(home.cli("status", "--json").stdout)
    assert [found["pid"], *(other["pid"] for other in found["others"])] == [ours["pid"], keyed["pid"]]

    os.kill(ours["pid"], signal.SIGSTOP)
    editors[0].send("daemon/status")
    for done in await asyncio.gather(*(asyncio.to_thread(home.cli, name) for name in ("status", "stop"))):
        assert done.returncode == 1
        assert f"process {ours['pid']}" in done.stderr
    assert (await ended(editors[0]), await ended(editors[1])) == (1, 0)
    assert f"process {ours['pid']}" in editors[0].log.read_text()
