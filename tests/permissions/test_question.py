"""A query goes only where the user agreed."""

import pytest

from sidecar.permissions import consent
from tests.support.chats import Chat
from tests.support.http_server import html_reply
from tests.support.outcomes import statuses
from tests.support.vendors import FakeSearxng


async def standing(daemon, session_id):
    """What a client that cannot be asked is told."""
    result = await Chat(await daemon.connect(canAsk=False), session_id).call()
    if not result["isError"]:
        return "allowed"
    return "ask" if "permissions allow" in result["fix"] else "denied"


async def test_the_question_goes_to_the_caller_with_the_query_and_its_origins(searx, daemon, client, chat):
    bystander = await daemon.connect()
    request = chat.send("web_search", {"query": "my\nquery\u202e"})
    question = await client.question()
    assert question | {"id": None} == {
        "id": None,
        "requestId": request,
        "sessionId": "a",
        "action": "web.search",
        "query": "my query",
        "origins": [searx.url],
        "choices": ["once", "session", "always", "deny", "never"],
    }
    bystander.answer(question, "always")
    await bystander.call("daemon/status")
    assert searx.connections_opened == 0
    client.answer(question, "once")
    await client.result(request)
    assert searx.queries == ["my query"]
    assert (await client.call("permission/list"))["grants"] == []
    assert bystander.seen("permission/request") == []


@pytest.mark.parametrize(
    ("choice", "searched", "here", "elsewhere"),
    [
        ("once", True, "ask", "ask"),
        ("session", True, "allowed", "ask"),
        ("always", True, "allowed", "allowed"),
        ("deny", False, "ask", "ask"),
        ("never", False, "denied", "denied"),
        ("yes please", False, "ask", "ask"),
    ],
)
async def test_each_answer_reaches_as_far_as_it_says(searx, daemon, chat, choice, searched, here, elsewhere):
    result = await chat.call(answer=choice)
    assert (not result["isError"], bool(searx.requests)) == (searched, searched)
    await daemon.restart()
    assert (await standing(daemon, "a"), await standing(daemon, "b")) == (here, elsewhere)


async def test_with_nobody_to_ask_the_refusal_names_the_command(searx, daemon):
    result = await Chat(await daemon.connect(canAsk=False)).call()
    assert f"sidecar permissions allow web.search {searx.url}" in result["text"]
    assert not searx.requests


async def test_an_error_or_silence_in_place_of_an_answer_is_a_refusal(searx, client, chat, monkeypatch):
    request = chat.send()
    client.write({"jsonrpc": "2.0", "id": (await client.question())["id"], "error": {"code": -32601}})
    assert (await client.result(request))["reason"] == "not_permitted"
    monkeypatch.setattr(consent, "_ANSWER_SECONDS", 0.01)
    assert (await chat.call())["reason"] == "not_permitted"
    assert len(client.seen("$/cancelRequest")) == 1
    assert not searx.requests


async def test_a_changed_address_asks_afresh(run, searx, home, chat):
    await chat.call(answer="always")
    home.configure((moved := run(FakeSearxng())).toml("home"))
    await chat.call(answer="deny")
    assert chat.question["origins"] == [moved.url]
    assert not moved.requests


async def test_an_answer_covers_only_the_origins_in_its_question(run, searx, home, client, chat):
    request = chat.send()
    question = await client.question()
    home.configure((moved := run(FakeSearxng())).toml("home"))
    client.answer(question, "once")
    second = await client.question()
    assert second["origins"] == [moved.url]
    client.answer(second, "deny")
    await client.result(request)
    assert not searx.requests and not moved.requests


async def test_a_fallback_asks_for_all_its_origins_and_leaves_out_the_denied(run, searx, home, client, chat):
    denied, spare = run(FakeSearxng()), run(FakeSearxng())
    home.add(denied.toml("denied"), spare.toml("spare"), '[search]\nstrategy = "fallback"')
    await client.call("permission/set", action="web.search", origin=denied.url + "/", state="denied")
    await client.call("permission/set", action="web.search", origin=searx.url, state="granted")
    searx.script(html_reply("Bad gateway", 502))
    result = await chat.call(answer="once")
    assert chat.question["origins"] == [searx.url, spare.url]
    assert statuses(result) == {"home": "http_error", "denied": "not_permitted", "spare": "ok"}
    assert not denied.requests


async def test_an_answer_never_replaces_a_denial_stored_meanwhile(searx, spawn, client, chat):
    elsewhere = await spawn()
    request = chat.send()
    question = await client.question()
    await elsewhere.call("permission/set", action="web.search", origin=searx.url, state="denied")
    client.answer(question, "always")
    await client.result(request)
    assert [grant["state"] for grant in (await client.call("permission/list"))["grants"]] == ["denied"]


async def test_a_grant_made_meanwhile_withdraws_other_questions(searx, client, chat):
    requests = [chat.send(), Chat(client, "b").send()]
    first, second = await client.question(), await client.question()
    client.answer(first, "always")
    assert await client.next("$/cancelRequest") == {"id": second["id"]}
    for request in requests:
        assert not (await client.result(request))["isError"]


async def test_cancelling_a_call_withdraws_its_question(searx, client, chat):
    request = chat.send()
    question = await client.question()
    client.cancel(request)
    assert (await client.error(request)).reason == "cancelled"
    assert await client.next("$/cancelRequest") == {"id": question["id"]}


async def test_a_revoked_grant_is_asked_for_again(searx, daemon, client, chat):
    await chat.call(answer="always")
    await client.call("permission/set", action="web.search", origin=searx.url, state="ask")
    assert await standing(daemon, "a") == "ask"


async def test_a_folder_needs_no_grant_but_a_denial_covers_it(home, chat, tmp_path):
    home.configure(f'[providers.notes]\nkind = "folder"\npath = "{tmp_path}"')
    (tmp_path / "a.md").write_text("# Quokka\nA marsupial.")
    assert (await chat.call("web_search", {"query": "quokka"}))["results"]
    home.add('[policy]\nrules = [{ action = "web.search", decision = "deny" }]')
    assert (await chat.call("web_search", {"query": "quokka"}))["reason"] == "not_permitted"
