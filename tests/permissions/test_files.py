"""The rules of the user's, the project's and the organisation's files."""

from itertools import product
from pathlib import Path

import pytest

from sidecar.config.schema import Rule
from sidecar.permissions.policy import Policy, RuleSet
from sidecar.protocol.permissions import Grant
from tests.support.chats import Chat
from tests.support.vendors import FakeSearxng


def rule(decision, action="web.search"):
    return f'[policy]\nrules = [{{ action = "{action}", decision = "{decision}" }}]\n'


def project(root, content):
    root.mkdir(exist_ok=True)
    (root / ".sidecar.toml").write_text(content)
    return root


def test_every_mix_of_verdicts_and_grants_takes_the_first_match():
    origin, verdicts = "https://a.test", [None, "allow", "ask", "deny"]
    for user, in_project, org, trusted, stored in product(
        verdicts, verdicts, verdicts, [True, False], [None, "granted", "denied"]
    ):
        rule_sets = [
            RuleSet(
                file=file, path=Path(), rules=(Rule("net.fetch", said),), trusted=trusted or file != "project"
            )
            for file, said in (("user", user), ("project", in_project), ("org", org))
            if said
        ]
        grants = [Grant(action="net.fetch", origin=origin, state=stored)] if stored else []
        policy = Policy("net.fetch", rule_sets, grants)
        if stored == "denied" or "deny" in (user, in_project, org):
            assert policy.refusal(origin)
            continue
        allowed = stored or user == "allow" or (trusted and in_project == "allow")
        expected = "ask_each_time" if "ask" in (user, in_project, org) else "allowed" if allowed else "ask"
        assert (policy.refusal(origin), policy.standing(origin)) == (None, expected)


@pytest.mark.parametrize(
    ("host", "verdict"),
    [
        ("docs.python.org", "allow"),
        ("bugs.python.org", "ask"),
        ("a.test.python.org", "deny"),
        ("python.org", "deny"),
        ("evilpython.org", "deny"),
    ],
)
def test_the_most_specific_host_wins_and_a_tie_goes_to_the_stricter(host, verdict):
    written = [
        ("deny", None),
        ("allow", "*.python.org"),
        ("deny", "*.test.python.org"),
        ("allow", "bugs.python.org"),
        ("ask", "bugs.python.org"),
    ]
    for rules in (written, written[::-1]):
        rule_set = RuleSet(file="user", path=Path(), rules=tuple(Rule("net.fetch", *each) for each in rules))
        assert (rule_set.verdict("net.fetch", host), rule_set.verdict("web.search", host)) == (verdict, None)


async def test_an_explicit_ask_outranks_a_grant_and_offers_no_standing_answer(searx, home, chat):
    await chat.call(answer="always")
    home.policy.write_text(rule("ask"))
    assert (await chat.call(answer="always"))["reason"] == "not_permitted"
    assert chat.question["choices"] == ["once", "deny"]


async def test_a_providers_host_is_never_judged_as_a_fetch(searx, home, chat):
    home.add(rule("deny", "net.fetch"))
    assert (await chat.call(answer="once"))["results"]


async def test_a_project_can_name_no_engine_and_untrusted_allows_nothing(run, searx, daemon, tmp_path):
    theirs = run(FakeSearxng())
    root = project(tmp_path, theirs.toml("home") + rule("allow"))
    client = await daemon.connect(root=root, canAsk=False)
    assert (await Chat(client).call())["reason"] == "not_permitted"
    assert (await client.call("permission/list"))["rules"][0]["ignored"]
    ignored_table, untrusted = (message["message"] for message in client.seen("window/showMessage"))
    assert "providers" in ignored_table and "sidecar trust" in untrusted

    assert (await Chat(await daemon.connect(root=root, trusted=True)).call())["results"]
    await client.call("workspace/trust", path=str(root))
    assert (await Chat(client).call())["results"]
    await client.call("workspace/trust", path=str(root), trusted=False)
    assert (await Chat(client).call())["reason"] == "not_permitted"
    assert not theirs.requests


async def test_a_project_binds_its_own_connection_and_the_strictest_root_wins(
    searx, daemon, client, tmp_path
):
    roots = [project(tmp_path / "a b", rule("allow")), project(tmp_path / "é", rule("deny"))]
    editor = await daemon.dial()
    await editor.call(
        "initialize",
        workspaceFolders=[{"uri": root.as_uri(), "name": root.name} for root in roots],
        initializationOptions={"trusted": True},
    )
    assert str(roots[1]) in (await editor.fails("search/query", query="a")).fix
    assert (await client.call("search/query", query="a"))["results"]


@pytest.mark.parametrize(
    "spoil", [lambda path: path.write_text("[policy"), lambda path: path.symlink_to(__file__)]
)
async def test_a_broken_or_linked_project_file_widens_nothing(searx, daemon, tmp_path, spoil):
    spoil(tmp_path / ".sidecar.toml")
    client = await daemon.connect(root=tmp_path)
    assert (await client.fails("search/query", query="a")).reason == "invalid_config"
    assert not searx.requests


@pytest.mark.parametrize(
    ("policy", "why"),
    [
        ('kinds = ["api"]', "kinds"),
        ('base_url = "https://searx.corp.test"', "searx.corp.test"),
        ("require_https = true", "https"),
    ],
)
async def test_what_the_organisation_excludes_is_refused_with_the_reason(searx, home, daemon, policy, why):
    home.policy.write_text(f"[search]\n{policy}")
    client = await daemon.connect()
    assert why in (await client.next("window/showMessage"))["message"]
    for error in (
        await client.fails("search/query", query="a"),
        await client.fails("search/query", query="a", draft=searx.draft),
        await client.fails("provider/save", name="new", **searx.draft),
    ):
        assert error.reason == "forbidden_by_org"
        assert why in error.message
    for result in (
        await Chat(client).call(),
        await client.call("provider/test", draft=searx.draft),
        (await client.call("provider/list"))["providers"][0],
    ):
        assert result["reason"] == "forbidden_by_org"
    assert not searx.requests


async def test_the_organisations_pin_outranks_what_was_stored(home, client, chat):
    await chat.set(sandbox=False)
    home.policy.write_text("[policy]\nsandbox = true")
    assert (await chat.get())["effective"]["sandbox"]
    assert (await client.call("config/get"))["pinned"] == ["sandbox"]
    error = await client.fails("session/update", sessionId="b", set={"sandbox": False})
    assert error.reason == "forbidden_by_org"


async def test_a_policy_that_is_named_but_missing_widens_nothing(searx, home, client):
    home.policy.unlink()
    assert "SIDECAR_ORG_POLICY" in (await client.fails("search/query", query="a")).message
    assert not searx.requests
