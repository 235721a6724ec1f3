"""The daemon's commands, and what every command does in odd surroundings."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sidecar import __version__
from tests.cli.terminal import CTRL_C
from tests.support.daemon import SIDECAR
from tests.support.vendors import Page
from tests.support.wire import PATIENCE


def in_shell(home, line):
    """`"$@"` stands for the command."""
    done = subprocess.run(
        ["sh", "-c", line, "sh", *SIDECAR],
        env=home.env, cwd=home.path, capture_output=True, text=True, timeout=PATIENCE,
    )  # fmt: skip
    assert "Traceback" not in done.stderr
    assert "Exception ignored" not in done.stderr
    return done


async def test_commands_use_the_shared_daemon_until_it_is_stopped(cli, spawn, searx):
    assert "No daemon" in cli("status", status=1).stderr
    editor = await spawn("connect")
    pid = (await editor.call("daemon/status"))["pid"]
    assert f"process {pid}.\nOther clients: 1\n" in cli("status").stdout
    await editor.call("search/query", query="x")
    assert "from the cache" in cli("search", "x").stderr
    assert cli("stop").stdout == "Stopped.\n"
    await editor.closed()
    assert "No daemon" in cli("stop").stdout


def test_schema_and_version(cli):
    assert "SearchParams" in json.loads(cli("schema").stdout)["$defs"]
    assert cli("--version").stdout == f"sidecar {__version__}\n"


@pytest.mark.parametrize("line", ["", "serach x", "search x --strategy best", "serve --stdio --socket s"])
def test_bad_usage_exits_with_2(cli, line):
    assert "Usage:" in cli(*line.split(), status=2).stderr


def test_a_broken_config_is_named_and_left_alone(cli, home):
    home.configure("[search\n")
    for command in (["search", "x"], ["providers", "add", "notes", "--path", "."]):
        assert f"{home.config} is not valid TOML" in cli(*command, status=1).stderr
    assert f"{home.config} is not valid TOML" in cli("doctor", status=1).stdout
    assert home.config.read_text() == "[search\n"


def test_a_locale_that_is_not_utf_8_loses_neither_the_query_nor_the_json(cli, searx):
    searx.results = [Page("日本語", "https://example.org/")]
    ascii_only = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert " 1. ???\n" in cli("search", "日本語", env=ascii_only).stdout
    assert "日本語" in cli("search", "日本語", "--json", env=ascii_only).stdout
    assert searx.queries == ["日本語"] * 2
    assert "UTF-8" in cli("search", os.fsdecode(b"\xff"), status=2).stderr


@pytest.mark.parametrize("arguments", [["search", "x"], ["schema"]], ids=" ".join)
def test_a_closed_pipe_ends_it_quietly(home, searx, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as stdout:
        done = subprocess.run(
            [*SIDECAR, *arguments], stdout=stdout, stderr=subprocess.PIPE, env=home.env, timeout=PATIENCE
        )
    assert (done.returncode, done.stderr) == (1, b"")


def test_closed_streams_and_a_vanished_folder_give_no_traceback(home, searx):
    assert in_shell(home, '"$@" search x --json >&-').returncode == 0
    assert "key is empty" in in_shell(home, '"$@" login brave <&-').stderr
    assert "UTF-8" in in_shell(home, r"""printf '\377' | PYTHONIOENCODING=utf-8 "$@" login brave""").stderr
    assert "no longer exists" in in_shell(home, 'mkdir gone; cd gone; rmdir ../gone; "$@" providers').stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_is_a_failure(home):
    done = in_shell(home, '"$@" schema > /dev/full')
    assert (done.returncode, done.stderr) == (1, "error: Input or output: No space left on device.\n")


def test_the_table_of_commands_loads_no_heavy_library():
    code = "import sys, sidecar.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "typer" in loaded
    assert not loaded & {"httpx", "pygls", "keyring", "mcp", "huggingface_hub", "llama_cpp", "markdown_it"}


def test_ctrl_c_stops_the_search_and_leaves_no_process(terminal, home, searx):
    searx.hold()
    screen = terminal("search", "x")
    searx.wait_arrived()
    screen.press(CTRL_C)
    assert screen.finish() == 130
    searx.wait_hung_up()
    assert home.processes() == []
