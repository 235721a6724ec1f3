import asyncio
import json
import re
import socket
import stat
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from sidecar.server.http import admission, limits
from tests.support.web_wire import WebWire

LIMIT = 4 * 2**20


@pytest.fixture
async def dial():
    async with AsyncExitStack() as stack:

        async def dial(url, **options):
            return WebWire(
                await stack.enter_async_context(connect(url, proxy=None, max_size=None, **options))
            )

        yield dial


class Listener:
    def __init__(self, status, invitation=""):
        self.url, self.port = status["ws"], urlsplit(status["ws"]).port
        self.page = f"http://127.0.0.1:{self.port}"
        self.token_file = Path(status["tokenFile"])
        self.token = self.token_file.read_text()
        self.code = invitation.partition("#code=")[2]

    async def get(self, path, **headers):
        async with httpx.AsyncClient(trust_env=False) as http:
            return await http.get(self.page, headers=headers, extensions={"target": path.encode()})


async def listen(client, **params):
    invitation = (await client.call("page/open", **params))["url"]
    return Listener(await client.call("daemon/status"), invitation)


@pytest.fixture
async def web(client):
    return await listen(client)


@pytest.fixture
def is_admitted(dial):
    async def is_admitted(web, token):
        wire = await dial(web.url)
        reply = await wire.reply(wire.send("initialize", initializationOptions={"token": token}))
        if "error" in reply:
            assert reply["error"]["data"]["reason"] == "unauthorized"
            await wire.closed()
        return "result" in reply

    return is_admitted


async def test_nothing_listens_until_it_is_asked_for(client):
    assert (await client.fails("page/pass")).reason == "not_found"
    assert "ws" not in await client.call("daemon/status")


async def test_it_listens_on_loopback_alone(web):
    listening = [each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"]
    assert [address.ip for address in listening if address.port == web.port] == ["127.0.0.1"]


async def test_the_whole_protocol_is_spoken_in_text_frames(searx, web, dial):
    wire = await (await dial(web.url)).initialize(token=web.token)
    call = wire.send("tools/call", sessionId="a", name="web_search", arguments={"query": "žluťoučký 🐎"})
    wire.answer(await wire.question(), "once")
    assert (await wire.result(call))["results"]
    assert searx.queries == ["žluťoučký 🐎"]
    wire.write(b"{not json")
    assert (await wire.error(None)).reason == "parse_error"
    assert await wire.call("daemon/status")


@pytest.mark.parametrize("token", [None, "", "guess", "é" * 43])
async def test_a_wrong_token_is_refused_and_hung_up_on(web, is_admitted, token):
    assert not await is_admitted(web, token)


async def test_requests_sent_behind_a_wrong_token_do_nothing(client, web, dial):
    wire = await dial(web.url)
    assert (await wire.fails("daemon/status")).reason == "not_initialized"
    wire.send("initialize")
    wire.send("session/update", sessionId="a", set={"search": "on"})
    await wire.closed()
    assert (await client.call("session/get", sessionId="a"))["revision"] == 0


async def test_only_a_client_with_no_token_runs_out_of_time(web, dial, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 3)
    admitted = await (await dial(web.url)).initialize(token=web.token)
    await (await dial(web.url)).closed()
    assert await admitted.call("daemon/status")


async def test_the_token_is_private_and_lasts_one_run(daemon, web, is_admitted):
    assert stat.S_IMODE(web.token_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(web.token_file.parent.stat().st_mode) == 0o700
    await daemon.restart()
    assert not web.token_file.exists()
    again = await listen(await daemon.connect(), port=web.port)
    assert not await is_admitted(again, web.token)
    assert not await is_admitted(again, web.code)
    assert await is_admitted(again, again.token)


async def test_a_code_works_once(web, is_admitted):
    assert sorted(await asyncio.gather(*(is_admitted(web, web.code) for _ in range(3)))) == [
        False,
        False,
        True,
    ]


async def test_codes_and_passes_expire(client, is_admitted, monkeypatch):
    monkeypatch.setattr(admission, "CODE_SECONDS", -1)
    monkeypatch.setattr(admission, "PASS_SECONDS", -1)
    web = await listen(client)
    assert not await is_admitted(web, web.code)
    assert not await is_admitted(web, (await client.call("page/pass"))["token"])


async def test_a_pass_outlives_a_restart_and_brings_the_port_back(daemon, client, web, is_admitted):
    browser_pass = (await client.call("page/pass"))["token"]
    await daemon.restart()
    again = await listen(await daemon.connect())
    assert again.port == web.port
    assert await is_admitted(again, browser_pass)


async def test_a_port_taken_meanwhile_is_left_with_its_passes(daemon, client, web, is_admitted):
    browser_pass = (await client.call("page/pass"))["token"]
    await daemon.restart()
    with socket.create_server(("127.0.0.1", web.port)):
        client = await daemon.connect()
        error = await client.fails("page/open", port=web.port)
        assert error.reason == "conflict" and "in use" in error.message
        again = await listen(client)
    assert again.port != web.port
    assert not await is_admitted(again, browser_pass)


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_text("[{")])
async def test_passes_go_with_their_file(home, client, web, is_admitted, damage):
    browser_pass = (await client.call("page/pass"))["token"]
    damage(home.path / "data" / "passes.json")
    assert not await is_admitted(web, browser_pass)
    assert await is_admitted(web, (await client.call("page/pass"))["token"])


