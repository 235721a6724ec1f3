"""The official MCP client against the real bridge and daemon, in the current protocol and the legacy one."""

import asyncio

import pytest
from mcp import MCPError, types

from tests.support.http_server import LoopbackServer, html_reply
from tests.support.projects import DOCS, kitchen

ALLOW_SEARCH = '[policy]\nrules = [{ action = "web.search", decision = "allow" }]\n'
ARTICLE = """<!doctype html><html><head><title>Tides</title></head><body><article>
<p>The Moon pulls on the oceans, and so the tide comes in twice a day.</p></article></body></html>"""


@pytest.mark.usefixtures("shared_daemon")
async def test_a_host_lists_the_tools_is_asked_searches_and_reads_a_page(open_host, user, home, searx, run):
    site = run(LoopbackServer(lambda request: html_reply(ARTICLE)))
    home.add('[defaults]\nsandbox = false\n[tools]\ndeferred = ["web_search"]\n')
    user.replies += ["Allow once", "Allow once"]
    async with open_host() as host:
        tools = (await host.list_tools()).tools
        found = await host.call_tool("web_search", {"query": "marées 潮"})
        page = await host.call_tool("fetch_url", {"url": f"{site.url}/tides"})

    assert [(tool.name, tool.input_schema["required"]) for tool in tools] == [
        ("web_search", ["query"]),
        ("fetch_url", ["url"]),
    ]
    assert [form.message for form in user.forms] == [
        f"Allow this search?\nSent to: {searx.url}\nQuery: marées 潮",
        f"Allow reading this page?\nSent to: {site.url}\nPage: {site.url}/tides",
    ]
    assert searx.queries == ["marées 潮"]
    assert not found.is_error and "[1] Title 1\nhttps://example.org/1\nSnippet 1." in found.content[0].text
    assert [request.path for request in site.requests] == ["/tides"]
    assert not page.is_error and "the tide comes in twice a day" in page.content[0].text


@pytest.mark.usefixtures("shared_daemon")
async def test_every_failure_says_that_nothing_was_done(open_host, home, run):
    site = run(LoopbackServer(lambda request: html_reply(ARTICLE)))
    async with open_host() as host:
        no_engine = await host.call_tool("web_search", {"query": "tides"})
        sandboxed = await host.call_tool("fetch_url", {"url": site.url})
        no_arguments = await host.call_tool("fetch_url")
        with pytest.raises(MCPError, match="web_search and fetch_url") as unknown:
            await host.call_tool("tool_search", {"query": "web"})
        home.configure("[search")
        broken_file = await host.call_tool("web_search", {"query": "tides"})
        with pytest.raises(MCPError, match=r"config\.toml"):
            await host.list_tools()

    for result in (no_engine, broken_file):
        assert result.is_error and result.content[0].text.startswith("NOT SEARCHED.")
        assert "config.toml" in result.content[0].text
    for result in (sandboxed, no_arguments):
        assert result.is_error and result.content[0].text.startswith("PAGE NOT READ.")
    assert unknown.value.code == types.INVALID_PARAMS
    assert site.requests == []


async def test_a_cancelled_call_hangs_up_on_the_engine_and_a_stopped_daemon_comes_back(
    open_host, home, searx
):
    home.add(ALLOW_SEARCH, "[search]\ndeadline = 60\n")
    async with open_host() as host:
        await host.list_tools()
        searx.hold(lambda request: request.params["q"] == "slow")
        slow = asyncio.create_task(host.call_tool("web_search", {"query": "slow"}))
        await searx.arrived()
        assert not (await host.call_tool("web_search", {"query": "meanwhile"})).is_error
        slow.cancel()
        await searx.hung_up()

        assert (await asyncio.to_thread(home.cli, "stop")).returncode == 0
        assert not (await host.call_tool("web_search", {"query": "afterwards"})).is_error


@pytest.mark.usefixtures("shared_daemon")
async def test_the_working_folders_rules_count_but_allow_only_once_it_is_trusted(
    open_host, home, searx, tmp_path
):
    (tmp_path / ".sidecar.toml").write_text(ALLOW_SEARCH)
    async with open_host(cwd=tmp_path, elicitation_callback=None) as host:
        assert (await host.call_tool("web_search", {"query": "untrusted"})).is_error
        assert (await asyncio.to_thread(home.cli, "trust", tmp_path)).returncode == 0
        assert not (await host.call_tool("web_search", {"query": "trusted"})).is_error
        (tmp_path / ".sidecar.toml").write_text(ALLOW_SEARCH.replace("allow", "deny"))
        assert (await host.call_tool("web_search", {"query": "denied"})).is_error
    assert searx.queries == ["trusted"]


@pytest.mark.usefixtures("shared_daemon")
async def test_a_host_searches_the_packages_of_the_folder_that_it_runs_in(open_host, user, home):
    home.configure(DOCS)
    async with open_host(cwd=kitchen(home.path / "project").path) as host:
        tool = (await host.list_tools()).tools[-1]
        found = await host.call_tool(tool.name, {"query": "kettle.Kettle"})
    assert "kettle 1.0" in tool.description and tool.annotations.open_world_hint is False
    assert "An electric kettle" in found.content[0].text and user.forms == []
