"""Reading the top results after a search."""

import pytest

from sidecar.tools import reading
from tests.support.chats import ALLOW_SEARCH, Chat
from tests.support.http_server import LoopbackServer, drip, html_reply, redirect
from tests.support.vendors import FakeSearxng
from tests.support.vendors.base import Page

QUESTION = {"query": "How long does a quokka sleep?"}
FILLER = "<p>" + "Ferries leave the harbour every hour in summer. " * 12 + "</p>"


def page(request):
    name = request.path.strip("/")
    return html_reply(
        f"<title>Page {name}</title><main><h1>The island</h1>{FILLER * 30}"
        f"<h2 id='REST'>Rest</h2><p>A quokka sleeps for {name}1 hours.</p><h2>Boats</h2>{FILLER * 30}</main>"
    )


@pytest.fixture
def site(run):
    return run(LoopbackServer(page))


@pytest.fixture
def engine(run, home, site):
    fake = run(FakeSearxng([Page(f"Title {n}", f"{site.url}/{n}", f"Snippet {n}.") for n in range(1, 6)]))
    home.configure(fake.toml("home"), '[defaults]\nsandbox = false\nread = "on"', ALLOW_SEARCH)
    return fake


def add_rule(home, action, decision):
    home.policy.write_text(f'[policy]\nrules = [{{ action = "{action}", decision = "{decision}" }}]\n')


def pages_of(result):
    return [(each["status"], each.get("reason")) for each in result["pages"]]


async def test_one_question_opens_three_pages_and_the_model_gets_the_fact(engine, site, client, chat):
    await chat.begin()
    result = await chat.call("web_search", QUESTION, answer="once")
    top = [f"{site.url}/{n}" for n in (1, 2, 3)]
    assert (chat.question["action"], chat.question["urls"]) == ("web.read", top)
    assert sorted(request.path for request in site.requests) == ["/1", "/2", "/3"]
    assert all(f"sleeps for {n}1 hours" in result["text"] for n in (1, 2, 3))
    assert "Snippet 5." in result["text"] and len(result["text"]) <= 6000
    assert [(event["type"], event["urls"]) for event in client.seen("chat/event")] == [("reading", top)]

    receipt = (await chat.end("A quokka sleeps for 21 hours."))["receipt"]
    assert receipt["calls"][0]["pages"] == [{"url": url, "status": "read"} for url in top]
    second = receipt["sources"][1]
    assert (second["snippet"], receipt["cited"], receipt["warnings"]) == ("Snippet 2.", [2], [])
    assert [(each["url"], each["heading"]) for each in second["passages"]] == [(f"{top[1]}#REST", "Rest")]
    assert "passages" not in receipt["sources"][3]


@pytest.mark.parametrize(("read", "warnings"), [(None, ["snippets_only"]), ("off", [])])
async def test_no_page_is_opened_unless_reading_is_on(engine, site, home, client, chat, read, warnings):
    home.configure(engine.toml("home"), "[defaults]\nsandbox = false", ALLOW_SEARCH)
    await client.call("permission/set", action="web.read", state="granted")
    await chat.set(**({"read": read} if read else {}))
    await chat.begin()
    await chat.set(read="on")  # A running turn gains nothing.
    assert "pages" not in await chat.call("web_search", QUESTION)
    assert [each["code"] for each in (await chat.end("Snippet 1."))["receipt"]["warnings"]] == warnings
    assert site.connections_opened == 0


@pytest.mark.parametrize(("read", "is_read"), [(None, True), ("on", True), ("off", False)])
async def test_a_folders_results_are_read_without_a_question(home, tmp_path, chat, read, is_read):
    (tmp_path / "island.md").write_text("# Rest\n\nA quokka sleeps for 11 hours.\n")
    home.configure(f'[providers.docs]\nkind = "folder"\npath = "{tmp_path}"')
    await chat.set(**({"read": read} if read else {}))
    (found,) = (await chat.call("web_search", QUESTION))["results"]
    assert ("passages" in found) == is_read


async def test_a_refusal_leaves_the_snippets(engine, site, chat):
    result = await chat.call("web_search", QUESTION, answer="deny")
    assert (result["isError"], pages_of(result)) == (False, [("skipped", "not_permitted")] * 3)
    assert "Snippet 1." in result["text"] and "could not be read" in result["text"]
    assert site.connections_opened == 0


