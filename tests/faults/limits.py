"""Each stated limit, against a daemon whose memory is capped: `python -m tests.faults.limits`. Linux only."""

import asyncio
import io
import itertools
import json
import os
import re
import time
import zlib
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil

from tests.faults.rig import MIB, daemon_process, scratch_home
from tests.faults.soak_clients import never_read
from tests.support.fake_model import FakeModel
from tests.support.http_server import LoopbackServer, Reply, drip
from tests.support.projects import KETTLE, Project, write
from tests.support.vendors import FakeSearxng

MEMORY_CAP = 384 * MIB
_ALLOW_PAGES = '[defaults]\nsandbox = false\n[policy]\nrules = [{action = "net.fetch", decision = "allow"}]'
_STUCK_KEYRING = {
    "PYTHON_KEYRING_BACKEND": "tests.faults.stuck_keyring.Keyring",
    "PYTHONPATH": str(Path(__file__).parents[2]),
}


@asynccontextmanager
async def capped_daemon(home):
    """It must come through with the same client still served, and nothing in its log."""
    async with AsyncExitStack() as stack:
        engine, site, model = map(stack.enter_context, (FakeSearxng(), LoopbackServer(), FakeModel()))
        home.configure("[search]\ndeadline = 60", engine.toml("home"), model.toml(), _ALLOW_PAGES)
        daemon = await stack.enter_async_context(daemon_process(home, _STUCK_KEYRING))
        daemon.process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        wire = await stack.enter_async_context(aclosing(await daemon.connect()))
        yield SimpleNamespace(home=home, daemon=daemon, wire=wire, engine=engine, site=site, model=model)
        assert (await wire.call("search/query", query="afterwards"))["results"]
        assert not daemon.faults_logged(), daemon.log.read_text()


@cache
def bomb():
    """A gibibyte of zeros in a mebibyte. Blocks after a full flush stand alone, so one can be repeated."""
    packer = zlib.compressobj(wbits=31)
    first, block = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return Reply(200, first + block * 1023, {"Content-Encoding": "gzip", "Content-Type": "text/plain"})


def endless():
    return Reply(200, itertools.repeat(bytes(2**16)), {"Content-Type": "text/plain"})


async def _search_fails(rig, reply):
    rig.engine.script(reply)
    return (await rig.wire.fails("search/query", query="anything")).reason


async def _fetch_fails(rig, reply):
    rig.site.script(reply)
    arguments = {"url": rig.site.url}
    return (await rig.wire.call("tools/call", sessionId="s", name="fetch_url", arguments=arguments))["reason"]


async def _refused_and_closed(rig, start):
    async with aclosing(await rig.daemon.connect()) as wire:
        wire.writer.write(start)
        assert (await wire.error(None)).code == -32600
        await wire.closed()


async def a_message_of_ten_gigabytes(rig):
    await _refused_and_closed(rig, b"Content-Length: 10000000000\r\n\r\n")


async def a_header_that_never_ends(rig):
    await _refused_and_closed(rig, b"X" * 2**14)


