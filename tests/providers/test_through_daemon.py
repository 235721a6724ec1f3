"""Each provider through the real protocol, against a fake of its vendor."""

import gzip
import json
from unittest.mock import ANY

import pytest

from tests.support.daemon import FILE_KEYS
from tests.support.http_server import HANG_UP, Reply, drip, html_reply, json_reply, redirect
from tests.support.vendors import (
    ALL_FAKES,
    API_FAKES,
    KEY,
    FakeBrave,
    FakeDuckDuckGo,
    FakeExa,
    FakeJina,
    FakeKagi,
    FakeSearxng,
    FakeTavily,
    Page,
    pages,
)

EVERY_FILTER = {
    "recency": "week",
    "language": "de",
    "region": "AT",
    "safeSearch": True,
    "includeDomains": ["example.org", "example.net"],
    "excludeDomains": ["ads.example.org"],
}
WITH_SITES = "kaffee site:example.org OR site:example.net -site:ads.example.org"
INCLUDED, EXCLUDED = EVERY_FILTER["includeDomains"], EVERY_FILTER["excludeDomains"]

# What each vendor receives for EVERY_FILTER, and the filters that it lacks.
ON_THE_WIRE = {
    FakeSearxng: (
        {"q": WITH_SITES, "format": "json", "time_range": "week", "language": "de-AT", "safesearch": "2"},
        None,
    ),
    FakeBrave: (
        {"q": WITH_SITES, "count": "5", "result_filter": "web", "text_decorations": "false",
         "freshness": "pw", "search_lang": "de", "country": "AT", "safesearch": "strict"},
        None,
    ),
    FakeTavily: (
        {"query": "kaffee", "max_results": 5, "search_depth": "basic", "include_answer": False,
         "include_raw_content": False, "include_published_date": True, "time_range": "week",
         "country": "austria", "language": "de", "filter_by_language": True,
         "include_domains": INCLUDED, "exclude_domains": EXCLUDED},
        ["safeSearch"],
    ),
    FakeKagi: (
        {"query": "kaffee", "limit": 5, "filters": {"region": "at", "after": ANY}, "safe_search": True,
         "lens": {"sites_included": INCLUDED, "sites_excluded": EXCLUDED}},
        ["language"],
    ),
    FakeExa: (
        {"query": "kaffee", "numResults": 5, "type": "auto", "startPublishedDate": ANY, "userLocation": "AT",
         "contents": {"highlights": {"maxCharacters": 400}}, "moderation": True,
         "includeDomains": INCLUDED, "excludeDomains": EXCLUDED},
        ["language"],
    ),
    FakeJina: (
        {"q": "kaffee -site:ads.example.org", "num": 5, "hl": "de", "gl": "at", "site": INCLUDED},
        ["recency", "safeSearch"],
    ),
    FakeDuckDuckGo: ({"q": WITH_SITES, "b": "", "kl": "at-de", "df": "w"}, ["safeSearch"]),
}  # fmt: skip


@pytest.fixture(params=ALL_FAKES)
async def fake(request, run, home, client):
    """Each vendor's fake in turn, saved as the provider "mine"."""
    fake = run(request.param())
    home.configure(FILE_KEYS, fake.toml("mine"))
    if fake.key:
        await client.call("key/set", name="mine", key=fake.key)
    return fake


def only(*fakes):
    return pytest.mark.parametrize("fake", fakes, indirect=True)


async def failure(client, query="python"):
    error = await client.fails("search/query", query=query)
    assert error.fix
    assert KEY not in json.dumps(client.received)
    return error


async def test_a_search_gives_the_vendors_results(fake, client):
    fake.results = [
        Page("Köln & 東京", "https://example.org/a?b=c%20d", "Use a < b.", "2026-02-17T08:00:00"),
        Page("No snippet", "https://example.org/2", None),
        Page("No address", "javascript:alert(1)"),
    ]
    found = await client.call("search/query", query="c++ & 東京?")
    assert [tuple(result.values()) for result in found["results"]] == [
        ("Köln & 東京", "https://example.org/a?b=c%20d", "Use a < b.", "2026-02-17T08:00:00Z", ["mine"]),
        ("No snippet", "https://example.org/2", "", ["mine"]),
    ]
    assert fake.queries == ["c++ & 東京?"]
    assert fake.requests[0].headers["user-agent"].startswith("Sidecar/")


async def test_nothing_found_is_an_empty_success(fake, client):
    fake.results = []
    found = await client.call("search/query", query="xq7z")
    assert (found["results"], found["outcomes"][0]["status"]) == ([], "empty")