async def test_a_client_that_cannot_ask_is_told_the_command(engine, site, daemon):
    result = await Chat(await daemon.connect(canAsk=False)).call("web_search", QUESTION)
    assert result["pages"][0]["fix"] == "Run `sidecar permissions allow web.read`."
    assert site.connections_opened == 0


async def test_a_page_that_fails_or_dawdles_leaves_its_snippet(engine, site, chat, monkeypatch):
    await chat.fetch(
        f"{site.url}/9", answer="once"
    )  # So that the deadline is not spent on starting a reader.
    engine.results[1:] = [Page("Gone", f"{site.url}/gone", "Snippet 2."), Page("Slow", f"{site.url}/slow")]
    replies = {"/gone": html_reply("Gone", 404), "/slow": drip(content_type="text/html")}
    site.script(*[lambda request: replies.get(request.path) or page(request)] * 3)
    monkeypatch.setattr(reading, "_READING_SECONDS", 2)
    result = await chat.call("web_search", QUESTION, answer="once")
    assert pages_of(result) == [("read", None), ("failed", "http_error"), ("failed", "timeout")]
    assert "11 hours" in result["text"] and "Snippet 2." in result["text"]


async def test_a_challenge_in_place_of_a_page_is_reported_and_leaves_its_snippet(engine, site, chat):
    site.script(
        *[html_reply("<title>Just a moment...</title><p>Checking your browser.<script></script>")] * 3
    )
    result = await chat.call("web_search", QUESTION, answer="once")
    assert pages_of(result) == [("failed", "blocked")] * 3
    assert "Snippet 1." in result["text"] and "your browser" not in result["text"]


async def test_one_grant_covers_every_site_but_only_returned_addresses(run, engine, site, client, chat):
    await chat.call("web_search", QUESTION, answer="always")
    grants = (await client.call("permission/list"))["grants"]
    assert grants == [{"action": "web.read", "origin": "*", "state": "granted"}]
    other = run(LoopbackServer(page))
    engine.results = [Page("Other", f"{other.url}/7")]
    assert "71 hours" in (await chat.call("web_search", {"query": "quokka sleep"}))["text"]

    assert not (await chat.fetch(f"{site.url}/5#REST"))["isError"]
    assert (await chat.fetch(f"{site.url}/5?secret=1", answer="deny"))["isError"]
    assert chat.question["action"] == "net.fetch"
    assert (await Chat(client, "another").fetch(f"{site.url}/5", answer="deny"))["isError"]


@pytest.mark.parametrize("obstacle", ["rule", "denial", "sandbox"])
async def test_what_forbids_a_fetch_forbids_reading_even_from_the_cache(
    engine, site, home, client, chat, obstacle
):
    await chat.call("web_search", QUESTION, answer="always")
    if obstacle == "rule":
        add_rule(home, "net.fetch", "deny")
    elif obstacle == "denial":
        await client.call("permission/set", action="net.fetch", origin=site.url, state="denied")
    else:
        await chat.set(sandbox=True)
    result = await chat.call("web_search", QUESTION)
    assert [status for status, _ in pages_of(result)] == ["skipped"] * 3
    assert ("hours" in result["text"], len(site.requests)) == (False, 3)


async def test_a_rule_that_asks_before_a_fetch_asks_under_a_grant_too(engine, home, client, chat):
    await client.call("permission/set", action="web.read", state="granted")
    add_rule(home, "net.fetch", "ask")
    await chat.call("web_search", QUESTION, answer="once")
    assert chat.question["choices"] == ["once", "deny"]


async def test_a_redirect_to_a_denied_site_is_not_followed(run, engine, site, client, chat):
    denied = run(LoopbackServer(page))
    await client.call("permission/set", action="net.fetch", origin=denied.url, state="denied")
    del engine.results[1:]
    site.script(redirect(f"{denied.url}/1"))
    assert pages_of(await chat.call("web_search", QUESTION, answer="once")) == [("failed", "not_permitted")]
    assert denied.connections_opened == 0


