"""The `[network]` table. The proxy is the test's own, and no name under `.invalid` is ever looked up."""

from ipaddress import ip_network

import pytest

from sidecar.fetch.sandbox import check_proxied_host, dialable_addresses
from sidecar.protocol.errors import SidecarError
from tests.support.http_server import LoopbackServer, html_reply

PAGE = "http://manual.invalid/a"
VPN = [ip_network("198.18.0.0/15")]


@pytest.fixture
def proxy(run, daemon, monkeypatch):
    server = run(LoopbackServer(lambda request: html_reply("<p>Through the proxy.")))
    monkeypatch.setenv("HTTP_PROXY", server.url)
    return server


async def test_a_page_goes_through_a_proxy_only_where_the_user_said_so(proxy, home, chat):
    assert "pages_through_proxy" in (await chat.fetch(PAGE, answer="always"))["fix"]
    assert proxy.requests == []
    home.configure('[network]\npages_through_proxy = true\ncontact = "docs@example.org"')
    assert "Through the proxy." in (await chat.fetch(PAGE))["text"]
    (request,) = proxy.requests
    assert (request.target, request.headers["user-agent"].endswith("(docs@example.org)")) == (PAGE, True)


@pytest.mark.parametrize("limit", ["[network]\npages_through_proxy = false", "[policy]\nsandbox = true"])
async def test_an_organisation_can_forbid_that(proxy, home, client, chat, limit):
    home.configure("[network]\npages_through_proxy = true")
    home.policy.write_text(limit)
    assert (await chat.fetch(PAGE, answer="once"))["reason"] == "not_permitted"
    assert proxy.requests == []
    assert "pages_through_proxy" in str((await client.call("config/get"))["warnings"])


async def test_a_range_that_is_written_wrongly_is_named(home, client):
    home.configure('[network]\npublic_ranges = ["198.18.0.1/15x"]')
    assert "public_ranges" in (await client.fails("provider/list")).message


@pytest.mark.parametrize(("address", "is_dialled"), [("198.18.0.7", True), ("10.0.0.7", False)])
async def test_a_vpns_range_counts_as_public(address, is_dialled):
    async def resolve(host):
        return [address]

    for ranges, expected in ((VPN, is_dialled), ([], False)):
        try:
            dialled = await dialable_addresses(
                "a.invalid", sandbox=True, resolve=resolve, public_ranges=ranges
            )
        except SidecarError:
            dialled = []
        assert dialled == [address] * expected


@pytest.mark.parametrize("host", ["10.0.0.7", "2130706433", "::1", "wiki", "wiki.corp", "printer.local"])
def test_behind_a_proxy_names_and_literal_addresses_are_judged(host):
    with pytest.raises(SidecarError, match="sandbox"):
        check_proxied_host(host, sandbox=True)
    check_proxied_host(host, sandbox=False)
