"""The private server, the bridge and the shared daemon, as real processes."""

import asyncio
import json
import signal
import stat
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.daemon import SIDECAR
from tests.support.wire import PATIENCE


async def ended(wire):
    return await asyncio.wait_for(wire.process.wait(), PATIENCE)


async def test_closing_stdin_ends_a_private_server_mid_search(searx, home, spawn):
    home.add("[search]\ndeadline = 3600")
    server = await spawn()
    searx.hold()
    server.send("search/query", query="slow")
    await searx.arrived()
    server.process.stdin.close()
    assert await ended(server) == 0
    assert server.log.read_text() == ""
    assert home.processes() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_ends_a_private_server_quietly(spawn, number):
    server = await spawn()
    server.process.send_signal(number)
    assert await ended(server) == 0
    assert server.log.read_text() == ""


async def test_the_locale_does_not_change_a_query(searx, spawn):
    server = await spawn(env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    message = {"jsonrpc": "2.0", "id": "x", "method": "search/query", "params": {"query": "北京天气"}}
    server.write(json.dumps(message, ensure_ascii=False).encode())
    await server.result("x")
    assert searx.queries == ["北京天气"]


def test_stdio_may_be_plain_files(home):
    body = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize"}'
    (source := home.path / "in").write_bytes(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    with source.open("rb") as stdin, (home.path / "out").open("wb") as stdout:
        subprocess.run(
            [*SIDECAR, "serve", "--stdio"], stdin=stdin, stdout=stdout, env=home.env, check=True, timeout=60
        )
    assert b'"serverInfo"' in (home.path / "out").read_bytes()


async def test_editors_that_start_at_once_share_one_daemon(spawn):
    editors = await asyncio.gather(*(spawn("connect") for _ in range(4)))
    statuses = [await editor.call("daemon/status") for editor in editors]
    assert {(status["pid"], status["clients"]) for status in statuses} == {(statuses[0]["pid"], 4)}
    assert stat.S_IMODE(Path(statuses[0]["socket"]).parent.stat().st_mode) == 0o700

    editors[0].process.stdin.close()
    assert await ended(editors[0]) == 0
    await editors[1].call("daemon/stop")
    await ended(editors[2])


async def test_a_killed_daemons_socket_is_taken_over(spawn):
    editor = await spawn("connect")
    killed = (await editor.call("daemon/status"))["pid"]
    psutil.Process(killed).kill()
    await ended(editor)
    assert (await (await spawn("connect")).call("daemon/status"))["pid"] != killed


async def test_nobody_is_served_under_anothers_environment(spawn):
    plain, keyed = await asyncio.gather(spawn("connect"), spawn("connect", env={"SIDECAR_KEY_WORK": "k"}))
    assert (await plain.call("daemon/status"))["pid"] != (await keyed.call("daemon/status"))["pid"]


async def test_a_live_daemon_keeps_its_socket(home, daemon, client):
    second = await asyncio.to_thread(home.cli, "serve", "--socket", daemon.socket)
    assert second.returncode == 1
    assert "already" in second.stderr
    assert await (await daemon.connect()).call("daemon/status")


def test_an_idle_daemon_exits_and_removes_its_socket(home):
    assert home.cli("serve", "--idle-exit", "0").returncode == 0
    assert not list((home.path / "run").glob("*.sock"))
