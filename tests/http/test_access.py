"""Tokens, grants, and the limits that every route shares."""

import asyncio
import json
import stat
from contextlib import aclosing
from urllib.parse import urlsplit

import httpx
import pytest
from websockets.asyncio.client import connect

from sidecar.app import open_app
from sidecar.paths import Paths
from sidecar.server.daemon import Daemon
from sidecar.server.http import limits
from sidecar.server.run import web_listener
from tests.support.vendors import FakeSearxng
from tests.support.web_wire import WebWire
from tests.support.wire import PATIENCE

SEARCH = "/search?q=ferry&format=json"
CHAT = {"model": "sidecar-search", "messages": [{"role": "user", "content": "ferry"}]}
ROUTES = [("GET", "/v1/models"), ("POST", "/v1/chat/completions"), ("GET", SEARCH), ("POST", "/mcp")]


async def raw(address, text):
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(address).port)
    writer.write(text.replace("HOST", urlsplit(address).netloc).encode())
    return reader, writer


@pytest.mark.parametrize(("method", "route"), ROUTES)
async def test_each_route_checks_the_token_the_host_and_the_origin(http, client, method, route):
    page_pass = (await client.call("page/pass"))["token"]
    for value in ("", "Bearer guess", "Basic ???", f"Bearer {page_pass}"):
        assert (await http.request(method, route, headers={"Authorization": value})).status_code == 401
    for header in ({"Host": "rebound.invalid"}, {"Origin": "https://example.org"}):
        assert (await http.request(method, route, headers=header)).status_code == 403


async def test_a_container_reaches_the_apis_but_not_the_page(http, address):
    host = {"Host": f"host.docker.internal:{urlsplit(address).port}"}
    assert [(await http.get(path, headers=host)).status_code for path in ("/v1/models", "/")] == [200, 403]


async def test_a_token_does_not_open_the_websocket(address, token):
    async with connect(address.replace("http", "ws"), proxy=None) as peer:
        assert (
            await WebWire(peer).fails("initialize", initializationOptions={"token": token})
        ).reason == "unauthorized"


async def test_calls_need_a_grant_and_obey_the_organisation(http, home, client, model, searx):
    async def both():
        return [await http.get(SEARCH), await http.post("/v1/chat/completions", json=CHAT)]

    for reply in await both():
        assert (reply.status_code, f"sidecar permissions allow web.search {searx.url}" in reply.text) == (
            403,
            True,
        )
    await client.call("permission/set", action="web.search", origin=searx.url, state="granted")
    assert [reply.status_code for reply in await both()] == [200, 200]
    home.policy.write_text('[policy]\nrules = [{ action = "web.search", decision = "deny" }]')
    assert [(reply.status_code, "organisation" in reply.text) for reply in await both()] == [(403, True)] * 2


@pytest.mark.parametrize("strategy", ["fallback", "rrf"])
async def test_a_provider_with_no_grant_is_left_out(run, http, home, client, model, searx, strategy):
    await client.call("permission/set", action="web.search", origin=searx.url, state="granted")
    new = run(FakeSearxng())
    home.add(new.toml("new"), f'[search]\nstrategy = "{strategy}"\norder = ["new", "home"]')
    found, answer = await http.get(SEARCH), await http.post("/v1/chat/completions", json=CHAT)
    assert (len(found.json()["results"]), answer.json()["sidecar"]["via"], new.requests) == (2, ["home"], [])
    assert found.json()["unresponsive_engines"] == [
        ["new", f"The user has not agreed to a search at {new.url}."]
    ]


@pytest.mark.usefixtures("allowed")
@pytest.mark.parametrize("where", ["here", "in another process"])
async def test_revoking_ends_a_call_in_flight(http, home, client, model, where):
    model.hold()
    asking = asyncio.create_task(http.post("/v1/chat/completions", json=CHAT))
    await model.arrived()
    if where == "here":
        await client.call("token/revoke", name="test")
    else:
        await asyncio.to_thread(home.cli, "token", "revoke", "test")
    assert [(await asking).status_code, (await http.get("/v1/models")).status_code] == [401, 401]
    await model.hung_up()


