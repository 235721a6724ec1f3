"""A home that a release wrote opens whole, and can still be written."""

import json
import socket
import time
from urllib.parse import urlsplit

import httpx
import pytest

from tests.compatibility import homes
from tests.compatibility.compare import trimmed
from tests.compatibility.pin import MODEL_KEY, observe
from tests.support.chats import Chat
from tests.support.fake_model import HELLO, FakeModel
from tests.support.vendors import FakeBrave, FakeSearxng

since_the_second_release = pytest.mark.parametrize(
    "release", [each.parent for each in homes.RELEASES.glob("*/tokens.json")], ids=lambda folder: folder.name
)


@pytest.fixture
def fakes(run):
    return {"searx": run(FakeSearxng()), "brave": run(FakeBrave()), "model": run(FakeModel())}


@pytest.fixture
def expected(home, release, fakes):
    """Restores the home. Its pass is renewed and given a free port, since it has long expired."""
    expected = homes.restore(home, release, homes.stand_ins(home, **fakes))
    passes = home.path / "data" / "passes.json"
    with socket.create_server(("127.0.0.1", 0)) as free:
        renewal = {"port": free.getsockname()[1], "expires": time.time() + 3600}
    passes.write_text(json.dumps([held | renewal for held in json.loads(passes.read_bytes())]))
    return expected


@pytest.fixture
async def client(expected, daemon):
    """Asks for `expected` first, so that the home is there when the daemon starts."""
    return await daemon.connect(canAsk=False)


def in_order(seen):
    """Grants come in the order of their origins, whose ports differ in each run."""
    seen["permission/list"]["grants"].sort(key=lambda grant: grant["origin"])
    return seen


async def test_everything_reads_as_the_release_read_it(client, daemon, expected):
    expected = {name: seen for name, seen in expected.items() if name not in ("pass", "token")}
    statuses = {message.get("status") for message in expected["history chatted"]}
    assert statuses >= {"answered", "failed", "empty", "refused", "interrupted"}
    assert trimmed(in_order(await observe(client)), in_order(expected)) == expected
    await daemon.restart()
    assert trimmed(in_order(await observe(await daemon.connect())), expected) == expected


async def test_its_key_and_grants_still_decide_who_is_searched(client, fakes):
    assert not (await Chat(client, "hosted").call())["isError"]
    other = Chat(client, "new")
    await other.set(provider="home")
    assert (await other.call("web_search", {"query": "not granted"}))["isError"]
    await other.set(provider="work")
    assert not (await other.call("web_search", {"query": "with the key"}))["isError"]
    assert (len(fakes["searx"].queries), fakes["brave"].queries) == (1, ["with the key"])


async def test_a_chat_goes_on(client, daemon, expected):
    chat, before = Chat(client, "chatted"), expected["history chatted"]
    assert (await chat.set(mode="chat"))["revision"] > expected["session chatted"]["revision"]
    await client.call("chat/send", sessionId=chat.id, text="Hello")
    await daemon.restart()
    *old, question, answer = await Chat(await daemon.connect(), chat.id).history()
    assert trimmed(old, before) == before
    assert (question["text"], answer["text"]) == ("Hello", HELLO)


async def test_a_deleted_session_stays_empty_and_its_revision_rises(client, expected):
    chat = Chat(client, "deleted")
    assert (await chat.set(search="on"))["revision"] > expected["session deleted"]["revision"] > 0
    assert await chat.history() == []


async def test_saving_keeps_the_other_settings_keys_and_grants(client, home, expected, run):
    await client.call("provider/save", name="second", **run(FakeBrave(key="another-key")).draft)
    assert "# A comment of the user's own." in home.config.read_text("utf-8")
    for name in ("work", "second"):
        assert (await client.call("provider/test", name=name))["ok"]
    listing = await client.call(
        "permission/set", action="net.fetch", origin="https://example.org", state="granted"
    )
    origins = {grant["origin"] for grant in expected["permission/list"]["grants"]}
    assert {grant["origin"] for grant in listing["grants"]} == origins | {"https://example.org"}


async def test_a_browsers_pass_still_lets_it_in(client, expected):
    await client.call("page/open")
    url = (await client.call("daemon/status"))["ws"]
    assert (await homes.as_browser(url, expected["pass"], "session/list"))["result"]["sessions"]
    assert (await homes.as_browser(url, "wrong", "session/list"))["error"]["data"]["reason"] == "unauthorized"


@since_the_second_release
async def test_a_token_still_opens_the_api(client, expected):
    address = urlsplit((await client.call("page/open"))["url"]).netloc
    async with httpx.AsyncClient(base_url=f"http://{address}", trust_env=False) as http:
        for token, status in ((expected["token"], 200), ("wrong", 401)):
            reply = await http.get("/v1/models", headers={"Authorization": f"Bearer {token}"})
            assert reply.status_code == status


@since_the_second_release
async def test_a_chat_keeps_its_model_and_that_model_its_key(client, fakes):
    await client.call("chat/send", sessionId="cited", text="Hello")
    (request,) = fakes["model"].requests
    assert (request.headers["authorization"], request.json["max_tokens"]) == (f"Bearer {MODEL_KEY}", 300)


@since_the_second_release
async def test_a_stored_attachment_is_still_guarded(client, fakes):
    result = await Chat(client, "cited").call("web_search", {"query": "why is db7.corp.internal late"})
    assert (result["reason"], fakes["brave"].queries) == ("not_permitted", [])
