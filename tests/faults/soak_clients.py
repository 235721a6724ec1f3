"""The soak's clients. Each request carries a mark of its own, which its reply must carry back."""

import asyncio
import itertools
import json
import random
from collections import Counter
from contextlib import suppress

from sidecar.net.errors import CONNECT_SECONDS
from sidecar.protocol.framing import frame
from tests.faults.rig import MIB
from tests.faults.soak_engines import FAULTS, NAMES
from tests.faults.soak_rules import DENIED
from tests.support.wire import PATIENCE

# How the model server behaves, and how the turn must then end.
CHAT_ENDINGS = {"fine": "ok", "dies": "model_failed", "busy": "model_failed", "stalls": "cancelled"}


class Client:
    """One long-lived connection. `tally` counts, for all clients, what each kind of search came to."""

    def __init__(self, wire, name, site, denied, tally, seed):
        self.wire, self.name, self.site, self.denied, self.tally = wire, name, site, denied, tally
        self.rng = random.Random(f"{seed} {name}")
        self._marks = itertools.count()
        self._sent = []
        self._revisions = Counter()

    async def work(self, requests, lanes, only=None):
        """Send at least this many, `lanes` at a time. Returns the number sent, once all are answered."""
        self.wire.received.clear()
        self._sent.clear()

        async def lane(session):
            while len(self._sent) < requests:
                [act] = [only] if only else self.rng.choices(list(_ACTS), _ACTS.values())
                await act(self, session, f"{self.name}x{next(self._marks)}")

        answering = asyncio.create_task(self._answer_questions())
        try:
            await asyncio.gather(*(lane(f"{self.name}-{number}") for number in range(lanes)))
        finally:
            answering.cancel()
        # A second reply to anything would come before this one, or next time.
        await self.call("daemon/status")
        replied = [message["id"] for message in self.wire.received if "method" not in message]
        assert sorted(replied) == self._sent, f"{self.name} did not get exactly one reply to each request"
        for method in ("session/didChange", "permission/request", "chat/event"):
            for params in self.wire.seen(method):
                assert params["sessionId"].split("-")[0] in (self.name, "shared"), params
        return len(self._sent)

    def send(self, method, /, **params):
        self._sent.append(self.wire.send(method, **params))
        return self._sent[-1]

    async def call(self, method, /, **params):
        return await self.wire.result(self.send(method, **params))

    async def ending(self, request_id, title):
        """The reason for which a search failed, or "ok" if it has its own results."""
        reply = await self.wire.reply(request_id)
        if "error" in reply:
            data = reply["error"]["data"]
            # An engine that is too busy to take a connection in time is reported as not being there.
            is_late = any(
                outcome.get("ms", 0) >= CONNECT_SECONDS * 1000 for outcome in data.get("outcomes", ())
            )
            return "timeout" if is_late and data["reason"] == "unreachable" else data["reason"]
        assert {result["title"] for result in reply["result"]["results"]} == {title}, reply
        return "ok"

    def note(self, kind, ending, *expected):
        """Under this load any search may run out of time. The soak bounds how many do."""
        assert ending in (*expected, "timeout"), f"{kind} ended as {ending}: {self.wire.received[-1]}"
        self.tally[kind, ending] += 1

    async def _answer_questions(self):
        while True:
            with suppress(TimeoutError):
                question = await self.wire.question()
                self.wire.answer(question, "deny" if question.get("query", "").startswith("no ") else "once")

    async def read(self, session, mark):
        method, field = self.rng.choice(_READS)
        assert field in await self.call(method)

    async def write_then_read(self, session, mark):
        filters = {"excludeDomains": [f"{mark}.test"]}
        write = self.send("session/update", sessionId=session, set={"filters": filters, "sandbox": False})
        read = await self.call("session/get", sessionId=session)
        assert read == await self.wire.result(write)
        assert (read["sessionId"], read["settings"]["filters"]) == (session, filters)
        assert read["revision"] > self._revisions[session]
        self._revisions[session] = read["revision"]

    async def write_shared(self, session, mark):
        filters = {"excludeDomains": [f"{mark}.test"]}
        shared = f"shared-{self.rng.randrange(10)}"
        written = await self.call("session/update", sessionId=shared, set={"filters": filters})
        assert written["settings"]["filters"] == filters

    async def search(self, session, mark):
        query = self.rng.choice([mark, mark, "popular"])
        request = self.send("search/query", query=query, provider=self.rng.choice(NAMES))
        self.note("healthy", await self.ending(request, query), "ok")

    async def search_folder(self, session, mark):
        request = self.send("search/query", query=f"steep {mark}", provider="docs")
        self.note("folder", await self.ending(request, "Tea"), "ok")

    async def look_up(self, session, mark):
        """By a name as a model, and by a task as a person who may give up."""
        name, said = self.rng.choice([("kettle.Kettle.pour", "the spout"), ("Toaster.toast", "both sides")])
        found = await self.call(
            "tools/call", sessionId=session, name="search_docs", arguments={"query": name}
        )
        assert said in found["text"], found
        self.tally["search_docs", "ok"] += 1
        request = self.send("docs/search", query=f"remove limescale {mark}", package="kettle")
        if self.rng.random() < 0.3:
            self.wire.cancel(request)
        reply = await self.wire.reply(request)
        assert "error" in reply or "descale" in reply["result"]["results"][0]["title"], reply
        self.note(
            "packages", reply["error"]["data"]["reason"] if "error" in reply else "ok", "ok", "cancelled"
        )

    async def search_faulty(self, session, mark, fault=None):
        fault = fault or self.rng.choice(list(FAULTS))
        names, _, reason = FAULTS[fault]
        request = self.send("search/query", query=f"{fault} {mark}", provider=self.rng.choice(names))
        self.note(fault, await self.ending(request, None), reason)

    async def try_everything(self, session, mark):
        await self.fetch(session, mark)
        await self.search_and_read(session, mark)
        await self.search_folder(session, mark)
        await self.look_up(session, mark)
        for manner in CHAT_ENDINGS:
            await self.chat(session, mark, manner)
        await asyncio.gather(*(self.search_faulty(session, mark, fault) for fault in FAULTS))

    async def search_around_a_fault(self, session, mark):
        query = f"{self.rng.choice(['crash', 'hangup', 'silent', 'drip', 'fine'])} {mark}"
        strategy = self.rng.choice(["fallback", "race", "rrf"])
        request = self.send("search/query", query=query, strategy=strategy)
        self.note(strategy, await self.ending(request, query), "ok", "all_failed")

    async def type_ahead(self, session, mark):
        queries = [f"silent {mark}", f"silent {mark} a", mark]
        sent = [self.send("search/query", query=query, provider="exa", slot=session) for query in queries]
        for request in sent[:-1]:
            self.note("overtaken", await self.ending(request, None), "superseded")
        self.note("healthy", await self.ending(sent[-1], mark), "ok")

    async def cancel(self, session, mark):
        query = f"{self.rng.choice(['silent', 'drip', 'fine'])} {mark}"
        request = self.send("search/query", query=query, provider="tavily")
        await asyncio.sleep(self.rng.random() / 2)  # So that it lands at any stage, the reply included.
        self.wire.cancel(request)
        self.note("cancel", await self.ending(request, query), "cancelled", "ok")

    async def turn(self, session, mark):
        query = self.rng.choice([mark, mark, f"no {mark}"])
        session = f"{session}-turn"  # With an engine that has no grant, so that the user is asked.
        await self.call("session/update", sessionId=session, set={"provider": "exa"})
        begun = await self.call("turn/begin", sessionId=session, text=mark)
        turn = {"sessionId": session, "turnId": begun["turnId"]}
        found = await self.call("tools/call", **turn, name="web_search", arguments={"query": query})
        assert found["isError"] or mark in found["text"]
        self.note("tool", found.get("reason", "ok"), "ok" if query == mark else "not_permitted")
        receipt = (await self.call("turn/end", **turn, text="Done."))["receipt"]
        assert receipt["searched"] != found["isError"]

    async def chat(self, session, mark, manner=None):
        manner = manner or self.rng.choice(["fine", *CHAT_ENDINGS])
        session = f"{session}-chat"
        request = self.send("chat/send", sessionId=session, text=f"{manner} {mark}")
        if manner == "stalls":
            await asyncio.sleep(self.rng.random() / 2)
            self.wire.cancel(request)
        reply = await self.wire.reply(request)
        answer = reply["result"] if "result" in reply else reply["error"]["data"]
        ending = answer.get("reason", "ok")
        if ending == "ok":
            assert mark in answer["text"], answer
            assert [call["query"] for call in answer["receipt"]["calls"]] == [mark], answer
        self.note(f"model {manner}", ending, CHAT_ENDINGS[manner])

    async def search_denied(self, session, mark):
        """As a person or as a model. The engine itself counts what reaches it."""
        if self.rng.random() < 0.5:
            request = self.send("search/query", query=mark, draft=self.denied)
            ending = await self.ending(request, mark)
        else:
            session = f"{session}-denied"
            await self.call("session/update", sessionId=session, set={"provider": DENIED})
            found = await self.call(
                "tools/call", sessionId=session, name="web_search", arguments={"query": mark}
            )
            ending = found.get("reason", "ok")
        self.tally["denied", ending] += 1

    async def fetch(self, session, mark):
        await self.write_then_read(session, mark)
        arguments = {"url": f"{self.site}/{mark}"}
        page = await self.call("tools/call", sessionId=session, name="fetch_url", arguments=arguments)
        assert page["isError"] or f"This is page {mark}." in page["text"]
        self.note("page", page.get("reason", "ok"), "ok")

    async def search_and_read(self, session, mark):
        """Of the three results, the second is a page that is gone."""
        session, settings = f"{session}-read", {"provider": "reader", "read": "on", "sandbox": False}
        await self.call("session/update", sessionId=session, set=settings)
        found = await self.call("tools/call", sessionId=session, name="web_search", arguments={"query": mark})
        self.note("tool", found.get("reason", "ok"), "ok")
        for page in found.get("pages", ()):
            name = page["url"].removeprefix(f"{self.site}/")
            ending = page.get("reason", "ok")
            assert name.startswith(f"{mark}-"), page
            assert (f"This is page {name}." in found["text"]) == (ending == "ok"), found
            self.note("result page", ending, "http_error" if name.endswith("-gone") else "ok")

    async def probe(self, session, mark):
        probe = await self.call("provider/test", name=self.rng.choice(NAMES))
        self.note("probe", probe.get("reason", "ok"), "ok")

    async def save(self, session, mark):
        await self.call("key/set", name="spare-key", key=mark)
        reply = await self.wire.reply(
            self.send("provider/save", name="spare", kind="folder", path=f"/{mark}")
        )
        # The user's editor may be saving the same file.
        self.note("save", reply["error"]["data"]["reason"] if "error" in reply else "ok", "ok", "conflict")

    async def blunder(self, session, mark):
        method, reason = self.rng.choice([(mark, "unknown_method"), ("search/query", "invalid_params")])
        error = await self.wire.error(self.send(method, **{mark: 1}))
        assert error.reason == reason
        assert mark in error.message


