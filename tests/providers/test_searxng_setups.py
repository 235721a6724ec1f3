"""SearXNG as people really run it."""

import base64

import pytest

from tests.support.daemon import FILE_KEYS
from tests.support.http_server import json_reply
from tests.support.vendors import FakeSearxng


@pytest.mark.parametrize("ending", ["", "/", "/search", "/search?q=<query>"])
async def test_a_sub_path_is_kept_however_the_address_ends(searx, client, ending):
    searx.path = "/searxng/search"
    draft = {"kind": "self_hosted", "baseUrl": f"{searx.url}/searxng{ending}"}
    assert (await client.call("search/query", query="x", draft=draft))["results"]


async def test_json_turned_off_names_the_setting(searx, client):
    searx.json_enabled = False
    error = await client.fails("search/query", query="x")
    assert error.reason == "json_disabled"
    assert "`search.formats`" in error.fix
    assert "settings.yml" in error.fix


async def test_the_limiter_takes_sidecars_headers(searx, client):
    searx.limiter = True
    assert (await client.call("search/query", query="x"))["results"]


async def test_failed_engines_matter_only_when_nothing_was_found(searx, client):
    searx.unresponsive = [["brave", "timeout"], ["google", "CAPTCHA"]]
    results, searx.results = searx.results, []
    error = await client.fails("search/query", query="x")
    assert error.reason == "engines_down"
    assert "brave (timeout), google (CAPTCHA)" in error.message

    searx.results = results
    assert (await client.call("search/query", query="x"))["results"]


async def test_a_password_goes_only_to_its_own_instance(run, home, client):
    public, private = run(FakeSearxng()), run(FakeSearxng())
    private.authorization = "Basic " + base64.b64encode("me:pä:ss".encode()).decode()
    home.configure(FILE_KEYS, public.toml("public"), private.toml("private"))
    error = await client.fails("search/query", query="x", provider="private")
    assert error.reason == "bad_key"
    assert 'basic_auth = "private"' in error.fix

    home.add('basic_auth = "private"')
    await client.call("key/set", name="private", key="me:pä:ss")
    for name in ("private", "public"):
        assert (await client.call("search/query", query="x", provider=name))["results"]
        assert (await client.call("provider/test", name=name))["ok"]
    assert not any("authorization" in request.headers for request in public.requests)


@pytest.mark.parametrize(
    "instant",
    [
        {"answers": ["1 mile is 1.609 km\x1b[31m"]},
        {"answers": [{"answer": "1 mile is 1.609 km", "url": "javascript:alert(1)"}]},
        {
            "infoboxes": [
                {"infobox": "Mile", "id": "https://example.org/mile", "content": "1 mile is 1.609 km"}
            ]
        },
    ],
)
async def test_an_instant_answer_alone_is_a_result(searx, client, instant):
    searx.script(json_reply({"query": "mile", "results": [], **instant}))
    [result] = (await client.call("search/query", query="mile"))["results"]
    assert (result["snippet"], result["url"].startswith("http")) == ("1 mile is 1.609 km", True)
