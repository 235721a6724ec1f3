import asyncio
import json
import os
import subprocess
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import pytest

from sidecar.paths import Paths, make_private_folder
from tests.support.fake_model import FakeModel
from tests.support.programs import require
from tests.support.vendors import Page
from tests.support.wire import PATIENCE

HERE = Path(__file__).parent
PLUGIN = HERE.parents[2] / "clients" / "nvim"


class Neovim:
    """Headless Neovim, under driver.lua."""

    def __init__(self, process):
        self._process = process

    async def lua(self, code, *arguments):
        self._process.stdin.write(json.dumps({"code": code, "arguments": arguments}).encode() + b"\n")
        reply = json.loads(await asyncio.wait_for(self._process.stdout.readline(), PATIENCE))
        assert reply["ok"], reply["value"]
        return reply.get("value")

    async def run(self, *commands):
        """All in one go: no reply of the daemon comes between them."""
        await self.lua("for _, command in ipairs({ ... }) do vim.cmd(command) end", *commands)

    async def type(self, keys):
        await self.lua("vim.api.nvim_input(...)", keys)

    async def until(self, expression, holds=bool):
        deadline = asyncio.get_running_loop().time() + PATIENCE
        while not holds(value := await self.lua(f"return {expression}")):
            assert asyncio.get_running_loop().time() < deadline, f"{expression} is still {value!r}"
            await asyncio.sleep(0.01)
        return value

    async def shows(self, panel, text):
        return await self.until(f"seen.text('{panel}')", lambda shown: text in shown)

    async def notifies(self, text):
        return await self.until("table.concat(seen.notices, '\\n')", lambda notices: text in notices)

    async def has_status(self, text):
        await self.until("require('sidecar').statusline()", lambda status: status == text)

    async def picker(self, number=1):
        await self.until(f"#seen.pickers >= {number}")
        return await self.lua("local it = seen.pickers[...]; return { it.prompt, it.labels }", number)

    async def pick(self, label, number=1):
        """With no label, dismiss it."""
        _, labels = await self.picker(number)
        await self.lua(f"seen.pickers[{number}].choose({labels.index(label) + 1 if label else 'nil'})")


@asynccontextmanager
async def running_neovim(home, plugin):
    own_folders = {f"XDG_{kind}_HOME": str(home.path / "nvim") for kind in ("STATE", "DATA", "CACHE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), home.env["PATH"]])
    load_plugin = ["--cmd", f"lua vim.opt.rtp:append({json.dumps(str(PLUGIN))})"] if plugin else []
    process = await asyncio.create_subprocess_exec(
        *(require("nvim"), "--headless", "--clean", "-n", *load_plugin, "-S", HERE / "driver.lua"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=home.env | own_folders | {"PATH": path},
        cwd=home.path,
    )
    try:
        yield (editor := Neovim(process))
        assert await editor.lua("return vim.v.errmsg") == ""
        assert not any("traceback" in notice for notice in await editor.lua("return seen.notices"))
    finally:
        process.kill()
        await process.wait()


@pytest.fixture
async def start_neovim(home):
    """Neovim runs the real `sidecar`, which starts a daemon of its own."""
    async with AsyncExitStack() as stack:
        yield lambda plugin=True: stack.enter_async_context(running_neovim(home, plugin))


@pytest.fixture
async def nvim(daemon, start_neovim):
    """Its `sidecar connect` finds the daemon in the test's process, which saves starting one."""
    shared_socket = Paths.from_environment().socket
    make_private_folder(shared_socket.parent)
    shared_socket.symlink_to(daemon.socket)
    return await start_neovim()


@pytest.fixture
def model(run, home, searx):
    searx.results = [
        Page("Tides", "https://example.org/tides", "The Moon raises two tides a day."),
        Page("Waves", "https://example.org/waves", "Wind makes waves."),
    ]
    fake = run(FakeModel())
    home.add(fake.toml())
    return fake
