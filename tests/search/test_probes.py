import ssl

import pytest
import trustme

from tests.support.http_server import html_reply
from tests.support.vendors import FakeBrave, FakeSearxng


async def test_a_probe_is_never_served_from_the_cache(searx, client):
    for _ in range(2):
        assert (await client.call("provider/test", name="home"))["ok"]
    assert len(searx.requests) == 2


async def test_a_draft_is_tested_and_not_saved(run, home, client):
    assert (await client.call("provider/test", draft=run(FakeBrave()).draft))["ok"]
    assert not home.config.exists()
    assert not (home.path / "data").exists()


@pytest.mark.parametrize(
    ("spoil", "stage", "reason"),
    [
        (lambda fake, draft: draft.update(baseUrl="ftp://a.test"), "config", "invalid_params"),
        (lambda fake, draft: draft.update(caFile="/no/such.pem"), "config", "invalid_config"),
        (lambda fake, draft: draft.pop("key"), "key", "no_key"),
        (lambda fake, draft: fake.stop(), "connect", "unreachable"),
        (lambda fake, draft: draft.update(key="wrong"), "auth", "bad_key"),
        (lambda fake, draft: fake.script(fake.spent()), "quota", "out_of_credit"),
        (lambda fake, draft: fake.script(html_reply("<p>Welcome")), "reply", "bad_reply"),
    ],
)
async def test_a_probe_names_the_first_stage_that_failed(run, client, spoil, stage, reason):
    fake = run(FakeBrave())
    spoil(fake, draft := fake.draft)
    probe = await client.call("provider/test", draft=draft)
    assert (probe["ok"], probe["stage"], probe["reason"]) == (False, stage, reason)
    assert probe["message"] and probe["fix"]


async def test_a_private_authority_is_trusted_for_its_own_provider_alone(run, client, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    fake = run(FakeSearxng(ssl_context=context))
    assert (await client.call("provider/test", draft=fake.draft | {"caFile": str(tmp_path / "ca.pem")}))["ok"]
    probe = await client.call("provider/test", draft=fake.draft)
    assert (probe["stage"], probe["reason"]) == ("tls", "tls")
    assert "ca_file" in probe["fix"]


async def test_a_blocked_probe_holds_up_nothing_and_can_be_superseded(run, searx, client):
    stuck = run(FakeSearxng())
    stuck.hold()
    older = client.send("provider/test", draft=stuck.draft, slot="form")
    await stuck.arrived()
    assert (await client.call("search/query", query="a"))["results"]
    assert (await client.call("provider/test", name="home", slot="form"))["ok"]
    assert (await client.error(older)).reason == "superseded"
    await stuck.hung_up()
