"""How each provider reads a reply, however odd."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.net.message import HttpReply
from sidecar.protocol.errors import SidecarError
from sidecar.providers.base import Hit, RateLimit
from tests.support.providers import BY_NAME, read
from tests.support.vendors import KEY

# How each JSON API wraps its rows, and what it calls a row's snippet.
SHAPES = {
    "searxng": (lambda rows: {"results": rows}, "content"),
    "brave": (lambda rows: {"type": "search", "web": {"results": rows}}, "description"),
    "tavily": (lambda rows: {"results": rows}, "content"),
    "kagi": (lambda rows: {"meta": {}, "data": {"search": rows}}, "snippet"),
    "exa": (lambda rows: {"results": rows}, "highlights"),
    "jina": (lambda rows: {"code": 200, "data": rows}, "description"),
}
URL = "https://example.org/"


def read_row(name, **row):
    (hit,) = read(name, SHAPES[name][0]([{"url": URL, **row}]))
    return hit


@pytest.mark.parametrize("name", SHAPES)
def test_an_odd_row_loses_no_other(name):
    wrap, snippet = SHAPES[name]
    rows = [None, "text", {"url": 7}, {"url": URL, "title": ["a"], snippet: 3}, {"url": URL, "title": "Good"}]
    hits = read(name, wrap(rows))
    assert [(hit.url, hit.title, hit.snippet) for hit in hits] == [
        *[("", "", "")] * 3, (URL, "", ""), (URL, "Good", ""),
    ]  # fmt: skip


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("flaw", [rb'"cut \ud83d"', b'"caf\xe9"', b"NaN"])
def test_one_flawed_value_loses_no_row(name, flaw):
    body = json.dumps(SHAPES[name][0]([{"url": URL, "title": "FLAW"}, {"url": URL, "title": "Good"}]))
    _, good = read(name, body.encode().replace(b'"FLAW"', flaw))
    assert good.title == "Good"


@pytest.mark.parametrize("name", BY_NAME)
@pytest.mark.parametrize(
    "body",
    [{}, [], 3, {"ok": True}, {"results": None}, {"results": {}}, {"data": {}}, {"data": None}, {"web": {}}],
    ids=str,
)
def test_json_of_another_shape_is_a_bad_reply(name, body):
    assert read(name, body).reason == "bad_reply"


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("brave", {"type": "search"}),
        ("brave", {"type": "search", "web": None}),
        ("kagi", {"meta": {}, "data": None}),
        ("kagi", {"meta": {}, "data": {"video": [{"url": URL}]}}),
        ("duckduckgo", '<div class="no-results">No results.</div>'),
    ],
)
def test_each_way_of_saying_nothing_was_found_is_an_empty_success(name, body):
    assert read(name, body) == []


@pytest.mark.parametrize(
    ("name", "status", "body", "reason"),
    [
        ("searxng", 502, "<h1>Bad gateway</h1>", "http_error"),
        ("searxng", 404, "<h1>Not found</h1>", "http_error"),
        ("brave", 400, {"error": {"code": "OPTION_NOT_IN_PLAN"}}, "bad_key"),
        ("brave", 422, {"error": {"meta": {"errors": [{"loc": ["query", "q"], "msg": "No"}]}}}, "http_error"),
        ("brave", 403, "<h1>Firewall</h1>", "blocked"),
        ("tavily", 433, {}, "out_of_credit"),
        ("tavily", 400, {"detail": {"error": "Query is too long. Max is 400."}}, "query_too_long"),
        ("kagi", 403, {"errors": [{"code": "ip"}]}, "bad_key"),
        ("kagi", 200, {"meta": {}, "data": None, "errors": [{"code": "general.invalid_token"}]}, "bad_key"),
        ("kagi", 200, {"meta": {}, "data": None, "error": [{"code": "other"}]}, "bad_reply"),
        ("exa", 200, {"output": {"content": "A written answer"}}, "bad_reply"),
        ("jina", 200, {"code": 402, "data": None}, "out_of_credit"),
        ("jina", 402, {"name": "TierFeatureConstraintError"}, "bad_key"),
        ("jina", 422, {"name": "AssertionFailureError", "message": "No content available"}, "http_error"),
        ("duckduckgo", 200, '<form id="challenge-form"></form>', "blocked"),
        ("duckduckgo", 202, "<p>Wait</p>", "blocked"),
        ("duckduckgo", 403, "", "blocked"),
        ("duckduckgo", 200, '<div id="links">no-results</div>', "bad_reply"),
        pytest.param("duckduckgo", 200, "<div>" * 400_000, "bad_reply", id="deep-html"),
        pytest.param("exa", 200, "[" * 400_000, "bad_reply", id="deep-json"),
    ],
)
def test_a_failure_has_its_own_reason_and_a_fix(name, status, body, reason):
    error = read(name, body, status)
    assert error.reason == reason
    assert error.fix


def test_a_vendors_words_are_clean_short_and_hold_no_part_of_the_key():
    for padding in range(130, 165):
        said = "\x1b[31m\u202e\n" + "x" * padding + KEY + "y" * 5000
        message = read("exa", {"error": said}, 500).message
        assert message.isprintable()
        assert len(message) < 200
        assert KEY[:4] not in message


def test_a_redirect_is_shown_by_its_origin_alone():
    error = read("tavily", "", 302, {"location": "https://user:pw@login.test/path?token=secret"})
    assert "to https://login.test." in error.message


def test_markup_is_read_as_each_vendor_means_it():
    text = "<strong>a</strong> &amp;lt; &#x27;vector<int>"
    assert read_row("brave", description=text).snippet == "a &lt; 'vector<int>"
    assert read_row("kagi", snippet=text).snippet == "a &amp;lt; &#x27;vector<int>"
    assert read_row("searxng", content=text).snippet == text


def test_a_huge_entity_does_not_break_brave():
    assert read_row("brave", title="&#" + "9" * 5000 + ";").url == URL


@pytest.mark.parametrize(
    ("given_date", "published"),
    [
        ("2026-02-17T08:00:00", "2026-02-17T08:00:00Z"),
        ("2026-02-17T08:00:00.5+02:00", "2026-02-17T06:00:00Z"),
        ("Tue, 17 Feb 2026 08:00:00 GMT", "2026-02-17T08:00:00Z"),
        ("Feb 17, 2026", "2026-02-17T00:00:00Z"),
        ("3 days ago", None),
        ("0001-01-01T00:00:00+05:00", None),
        (1771315200, None),
    ],
)
def test_a_date_is_given_in_utc_or_not_at_all(given_date, published):
    assert read_row("jina", date=given_date).published == published


def test_duckduckgo_unwraps_a_link_once_and_skips_ads():
    page = """
        <div class="result result--ad"><a class="result__a" href="https://duckduckgo.com/y.js">Ad</a></div>
        <div class="result web-result">
          <a class="result__a"
             href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2Fc%2B%2B%2520&amp;rut=1">A</a>
          <a class="result__snippet">The <b>anomaly-modal</b> of &lt;form id="challenge-form"&gt;</a></div>
        <div class="result web-result"><a class="result__a" href="https://b.test/l/?uddg=x">B</a></div>"""
    assert read("duckduckgo", page) == [
        Hit(
            title="A", url="https://a.test/c++%20", snippet='The anomaly-modal of <form id="challenge-form">'
        ),
        Hit(title="B", url="https://b.test/l/?uddg=x", snippet=""),
    ]


@pytest.mark.parametrize(
    ("headers", "limit"),
    [
        ({"x-ratelimit-policy": "20;w=2, 0;w=2592000"}, RateLimit(limit=20, window=2)),
        ({"x-ratelimit-limit": "1, 2000"}, RateLimit(limit=1, window=1)),
        ({"x-ratelimit-limit": "0, 0"}, None),
        ({"x-ratelimit-policy": "5;w=0"}, None),
        ({}, None),
    ],
)
def test_brave_tells_its_short_term_limit(headers, limit):
    assert BY_NAME["brave"].rate_limit(HttpReply(status=200, headers=headers, body=b"")) == limit


FIELD_NAMES = st.sampled_from([
    "results", "web", "data", "search", "meta", "type", "error", "errors", "detail", "code", "message", "loc",
    "msg", "url", "title", "content", "highlights", "publishedDate", "date", "unresponsive_engines",
])  # fmt: skip
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | FIELD_NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELD_NAMES, inner, max_size=4),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(body=ANY_JSON | st.binary(), status=st.sampled_from([200, 204, 302, 400, 401, 422, 429, 500]))
def test_any_reply_gives_hits_or_an_error_with_a_fix(body, status):
    for name in BY_NAME:
        answer = read(name, body, status)
        assert answer.fix if isinstance(answer, SidecarError) else status == 200
