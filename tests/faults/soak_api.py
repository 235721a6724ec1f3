"""The soak's callers of the HTTP APIs. Like its clients, they check that each reply has their own mark."""

import asyncio
import itertools
import json
import random

from tests.faults.soak_clients import CHAT_ENDINGS

_LANES = 8


class ApiCaller:
    def __init__(self, http, tally, seed):
        self._http, self._tally = http, tally
        self._rng = random.Random(f"{seed} api")
        self._marks = (f"c9999x{number}" for number in itertools.count())

    async def work(self, requests):
        left = iter(range(requests))

        async def lane():
            for number in left:
                await (self._search, self._mcp, self._chat)[number % 3](next(self._marks))

        await asyncio.gather(*(lane() for _ in range(_LANES)))
        return requests

    def _note(self, kind, ending, expected):
        assert ending in (expected, "timeout"), f"{kind} ended as {ending}"
        self._tally[kind, ending] += 1

    async def _search(self, mark):
        async with self._http.get("/search", params={"q": mark, "format": "json"}) as reply:
            body = await reply.json()
        assert not reply.ok or {result["title"] for result in body["results"]} == {mark}
        self._note("/search", body.get("reason", "ok"), "ok")

    async def _mcp(self, mark):
        params = {"name": "web_search", "arguments": {"query": mark}}
        call = {"jsonrpc": "2.0", "id": mark, "method": "tools/call", "params": params}
        async with self._http.post("/mcp", json=call, headers={"Accept": "application/json"}) as reply:
            body = await reply.json()
        text = body["result"]["content"][0]["text"]
        assert body["id"] == mark
        self._note("/mcp", "ok" if mark in text else "timeout" if "SEARCH FAILED" in text else text, "ok")

    async def _chat(self, mark):
        manner, is_streamed = self._rng.choice(["fine", *CHAT_ENDINGS]), self._rng.random() < 0.5
        messages = [{"role": "user", "content": f"{manner} {mark}"}]
        body = {"model": "sidecar-chat", "messages": messages, "stream": is_streamed}
        try:
            # A caller hangs up on a model that stalls.
            async with (
                asyncio.timeout(self._rng.random() if manner == "stalls" else None),
                self._http.post("/v1/chat/completions", json=body) as reply,
            ):
                text = await reply.text()
        except TimeoutError:
            return self._note("/v1", "cancelled", CHAT_ENDINGS[manner])
        last = json.loads(text.removesuffix("data: [DONE]\n\n").rpartition("data: ")[2])
        assert "error" in last or [call["query"] for call in last["sidecar"]["calls"]] == [mark], last
        return self._note("/v1", last["error"]["code"] if "error" in last else "ok", CHAT_ENDINGS[manner])
