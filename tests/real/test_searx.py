"""Searches through a real searx server."""

import ssl

import httpx
import pytest
import trustme

from tests.support.http_server import Reply
from tests.support.searx import Engine, real_searx, reverse_proxy


@pytest.fixture(scope="module")
def searx_url(tmp_path_factory):
    with Engine() as engine, real_searx(tmp_path_factory.mktemp("searx"), {"local": engine}) as url:
        yield url


def instance(url, **fields):
    return {"kind": "self_hosted", "baseUrl": url, **fields}


async def test_a_search_round_trips(searx_url, client):
    await client.call("provider/save", name="home", **instance(searx_url))
    found = await client.call("search/query", query="Köln & 東京")
    assert found["results"] == [
        {
            "title": "About Köln & 東京",
            "url": "https://example.org/page",
            "snippet": "A snippet.",
            "providers": ["home"],
        }
    ]
    assert (await client.call("provider/test", name="home"))["ok"]


async def test_nothing_found_is_an_empty_success(searx_url, client):
    found = await client.call("search/query", query="nothing", draft=instance(searx_url))
    assert (found["results"], found["outcomes"][0]["status"]) == ([], "empty")


@pytest.mark.parametrize("language", ["en_US", "EN", "zh-Hans", "zh-TW"])
async def test_filters_are_sent_in_a_form_that_it_accepts(searx_url, client, language):
    filters = {"language": language, "region": "us", "safeSearch": True, "includeDomains": ["example.org"]}
    found = await client.call("search/query", query="tea", draft=instance(searx_url), filters=filters)
    assert found["results"][0]["title"] == "About tea site:example.org"


@pytest.mark.parametrize("word", ["!!g", "!local", "?local", ":fr", "<3"])
async def test_a_word_that_it_would_obey_is_searched_as_a_word(searx_url, client, word):
    bare = httpx.get(f"{searx_url}/search", params={"q": f"tea {word}", "format": "json"}, trust_env=False)
    assert bare.is_redirect or bare.json()["query"] == "tea"

    found = await client.call("search/query", query=f"tea {word}", draft=instance(searx_url))
    assert found["results"][0]["title"] == f'About tea "{word}"'


async def test_behind_tls_it_needs_the_private_authority(searx_url, run, client, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    proxy = run(reverse_proxy(searx_url, prefix="/searx", ssl_context=context))
    address = f"{proxy.url}/searx/"

    trusting = instance(address, caFile=str(tmp_path / "ca.pem"))
    assert (await client.call("search/query", query="tea", draft=trusting))["results"]

    error = await client.fails("search/query", query="tea", draft=instance(address))
    assert (error.reason, len(proxy.requests)) == ("tls", 1)
    assert "ca_file" in error.fix


async def test_failing_engines_are_not_nothing_found(run, client, tmp_path):
    throttled, broken = run(Engine()), run(Engine())
    url = run(real_searx(tmp_path, {"throttled": throttled, "broken": broken}))
    throttled.script(Reply(429))
    broken.stop()
    error = await client.fails("search/query", query="tea", draft=instance(url))
    assert error.reason == "engines_down"
    assert "throttled (too many requests)" in error.message
    assert "broken (" in error.message
