"""The proxy is a loopback server of the test's own, and no name under `.invalid` is ever looked up."""

import socket
import ssl
import threading
from base64 import b64encode
from contextlib import suppress

import pytest
import trustme

from sidecar.net.http import proxy_for
from tests.support.http_server import LoopbackServer, Reply
from tests.support.vendors import FakeSearxng

ENGINE = "searx.invalid"
REMOTE = {"kind": "self_hosted", "baseUrl": f"https://{ENGINE}"}


@pytest.fixture
def environment(daemon, monkeypatch):
    return monkeypatch.setenv


def carry(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def http_greeting(connection):
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        head += connection.recv(1)
    connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    return head.split()[1].decode().removesuffix(":443")


def socks_greeting(connection):
    connection.recv(64)
    connection.sendall(b"\x05\x00")
    request = connection.recv(512)
    connection.sendall(b"\x05\x00\x00\x01\x7f\x00\x00\x01\x00\x00")
    return request[5:-2].decode()


@pytest.mark.parametrize(("scheme", "greet"), [("http", http_greeting), ("socks5", socks_greeting)])
async def test_a_search_goes_through_the_proxy_by_name(run, client, environment, tmp_path, scheme, greet):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(ENGINE).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    engine, listener = run(FakeSearxng(ssl_context=context)), run(socket.create_server(("127.0.0.1", 0)))
    asked_for = []

    def tunnel():
        with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", engine.port)) as far:
            asked_for.append(greet(near))
            threading.Thread(target=carry, args=(far, near), daemon=True).start()
            carry(near, far)

    threading.Thread(target=tunnel, daemon=True).start()
    environment("HTTPS_PROXY", f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")
    draft = REMOTE | {"caFile": str(tmp_path / "ca.pem")}
    assert (await client.call("search/query", query="a", draft=draft))["results"]
    assert asked_for == [ENGINE]


async def test_a_proxys_refusal_names_the_variables_and_not_their_password(run, client, environment):
    proxy = run(LoopbackServer(lambda request: Reply(407)))
    environment("https_proxy", f"me:hunter2@127.0.0.1:{proxy.port}")
    error = await client.fails("search/query", query="a", draft=REMOTE)
    assert (error.reason, error.data["outcomes"][0]["sent"]) == ("unreachable", False)
    assert "HTTPS_PROXY" in error.fix
    assert "hunter2" not in str(client.received)
    assert proxy.requests[0].headers["proxy-authorization"] == f"Basic {b64encode(b'me:hunter2').decode()}"


@pytest.mark.parametrize("value", ["socks4://127.0.0.1:1", "http://[nonsense"])
async def test_an_unusable_proxy_spoils_only_remote_searches(searx, client, environment, value):
    environment("ALL_PROXY", value)
    assert (await client.call("search/query", query="a"))["results"]
    assert "ALL_PROXY" in (await client.fails("search/query", query="a", draft=REMOTE)).fix


async def test_a_page_behind_a_proxy_is_refused(run, home, client, environment):
    proxy = run(LoopbackServer())
    environment("HTTPS_PROXY", proxy.url)
    home.configure('[policy]\nrules = [{ action = "net.fetch", decision = "allow" }]')
    result = await client.call(
        "tools/call", sessionId="a", name="fetch_url", arguments={"url": "https://page.invalid/"}
    )
    assert result["reason"] == "not_permitted"
    assert "proxy" in result["text"]
    assert proxy.connections_opened == 0


def test_no_proxy_and_loopback_go_direct(environment):
    environment("ALL_PROXY", "http://proxy.invalid:3128")
    environment("NO_PROXY", ".corp.test, one.test")
    direct = ["https://a.corp.test", "https://one.test:8443", "http://localhost:1", "http://[::1]:1"]
    assert [proxy_for(origin) for origin in direct] == [None] * 4
    assert proxy_for("https://other.test") == "http://proxy.invalid:3128"