async def test_switching_reading_off_stops_the_next_hop(engine, site, client, chat):
    await client.call("permission/set", action="web.read", state="granted")
    del engine.results[1:]
    site.script(redirect("/2"))
    site.hold()
    request = chat.send("web_search", QUESTION)
    await site.arrived()
    await chat.set(read="off")
    site.release()
    assert pages_of(await client.result(request)) == [("failed", "tool_unavailable")]
    assert len(site.requests) == 1


async def test_the_text_never_outgrows_its_limit_and_holds_what_the_results_say(engine, client, chat):
    await client.call("permission/set", action="web.read", state="granted")
    for limit in (300, 450, 700, 1500, 4000):
        result = await chat.call("web_search", {"query": "quokka ferries"}, maxChars=limit)
        assert len(result["text"]) <= limit and "</untrusted_web_content>" in result["text"]
        assert all(
            p["text"] in result["text"] for each in result["results"] for p in each.get("passages", [])
        )


async def test_calls_side_by_side_share_one_numbering(engine, client, chat):
    await client.call("permission/set", action="web.read", state="granted")
    await chat.begin()
    engine.hold()
    requests = [chat.send("web_search", {"query": query}) for query in ("quokka", "sleeps")]
    await engine.arrived(2)
    engine.release()
    texts = [(await client.result(request))["text"] for request in requests]
    assert sorted("[6] Title 1" in text for text in texts) == [False, True]
    assert [each["n"] for each in (await chat.end())["receipt"]["sources"]] == list(range(1, 11))


async def test_a_page_that_never_had_its_turn_is_skipped(engine, site, client, monkeypatch):
    await client.call("permission/set", action="web.read", state="granted")
    monkeypatch.setattr(reading, "_READING_SECONDS", 1)
    site.hold()
    requests = [Chat(client, f"chat{n}").send("web_search", QUESTION) for n in range(6)]
    pages = [page for request in requests for page in pages_of(await client.result(request))]
    await site.arrived(pages.count(("failed", "timeout")))
    assert pages.count(("skipped", "timeout")) == 18 - len(site.requests) > 0


async def test_a_stopped_turn_tells_which_pages_were_requested(engine, site, client, chat):
    await client.call("permission/set", action="web.read", state="granted")
    await client.call("permission/set", action="net.fetch", origin=site.url, state="granted")
    site.hold()
    for n in (8, 9):
        Chat(client, "other").send("fetch_url", {"url": f"{site.url}/{n}"})
    await site.arrived(2)
    await chat.begin()
    request = chat.send("web_search", QUESTION)
    await site.arrived(3)
    await client.call("chat/stop", sessionId=chat.id)
    await client.result(request)
    (call,) = (await chat.history())[-1]["receipt"]["calls"]
    assert sorted(pages_of(call)) == [("failed", "cancelled"), *[("skipped", "cancelled")] * 2]


async def test_a_site_that_cannot_be_reached_has_failed(engine, site, chat):
    site.stop()
    assert pages_of(await chat.call("web_search", QUESTION, answer="once")) == [("failed", "unreachable")] * 3


@pytest.mark.parametrize("now", [html_reply("<p>A quokka sleeps for 7 days."), html_reply("Gone", 404)])
async def test_after_a_retry_no_chat_gets_the_old_page(engine, site, client, now):
    await client.call("permission/set", action="web.read", state="granted")
    del engine.results[1:]

    async def passages(method, chat, **params):
        await Chat(client, chat).set(mode="search")
        return str((await client.call(method, sessionId=chat, **params))["receipt"]["sources"])

    assert "11 hours" in await passages("chat/send", "first", text=QUESTION["query"])
    site.script(now, now)
    for sources in (
        await passages("chat/retry", "first"),
        await passages("chat/send", "new", text=QUESTION["query"]),
    ):
        assert ("11 hours" in sources, "7 days" in sources) == (False, now.status == 200)


async def test_after_a_retry_that_failed_no_chat_gets_the_old_results(engine, client, chat):
    await chat.set(mode="search", read="off")
    await client.call("chat/send", sessionId=chat.id, text="quokka")
    engine.script(html_reply("Down", 502))
    await client.call("chat/retry", sessionId=chat.id)
    assert not (await client.call("search/query", query="quokka"))["outcomes"][0]["cached"]
