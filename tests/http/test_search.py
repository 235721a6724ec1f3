"""SearXNG's JSON and MCP, over HTTP."""

import asyncio

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

from tests.support.http_server import Reply
from tests.support.programs import require
from tests.support.wire import PATIENCE

pytestmark = pytest.mark.usefixtures("allowed")

ASKED = {"q": "ferry seats", "format": "json"}


async def test_open_webuis_request_gets_ranked_results(http, token, searx):
    fields = ASKED | {
        "pageno": 1,
        "safesearch": 1,
        "language": "de-DE",
        "time_range": "",
        "categories": "",
        "theme": "simple",
    }
    reply = (await http.get("/search", params=fields, auth=("anyone", token))).json()
    ranked = sorted(reply["results"], key=lambda result: -result["score"])
    assert [(each["title"], each["content"], each["engine"]) for each in ranked[:1]] == [
        ("Fares", "Bicycles are carried at no charge.", "home")
    ]
    sent = searx.fields_of(searx.requests[0])
    assert (sent["q"], sent["language"], sent["safesearch"]) == ("ferry seats", "de-DE", "1")


@pytest.mark.parametrize("level", [0, 1])
async def test_a_caller_cannot_loosen_the_users_filters_or_open_pages(http, home, searx, level):
    home.add('[defaults]\nread = "on"\nfilters = { safeSearch = true, recency = "month" }')
    reply = await http.post("/search", data=ASKED | {"safesearch": level, "time_range": "year"})
    sent = searx.fields_of(searx.requests[0])
    assert (reply.status_code, sent["time_range"], sent["safesearch"]) == (200, "month", "2")


async def test_a_failure_is_never_an_empty_list(http, searx):
    searx.script(Reply(403))
    failed = await http.get("/search", params=ASKED)
    assert (failed.status_code, "results" in failed.json()) == (502, False)
    assert failed.json()["unresponsive_engines"][0][0] == "home"

    searx.results = []
    empty = (await http.get("/search", params=ASKED)).json()
    assert (empty["results"], empty["unresponsive_engines"]) == ([], [])
    later = (await http.get("/search", params=ASKED | {"pageno": 2})).json()
    assert "nothing was searched" in later["unresponsive_engines"][0][1]


@pytest.mark.parametrize(
    "field",
    [
        {"q": " "},
        {"q": "夏" * 2001},
        {"format": "html"},
        {"time_range": "decade"},
        {"language": "?"},
        {"categories": "images"},
        {"pageno": "x"},
    ],
    ids=lambda field: next(iter(field)),
)
async def test_a_bad_field_is_refused(http, searx, field):
    assert ((await http.get("/search", params=ASKED | field)).status_code, searx.requests) == (400, [])


async def test_mcp_searxng_can_use_it(address, token, searx):
    env = {"SEARXNG_URL": address, "AUTH_USERNAME": "sidecar", "AUTH_PASSWORD": token}
    server = StdioServerParameters(command=require("mcp-searxng"), env=env)
    async with Client(server, read_timeout_seconds=PATIENCE) as host:
        result = await host.call_tool("searxng_web_search", {"query": "ferry seats", "time_range": "day"})
    assert "The MV Sorrel has 240 seats." in result.content[0].text
    assert searx.fields_of(searx.requests[0])["time_range"] == "day"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_mcp_sdk_lists_and_calls_tools_and_can_grant_nothing(address, token, searx, mode):
    async def agree(context, form):
        pytest.fail("A token's holder was shown a permission form.")

    async with (
        create_mcp_http_client({"Authorization": f"Bearer {token}"}) as http,
        Client(
            streamable_http_client(f"{address}/mcp", http_client=http), mode=mode, elicitation_callback=agree
        ) as host,
    ):
        assert [tool.name for tool in (await host.list_tools()).tools] == ["web_search", "fetch_url"]
        assert "240 seats" in (await host.call_tool("web_search", {"query": "ferry"})).content[0].text
        refused = await host.call_tool("fetch_url", {"url": "https://example.invalid/"})
    assert refused.is_error and "sidecar permissions allow net.fetch" in refused.content[0].text


@pytest.mark.parametrize("route", ["/search", "/mcp"])
async def test_a_caller_that_hangs_up_cancels_its_search(http, searx, route):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "web_search", "arguments": {"query": "q"}},
    }
    searx.hold()
    asking = asyncio.create_task(
        http.post(route, params=ASKED, json=call, headers={"Accept": "application/json"})
    )
    await searx.arrived()
    asking.cancel()
    await searx.hung_up()


@pytest.mark.parametrize("path", ["/search", "/"])
@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_a_bare_host_and_a_key_in_its_own_header_are_enough(http, token, path, method):
    """LangChain calls the address that it is given, and LibreChat sends `X-API-Key`."""
    del http.headers["Authorization"]
    fields = {"params" if method == "GET" else "data": ASKED | {"language": "en", "engines": "google,bing"}}
    found = await http.request(method, path, headers={"X-API-Key": token}, **fields)
    refused = await http.request(method, path, headers={"X-API-Key": "wrong"}, **fields)
    assert (found.json()["results"][0]["title"], refused.status_code) == ("Fares", 401)
