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
