"""Replies recorded from the live services. They are other people's, so they are kept outside the project."""

import json
import os
from pathlib import Path

import pytest

from tests.support.providers import read

NOTHING = (0, None, None)
ASYNCIO = (3, "asyncio — Asynchronous I/O", "https://docs.example.org/asyncio")

# Each file's HTTP status, and either a failure's reason or the count and how the first title and URL start.
EXPECTED = {
    "searxng/partial_2026_trimmed.json": (200, (4, "ground coffee - How", "https://coffee.stackexchange.com/q")),
    "searxng/all_engines_failed.json": (200, "engines_down"),
    "searxng/empty.json": (200, NOTHING),
    "searxng-2026.8/answer.body": (200, (1, "SearXNG's answer", "https://engine.test/search?q=md5")),
    "searxng-2026.8/bang-js-idiom.body": (302, "redirected"),
    "searxng-2026.8/bang-quoted.body": (200, ASYNCIO),
    "searxng-2026.8/empty-query.body": (400, "http_error"),
    "searxng-2026.8/json-off-403.body": (403, "json_disabled"),
    "searxng-2026.8/json-partial.body": (200, ASYNCIO),
    "searxng-2026.8/json-results.body": (200, ASYNCIO),
    "searxng-2026.8/json-zero.body": (200, NOTHING),
    "searxng-2026.8/json-zero-unresponsive.body": (200, "engines_down"),
    "searxng-2026.8/json-zero-unresponsive-german.body": (200, "engines_down"),
    "searxng-2026.8/language-underscore.body": (400, "http_error"),
    "searxng-2026.8/syntax-timeout.body": (200, ASYNCIO),
    "tavily/basic.json": (200, (5, "Pydantic AI: Agent Framework", "https://medium.com/ai-agent-insider/")),
    "tavily/400_bad_depth.json": (400, "http_error"),
    "tavily/401_bad_key.json": (401, "bad_key"),
    "tavily/422_wrong_type.json": (422, "http_error"),
    "brave/one_result.json": (200, (1, "Blu Tack - Wikipedia", "https://en.wikipedia.org/wiki/Blu_Tack")),
    "brave/402_usage_limit.json": (402, "out_of_credit"),
    "brave/422_bad_token.json": (422, "bad_key"),
    "brave/422_missing_token.json": (422, "bad_key"),
    "brave/429_quota_limited.json": (429, "out_of_credit"),
    "brave/429_rate_limited.json": (429, "rate_limited"),
    "kagi/v1_spec_example.json": (200, (1, "iPhone Turns 10", "https://www.billboard.com/pro/iphone-turns")),
    "kagi/v1_spec_401.json": (401, "bad_key"),
    "kagi/v0_docs_example.json": (200, "bad_reply"),  # Version 0 is not spoken, and must not read as empty.
    "kagi/v0_401.json": (401, "bad_key"),
    "exa/highlights.json": (200, (3, "Ruby Programming Language", "https://www.ruby-lang.org/en/")),
    "exa/deep_with_output.json": (200, (10, "Demonstration of low-overhead", "https://nature.com/articles/")),
    "exa/400_no_query.json": (400, "http_error"),
    "exa/401_bad_key.json": (401, "bad_key"),
    "jina/docs_example_with_content.json": (200, (2, "Jina AI - Your Search Foundation", "https://jina.ai/")),
    "jina/402_no_balance.json": (402, "out_of_credit"),
    "jina/422_no_results.json": (422, NOTHING),
    "duckduckgo/results_direct_links.html": (200, (10, "Rust Programming Language", "https://rust-lang.org/")),
    "duckduckgo/results_redirects_and_ad.html": (200, (10, "The 7 Best", "https://www.rtings.com/keyboard/")),
    "duckduckgo/challenge.html": (202, "blocked"),
    "duckduckgo/no_results_trimmed.html": (200, NOTHING),
}  # fmt: skip


@pytest.fixture
def replies():
    if not (folder := os.environ.get("SIDECAR_TEST_REPLIES")):
        pytest.skip("SIDECAR_TEST_REPLIES does not name a folder of recorded replies")
    return Path(folder)


def read_recording(replies, name):
    return read(name.split("/")[0].split("-")[0], (replies / name).read_bytes(), EXPECTED[name][0])


def test_every_recording_is_known(replies):
    files = [path for path in replies.rglob("*") if path.is_file() and path.name != "SOURCES.md"]
    bodies = {path.relative_to(replies).as_posix() for path in files if not path.name.endswith(".meta.json")}
    assert bodies == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_recording_is_read_rightly(replies, name):
    answer, expected = read_recording(replies, name), EXPECTED[name][1]
    if isinstance(expected, str):
        assert answer.reason == expected
        return
    count, title, url = expected
    assert len(answer) == count
    assert all(hit.url.startswith("http") and "duckduckgo.com" not in hit.url for hit in answer)
    if count:
        assert answer[0].title.startswith(title)
        assert answer[0].url.startswith(url)


@pytest.mark.parametrize(
    ("name", "position", "words", "published"),
    [
        ("searxng/partial_2026_trimmed.json", 0, "An overly fine grind", None),
        ("brave/one_result.json", 0, "Blu Tack is a reusable putty-like", "2023-11-23T09:26:19Z"),
        ("tavily/basic.json", 0, "a groundbreaking Python framework", None),
        ("kagi/v1_spec_example.json", 0, "", "2017-01-09T14:49:00Z"),
        ("exa/highlights.json", 0, "A Programmer's Best Friend", None),
        ("exa/highlights.json", 1, "", "2024-01-18T00:00:00Z"),
        ("jina/docs_example_with_content.json", 0, "Our frontier models", None),
        ("duckduckgo/results_redirects_and_ad.html", 0, "keyboard we've tested", "2026-03-02T00:00:00Z"),
    ],
)
def test_a_recordings_snippet_and_date_are_found(replies, name, position, words, published):
    hit = read_recording(replies, name)[position]
    assert words in hit.snippet
    assert hit.published == published


def test_exas_written_answer_is_never_shown(replies):
    name = "exa/deep_with_output.json"
    written = json.loads((replies / name).read_bytes())["output"]["content"]
    assert not any(written[:40] in hit.snippet for hit in read_recording(replies, name))
