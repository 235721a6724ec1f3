import asyncio
import json

import pytest


@pytest.mark.parametrize(("length", "sent"), [(4 * 2**20 + 1, 4 * 2**20 + 1), (2**30 + 1, 0)])
async def test_a_message_over_the_limit_closes_only_its_connection(daemon, client, length, sent):
    greedy = await daemon.connect()
    greedy.writer.write(b"Content-Length: %d\r\n\r\n%b" % (length, b" " * sent))
    assert (await greedy.error(None)).code == -32600
    await greedy.closed()
    assert await client.call("daemon/status")


async def test_too_many_requests_in_flight_are_refused(searx, daemon, client):
    calls = [
        client.send("tools/call", sessionId="a", name="web_search", arguments={"query": "a"})
        for _ in range(256)
    ]
    assert (await client.fails("daemon/status")).reason == "overloaded"
    assert await (await daemon.connect()).call("daemon/status")
    client.cancel(calls[0])
    await client.error(calls[0])
    assert await client.call("daemon/status")


async def test_a_client_that_never_reads_is_cut_off(daemon, client):
    await client.call("turn/begin", sessionId="big", text="word " * 200_000)
    _, writer = await asyncio.open_unix_connection(daemon.socket)
    with pytest.raises(ConnectionError):
        for number in range(100_000):
            method, params = ("session/history", {"sessionId": "big"}) if number else ("initialize", {})
            body = json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode()
            writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            await writer.drain()
            await client.call("session/get", sessionId="other")
    writer.close()
    assert (await client.call("daemon/status"))["clients"] == 1


async def test_a_query_has_a_limit(searx, client):
    assert (await client.call("search/query", query="é" * 2000))["results"]
    assert (await client.fails("search/query", query="é" * 2001)).reason == "query_too_long"
    assert len(searx.requests) == 1