async def a_full_message_of_tiny_values(rig):
    """The costliest message to decode that is within the limit."""
    start = b'{"jsonrpc": "2.0", "id": "full", "method": "search/query", "params": {"query": [[]'
    rig.wire.write((start + b",[]" * ((4 * MIB - len(start)) // 3 - 1) + b"]}}").ljust(4 * MIB))
    assert (await rig.wire.error("full")).reason == "invalid_params"


async def two_thousand_requests_at_once(rig):
    rig.engine.hold()
    sent = [rig.wire.send("search/query", query=f"number {number}") for number in range(2000)]
    assert {(await rig.wire.error(request)).reason for request in sent[256:]} == {"overloaded"}
    for request in sent[:256]:
        rig.wire.cancel(request)
    assert {(await rig.wire.error(request)).reason for request in sent[:256]} == {"cancelled"}
    rig.engine.release()


async def a_gigabyte_of_unread_output(rig):
    assert await never_read(rig.daemon, mebibytes=1024) is None


async def a_query_of_three_megabytes(rig):
    for length in (2001, 3 * MIB):
        assert (await rig.wire.fails("search/query", query="q" * length)).reason == "query_too_long"


async def an_endless_reply(rig):
    assert await _search_fails(rig, endless()) == "too_large"


async def a_reply_that_inflates_to_a_gigabyte(rig):
    assert await _search_fails(rig, bomb()) == "too_large"


async def a_full_reply_of_tiny_values(rig):
    body = b'{"results": [{}' + b",{}" * (2 * MIB // 3 - 6) + b"]}"
    assert await _search_fails(rig, Reply(200, body)) == "bad_reply"


async def an_endless_page(rig):
    assert await _fetch_fails(rig, endless()) == "too_large"


async def a_page_that_inflates_to_a_gigabyte(rig):
    assert await _fetch_fails(rig, bomb()) == "too_large"


async def a_config_of_four_gigabytes(rig):
    size = rig.home.config.stat().st_size
    os.truncate(rig.home.config, 4096 * MIB)
    error = await rig.wire.fails("provider/list")
    os.truncate(rig.home.config, size)
    assert (error.reason, "1 MiB" in error.message) == ("invalid_config", True)


async def an_attachment_of_three_megabytes(rig):
    attachments = [{"kind": "text", "text": "x" * 3 * MIB}]
    error = await rig.wire.fails("chat/send", sessionId="s", text="Why?", attachments=attachments)
    assert error.reason == "too_large"


async def a_package_with_a_file_of_a_gigabyte(rig):
    project = Project(rig.home.path / "project").pip("kettle", "1.0", KETTLE)
    os.truncate(project.site / "kettle/_errors.py", 1024 * MIB)
    async with aclosing(await rig.daemon.connect(root=project.path)) as wire:
        found = await wire.call("docs/search", query="kettle.Kettle")
        assert (await wire.fails("docs/search", query="q" * 3 * MIB)).reason == "query_too_long"
    [skipped] = found["outcomes"][0]["skipped"]
    assert found["results"] and skipped["examples"] == ["kettle/_errors.py of kettle"]


async def an_embedder_of_four_gigabytes(rig):
    """It cannot be loaded, so words decide."""
    write(rig.home.path, {"notes/tea.md": "Steep it.", "big/tokenizer.json": "", "big/model.onnx": ""})
    os.truncate(rig.home.path / "big/tokenizer.json", 4096 * MIB)
    rig.home.add('[embedder]\npath = "big"')
    draft = {"kind": "folder", "path": str(rig.home.path / "notes")}
    found = await rig.wire.call("search/query", query="how to steep", draft=draft)
    assert (len(found["results"]), found["outcomes"][0]["rankedBy"]) == (1, "words")


async def an_endless_http_body(rig):
    async def chunks():
        while True:
            yield bytes(2**16)
            await asyncio.sleep(0)

    async with rig.daemon.api() as http, http.post("/v1/chat/completions", data=chunks()) as reply:
        assert reply.status == 413


async def http_headers_too_long_or_too_many(rig):
    async with rig.daemon.api() as http:
        for headers in ({"X": "x" * 9000}, {f"X-{number}": "x" for number in range(100)}):
            async with http.get("/v1/models", headers=headers) as reply:
                assert reply.status == 400


async def _refused_of_two_hundred_streams(rig, earlier, refused):
    """Those that are taken wait for a model that is held."""
    messages = [{"role": "user", "content": text} for text in (earlier, "Hello")]
    body = json.dumps({"model": "sidecar-plain", "messages": messages, "stream": True}).encode()
    rig.model.hold()
    async with rig.daemon.api() as http:
        calls = [
            asyncio.create_task(http.post("/v1/chat/completions", data=io.BytesIO(body))) for _ in range(200)
        ]
        assert {(await call).status for call in itertools.islice(asyncio.as_completed(calls), refused)} == {
            429
        }
        for call in calls:
            call.cancel()
        await asyncio.wait(calls)
    rig.model.release()


async def two_hundred_http_streams_at_once(rig):
    await _refused_of_two_hundred_streams(rig, "Hi", 200 - 64)


async def two_hundred_full_http_bodies_at_once(rig):
    await _refused_of_two_hundred_streams(rig, "word " * 400_000, 200 - 8)


async def four_hundred_silent_http_connections(rig):
    async with rig.daemon.api():
        port = urlsplit((await rig.wire.call("daemon/status"))["ws"]).port
    streams = [await asyncio.open_connection("127.0.0.1", port) for _ in range(400)]
    assert b" 503 " in await streams[-1][0].readline()
    for _, writer in streams:
        writer.close()


async def a_page_that_drips(rig):
    assert await _fetch_fails(rig, drip(content_type="text/html")) == "timeout"


async def a_keyring_that_never_answers(rig):
    assert (await rig.wire.fails("key/set", name="a", key="b")).reason == "keyring_unavailable"


async def a_silent_model(rig):
    rig.model.hold()
    request = rig.wire.send("chat/send", sessionId="chat", text="Hello?")
    async with asyncio.timeout(180):  # Longer than a Wire waits.
        while not any(message.get("id") == request for message in rig.wire.received):
            await asyncio.sleep(0.05)
    assert (await rig.wire.result(request))["reason"] == "model_failed"


SIZE_LIMITS = [
    a_message_of_ten_gigabytes, a_header_that_never_ends, a_full_message_of_tiny_values,
    two_thousand_requests_at_once, a_gigabyte_of_unread_output, a_query_of_three_megabytes, an_endless_reply,
    a_reply_that_inflates_to_a_gigabyte, a_full_reply_of_tiny_values, an_endless_page,
    a_page_that_inflates_to_a_gigabyte, a_config_of_four_gigabytes, an_attachment_of_three_megabytes,
    an_endless_http_body, http_headers_too_long_or_too_many, two_hundred_http_streams_at_once,
    two_hundred_full_http_bodies_at_once, four_hundred_silent_http_connections,
    a_package_with_a_file_of_a_gigabyte, an_embedder_of_four_gigabytes,
]  # fmt: skip
TIME_LIMITS = [a_page_that_drips, a_keyring_that_never_answers, a_silent_model]


async def _measure(case):
    with scratch_home() as home:
        async with capped_daemon(home) as rig:
            await rig.wire.call("search/query", query="first")  # Loads the HTTP client.
            started = time.monotonic()
            await case(rig)
            seconds = time.monotonic() - started
            status = Path(f"/proc/{rig.daemon.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
    print(f"{case.__name__.replace('_', ' '):38} {seconds:7.2f} s, at most {peak:3.0f} MiB", flush=True)


async def main():
    for case in SIZE_LIMITS:
        await _measure(case)
    await asyncio.gather(*map(_measure, TIME_LIMITS))


if __name__ == "__main__":
    asyncio.run(main())