@pytest.mark.usefixtures("allowed")
async def test_a_daemon_that_stops_says_so(http, daemon, model):
    model.hold()
    asking = asyncio.create_task(http.post("/v1/chat/completions", json=CHAT))
    await model.arrived()
    await daemon.restart()
    assert (await asking).status_code == 503


@pytest.mark.usefixtures("shared_daemon")
def test_the_command_prints_a_token_once_and_stores_only_its_digest(home):
    token = json.loads(home.cli("token", "create", "open-webui", "--json").stdout)["token"]
    assert "already" in home.cli("token", "create", "open-webui").stderr
    listing, file = home.cli("token", "list").stdout, home.path / "data" / "tokens.json"
    assert ("open-webui" in listing, token in listing + file.read_text()) == (True, False)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    file.write_text(newer := '{"version": 2, "entries": []}')
    assert ("newer" in home.cli("token", "create", "other").stderr, file.read_text()) == (True, newer)


async def test_serve_takes_http_and_logs_no_token(spawn, home):
    client = await spawn("serve", "--stdio", "--http", "0", "--allow-origin", "http://localhost:5173")
    token = (await client.call("token/create", name="a"))["token"]
    address = (await client.call("daemon/status"))["ws"].replace("ws", "http")
    async with httpx.AsyncClient(trust_env=False, headers={"Origin": "http://localhost:5173"}) as http:
        asked = await http.options(
            f"{address}v1/models", headers={"Access-Control-Request-Headers": "authorization"}
        )
        reply = await http.get(f"{address}v1/models", headers={"Authorization": f"Bearer {token}"})
    assert (asked.headers["access-control-allow-headers"], reply.status_code) == ("authorization", 200)
    assert reply.headers["access-control-allow-origin"] == "http://localhost:5173"
    reader, writer = await raw(address, f"GET /?{token} HTTP/1.1\r\nBad {token}\r\n\r\n")
    assert b" 400 " in await reader.readline()
    writer.close()
    assert token not in client.log.read_text()


async def test_slow_senders_are_cut_off(client, token, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 0.5)
    address = (await client.call("page/open"))["url"]
    start = f"POST /search HTTP/1.1\r\nHost: HOST\r\nAuthorization: Bearer {token}\r\n"
    second_request = "GET /v1/models HTTP/1.1\r\nHost: HOST\r\n\r\nGET /"
    async with asyncio.timeout(PATIENCE):
        for text in ("", start, second_request):
            reader, writer = await raw(address, text)
            await reader.read()
            writer.close()
        reader, writer = await raw(address, f"{start}Content-Length: 9\r\n\r\nq=")
        assert b" 408 " in await reader.readline()
        writer.close()


async def test_curl_is_told_to_go_on_with_a_large_body(address, token):
    head = f"POST /search HTTP/1.1\r\nHost: HOST\r\nAuthorization: Bearer {token}\r\nContent-Length: 2\r\n"
    reader, writer = await raw(address, f"{head}Expect: 100-continue\r\n\r\n")
    assert b" 100 " in await reader.readuntil(b"\r\n\r\n")
    writer.write(b"q=")
    assert b" 400 " in await reader.readline()
    writer.close()


@pytest.mark.parametrize(
    ("has_token", "serves_http", "stops"), [(True, True, False), (False, True, True), (True, False, True)]
)
async def test_a_daemon_that_serves_a_token_is_never_idle(home, at_home, has_token, serves_http, stops):
    stopped = asyncio.Event()
    async with (
        open_app(Paths.from_environment()) as app,
        aclosing(Daemon(app, None, web_listener, on_stop=stopped.set)) as daemon,
    ):
        if serves_http:
            await daemon.web().start(0)
        if has_token:
            await app.tokens.create("app")
        waiting = asyncio.create_task(daemon.wait_for_stop(idle_seconds=1e-9))
        await asyncio.sleep(0)  # Its first step decides.
        assert stopped.is_set() == stops
        daemon.stop()
        await waiting
