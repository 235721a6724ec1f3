"""A bare JSON-RPC client that shares no code with Sidecar, so tests see what is really on the wire."""

import asyncio
import itertools
import json
from collections import defaultdict
from contextlib import suppress

PATIENCE = 60.0  # Seconds before a wait fails its test.


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.code, self.message, self.data = error["code"], error["message"], error["data"]
        self.reason, self.fix = self.data["reason"], self.data.get("fix")


class Wire:
    """`received` is every message so far, in order. Params are keywords: `call("key/set", name="a", ...)`."""

    def __init__(self, reader, writer):
        self.writer = writer
        self.received = []
        self._reader = reader
        self._ids = itertools.count(1)
        self._inboxes = defaultdict(asyncio.Queue)
        self._reading = asyncio.create_task(self._read())

    async def initialize(self, *, root=None, **options):
        root_uri = root and root.as_uri()
        await self.call("initialize", rootUri=root_uri, initializationOptions={"canAsk": True, **options})
        return self

    def write(self, message):
        body = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def send(self, method, /, **params):
        """Send a request without waiting, and return its id."""
        request_id = next(self._ids)
        self.write({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})
        return request_id

    def notify(self, method, /, **params):
        self.write({"jsonrpc": "2.0", "method": method, "params": params})

    def cancel(self, request_id):
        self.notify("$/cancelRequest", id=request_id)

    async def reply(self, request_id):
        """The whole reply, result or error."""
        try:
            return await self._take(("reply", request_id))
        finally:
            del self._inboxes["reply", request_id]

    async def result(self, request_id):
        reply = await self.reply(request_id)
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    async def error(self, request_id):
        reply = await self.reply(request_id)
        assert "error" in reply, reply
        return RpcError(reply["error"])

    async def call(self, method, /, **params):
        return await self.result(self.send(method, **params))

    async def fails(self, method, /, **params):
        return await self.error(self.send(method, **params))

    async def next(self, method):
        """The params of the next notification of this kind."""
        return (await self._take(method))["params"]

    async def question(self):
        """The next permission question's params, with its `id`."""
        message = await self._take("permission/request")
        return message["params"] | {"id": message["id"]}

    def answer(self, question, choice):
        self.write({"jsonrpc": "2.0", "id": question["id"], "result": {"choice": choice}})

    def seen(self, method):
        """The params of all messages of this kind so far."""
        return [message["params"] for message in self.received if message.get("method") == method]

    async def closed(self):
        await asyncio.wait_for(asyncio.shield(self._reading), PATIENCE)

    async def aclose(self):
        self.writer.close()
        self._reading.cancel()
        await asyncio.wait([self._reading])

    async def _take(self, key):
        inbox = self._inboxes[key]
        if inbox.empty() and self._reading.done():
            raise ConnectionError(f"The connection closed before {key}.")
        async with asyncio.timeout(PATIENCE):
            message = await inbox.get()
        if message is None:
            raise ConnectionError(f"The connection closed before {key}.")
        return message

    async def _read(self):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                header = await self._reader.readuntil(b"\r\n\r\n")
                message = json.loads(await self._reader.readexactly(int(header.split(b":")[1])))
                self.received.append(message)
                self._inboxes[message.get("method") or ("reply", message["id"])].put_nowait(message)
        for inbox in self._inboxes.values():
            inbox.put_nowait(None)
