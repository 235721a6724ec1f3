"""Sidecar as users install it: outside the checkout, with no Node. It downloads, so it is run by name.

pytest tests/install/from_outside.py
"""

import asyncio
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from mcp import Client, StdioServerParameters

from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel
from tests.support.http_server import LoopbackServer, html_reply

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def install(folder, requirement):
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([UV, "pip", "install", "-q", "--python", folder, requirement], check=True)
    return folder / "bin" / "sidecar"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    subprocess.run(
        [UV, "build", "-q", "--out-dir", (dist := tmp_path_factory.mktemp("dist")), ROOT], check=True
    )
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def sidecar(request, wheel, tmp_path_factory):
    source = wheel.as_uri() if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    return install(tmp_path_factory.mktemp("venv"), f"search-sidecar[mcp] @ {source}")


@pytest.fixture
def outside(home):
    """Runs a command with nothing on its PATH."""
    home.env["PATH"] = str(home.path)
    options = {"env": home.env, "cwd": home.path, "capture_output": True, "text": True, "timeout": 120}
    return lambda *command: subprocess.run(command, **options)


def test_search(sidecar, searx, outside):
    assert "https://example.org/1" in outside(sidecar, "search", "quokka").stdout


def test_ui(sidecar, outside):
    address = re.search(r"http://[^/\s]+", outside(sidecar, "ui", "--no-browser", "--port", "0").stdout)[0]
    get = build_opener(ProxyHandler({})).open
    script = re.search(r'<script[^>]* src="/?([^"]+)"', get(address).read().decode())[1]
    assert b"import" in get(f"{address}/{script}").read()
    assert b"class Client" in get(f"{address}/js/src/client.js").read()


async def test_mcp(sidecar, searx, home, outside):
    home.add(ALLOW_SEARCH)
    server = StdioServerParameters(command=str(sidecar), args=["mcp"], env=home.env, cwd=home.path)
    async with asyncio.timeout(120), Client(server) as host:
        result = await host.call_tool("web_search", {"query": "quokka"})
    assert "https://example.org/1" in result.content[0].text


async def test_the_readmes_other_commands(sidecar, searx, home, outside, run):
    """`setup` needs a terminal, and is tested with the command line."""
    model = run(FakeModel())
    site = run(LoopbackServer(lambda request: html_reply("<h1>Tea</h1><p>The timeout is three minutes.</p>")))
    (home.path / "app.py").write_text("1 / 0")
    home.env["PATH"] = f"{sidecar.parent}:/usr/bin:/bin"
    stand_ins = {
        "http://127.0.0.1:11434/v1 --name qwen2.5:7b": f"{model.base_url} --name {model.name}",
        "sidecar providers add web --vendor duckduckgo": f"sidecar providers add web --url {searx.url}",
        "https://docs.python.org/3/library/asyncio-task.html": site.url,
        "sidecar ui": "sidecar ui --no-browser && sidecar stop",
        "sidecar serve --http 8765": "timeout --preserve-status 5 sidecar serve --http 0",
    }
    home.configure()
    commands = re.findall(r"(?m)^((?:python app.py.*)?sidecar (?!setup).*)", (ROOT / "README.md").read_text())
    assert len(commands) >= 8
    for command in commands:
        for real, stand_in in stand_ins.items():
            command = command.replace(real, stand_in)
        assert not re.search(r"duckduckgo|https://", command.partition("#")[0]), (
            "It would leave this machine."
        )
        done = await asyncio.to_thread(outside, "/bin/sh", "-c", f"exec </dev/null; {command}")
        assert done.returncode == 0, (command, done.stderr)
    assert "python ZeroDivisionError: division by zero" in searx.queries


def test_without_an_extra_its_command_says_how_to_get_it(wheel, home, outside, tmp_path):
    sidecar = install(tmp_path / "venv", wheel)
    (home.path / "a.gguf").write_bytes(b"GGUF")
    home.configure('[model]\npath = "a.gguf"')
    for command, extra in ((["mcp"], "mcp"), (["model", "test"], "local"), (["model", "pull"], "local")):
        done = outside(sidecar, *command)
        assert done.returncode == 1
        assert f"[{extra}]" in done.stdout + done.stderr
        assert "Traceback" not in done.stderr


def test_the_readmes_first_command(home, tmp_path):
    subprocess.run(["git", "clone", "-q", ROOT, tmp_path / "clone"], check=True)
    command = re.search(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    output = subprocess.check_output(
        [shutil.which("sh"), "-ec", command], cwd=tmp_path / "clone", env=home.env, text=True
    )
    assert "rich.progress.track (rich " in output
