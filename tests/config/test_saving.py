"""A save keeps what the user wrote, and one that fails changes nothing."""

import asyncio
import codecs
import tomllib

import pytest

from tests.support.daemon import FILE_KEYS
from tests.support.vendors import FakeBrave, FakeSearxng

WRITTEN = """\
# My engines.
[search]
default = "home"  # the fast one
order = ["home", "work"]

# At home.
[providers.home]
kind = "self_hosted"
base_url = "https://home.test"

# At work.
[providers.work]
kind = "self_hosted"
base_url = "https://work.test"  # needs the VPN

# The end.
"""
DUCK = {"kind": "scrape", "vendor": "duckduckgo"}


def names(listing):
    return [provider["name"] for provider in listing["providers"]]


async def test_a_provider_saved_while_running_serves_the_next_call(run, client):
    fake = run(FakeSearxng())
    listing = await client.call(
        "provider/save", name="a", kind="self_hosted", baseUrl=f"{fake.url}/search?q=x"
    )
    assert (listing["default"], listing["providers"][0]["baseUrl"]) == ("a", fake.url)
    assert (await client.call("search/query", query="b"))["results"]


async def test_a_second_provider_is_the_default_only_if_asked(searx, client):
    assert (await client.call("provider/save", name="duck", **DUCK))["default"] == "home"
    assert (await client.call("provider/save", name="duck", makeDefault=True))["default"] == "duck"


async def test_a_scraper_takes_part_only_where_it_is_named(searx, client):
    assert (await client.call("provider/save", name="duck", **DUCK))["order"] == ["home"]
    assert (await client.call("search/configure", order=["duck", "home"]))["order"] == ["duck", "home"]


@pytest.mark.parametrize(
    ("start", "newline"), [(b"", "\n"), (codecs.BOM_UTF8, "\r\n")], ids=["LF", "BOM-CRLF"]
)
async def test_a_save_changes_only_its_own_lines(home, client, start, newline):
    home.config.write_bytes(start + WRITTEN.replace("\n", newline).encode())
    await client.call("provider/save", name="work", baseUrl="https://new.test")
    expected = WRITTEN.replace("work.test", "new.test").replace("\n", newline)
    assert home.config.read_bytes() == start + expected.encode()


async def test_comments_survive_adding_and_removing(home, client):
    home.configure(WRITTEN)
    await client.call("provider/save", name="duck", **DUCK)
    listing = await client.call("provider/remove", name="home")
    assert (names(listing), listing["default"], listing["order"]) == (["work", "duck"], "work", ["work"])
    text = home.config.read_text()
    assert "# At work.\n[providers.work]" in text
    assert all(comment in text for comment in ("# My engines.", "# needs the VPN", "# The end."))


@pytest.mark.parametrize(
    "written",
    [
        'providers.a = { kind = "scrape", provider = "duckduckgo" }',
        'providers.a = { kind = "scrape", provider = "duckduckgo" }\nsearch.default = "a"',
        'providers.a.kind = "scrape"\nproviders.a.provider = "duckduckgo"\nsearch.default = "a"',
        'providers = { a = { kind = "scrape", provider = "duckduckgo" } }',
        '[providers]\na.kind = "scrape"\na.provider = "duckduckgo"',
        '[providers.a]\nkind = "scrape"\nprovider = "duckduckgo"\n[tools]\n'
        '[providers.z]\nkind = "folder"\npath = "."',
        'search.strategy = "single"\n[providers.a]\nkind = "scrape"\nprovider = "duckduckgo"',
    ],
)
async def test_any_way_of_writing_tables_can_be_edited(home, client, written):
    home.configure(written)
    await client.call(
        "provider/save", name="b.2", kind="self_hosted", baseUrl="https://b.test", makeDefault=True
    )
    await client.call("provider/save", name="a", baseUrl="https://a.test")
    assert tomllib.loads(home.config.read_text())["providers"]["a"]["base_url"] == "https://a.test"
    await client.call("provider/remove", name="a")
    listing = await client.call("provider/list")
    assert (set(names(listing)) - {"z"}, listing["default"]) == ({"b.2"}, "b.2")


async def test_new_tables_are_set_apart(home, client):
    for name in "abc":
        await client.call("provider/save", name=name, **DUCK)
    text = home.config.read_text()
    assert text.count("\n\n[") == text.count("\n[") == 3


async def test_a_linked_file_stays_a_link(home, client, tmp_path):
    (dotfile := tmp_path / "sidecar.toml").write_text(WRITTEN)
    home.config.symlink_to(dotfile)
    await client.call("search/configure", strategy="race")
    assert home.config.is_symlink()
    assert 'strategy = "race"' in dotfile.read_text()


async def test_a_failed_save_leaves_the_old_default_and_no_key(run, searx, home, client):
    home.add(FILE_KEYS)
    before = home.config.read_bytes()
    home.config.chmod(0o400)
    brave = run(FakeBrave())
    for error in (
        await client.fails("provider/save", name="brave", makeDefault=True, **brave.draft),
        await client.fails("provider/remove", name="home"),
    ):
        assert error.reason == "storage"
    assert home.config.read_bytes() == before
    assert (await client.call("provider/list"))["default"] == "home"
    assert brave.key not in (home.path / "data" / "keys.json").read_text()


async def test_two_processes_lose_no_save(spawn):
    first, second = await asyncio.gather(spawn(), spawn())
    await asyncio.gather(
        *((first, second)[n % 2].call("provider/save", name=f"p{n}", **DUCK) for n in range(20))
    )
    assert set(names(await first.call("provider/list"))) == {f"p{n}" for n in range(20)}


async def test_saves_sent_without_waiting_end_on_the_last(home, client):
    home.configure(WRITTEN)
    for _ in range(3):
        requests = [client.send("search/configure", default=name) for name in ["home"] * 7 + ["work"]]
        for request in requests:
            await client.result(request)
        assert (await client.call("provider/list"))["default"] == "work"


@pytest.mark.parametrize(
    "change",
    [
        {"method": "provider/save", "name": "duck", **DUCK},
        {"method": "key/set", "name": "work", "key": "k"},
        {"method": "permission/set", "action": "net.fetch", "origin": "https://a.test", "state": "denied"},
    ],
    ids=lambda change: change["method"],
)
async def test_clients_of_another_process_hear_of_a_change(home, spawn, change):
    home.configure(FILE_KEYS)
    writer, listener = await asyncio.gather(spawn(), spawn())
    params = dict(change)
    await writer.call(params.pop("method"), **params)
    assert await listener.next("config/didChange") == {}
    assert await writer.next("config/didChange") == {}
