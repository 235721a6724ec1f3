async def test_twenty_keystrokes_give_one_result(searx, client):
    searx.hold()
    typed = "what is a quokka, eh"
    requests = [client.send("search/query", query=typed[: n + 1], slot="box") for n in range(20)]
    errors = [await client.error(request) for request in requests[:-1]]
    assert {(error.code, error.reason) for error in errors} == {(-32801, "superseded")}
    searx.release()
    assert (await client.result(requests[-1]))["results"]
    assert typed in searx.queries
    await client.call("daemon/status")
    assert [message["id"] for message in client.received if message.get("id") in requests] == requests


async def test_superseded_work_really_stops(searx, client):
    searx.hold()
    older = client.send("search/query", query="a", slot="box")
    await searx.arrived()
    newer = client.send("session/get", sessionId="a", slot="box")
    assert (await client.error(older)).reason == "superseded"
    assert await client.result(newer)
    await searx.hung_up()


async def test_a_slot_belongs_to_its_name_and_connection(searx, daemon, client):
    searx.hold()
    other = await daemon.connect()
    senders = [(client, "a"), (client, "b"), (other, "a"), (client, None), (client, None)]
    requests = [(wire, wire.send("search/query", query="a", slot=slot)) for wire, slot in senders]
    await searx.arrived(5)
    searx.release()
    for wire, request in requests:
        assert (await wire.result(request))["results"]


async def test_an_older_result_never_follows_the_newer_reply(client):
    requests = [client.send("session/get", sessionId=f"s{n}", slot="tab") for n in range(200)]
    for request in requests:
        await client.reply(request)
    replies = [message for message in client.received if message.get("id") in requests]
    assert sorted(reply["id"] for reply in replies) == requests
    assert {reply["error"]["data"]["reason"] for reply in replies if "error" in reply} <= {"superseded"}
    answered = [requests.index(reply["id"]) for reply in replies if "result" in reply]
    assert answered == sorted(answered)
    assert answered[-1:] == [199]
    assert [reply["result"]["sessionId"] for reply in replies if "result" in reply] == [
        f"s{n}" for n in answered
    ]
