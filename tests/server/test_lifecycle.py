"""LSP's lifecycle, for many clients at once."""

import asyncio

from sidecar import __version__


async def test_initialize_names_the_protocol_and_its_methods(daemon):
    client = await daemon.dial()
    welcome = await client.call("initialize", processId=1, capabilities={"anything": {}}, rootUri=None)
    sidecar = welcome["capabilities"]["experimental"]["sidecar"]
    assert welcome["serverInfo"] == {"name": "sidecar", "version": __version__}
    assert sidecar["protocol"] == 1
    assert "permission/request" not in sidecar["methods"]
    for method in set(sidecar["methods"]) - {"initialize", "shutdown"}:
        assert (await client.fails(method, noSuchField=1)).reason == "invalid_params", method


async def test_nothing_is_served_before_initialize(daemon):
    error = await (await daemon.dial()).fails("daemon/status")
    assert (error.code, error.reason) == (-32002, "not_initialized")


async def test_a_second_initialize_is_refused(client):
    assert (await client.fails("initialize")).reason == "invalid_request"


async def test_shutdown_and_exit_affect_only_their_own_connection(daemon, client):
    other = await daemon.connect()
    assert await other.call("shutdown") is None
    assert (await other.fails("daemon/status")).reason == "invalid_request"
    other.notify("exit")
    await other.closed()
    assert (await client.call("daemon/status"))["clients"] == 1


async def test_clients_that_use_the_same_ids_each_get_their_own_reply(daemon):
    clients = [await daemon.connect() for _ in range(50)]
    sessions = await asyncio.gather(
        *(client.call("session/get", sessionId=f"s{n}") for n, client in enumerate(clients))
    )
    assert [session["sessionId"] for session in sessions] == [f"s{n}" for n in range(50)]


async def test_stop_is_answered_and_closes_every_connection(daemon, client):
    other = await daemon.connect()
    assert await client.call("daemon/stop") == {}
    await client.closed()
    await other.closed()


async def test_cancelling_stops_the_work_and_answers_once(searx, client):
    searx.hold()
    request = client.send("search/query", query="slow")
    await searx.arrived()
    client.cancel(request)
    client.cancel(request)
    error = await client.error(request)
    assert (error.code, error.reason) == (-32800, "cancelled")
    await searx.hung_up()
    await client.call("daemon/status")
    assert [message.get("id") for message in client.received].count(request) == 1


async def test_a_write_that_has_begun_ignores_cancellation(client):
    request = client.send("session/update", sessionId="a", set={"search": "on"})
    client.cancel(request)
    assert (await client.result(request))["revision"] == 1


async def test_a_client_that_leaves_takes_its_work_along(searx, daemon, client):
    searx.hold()
    leaver = await daemon.connect()
    leaver.send("search/query", query="slow")
    await searx.arrived()
    await leaver.aclose()
    await searx.hung_up()
    assert (await client.call("daemon/status"))["clients"] == 1


async def test_a_fault_of_our_own_shows_none_of_its_text(daemon, client, monkeypatch, caplog):
    def fail():
        raise RuntimeError("-".join(["a", "secret"]))

    monkeypatch.setattr(daemon.app.files, "load", fail)
    error = await client.fails("provider/list")
    assert (error.code, error.reason) == (-32603, "internal")
    assert "RuntimeError" in caplog.text
    assert "a-secret" not in f"{client.received}{caplog.text}"
    assert "Traceback" not in str(client.received)
