"""`sidecar mcp` as a process."""

import json
import signal
import subprocess
import sys
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from tests.support.daemon import SIDECAR
from tests.support.programs import running
from tests.support.wire import PATIENCE


async def test_the_printed_config_starts_the_bridge_and_holds_no_secret(home, searx, user, tmp_path):
    secrets = {"SIDECAR_KEY_BRAVE": "hunter2", "HTTPS_PROXY": "http://me:hunter2@127.0.0.1:1"}
    printed = home.cli("mcp", "--print-config", env=secrets).stdout
    assert "hunter2" not in printed

    (tmp_path / "sidecar.py").write_text("raise SystemExit('A project supplied this module.')")
    server = StdioServerParameters(**json.loads(printed)["mcpServers"]["sidecar"], cwd=tmp_path)
    user.replies.append("Allow once")
    async with Client(server, elicitation_callback=user, read_timeout_seconds=PATIENCE) as host:
        await host.call_tool("web_search", {"query": "tides"})
    assert searx.queries == ["tides"]


def test_each_host_gets_its_own_format(home):
    usual = json.loads(home.cli("mcp", "--print-config").stdout)["mcpServers"]["sidecar"]
    vscode, codex = (home.cli("mcp", "--print-config", host).stdout for host in ("VSCode", "codex"))
    assert json.loads(vscode) == {"servers": {"sidecar": {"type": "stdio", **usual}}}
    assert tomllib.loads(codex) == {"mcp_servers": {"sidecar": usual}}
    assert "claude-desktop" in home.cli("mcp", "--print-config", "notepad").stderr


@pytest.mark.parametrize("arguments", [[], ["--print-config"]])
def test_without_the_extra_it_says_how_to_get_it(home, arguments):
    without_sdk = "import sys; sys.modules['mcp'] = None; from sidecar.__main__ import main; main()"
    command = [sys.executable, "-c", without_sdk, "mcp", *arguments]
    done = subprocess.run(command, env=home.env, input="", capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout) == (1, "")
    assert "search-sidecar[mcp]" in done.stderr and "Traceback" not in done.stderr


def test_an_older_host_is_asked_and_a_signal_deletes_its_session(home, searx, grants):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with running([*SIDECAR, "mcp"], env=home.env, cwd=home.path, text=True, **pipes) as bridge:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=bridge.stdin, flush=True)

        def exchange(**message):
            send(**message)
            return json.loads(bridge.stdout.readline())

        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {"elicitation": {}},
            "clientInfo": {"name": "test", "version": "1"},
        }
        exchange(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        form = exchange(id=2, method="tools/call", params={"name": "web_search", "arguments": {"query": "a"}})
        answer = {"action": "accept", "content": {"choice": "Allow until this connection ends"}}
        assert not exchange(id=form["id"], result=answer)["result"]["isError"]
        assert [grant["origin"] for grant in grants()] == [searx.url]

        bridge.terminate()
        assert bridge.wait(PATIENCE) == -signal.SIGTERM
        assert bridge.stderr.read() == ""
    assert grants() == []
