"""The permission question, as each version of MCP carries it."""

import asyncio
import json
import re
import shlex

import pytest
from mcp import MCPError, types

from tests.support.http_server import LoopbackServer, html_reply
from tests.support.vendors import FakeSearxng
from tests.support.vendors.base import Page

pytestmark = pytest.mark.usefixtures("shared_daemon")


async def search(host, query="tides"):
    return await host.call_tool("web_search", {"query": query})


def labels(form):
    return form.requested_schema["properties"]["choice"]["enum"]


async def test_whatever_is_not_consent_sends_nothing(open_host, user, searx, grants):
    no_answers = [
        "Something else",
        types.ElicitResult(action="decline", content={"choice": "Always allow"}),
        types.ElicitResult(action="cancel"),
        types.ElicitResult(action="accept"),
    ]
    refusals = [*no_answers, "Don't allow", "Never allow"]
    user.replies += refusals
    async with open_host() as host:
        for reply in refusals:
            result = await search(host)
            text = result.content[0].text
            assert result.is_error and text.startswith("NOT SEARCHED.")
            # Some hosts decline a form without showing it.
            assert ("refused" in text) == (reply not in no_answers)
            assert reply not in no_answers or "sidecar permissions allow web.search" in text
        assert (await search(host)).is_error

    assert len(user.forms) == len(refusals)
    assert searx.requests == []
    assert grants() == [{"action": "web.search", "origin": searx.url, "state": "denied"}]


async def test_each_answer_lasts_as_long_as_it_says(open_host, user, searx, grants):
    user.replies += ["Allow once", "Allow until this connection ends", "Always allow"]
    async with open_host() as host:
        for query in "abc":
            await search(host, query)
        assert len(user.forms) == 2
    assert grants() == []
    async with open_host() as host:
        await search(host, "d")

    assert searx.queries == list("abcd")
    assert grants() == [{"action": "web.search", "origin": searx.url, "state": "granted"}]


async def test_a_rule_that_asks_each_time_offers_no_grant(open_host, user, home, searx):
    home.add('[policy]\nrules = [{ action = "web.search", decision = "ask" }]\n')
    user.replies += ["Always allow", "Allow once"]
    async with open_host() as host:
        await search(host, "not offered")
        await search(host, "offered")
    assert labels(user.forms[0]) == ["Allow once", "Don't allow"]
    assert searx.queries == ["offered"]


@pytest.mark.parametrize("modes", [None, {"url": {}}], ids=["no elicitation", "no forms"])
async def test_a_host_that_cannot_ask_is_told_the_command_that_grants(open_host, user, home, searx, modes):
    abilities = (
        {"elicitation_capabilities": types.ElicitationCapability.model_validate(modes)}
        if modes
        else {"elicitation_callback": None}
    )
    async with open_host(**abilities) as host:
        refused = await search(host, "before")
        assert refused.is_error and "cannot ask" in refused.content[0].text
        command = re.search("`sidecar (.*?)`", refused.content[0].text)[1]
        await asyncio.to_thread(home.cli, *shlex.split(command))
        await search(host, "after")
    assert searx.queries == ["after"]


async def test_an_answer_does_not_cover_an_address_that_changed_meanwhile(open_host, user, home, searx, run):
    other = run(FakeSearxng())

    async def move_the_engine_then_allow():
        home.configure(other.toml("home"))
        return "Allow once"

    user.replies += [move_the_engine_then_allow, "Don't allow"]
    async with open_host() as host:
        assert (await search(host)).is_error
    assert other.url in user.forms[1].message
    assert searx.requests == other.requests == []


@pytest.mark.parametrize("mode", ["legacy"])
async def test_a_question_that_no_longer_matters_is_withdrawn(open_host, user, home, searx):
    withdrawn = asyncio.Event()

    async def never_answer():
        try:
            home.add('[policy]\nrules = [{ action = "web.search", decision = "deny" }]\n')
            await asyncio.Future()
        finally:
            withdrawn.set()

    user.replies.append(never_answer)
    async with open_host() as host:
        assert (await search(host)).is_error
        await withdrawn.wait()
    assert searx.requests == []


@pytest.mark.parametrize("mode", ["auto"])
async def test_an_answer_belongs_to_its_own_question(open_host, user, searx):
    async with open_host() as host:

        async def round_trip(query, asked=None, label=None):
            reply = types.ElicitResult(action="accept", content={"choice": label})
            return await host.session.call_tool(
                "web_search",
                {"query": query},
                request_state=asked and asked.request_state,
                input_responses=asked and dict.fromkeys(asked.input_requests, reply),
                allow_input_required=True,
            )

        public, private = await round_trip("public"), await round_trip("private")
        with pytest.raises(MCPError, match="requestState"):
            await round_trip("private", public, "Allow once")
        assert not (await round_trip("public", public, "Always allow")).is_error
        assert (await round_trip("private", private, "Don't allow")).is_error
        with pytest.raises(MCPError, match="requestState"):
            await host.call_tool("web_search", {"query": "private"}, request_state="garbled")
    assert searx.queries == ["public"]


@pytest.mark.parametrize("mode", ["auto"])
async def test_only_a_state_that_the_bridge_gave_out_counts(open_host, searx, grants):
    question = {"requestId": 1, "sessionId": "s", "action": "web.search", "origins": [searx.url]}
    question |= {"query": "tides", "choices": ["once", "never"]}
    never = {"permission": types.ElicitResult(action="accept", content={"choice": "Never allow"})}
    async with open_host() as host:
        asked = await host.session.call_tool("web_search", {"query": "tides"}, allow_input_required=True)
        assert "tides" not in asked.request_state
        for state in (json.dumps([[], question]), asked.request_state[:-4]):
            with pytest.raises(MCPError, match="requestState"):
                await host.session.call_tool(
                    "web_search", {"query": "tides"}, request_state=state, input_responses=never
                )
    assert searx.requests == grants() == []


async def test_a_search_that_is_read_asks_twice_and_a_refusal_leaves_snippets(
    open_host, user, run, home, searx
):
    site = run(LoopbackServer(lambda request: html_reply("<p>The tides turn at six.")))
    searx.results = [Page("Tides", f"{site.url}/a", "A snippet.")]
    home.add('[defaults]\nsandbox = false\nread = "on"')
    user.replies += ["Allow once", "Don't allow", "Allow once", "Allow once"]
    progress = []

    async def note(done, total, message):
        progress.append(message)

    async with open_host() as host:
        refused = await search(host)
        assert (refused.is_error, "A snippet." in refused.content[0].text, site.requests) == (False, True, [])
        read = await host.call_tool("web_search", {"query": "tides turn"}, progress_callback=note)
    assert "turn at six" in read.content[0].text and f"{site.url}/a" in user.forms[-1].message
    assert (searx.queries, progress) == (["tides", "tides turn"], [f"Opening {site.url}/a"])
