"""What each provider asks for."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from sidecar.protocol.errors import SidecarError
from tests.support.providers import BY_NAME, build

LANGUAGE_FIELDS = {
    "searxng": "language", "brave": "search_lang", "tavily": "language", "jina": "hl", "duckduckgo": "kl",
}  # fmt: skip


@pytest.mark.parametrize(
    ("language", "codes"),
    [
        ("zh", ["zh-CN", "zh-hans", "zh", "zh-cn", "cn-zh"]),
        ("zh-TW", ["zh-TW", "zh-hant", "zh", "zh-tw", "tw-tzh"]),
        ("zh-Hant", ["zh-TW", "zh-hant", "zh", "zh-tw", "tw-tzh"]),
        ("zh-Hans-HK", ["zh-CN", "zh-hans", "zh", "zh-cn", "cn-zh"]),
        ("en_US", ["en-US", "en", "en", "en", "us-en"]),
        ("EN-gb", ["en-GB", "en-gb", "en", "en", "uk-en"]),
        ("ja", ["ja", "jp", "ja", "ja", "jp-jp"]),
        ("pt-PT", ["pt-PT", "pt-pt", "pt", "pt", "pt-pt"]),
        ("es-419", ["es", "es", "es", "es", "es-es"]),
        ("haw", ["haw", None, None, None, None]),
    ],
)
def test_a_language_is_sent_in_each_providers_own_code_or_reported(language, codes):
    for (name, field), code in zip(LANGUAGE_FIELDS.items(), codes, strict=True):
        fields, ignored = build(name, language=language)
        assert (name, fields.get(field), ignored) == (name, code, set() if code else {"language"})


@pytest.mark.parametrize("name", BY_NAME)
def test_a_region_that_is_no_country_is_reported_and_not_sent(name):
    assert build(name, region="ZZ") == (build(name)[0], {"region"})


@pytest.mark.parametrize(
    ("name", "filters", "code", "ignored"),
    [
        ("searxng", {"language": "de", "region": "at"}, "de-AT", set()),
        ("searxng", {"language": "en-GB", "region": "US"}, "en-GB", {"region"}),
        ("searxng", {"region": "DE"}, None, {"region"}),
        ("duckduckgo", {"language": "fr", "region": "CA"}, "ca-fr", set()),
        ("duckduckgo", {"language": "en", "region": "DE"}, "de-de", {"language"}),
        ("duckduckgo", {"region": "UK"}, "uk-en", set()),
        ("duckduckgo", {"region": "SI"}, "sl-sl", set()),
        ("duckduckgo", {"region": "SL"}, None, {"region"}),
    ],
)
def test_where_one_field_holds_language_and_region_the_one_left_out_is_reported(name, filters, code, ignored):
    fields, reported = build(name, **filters)
    assert (fields.get(LANGUAGE_FIELDS[name]), reported) == (code, ignored)


@pytest.mark.parametrize(("recency", "days"), [("day", 1), ("week", 7), ("month", 31), ("year", 365)])
def test_recency_becomes_a_start_date_where_there_is_no_range(recency, days):
    start = datetime.now(UTC) - timedelta(days=days)
    exa = datetime.fromisoformat(build("exa", recency=recency)[0]["startPublishedDate"])
    kagi = build("kagi", recency=recency)[0]["filters"]["after"]
    assert abs(exa - start) < timedelta(minutes=1)
    assert kagi in {start.date().isoformat(), (datetime.now(UTC) - timedelta(days=days)).date().isoformat()}


@pytest.mark.parametrize(
    ("name", "text", "sent"),
    [
        ("searxng", "what does !!x mean", 'what does "!!x" mean'),
        ("searxng", "!images :fr\t<3 ?wp !!", '"!images" ":fr" "<3" "?wp" "!!"'),
        ("searxng", 'a != b ? std::vector <div> wow! "!!g"', 'a != b ? std::vector <div> wow! "!!g"'),
        ("duckduckgo", "css !important a != b", 'css "!important" a != b'),
        ("kagi", "python @property me@example.org", 'python "@property" me@example.org'),
    ],
)
def test_words_that_an_engine_would_obey_are_quoted_and_no_others(name, text, sent):
    fields, _ = build(name, text)
    assert fields.get("q", fields.get("query")) == sent


@pytest.mark.parametrize(
    ("name", "longest", "limit"),
    [
        ("brave", "é" * 600, "600 characters"),
        ("brave", "a " * 75, "75 words"),
        ("tavily", "a" * 1500, "1500 characters"),
        ("duckduckgo", "a" * 499, "499 characters"),
    ],
    ids=lambda value: value[:15],
)
def test_a_query_past_the_vendors_limit_is_refused_by_that_limit(name, longest, limit):
    build(name, longest)
    with pytest.raises(SidecarError, match=limit) as refusal:
        build(name, longest + "a")
    assert refusal.value.reason == "query_too_long"


@pytest.mark.parametrize("name", ["brave", "duckduckgo"])
def test_domains_that_do_not_fit_in_the_query_are_reported(name):
    fields, ignored = build(name, exclude_domains=tuple(f"site{n}.example" for n in range(100)))
    assert (fields["q"], ignored) == ("python", {"excludeDomains"})


def test_importing_the_providers_loads_no_heavy_library():
    heavy = "{'selectolax', 'httpx', 'markdown_it', 'filelock'}"
    code = f"import sys, sidecar.providers, sidecar.search.folder_source; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == []
