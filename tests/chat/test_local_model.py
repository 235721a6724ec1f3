"""A real model under llama.cpp, in its worker process."""

import asyncio
import os
import signal
import struct

import psutil
import pytest

from sidecar.models.base import Entry, Prompt
from sidecar.models.jobs import Load
from sidecar.models.local import LocalModel
from tests.chat.helpers import ending, event, history, replies_to, send, start
from tests.support.vendors import Page
from tests.support.wire import PATIENCE

pytestmark = pytest.mark.usefixtures("local_extra")

SHORT, LONG = "Say hello.", "Write a very long story about a lighthouse keeper."


@pytest.fixture
def use(home, searx):
    base = home.config.read_text()
    defaults = '[defaults]\nsearch = "off"\n'
    return lambda path: home.configure(
        base, defaults, f'[model]\npath = "{path}"\ncontext = 2048\nthreads = 1\n'
    )


def workers(parent=None):
    children = psutil.Process(parent or os.getpid()).children()
    return [c for c in children if c.status() != "zombie" and "sidecar.models.worker" in c.cmdline()]


async def until(is_so):
    async with asyncio.timeout(PATIENCE):
        while not is_so():
            await asyncio.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == "zombie"
    except psutil.NoSuchProcess:
        return True


def with_wrong_block_count(whole):
    at = whole.index(b"llama.block_count") + len("llama.block_count") + 4
    return whole[:at] + struct.pack("<I", 9999) + whole[at + 4 :]


@pytest.mark.parametrize(
    "corrupt", [lambda whole: b"<html>", lambda whole: whole[:3_000_000], with_wrong_block_count]
)
async def test_a_corrupt_file_ends_the_turn_and_a_mended_one_works(use, gguf, client, tmp_path, corrupt):
    path = tmp_path / "model.gguf"
    path.write_bytes(corrupt(gguf.read_bytes()))
    use(path)
    request = start(client, SHORT)
    failed = await client.result(request)
    assert ending(failed) == ("failed", "model_failed")
    assert str(path) in failed["text"]
    assert (await client.call("model/status"))["state"] == "failed"

    path.unlink()
    path.symlink_to(gguf)
    assert (await send(client, SHORT))["status"] == "answered"
    assert [each["role"] for each in await history(client)] == ["user", "assistant"] * 2
    assert len(replies_to(client, request)) == 1


@pytest.mark.parametrize(("cause", "fix"), [(signal.SIGKILL, "again"), (signal.SIGILL, "GGML_NATIVE=OFF")])
async def test_it_loads_on_first_use_and_restarts_after_a_crash(use, gguf, client, cause, fix):
    use(gguf)
    assert ((await client.call("model/status"))["state"], workers()) == ("idle", [])
    request = start(client, LONG)
    await event(client, "delta")
    (worker,) = workers()
    worker.send_signal(cause)
    failed = await client.result(request)
    assert ending(failed) == ("failed", "model_failed")
    assert fix in failed["fix"]

    assert (await send(client, SHORT))["status"] == "answered"
    assert (await client.call("model/status"))["state"] == "ready"
    assert (await history(client))[0]["text"] == LONG
    assert len(replies_to(client, request)) == 1


async def test_two_chats_at_once_share_one_worker(use, gguf, client):
    use(gguf)
    asked = {name: f"What is the capital of {name}?" for name in ("France", "Japan")}
    requests = [client.send("chat/send", sessionId=name, text=text) for name, text in asked.items()]
    france, japan = [(await client.result(request))["text"] for request in requests]
    assert ("Paris" in france, "Tokyo" in japan, len(workers())) == (True, True, 1)


async def test_dense_chinese_results_fit(use, gguf, searx, client):
    use(gguf)
    text = "鑫龘饕餮魑魅魍魉的潮汐预报显示明晨六时达到高峰" * 17
    searx.results = [Page("潮汐", f"https://example.org/{n}", text) for n in range(50)]
    await client.call("session/update", sessionId="s", set={"mode": "search", "search": "on"})
    request = start(client, "明天几点涨潮？")
    assert len((await event(client, "sources"))["sources"]) == 1
    assert (await event(client, "delta"))["text"]
    client.cancel(request)
    await client.error(request)
    assert ending(await send(client, text * 3)) == ("failed", "context_full")


async def test_the_worker_does_not_outlive_a_killed_daemon(use, gguf, spawn):
    use(gguf)
    wire = await spawn()
    start(wire, LONG)
    await event(wire, "delta")
    (worker,) = workers(wire.process.pid)
    wire.process.kill()
    await until(lambda: has_ended(worker))
    assert (await history(await spawn()))[-1]["status"] == "interrupted"


async def test_an_idle_model_is_unloaded_and_comes_back(gguf):
    model = LocalModel(Load(str(gguf), 512, 1), lambda: None, idle_seconds=0.05)
    prompt = Prompt([Entry("user", SHORT)], max_tokens=3)
    try:
        first = await model.write(prompt)
        await until(lambda: not workers())
        assert (model.state, model.failure) == ("idle", None)
        assert await model.write(prompt) == first
    finally:
        await model.aclose()
    assert workers() == []


async def test_a_cancelled_job_frees_the_worker_and_spoils_no_later_one(gguf):
    model = LocalModel(Load(str(gguf), 2048, 1), lambda: None)
    short = Prompt([Entry("user", SHORT)], max_tokens=5)
    try:
        before, began = await model.write(short), asyncio.Event()
        long = Prompt([Entry("user", LONG)], max_tokens=1500)
        writing = asyncio.create_task(model.write(long, lambda text: began.set()))
        await began.wait()
        (worker,) = workers()
        writing.cancel()
        assert (await model.write(short), workers()) == (before, [worker])
    finally:
        await model.aclose()
