"""Every request gets a reply, however it is written."""

import json

import pytest


def request(**members):
    return {"jsonrpc": "2.0", "id": "x", "method": "daemon/status"} | members


@pytest.mark.parametrize(
    ("message", "reply_id", "code", "reason"),
    [
        (b"{nope", None, -32700, "parse_error"),
        (b'"\xff"', None, -32700, "parse_error"),
        (b"[" * 5000, None, -32700, "parse_error"),
        (request(params={"half an emoji": "\ud83d"}), "x", -32700, "parse_error"),
        ([request()], None, -32600, "invalid_request"),
        (request(jsonrpc="1.0"), "x", -32600, "invalid_request"),
        ({"id": "x", "method": "daemon/status"}, "x", -32600, "invalid_request"),
        (request(method=7), "x", -32600, "invalid_request"),
        (request(id=None), None, -32600, "invalid_request"),
        (request(id=1.5), None, -32600, "invalid_request"),
        (request(id=True), None, -32600, "invalid_request"),
        (request(method="no/such"), "x", -32601, "unknown_method"),
        (request(method="permission/request"), "x", -32601, "unknown_method"),
        (request(params="text"), "x", -32602, "invalid_params"),
        (request(params=[1]), "x", -32602, "invalid_params"),
    ],
    ids=lambda value: ascii(value)[:40],
)
async def test_a_bad_message_is_answered_and_the_connection_lives(client, message, reply_id, code, reason):
    client.write(message)
    error = await client.error(reply_id)
    assert (error.code, error.reason) == (code, reason)
    assert await client.call("daemon/status")


@pytest.mark.parametrize(
    "members",
    [
        {},
        {"params": None},
        {"params": []},
        {"params": {"workDoneToken": 1, "partialResultToken": "a", "_meta": {"jsonrpc": "2.0"}}},
        {"extra": "member"},
        {"id": 0},
        {"id": 2**40},
    ],
    ids=str,
)
async def test_what_stock_clients_send_is_understood(client, members):
    message = request(**members)
    client.write(message)
    assert (await client.result(message["id"]))["clients"] == 1


async def test_null_and_an_empty_lua_table_mean_absent(searx, client):
    found = await client.call("search/query", query="a", provider=None, count=None, filters=[])
    assert found["results"]


@pytest.mark.parametrize(
    ("params", "named"),
    [
        ({"query": "a", "cuont": 3}, "Did you mean `count`?"),
        ({"query": "a", "filters": {"recensy": "day"}}, "Did you mean `recency`?"),
        ({"query": "a", "count": "3"}, "count"),
        ({"query": "a", "count": 21}, "count"),
        ({"query": None}, "query"),
        ({"query": " \u200b\n"}, "blank"),
    ],
)
async def test_bad_params_are_named(searx, client, params, named):
    error = await client.fails("search/query", **params)
    assert error.reason == "invalid_params"
    assert named in f"{error.message} {error.fix}"
    assert not searx.requests


async def test_no_reply_holds_a_null(searx, client):
    for method in ("daemon/status", "provider/list", "config/get", "session/list", "model/status"):
        await client.call(method)
    await client.call("search/query", query="a")
    await client.call("turn/begin", sessionId="a", text="Hello")
    await client.call("session/history", sessionId="a")
    assert "null" not in json.dumps(client.received)


async def test_a_path_that_is_not_unicode_does_not_lose_the_reply(home, spawn):
    server = await spawn(env={"SIDECAR_HOME": f"{home.path}/caf\udce9"})
    assert (await server.call("config/get"))["path"].endswith("caf\udce9/config.toml")


async def test_unknown_notifications_and_stray_replies_are_ignored(searx, client):
    searx.hold()
    running = client.send("search/query", query="a")
    await searx.arrived()
    client.notify("textDocument/didOpen", textDocument={})
    client.notify("$/cancelRequest", wrong=1)
    client.write({"jsonrpc": "2.0", "id": running, "result": "forged"})
    await client.call("daemon/status")
    searx.release()
    assert (await client.result(running))["results"]


async def test_an_id_in_flight_cannot_be_used_again(searx, client):
    searx.hold()
    client.write(request(method="search/query", params={"query": "a"}))
    await searx.arrived()
    client.write(request())
    assert (await client.error("x")).reason == "invalid_request"
    searx.release()
    assert (await client.result("x"))["results"]


@pytest.mark.parametrize(
    "header",
    [
        b"content-length:%d\r\n\r\n",
        b"Content-Length: %d\n\n",
        b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\nContent-Length: %d\r\n\r\n",
    ],
)
async def test_a_header_may_be_written_loosely(client, header):
    body = json.dumps(request()).encode()
    for byte in header % len(body) + body:
        client.writer.write(bytes([byte]))
    assert await client.result("x")


@pytest.mark.parametrize(
    "data", [b'{"jsonrpc": "2.0"}\n', b"Content-Length: x\r\n\r\n", b"a" * 10_000], ids=["bare", "x", "long"]
)
async def test_a_stream_that_has_lost_its_place_is_told_and_closed(client, data):
    client.writer.write(data)
    assert "Content-Length" in (await client.error(None)).message
    await client.closed()