async def test_there_is_one_listener_however_often_it_is_asked_for(client):
    replies = await asyncio.gather(*(client.call("page/open") for _ in range(3)))
    addresses = [urlsplit(reply["url"]) for reply in replies]
    assert len({address.fragment for address in addresses}) == 3
    (port,) = {address.port for address in addresses}
    assert (await client.fails("page/open", port=port - 1)).reason == "conflict"


@pytest.mark.parametrize("origin", ["https://example.org", "null", "http://127.0.0.1", "{page}.example.org"])
async def test_a_foreign_origin_is_refused(web, dial, origin):
    with pytest.raises(InvalidStatus, match="403"):
        await dial(web.url, origin=origin.format(page=web.page))


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
async def test_the_pages_own_origin_is_let_in(web, dial, name):
    assert (await web.get("/", Host=f"{name}:{web.port}")).status_code == 200
    await (await dial(web.url, origin=f"http://{name}:{web.port}")).initialize(token=web.token)


async def test_a_foreign_host_gets_neither_the_page_nor_the_socket(web, dial):
    host = f"rebound.invalid:{web.port}"
    assert (await web.get("/", Host=host)).status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        await dial(f"ws://{host}/", sock=socket.create_connection(("127.0.0.1", web.port)))


async def test_further_origins_can_be_named(spawn, dial):
    named = ["--allow-origin", "http://LOCALHOST:5173/app", "--allow-origin", "moz-extension://abc"]
    client = await spawn("serve", "--stdio", "--ws", "0", *named)
    web = Listener(await client.call("daemon/status"))
    for origin in ("http://localhost:5173", "moz-extension://abc"):
        await (await dial(web.url, origin=origin)).initialize(token=web.token)
    assert (
        await (await dial(web.url, origin="http://localhost:5173")).fails("initialize")
    ).reason == "unauthorized"
    with pytest.raises(InvalidStatus, match="403"):
        await dial(web.url, origin="http://localhost:5174")


@pytest.mark.parametrize("origin", ["*", "localhost:5173"])
def test_what_is_no_origin_stops_the_daemon_with_the_fix(home, origin):
    result = home.cli("serve", "--ws", 0, "--allow-origin", origin)
    assert result.returncode != 0
    assert "Write it like" in result.stderr and "Traceback" not in result.stderr


async def test_the_page_comes_with_a_strict_policy(web):
    page = await web.get("/?x=1")
    assert page.headers["content-type"].startswith("text/html")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    script = await web.get(re.search(r'src="(.+?)"', page.text)[1])
    assert script.headers["content-type"].startswith("text/javascript")


async def test_only_the_pages_files_are_served(web):
    for path in (
        "/web/src/",
        "/js/scripts/generate-types.js",
        "/web/src/../../eslint.config.js",
        web.token_file,
    ):
        assert (await web.get(str(path))).status_code == 404


async def test_no_secret_is_served_logged_or_stored(home, spawn, dial, is_admitted):
    client = await spawn("serve", "--stdio", "--ws", "0")
    web = await listen(client)
    wire = await (await dial(web.url)).initialize(token=web.code)
    browser_pass = (await wire.call("page/pass"))["token"]
    assert await is_admitted(web, web.token) and await is_admitted(web, browser_pass)
    assert not await is_admitted(web, web.token + "x")
    replies = [await web.get(path) for path in ("/", "/web/src/main.js", f"/missing?{web.token}")]
    assert web.token not in json.dumps([client.received, wire.received])
    assert await wire.call("daemon/stop") == {}
    assert await client.process.wait() == 0

    written = [file.read_text("latin-1") for file in home.path.rglob("*") if file.is_file()]
    for text in written + [f"{reply.headers} {reply.text}" for reply in replies]:
        assert not any(secret in text for secret in (web.token, web.code, browser_pass))


async def test_a_message_over_the_limit_closes_only_its_connection(client, web, dial):
    wire = await (await dial(web.url)).initialize(token=web.token)
    request = b'{"jsonrpc": "2.0", "id": "big", "method": "daemon/status"}'
    wire.write(request.ljust(LIMIT))
    assert await wire.result("big")
    wire.write(request.ljust(LIMIT + 1))
    assert (await wire.error(None)).code == -32600
    await wire.closed()
    assert await client.call("daemon/status")


async def test_a_message_far_over_the_limit_is_not_read(web, dial):
    wire = await dial(web.url)
    wire.peer.transport.write(b"\x81\xff" + (100 * LIMIT).to_bytes(8) + b"mask")  # A frame's header alone.
    await wire.closed()
    assert wire.peer.close_code == 1009


async def test_a_client_that_never_reads_is_cut_off(client, web, dial):
    await client.call("turn/begin", sessionId="big", text="word " * 200_000)
    wire = await (await dial(web.url)).initialize(token=web.token)
    wire.peer.transport.pause_reading()
    for _ in range(200):
        wire.send("session/history", sessionId="big")
        await client.call("session/get", sessionId="other")
        if (await client.call("daemon/status"))["clients"] == 1:
            break
    else:
        pytest.fail("200 MB were left unread.")
    wire.peer.transport.abort()


async def test_a_silent_connection_does_not_hold_up_the_end(daemon, web, dial):
    silent, writer = await asyncio.open_connection("127.0.0.1", web.port)
    wire = await (await dial(web.url)).initialize(token=web.token)
    async with asyncio.timeout(8):  # The library would wait ten seconds for its request.
        await daemon.restart()
    await wire.closed()
    assert await silent.read() == b""
    writer.close()