async def test_every_filter_is_sent_or_reported(fake, client):
    fake.results = [*pages(1), *pages(1, "ads.example.org"), *pages(1, "example.com")]
    found = await client.call("search/query", query="kaffee", count=5, filters=EVERY_FILTER)
    sent = fake.fields_of(fake.requests[0])
    assert (sent, found["outcomes"][0].get("ignoredFilters")) == ON_THE_WIRE[type(fake)]
    assert [result["url"] for result in found["results"]] == ["https://example.org/1"]


async def test_a_language_however_written_is_accepted(fake, client):
    for language in ("zh", "zh-TW", "zh-Hans", "en_US", "EN", "ja", "pt", "haw"):
        assert (await client.call("search/query", query="x", filters={"language": language}))["results"]


async def test_each_kind_of_wrong_reply_has_its_own_words(fake, client):
    page_reason = "json_disabled" if isinstance(fake, FakeSearxng) else "bad_reply"
    bomb = Reply(200, gzip.compress(b" " * 2**23), {"Content-Encoding": "gzip"})
    cases = [
        (html_reply("<!doctype html><h1>Sign in</h1>"), page_reason),
        (redirect(f"{fake.url}/elsewhere"), "redirected"),
        (html_reply("<h1>Bad gateway</h1>", 502), "http_error"),
        (bomb, "too_large"),
        (HANG_UP, "unreachable"),
    ]
    if not isinstance(fake, FakeDuckDuckGo):  # To a scraper, JSON is one more page not understood.
        cases.append((json_reply({"status": "ok"}), "bad_reply"))
    fake.script(*(reply for reply, _ in cases))
    errors = [await failure(client) for _ in cases]
    assert [error.reason for error in errors] == [reason for _, reason in cases]
    assert len({error.message for error in errors}) == len(fake.requests) == len(cases)


@only(FakeSearxng, FakeTavily)
async def test_a_dripping_reply_ends_at_the_deadline(fake, home, client):
    home.add("[search]\ndeadline = 1")
    fake.script(drip())
    assert (await failure(client)).reason == "timeout"
    await fake.hung_up()


@only(*API_FAKES)
async def test_a_refused_key_says_how_to_log_in(fake, client):
    fake.key = "another key"
    error = await failure(client)
    assert (error.reason, error.data["outcomes"][0]["httpStatus"]) == ("bad_key", fake.bad_key().status)
    assert "`sidecar login mine`" in error.fix
    assert ("`Bot`" in error.message) == isinstance(fake, FakeKagi)


@only(*API_FAKES)
async def test_without_a_key_nothing_is_sent(fake, client):
    await client.call("key/delete", name="mine")
    assert ((await failure(client)).reason, fake.requests) == ("no_key", [])


@only(FakeBrave, FakeTavily, FakeExa, FakeJina)
async def test_a_spent_key_is_out_of_credit(fake, client):
    fake.script(fake.spent())
    assert (await failure(client)).reason == "out_of_credit"


@only(FakeSearxng, *API_FAKES)
async def test_a_lasting_rate_limit_is_reported(fake, client):
    throttled = fake.throttled()
    throttled.headers["Retry-After"] = "600"
    fake.script(throttled)
    error = await failure(client)
    assert error.reason == "rate_limited"
    assert ("balance" in error.message) == isinstance(fake, FakeKagi)


@only(FakeDuckDuckGo)
async def test_duckduckgos_challenge_is_a_block(fake, client):
    fake.script(fake.throttled())
    assert (await failure(client)).reason == "blocked"


@only(FakeSearxng, FakeDuckDuckGo)
async def test_a_bang_is_searched_and_not_obeyed(fake, client):
    assert (await client.call("search/query", query="!!g and !w"))["results"]


@only(FakeBrave)
async def test_a_query_too_long_for_brave_is_never_sent(fake, client):
    error = await failure(client, "word " * 76)
    assert (error.reason, error.data["outcomes"][0]["sent"], fake.requests) == ("query_too_long", False, [])


async def test_a_key_that_a_vendor_repeats_reaches_no_reply_or_log(run, spawn):
    server = await spawn()
    said = f"Bad header {KEY}"
    bodies = [{"error": said}, {"error": {"detail": said}}, {"detail": {"error": said}}, {"message": said}]
    bodies += [{"errors": [{"message": said}]}]
    for fake in (run(each()) for each in API_FAKES):
        replies = [*(json_reply(body, 500) for body in bodies), redirect(f"https://{KEY}.test/?key={KEY}")]
        fake.script(*replies)
        errors = [await server.fails("search/query", query="x", draft=fake.draft) for _ in replies]
        assert any("Bad header" in error.message for error in errors)
    assert KEY not in json.dumps(server.received) + server.log.read_text()
