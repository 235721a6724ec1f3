"""Renaming a chat, and finding one by its words."""


async def converse(client, session_id, question, answer):
    turn = await client.call("turn/begin", sessionId=session_id, text=question)
    await client.call("turn/end", sessionId=session_id, turnId=turn["turnId"], text=answer)


async def found(client, query):
    return [each["sessionId"] for each in (await client.call("session/list", query=query))["sessions"]]


async def test_a_title_is_one_clean_line_and_outlives_the_first_message(client):
    named = await client.call("session/update", sessionId="s", title=" \x1b[2JTrip\nplans")
    assert (named["title"], named["provisional"]) == ("Trip", True)
    await converse(client, "s", "Tides?", "Six.")
    (listed,) = (await client.call("session/list"))["sessions"]
    assert (listed["title"], listed["provisional"]) == ("Trip", False)
    assert (await client.fails("session/update", sessionId="s", title=" ")).reason == "invalid_params"


async def test_chats_are_found_by_the_words_of_a_title_or_a_message(client):
    await converse(client, "a", "Wo ist die Straße?", "In ÖSTERREICH, zu 100%.")
    await converse(client, "b", "明天的潮汐", "Six.")
    await client.call("session/update", sessionId="b", title="Harbour")
    queries = ["100% österreich", "STRASSE", "潮汐", "harb", " ", "_", "assistant"]
    assert [await found(client, query) for query in queries] == [
        ["a"],
        ["a"],
        ["b"],
        ["b"],
        ["b", "a"],
        [],
        [],
    ]


async def test_words_are_found_across_messages_attachments_and_accents(client):
    await converse(client, "a", "Where is the Café?", "By the harbour.")
    log = {"kind": "file", "name": "ferry.log", "text": "Delayed by fog: がっこう"}
    await client.call("turn/begin", sessionId="a", text="Is the harbour resume ready?", attachments=[log])
    for query in ("cafe fog", "CAFE\u0301", "résumé", "ferry.log", "がっこう"):
        assert await found(client, query) == ["a"]
    for query in ("cafe zebra", "かっこう"):
        assert await found(client, query) == []

    ids = [each["id"] for each in (await client.call("session/history", sessionId="a"))["messages"]]
    for query, place in (("harbour", 1), ("harbour fog", 2), ("cafe fog", 0)):
        assert (await client.call("session/list", query=query))["sessions"][0]["match"] == ids[place]
