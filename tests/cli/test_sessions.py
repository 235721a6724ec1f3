"""`sessions`, `permissions` and `trust`."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("shared_daemon")


def rows(done):
    return [line.split() for line in done.stdout.splitlines()[1:]]


async def chat(client, session_id, question, answer):
    turn = await client.call("turn/begin", sessionId=session_id, text=question)
    await client.call("turn/end", sessionId=session_id, turnId=turn["turnId"], text=answer)


async def test_sessions_are_listed_shown_and_deleted_with_their_text_inert(cli, client):
    await chat(client, "a", "[red]Tea?\x1b[2J", "Green.\x1b]0;owned\x07\nOr black.")
    await client.call("session/update", sessionId="b\x1b[31m", set={"search": "off"})
    assert [(row[0], row[3]) for row in rows(cli("sessions"))] == [("b", "(no"), ("a", "[red]Tea?")]
    assert "user\n[red]Tea?\n\nassistant\nGreen.\nOr black.\n" in cli("sessions", "show", "a").stdout
    cli("sessions", "delete", "a")
    assert (await client.call("session/history", sessionId="a"))["messages"] == []
    assert "no session" in cli("sessions", "delete", "misspelt", status=1).stderr


async def test_a_deleted_chat_is_not_brought_back_unawares(cli, client, terminal, searx):
    await chat(client, "a", "Tea?", "Green.")
    await client.call("session/delete", sessionId="a")
    assert "no session" in cli("sessions", "rename", "a", "Back", status=1).stderr
    assert "was deleted" in cli("ask", "--retry", "--session", "a", status=1).stderr
    screen = terminal("ask", "--session", "a", "Private")
    screen.answer("Begin a new one", "")
    assert screen.finish() == 1
    assert (await client.call("session/get", sessionId="a"))["deleted"]
    assert "This begins a new one" in cli("ask", "--session", "a", "Public", status=1).stderr


async def test_every_page_is_printed_in_order(cli, client):
    for number in range(120):
        await chat(client, "long", f"Q{number}", f"A{number}")
        await client.call("session/update", sessionId=f"s{number}", set={"search": "on"})
    assert "next" in await client.call("session/list")
    assert "next" in await client.call("session/history", sessionId="long")
    assert len(json.loads(cli("sessions", "--json").stdout)["sessions"]) == 121
    messages = json.loads(cli("sessions", "show", "long", "--json").stdout)["messages"]
    assert [message["text"] for message in messages] == [f"{who}{n}" for n in range(120) for who in "QA"]


def test_a_denial_by_a_providers_name_holds_until_it_is_reset(cli, searx):
    cli("permissions", "allow", "web.search", searx.url, "--session", "a")
    assert sorted(rows(cli("permissions", "deny", "web.search", "home"))) == [
        ["web.search", searx.url, "denied", "you"],
        ["web.search", searx.url, "granted", "session", "a"],
    ]
    assert "sidecar permissions" in cli("search", "x", status=1).stderr
    assert searx.requests == []
    assert "no grants" in cli("permissions", "reset", "web.search", "home").stdout


def test_a_misspelt_origin_changes_nothing(cli, searx):
    assert "https://" in cli("permissions", "allow", "net.fetch", "home", "example.org", status=2).stderr
    assert json.loads(cli("permissions", "--json").stdout)["grants"] == []


def test_trust_makes_a_projects_allow_rule_count(cli, home):
    (home.path / ".sidecar.toml").write_text(
        '[policy]\nrules = [{action = "web.search", decision = "allow"}]'
    )
    assert "ignored" in cli("permissions").stdout
    assert cli("trust", ".").stdout == f"{home.path} is trusted.\n"
    assert rows(cli("permissions")) == [["web.search", "any", "host", "allow", "project", "file"]]
    assert json.loads(cli("trust", ".", "--revoke", "--json").stdout)["rules"][0]["ignored"]
