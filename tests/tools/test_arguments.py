"""What a model can add to a search."""

import pytest

from tests.support.chats import ALLOW_SEARCH


@pytest.fixture(autouse=True)
def allowed(home, searx):
    home.add(ALLOW_SEARCH)


@pytest.mark.parametrize(
    ("own", "asked", "sent"), [(None, "week", "week"), ("day", "year", "day"), ("year", "day", "day")]
)
async def test_recency_can_only_narrow(searx, chat, own, asked, sent):
    await chat.set(filters={"recency": own})
    await chat.call("web_search", {"query": "tides", "recency": asked})
    assert searx.requests[0].params["time_range"] == sent


@pytest.mark.parametrize("site", ["docs.example.org", "https://docs.example.org/a", "site:docs.example.org"])
async def test_a_site_within_the_chats_filters_is_sent_and_recorded(searx, chat, site):
    await chat.set(filters={"includeDomains": ["example.org"]})
    await chat.begin()
    await chat.call("web_search", {"query": "tides", "site": site})
    assert searx.queries == ["tides site:docs.example.org"]
    assert (await chat.end())["receipt"]["calls"][0]["filters"]["includeDomains"] == ["docs.example.org"]


@pytest.mark.parametrize(
    "arguments",
    [{"site": "example.com"}, {"site": "ads.example.org"}, {"site": "two words"}, {"recency": "decade"}],
)
async def test_what_would_widen_or_makes_no_sense_is_refused(searx, chat, arguments):
    await chat.set(filters={"includeDomains": ["example.org"], "excludeDomains": ["ads.example.org"]})
    assert (await chat.call("web_search", {"query": "tides", **arguments}))["reason"] == "invalid_params"
    assert searx.requests == []


async def test_an_unknown_argument_is_named(chat):
    result = await chat.call("web_search", {"query": "tides", "time_range": "day", "site": None})
    assert not result["isError"]
    assert result["text"].endswith("ignored: time_range. This tool has only: query, recency, site.")
