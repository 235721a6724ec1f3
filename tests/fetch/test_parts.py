"""Reaching any part of a page, for a model and for a person."""

import json
import re

import pytest

from tests.support.http_server import LoopbackServer, Reply, html_reply, redirect
from tests.support.pdfs import SCAN, pdf_of, typed

CODE = "\n".join(f"    step_{n}(a_b)" for n in range(12))
MANUAL = (
    "<title>Manual</title><main>"
    + "".join(
        f"<h2 id='S-{n}'>Section {n}</h2><p>Its mark is m{n}x. {'Plain words fill it out. ' * 25}</p>"
        for n in range(60)
    )
    + f"<h2>Locks</h2><p>A wombat holds the lock.</p><pre>if ready:\n{CODE}</pre></main>"
)


@pytest.fixture
def site(run, home):
    home.configure(
        '[defaults]\nsandbox = false\n[policy]\nrules = [{ action = "net.fetch", decision = "allow" }]'
    )
    return run(LoopbackServer(lambda request: html_reply(MANUAL)))


def marks(text):
    return [int(n) for n in re.findall(r"m(\d+)x", text)]


async def fetch(chat, url, limit=6000, **arguments):
    result = await chat.call("fetch_url", {"url": url, **arguments}, maxChars=limit)
    assert len(result["text"]) <= limit
    return result


@pytest.mark.parametrize("limit", [1200, 6000])
async def test_following_the_closing_note_gives_the_whole_page_from_one_download(site, chat, limit):
    seen, number = [], "1"
    while number:
        text = (await fetch(chat, site.url, limit, page=number))["text"]
        seen += marks(text)
        number = next(iter(re.findall(r"call fetch_url with page (\d+)", text)), None)
    assert (seen, len(site.requests)) == (list(range(60)), 1)
    assert "the last" in text
    beyond = await fetch(chat, site.url, limit, page=999)
    assert beyond["reason"] == "invalid_params" and "There is no part 999" in beyond["text"]


async def test_the_first_part_says_which_part_has_each_section(site, chat):
    text = (await fetch(chat, site.url))["text"]
    number = re.search(r"Part (\d+): .*Section 41\b", text.partition("</untrusted")[0])[1]
    later = (await fetch(chat, site.url, page=number))["text"]
    assert "## Section 41" in later and "other parts" not in later


async def test_every_excerpt_of_a_pdf_says_what_could_not_be_read(site, chat):
    pages = [typed(*[f"Its mark is m{n}x, and plain words fill it out."] * 40) for n in range(9)]
    site.script(Reply(200, pdf_of(*pages, SCAN), {"Content-Type": "application/pdf"}))
    text = (await fetch(chat, site.url, query="m7x"))["text"]
    assert "m7x" in text and "Page 10 could not be read" in text


async def test_a_site_is_asked_for_markdown_and_a_page_has_its_date(site, chat):
    site.script(
        Reply(200, b"---\ntitle: Fares\ndate: 2021-06-30\n---\nFree.", {"Content-Type": "text/markdown"})
    )
    assert "Fares (2021-06-30)" in (await fetch(chat, site.url))["text"]
    assert site.requests[0].headers["accept"].startswith("text/markdown,")


async def test_an_anchor_gives_that_section_first(site, chat):
    result = await fetch(chat, f"{site.url}/#S-41")
    assert marks(result["text"])[:2] == [41, 42]
    assert result["results"][0]["passages"][0]["url"] == f"{site.url}/#S-41"
    missing = (await fetch(chat, f"{site.url}/#nowhere"))["text"]
    assert marks(missing)[0] == 0 and "no such #anchor" in missing


async def test_a_query_gives_the_best_passages_in_page_order_with_exact_code(site, chat):
    text = (await fetch(chat, site.url, query="wombat lock m50x m7x"))["text"]
    assert marks(text) == [7, 50] and f"if ready:\n{CODE}\n```" in text
    assert "Nothing on the page matches" in (await fetch(chat, site.url, query="zebra"))["text"]


async def test_a_fetched_source_has_a_short_snippet_and_a_host_still_gets_the_text_there(site, chat):
    await chat.begin()
    result = await fetch(chat, site.url)
    assert marks(result["results"][0]["snippet"]) == marks(result["text"])
    (source,) = (await chat.end())["receipt"]["sources"]
    assert "\n" not in source["snippet"]
    assert marks(str(source["passages"])) == marks(result["text"])


async def test_a_meta_refresh_is_a_redirect_and_cookies_last_for_one_chain(site, chat):
    site.script(
        html_reply('<meta http-equiv="refresh" content="0; url=/gate"><p>Redirecting...'),
        Reply(302, headers={"Location": "/manual", "Set-Cookie": "seen=1; Path=/"}),
    )
    assert (await fetch(chat, site.url))["results"][0]["url"] == f"{site.url}/manual"
    await fetch(chat, f"{site.url}/again")
    assert [request.headers.get("cookie") for request in site.requests] == [None, None, "seen=1", None]


@pytest.mark.parametrize(
    "content_type", ["application/yaml", "text/javascript", "application/octet-stream", None]
)
async def test_any_text_is_read(site, chat, content_type):
    site.script(Reply(200, "a_b: [1, 2]\n  c: d", {"Content-Type": content_type} if content_type else {}))
    assert "a_b: [1, 2]\n  c: d" in (await fetch(chat, site.url))["text"]


async def test_a_file_is_opened_only_inside_a_folder_provider(home, tmp_path, chat):
    (folder := tmp_path / "docs").mkdir()
    (inside := folder / "café.html").write_text(MANUAL)
    (outside := tmp_path / "private.txt").write_text("m1x")
    home.configure(f'[providers.docs]\nkind = "folder"\npath = "{folder}"')
    assert marks((await fetch(chat, f"{inside.as_uri()}#S-9"))["text"])[0] == 9
    inside.write_text("<p>Now m77x.")
    assert marks((await fetch(chat, inside.as_uri()))["text"]) == [77]
    for url in (outside.as_uri(), f"{folder.as_uri()}/../private.txt"):
        assert (await fetch(chat, url))["isError"]


async def test_one_clients_stuck_downloads_keep_no_other_client_waiting(site, daemon, chat):
    site.hold(lambda request: request.path.startswith("/stuck"))
    for n in range(20):
        chat.send("fetch_url", {"url": f"{site.url}/stuck{n}"})
    await site.arrived(3)
    other = await daemon.connect()
    assert marks((await other.call("url/read", url=site.url))["text"])
    assert len(site.requests) == 4


async def test_a_person_may_read_a_private_host_but_is_not_redirected_to_another(site, home, client):
    home.configure("")
    assert (await client.call("url/read", url=site.url))["title"] == "Manual"
    site.script(redirect(f"http://localhost:{site.port}/"))
    assert (await client.fails("url/read", url=f"{site.url}/moved")).reason == "not_permitted"
    assert len(site.requests) == 2


def test_the_command_prints_the_page_alone_on_standard_output(site, home, shared_daemon):
    first = home.cli("read", site.url)
    assert first.stdout.startswith("## Section 0") and "add --page 2" in first.stderr
    assert CODE in home.cli("read", site.url, "--query", "wombat").stdout
    second = json.loads(home.cli("read", site.url, "--page", "2", "--json").stdout)
    assert marks(second["text"])[0] == marks(first.stdout)[-1] + 1
    refused = home.cli("read", "ftp://example.org/a")
    assert (refused.returncode, "not an http or https address" in refused.stderr) == (2, True)
