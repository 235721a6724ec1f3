"""What the runs have found, each reduced to its smallest input."""

import gc
import tracemalloc

import pytest

from tests.faults import fuzz_targets
from tests.faults.limits import bomb, capped_daemon
from tests.faults.rig import MIB, needs_memory_cap
from tests.support.http_server import html_reply
from tests.support.providers import read
from tests.support.vendors import FakeDuckDuckGo

RESULT = '<div class="result"><a class="result__a" href="https://example.org/">Tea</a></div>'
# An HTML parser copies the formatting that is left open into each later paragraph.
REOPENED = {
    "many tags": "".join(f"<p><b a{number}>" for number in range(3000)),
    "one long tag": '<p><a href="' + "x" * 500_000 + '">' + "<p>x" * 3000,
}


@needs_memory_cap
@pytest.mark.parametrize("markup", REOPENED.values(), ids=REOPENED)
async def test_unclosed_formatting_does_not_exhaust_memory(home, run, markup):
    (home.path / "docs").mkdir()
    (home.path / "docs/a.html").write_text(f"{markup}<h1>Tea</h1>")
    duckduckgo = run(FakeDuckDuckGo())
    duckduckgo.script(html_reply(markup + RESULT))
    async with capped_daemon(home) as rig:
        for draft in (duckduckgo.draft, {"kind": "folder", "path": str(home.path / "docs")}):
            found = await rig.wire.call("search/query", query="tea", draft=draft)
            assert found["results"][0]["title"] == "Tea"


async def test_refused_replies_are_freed_without_waiting_for_the_collector(client, searx):
    searx.script(*[bomb()] * 11)
    await client.fails("search/query", query="first")
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(10):
            assert (await client.fails("search/query", query="again")).reason == "too_large"
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert held < 10 * MIB  # Each reply that is kept is over 2 MiB.


def test_a_tag_with_countless_attributes_is_not_parsed():
    """It takes quadratic time, on the loop that all searches share."""
    attributes = " ".join(f"a{number}" for number in range(20_000))
    assert read("duckduckgo", f"{RESULT}<p {attributes}>").reason == "bad_reply"


def test_a_config_written_with_dotted_keys_can_gain_a_provider():
    fuzz_targets.config_edit(b'providers.a = { kind = "folder", path = "docs" }\nsearch.default = "a"\n')
