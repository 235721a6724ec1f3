"""A fake of each search vendor, which refuses a wrong method, header, key or field as the vendor would.

with FakeBrave(per_second=1) as brave:
    brave.results = [Page("Title", "https://example.org/", "Snippet")]  # or a function of the query
    config = brave.toml("work")                                         # the key is `brave.key`
    ...
    assert brave.queries == ["python"]

Each is a LoopbackServer, so it can also be held, or scripted: `brave.script(brave.spent())`.
"""

from tests.support.vendors.base import KEY, FakeVendor, Page, pages
from tests.support.vendors.brave import FakeBrave
from tests.support.vendors.duckduckgo import FakeDuckDuckGo
from tests.support.vendors.exa import FakeExa
from tests.support.vendors.jina import FakeJina
from tests.support.vendors.kagi import FakeKagi
from tests.support.vendors.searxng import FakeSearxng
from tests.support.vendors.tavily import FakeTavily

__all__ = [
    "ALL_FAKES",
    "API_FAKES",
    "KEY",
    "FakeBrave",
    "FakeDuckDuckGo",
    "FakeExa",
    "FakeJina",
    "FakeKagi",
    "FakeSearxng",
    "FakeTavily",
    "FakeVendor",
    "Page",
    "pages",
]

API_FAKES = (FakeBrave, FakeTavily, FakeKagi, FakeExa, FakeJina)
ALL_FAKES = (FakeSearxng, *API_FAKES, FakeDuckDuckGo)