_READS = [
    ("daemon/status", "pid"), ("provider/list", "providers"), ("config/get", "vendors"),
    ("permission/list", "grants"), ("session/list", "sessions"),
]  # fmt: skip
_ACTS = {
    Client.read: 20, Client.write_then_read: 12, Client.write_shared: 3, Client.search: 20,
    Client.search_folder: 2, Client.search_faulty: 16, Client.search_around_a_fault: 5, Client.type_ahead: 4,
    Client.cancel: 4, Client.turn: 6, Client.fetch: 2, Client.probe: 1, Client.save: 0.2, Client.blunder: 6,
    Client.chat: 4, Client.search_and_read: 2, Client.search_denied: 10, Client.look_up: 2,
}  # fmt: skip


async def vanish(daemon, session, rng):
    """Leave with a search running, a turn begun, a question open, a write sent and half a message."""
    wire = await daemon.connect()
    wire.send("search/query", query=f"silent {session}", provider="kagi")
    await wire.call("session/update", sessionId=session, set={"provider": "exa"})
    turn = await wire.call("turn/begin", sessionId=session, text="Hello?")
    wire.send(
        "tools/call", sessionId=session, turnId=turn["turnId"], name="web_search", arguments={"query": "q"}
    )
    if rng.random() < 0.5:
        await wire.question()
    wire.send("session/update", sessionId=session, set={"sandbox": True})
    wire.writer.write(b"Content-Length: 99\r\n\r\n{")
    wire.writer.transport.abort()
    await wire.aclose()


async def never_read(daemon, mebibytes):
    """Have about this much output pile up. Returns the connection, or None if the daemon cut it off."""
    _, writer = await daemon.dial()
    writer.transport.pause_reading()
    try:
        async with asyncio.timeout(PATIENCE):
            for number in range(mebibytes * 4):  # A reply repeats its request's id.
                method = "daemon/status" if number else "initialize"
                request = {"jsonrpc": "2.0", "id": str(number).ljust(MIB // 4), "method": method}
                writer.write(frame(json.dumps(request).encode()))
                await writer.drain()
    except ConnectionError:
        writer.close()
        return None
    return writer
