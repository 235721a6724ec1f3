"""A value that goes nowhere is refused, by file and key, with the fix."""

import codecs
import os

import pytest

SEARX = '[providers.a]\nkind = "self_hosted"\n'
BRAVE = '[providers.a]\nkind = "api"\nprovider = "brave"\n'
FOLDER = '[providers.a]\nkind = "folder"\npath = "/srv/docs"\n'


@pytest.mark.parametrize(
    ("content", "key", "hint"),
    [
        ("[serach]", "serach", "`search`"),
        ("[search]\ndead_line = 3", "search.dead_line", "`deadline`"),
        ('[search]\ndeadline = "3"', "search.deadline", "a number, with no quotes"),
        ("[search]\ndeadline = 0", "search.deadline", "> 0"),
        ("[search]\ndeadline = nan", "search.deadline", "a number"),
        ('[search]\nstrategy = "all"', "search.strategy", '"fallback"'),
        (BRAVE + '[search]\ndefault = "b"', "search.default", "a"),
        (BRAVE + '[search]\norder = ["a", "a"]', "search.order", "once"),
        *((f'{BRAVE}{key} = "hunter2"', f"providers.a.{key}", "sidecar login") for key in ("key", "token")),
        *((f'[model]\n{key} = "hunter2"', f"model.{key}", "sidecar login") for key in ("api_key", "secret")),
        (SEARX + 'base_url = "https://me:hunter2@x.test"', "providers.a.base_url", "basic_auth"),
        (SEARX + 'base_url = "http://192.168.1.5:8080"', "providers.a.base_url", "ssh -L"),
        (SEARX + 'base_url = "http://localhost.x.test"', "providers.a.base_url", "ca_file"),
        (SEARX + 'base_url = "x.test"', "providers.a.base_url", "https://"),
        (SEARX + 'base_url = "https://x.test"\ncredential = "a"', "providers.a.credential", '"api"'),
        (SEARX + 'provider = "brave"', "providers.a.provider", 'kind = "api"'),
        (SEARX, "providers.a.base_url", "address"),
        ('[providers.a]\nkind = "api"\nprovider = "duckduckgo"', "providers.a.provider", 'kind = "scrape"'),
        ('[providers.a]\nkind = "api"\nprovider = "searxng"', "providers.a.provider", "no provider"),
        ('[providers.a]\nkind = "api"\nprovider = "Tavilly"', "providers.a.provider", "`tavily`"),
        ('[providers.a]\nprovider = "brave"', "providers.a.kind", '"self_hosted"'),
        ('[providers.a]\nkind = "folder"', "providers.a.path", "folder"),
        *(
            (f"{FOLDER}exclude = ['{path}']", "providers.a.exclude", "from inside the folder")
            for path in ("./drafts", "~/docs/drafts", "/srv/docs/drafts", r"drafts\old")
        ),
        ('[model]\nbase_url = "http://10.0.0.2/v1"\nname = "m"', "model.base_url", "ssh -L"),
        ('[model]\nbase_url = "https://x.test/v1?version=1"\nname = "m"', "model.base_url", "`?`"),
        ('[policy]\ntrusted = ["~a\\u0000"]', "policy.trusted", "full path"),
        ('[model]\npath = "a.gguf"\nname = "m"', "model.name", "either"),
        ('[defaults]\nmode = "serch"', "defaults.mode", '"search"'),
        ('[defaults]\nprofile = "gone"', "defaults.profile", "Remove"),
        ('[profiles]\nreading = ["fetch"]', "profiles.reading", "`fetch_url`"),
        ('[agents.a]\ntools = ["web_search"]', "agents.a.tools", '"selected"'),
        ('[policy]\nrules = [{ action = "net.fetch" }]', "policy.rules[0].decision", '"deny"'),
        (
            '[policy]\nrules = [{ action = "net.fetch", decision = "deny", host = "https://x.test" }]',
            "policy.rules[0].host",
            "no scheme",
        ),
    ],
)
async def test_a_refusal_names_the_file_the_key_and_the_fix(home, client, content, key, hint):
    home.configure(content)
    error = await client.fails("provider/list")
    assert error.reason == "invalid_config"
    assert error.message.startswith(f"{home.config}: `{key}` ")
    assert hint in error.fix
    assert "hunter2" not in str(client.received)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("[search]\ndefault = “a”", encoding="utf-8"), "line 2"),
        (lambda path: path.write_text("[search]\r\ndeadline =\xa03", encoding="utf-8"), "NO-BREAK SPACE"),
        (lambda path: path.write_text("[search]", encoding="utf-16"), "not UTF-8"),
        (lambda path: path.write_text("#" * (2**20 + 1)), "1 MiB"),
        (lambda path: path.write_text("a = " + "[" * 5000), "not valid TOML"),
        (lambda path: path.symlink_to("gone.toml"), "broken symbolic link"),
        (lambda path: path.mkdir(), "regular file"),
        (os.mkfifo, "regular file"),
    ],
)
async def test_a_broken_file_fails_requests_and_is_not_overwritten(home, daemon, client, spoil, cause):
    spoil(home.config)
    before = home.config.lstat()
    for error in (
        await client.fails("search/query", query="a"),
        await client.fails("tools/call", sessionId="a", name="web_search", arguments={"query": "a"}),
        await client.fails("provider/save", name="a", kind="scrape", vendor="duckduckgo"),
    ):
        assert error.reason == "invalid_config"
        assert cause in error.message
    after = home.config.lstat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert cause in (await client.call("config/get"))["warnings"][0]["message"]
    assert cause in (await (await daemon.connect()).next("window/showMessage"))["message"]


async def test_a_mended_file_works_at_once(searx, home, client):
    home.configure("[search")
    await client.fails("search/query", query="a")
    home.config.write_bytes(codecs.BOM_UTF8 + searx.toml("home").replace("\n", "\r\n").encode())
    assert (await client.call("search/query", query="a"))["results"]


@pytest.mark.parametrize(
    "spoil", [lambda path: path.write_text("[serach]"), lambda path: path.symlink_to("gone")]
)
async def test_a_file_that_is_spoilt_fails_the_next_request(home, client, spoil):
    await client.call("provider/list")
    spoil(home.config)
    assert (await client.fails("provider/list")).reason == "invalid_config"


async def test_the_same_validator_serves_the_protocol(home, client):
    draft = {"kind": "self_hosted", "baseUrl": "http://192.168.1.5"}
    for error in (
        await client.fails("provider/save", name="a", **draft),
        await client.fails("search/query", query="a", draft=draft),
    ):
        assert error.reason == "invalid_params"
        assert error.data["remedy"] == {"kind": "edit_field", "target": "baseUrl"}
        assert "ssh -L" in error.fix
    assert not home.config.exists()


async def test_with_no_engine_a_search_names_the_file(home, client):
    error = await client.fails("search/query", query="a")
    assert error.reason == "not_configured"
    assert str(home.config) in error.fix
