"""Pins a release: `python -m tests.compatibility.pin CHECKOUT NAME` writes `releases/NAME`.

It records the public surface of the Sidecar in CHECKOUT, and a home that it wrote while it talked to
loopback fakes. The tests pick up every folder in `releases`. A pinned release is never edited.
"""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

from tests.compatibility import homes
from tests.support.chats import Chat
from tests.support.daemon import FILE_KEYS, spawned, temporary_home
from tests.support.fake_model import DIES, FakeModel, calls, says
from tests.support.vendors import FakeBrave, FakeSearxng, Page, pages

CONFIG = """\
# A comment of the user's own.
[profiles]
reader = ["web_search", "fetch_url"]

[agents.careful]
mode = "selected"
tools = ["web_search"]

[check]
path = "checker"

[tools]
deferred = ["fetch_url"]

[policy]
rules = [{ action = "net.fetch", host = "*.example.com", decision = "deny" }]
"""
SESSIONS = ("hosted", "chatted", "settings only ☕", "deleted", "cited", "killed")
MODEL_KEY = "the-second-models-key"
LOG = {"kind": "text", "name": "ferry.log", "text": "ERROR the ferry to db7.corp.internal is late"}


async def use(wire, home, searx, brave, model):
    await wire.call("provider/save", name="work", **brave.draft)
    await wire.call("search/configure", default="home", order=["home", "work"])
    await wire.call("workspace/trust", path=str(home.path))
    await wire.call("permission/set", action="web.search", origin=brave.url, state="granted")
    await wire.call("permission/set", action="net.fetch", origin="https://example.net", state="denied")
    await wire.call("permission/set", action="web.read", state="denied")
    second = {"baseUrl": model.base_url, "name": model.name, "key": MODEL_KEY, "maxTokens": 300}
    await wire.call("model/save", id="second", temperature=0.5, context=8192, **second)
    hosted, chatted, unused, deleted, cited, killed = (Chat(wire, name) for name in SESSIONS)

    await hosted.set(search="on", filters={"recency": "week", "excludeDomains": ["example.com"]})
    await hosted.begin("Où est l'été? 夏")
    await hosted.call("tool_search", {"query": "fetch_url"})
    await hosted.call(answer="session")
    await hosted.end("Snippet 1 [1]. The moon is made of cheese [2].")

    async def ask(text):
        await wire.call("chat/send", sessionId=chatted.id, text=text)

    await chatted.set(provider="work", strategy="single")
    model.script(calls("web_search", query="tides"), says("Snippet 1. [1]"), says("Half an ans", DIES))
    await ask("When is high tide?")
    await ask("And low tide?")
    await chatted.set(mode="search")
    brave.results = []
    await ask("Something that nobody wrote about")
    brave.results = pages()
    await chatted.set(provider="home")
    request = wire.send("chat/send", sessionId=chatted.id, text="A search that is refused")
    wire.answer(await wire.question(), "deny")
    await wire.result(request)
    request = wire.send("chat/send", sessionId=chatted.id, text="A search that is stopped")
    await wire.question()
    wire.cancel(request)
    await wire.reply(request)

    await unused.set(search="off", tools=False, profile="reader", agent="careful", mode="tone", sandbox=True)
    await deleted.begin("Forget this")
    await deleted.end()
    await deleted.delete()

    await wire.call("session/update", sessionId=cited.id, title="Renamed", set={"model": "second"})
    await cited.set(provider="work", read="on")
    brave.results = [Page("Fares", "https://example.org/fares", "Bicycles are carried at no charge.")]
    answer = says("Bicycles are carried at no charge. Dogs pay 12 euros [2]. The ferry is late [1].")
    model.script(says("A first try."), calls("web_search", query="bicycles"), answer)
    await wire.call("chat/send", sessionId=cited.id, text="May I bring a bicycle?", attachments=[LOG])
    await wire.call("chat/retry", sessionId=cited.id)

    await killed.set(provider="work")
    await killed.begin("A turn that never ends")
    await killed.call()


async def observe(wire):
    """What a client can read of a home. Tools go by name, because their descriptions may be reworded."""
    seen = {name: await wire.call(name) for name in ("session/list", "provider/list", "permission/list")}
    seen |= {name: await wire.call(name) for name in ("key/status", "token/list", "model/list")}
    seen["checker"] = (await wire.call("checker/status")).get("path")
    for name in SESSIONS:
        chat = Chat(wire, name)
        seen[f"session {name}"] = await chat.get()
        seen[f"history {name}"] = await chat.history()
        listed, deferred = await chat.tools()
        seen[f"tools {name}"] = dict.fromkeys(listed, "listed") | dict.fromkeys(deferred, "deferred")
    return seen


async def pin(checkout, release):
    release.mkdir(parents=True)
    env = {"PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"}
    with temporary_home() as home, FakeSearxng() as searx, FakeBrave() as brave, FakeModel() as model:
        script = Path(__file__).with_name("surface.py")
        parts = json.loads(subprocess.check_output([sys.executable, script], env=home.env | env))
        (release / "surface").mkdir()
        for name, part in parts.items():
            (release / "surface" / f"{name}.json").write_text(homes.as_lines(part) + "\n", "utf-8")

        home.configure(CONFIG, FILE_KEYS, searx.toml("home"), model.toml())
        async with spawned(home, env=env) as wire:
            await use(wire, home, searx, brave, model)
            code = (await wire.call("page/open", port=0))["url"].partition("#code=")[2]
            reply = await homes.as_browser((await wire.call("daemon/status"))["ws"], code, "page/pass")
            token = (await wire.call("token/create", name="an app"))["token"]
            wire.process.kill()
        async with spawned(home, env=env) as wire:
            expected = await observe(wire) | {"pass": reply["result"]["token"], "token": token}
        homes.save(home, release, homes.stand_ins(home, searx, brave, model), expected)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    asyncio.run(pin(Path(sys.argv[1]).resolve(), homes.RELEASES / sys.argv[2]))
