"""What the speed benchmarks share: a home, a light client for either framing, and the table of ratios."""

import asyncio
import itertools
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import msgspec

from tests.support.daemon import Home

SIDECAR = str(Path(sys.executable).with_name("sidecar"))


@contextmanager
def new_home(*tables):
    with tempfile.TemporaryDirectory(prefix="sidecar-") as folder:
        home = Home(Path(folder))
        home.env.pop("PYTHONDONTWRITEBYTECODE", None)
        home.configure(*tables)
        try:
            yield home
        finally:
            for process in home.processes():
                process.kill()


def searxng(name, url):
    return f'[providers.{name}]\nkind = "self_hosted"\nbase_url = "{url}"'


class Link:
    """JSON-RPC to a child process: one message a line for MCP, or else with LSP's headers."""

    def __init__(self, process, lines):
        self.process = process
        self._lines = lines
        self._ids = itertools.count(1)
        self._waiting = {}

    def send(self, **message):
        body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        self.process.stdin.write(
            body + b"\n" if self._lines else b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
        )

    async def call(self, method, /, *, patience=120, **params):
        request_id = next(self._ids)
        self._waiting[request_id] = asyncio.get_running_loop().create_future()
        self.send(id=request_id, method=method, params=params)
        async with asyncio.timeout(patience):
            reply = await self._waiting[request_id]
        assert "result" in reply, reply
        return reply["result"]

    async def read(self):
        stream = self.process.stdout
        with suppress(asyncio.IncompleteReadError):
            while True:
                body = await stream.readuntil(b"\n" if self._lines else b"\r\n\r\n")
                if not self._lines:
                    body = await stream.readexactly(int(body.split(b":")[1]))
                message = msgspec.json.decode(body)
                if waiting := self._waiting.pop(message.get("id"), None):
                    waiting.set_result(message)


@asynccontextmanager
async def linked(*command, env, lines=False):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = await asyncio.create_subprocess_exec(*command, env=env, limit=2**24, **pipes)
    link = Link(process, lines)
    reading = asyncio.create_task(link.read())
    try:
        yield link
    finally:
        process.kill()
        await process.wait()
        await reading


@asynccontextmanager
async def sidecar(home, *arguments):
    async with linked(SIDECAR, *(arguments or ("serve", "--stdio")), env=home.env) as link:
        await link.call("initialize")
        yield link


async def milliseconds(work):
    started = time.perf_counter()
    await work
    return (time.perf_counter() - started) * 1000


def _rounded(figure):
    return f"{figure:,.0f}" if figure >= 1000 else f"{figure:.4g}"


def report(ours, baseline, rows):
    """Each row is a measure's name, our figure, the baseline's, and the most that their ratio may be."""
    print(f"| Measure | {ours} | {baseline} | Ratio | Target |\n|---|---|---|---|---|")
    for name, figure, base, target in rows:
        verdict = (
            "" if target is None else f"{target}" if figure / base <= target else f"{target}, **missed**"
        )
        print(f"| {name} | {_rounded(figure)} | {_rounded(base)} | {figure / base:.2f} | {verdict} |")
