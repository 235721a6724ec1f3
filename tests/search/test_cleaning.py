"""What comes back is a stranger's text."""

import pytest

from tests.support.outcomes import urls
from tests.support.vendors import Page, pages


async def search(searx, client, results, **params):
    searx.results = results
    return await client.call("search/query", query="q", **params)


async def test_titles_and_snippets_are_one_short_inert_line(searx, client):
    page = Page("A\x1b[2J\n\u202etitle " + "x" * 300, "https://a.test/", "\U000e0041" + "y " * 500)
    (result,) = (await search(searx, client, [page]))["results"]
    assert result["title"] == "A title " + "x" * 191 + "…"
    assert result["snippet"].startswith("y y") and len(result["snippet"]) <= 400


async def test_a_hit_needs_a_usable_address_and_nothing_else(searx, client):
    unusable = ["javascript:alert(1)", "file:///etc/passwd", "data:,x", "/a", "", "https://a.test/\x1b[2J"]
    hits = [Page("Title", url) for url in unusable]
    found = await search(searx, client, [*hits, Page("", "https://a.test/a b", None)])
    url = "https://a.test/a%20b"
    assert found["results"] == [{"title": url, "url": url, "snippet": "", "providers": ["home"]}]
    searx.results = hits
    assert (await client.fails("search/query", query="other")).reason == "bad_reply"


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("https://a.test/x", "http://WWW.a.test:80/x/", True),
        ("https://a.test/x?b=1&utm_medium=m&gclid=1", "https://a.test/x?b=1#part", True),
        ("https://bücher.test/é", "https://xn--bcher-kva.test/%C3%A9", True),
        ("https://a.test/x?b=1", "https://a.test/x?b=2", False),
        ("https://a.test/x", "https://a.test/X", False),
        ("https://a.test/#/one", "https://a.test/#/two", False),
        ("https://a.test:8443/", "https://a.test/", False),
    ],
)
async def test_one_page_under_two_spellings_is_one_result(searx, client, first, second, same):
    found = await search(searx, client, [Page("A", first), Page("B", second)])
    assert urls(found) == ([first] if same else [first, second])


async def test_domain_filters_also_apply_to_what_comes_back(searx, client):
    hosts = ["python.org", "docs.python.org", "bugs.python.org", "notpython.org", "python.org@evil.test"]
    filters = {"includeDomains": ["python.org"], "excludeDomains": ["bugs.python.org"]}
    found = await search(searx, client, [Page("A", f"https://{host}/") for host in hosts], filters=filters)
    assert urls(found) == ["https://python.org/", "https://docs.python.org/"]


async def test_count_is_eight_unless_given(searx, client):
    assert len(urls(await search(searx, client, pages(30)))) == 8
    assert len(urls(await search(searx, client, pages(30), count=20))) == 20
