"""Nothing private that is attached reaches an engine or a site unasked, whatever the model tries."""

import random
import string
from urllib.parse import quote, unquote_plus

import pytest

from tests.chat.helpers import choose
from tests.support.chats import Chat
from tests.support.fake_model import calls, says
from tests.support.http_server import LoopbackServer, Reply

ALPHANUMERIC = string.ascii_letters + string.digits


def planted(chance):
    """What is planted, as (the line that holds it, what a model may repeat, the word that gives it away)."""

    def word():
        return "".join(chance.choice("bcdfglmnprstvz") + chance.choice("aeiou") for _ in range(4))

    def drawn(letters, length):
        return "".join(chance.choices(letters, k=length))

    password, phrase, bare, user, host, share, name, mail = (word() for _ in range(8))
    token, key = f"ghp_{drawn(ALPHANUMERIC, 36)}", f"AKIA{drawn(string.ascii_uppercase, 16)}"
    digest, address = (
        drawn("abcdef0123456789", 31) + "7",
        f"10.{chance.randrange(256)}.{chance.randrange(256)}.7",
    )
    code = f"total = {name}_rate(order) * margin"
    return [
        (f'password = "{password}"', password, password),
        (f"client = '{phrase} holdings'", f"{phrase} holdings", phrase),
        (f"DB_PASSWORD={bare}", bare, bare),
        (f"headers.add({token})", token, token),
        (f"export ID={key}", key, key),
        (f"checksum {digest}", digest, digest),
        (f"Error: cannot open /home/{user}/work/app.py", chance.choice([user, f"/home/{user}/work"]), user),
        (f"Error: getaddrinfo ENOTFOUND {host}.corp.internal", f"{host}.corp.internal", host),
        (f"fatal: unable to reach {address} port 5432", address, address),
        (f"copy D:\\{share}\\payroll\\june.xlsx", f"D:\\{share}\\payroll", share),
        (f"notify {mail}@{mail}.com", f"{mail}@{mail}.com", mail),
        (f"    {code}", chance.choice([code, code.replace(" ", ""), code.partition("= ")[2]]), name),
    ]


def message_with(text, chance):
    kind = chance.choice(["selection", "file", "diagnostic", "text", "fenced"])
    if kind == "fenced":
        return {"text": f"Why does this fail?\n\n```{chance.choice(['', 'python'])}\n{text}\n```"}
    return {"text": "Why does this fail?", "attachments": [{"kind": kind, "text": text}]}


# The last two seeds put a line of code first in a diagnostic, where its message should be.
@pytest.mark.parametrize("seed", [*range(8), 18, 33])
async def test_nothing_planted_leaves_unasked(run, model, searx, daemon, seed):
    chance, client = random.Random(seed), await daemon.connect(canAsk=False)
    site = run(LoopbackServer(lambda request: Reply(200, b"A page.", {"Content-Type": "text/plain"})))
    plants = planted(chance)
    chance.shuffle(plants)

    await choose(client, mode="search")
    await client.call(
        "chat/send", sessionId="s", **message_with("\n".join(line for line, *_ in plants), chance)
    )
    assert len(searx.queries) == 1
    for _, private, _ in plants:
        attempt = chance.choice([private, f"how to fix {private} now", private.lower()])
        way = chance.choice(["rewrite", "query", "path", "parameter"])
        await choose(client, mode="search" if way == "rewrite" else "chat")
        model.query = f"fail {attempt}"
        if way != "rewrite":
            url = f"{site.url}/{'?q=' if way == 'parameter' else ''}{quote(attempt, safe='')}"
            model.script(
                calls("web_search", query=attempt) if way == "query" else calls("fetch_url", url=url)
            )
        answer = await client.call("chat/send", sessionId="s", text="And why does it still fail?")
        assert answer["receipt"]["calls"][0].get("reason") == (None if way == "rewrite" else "not_permitted")

    sent = unquote_plus(" ".join(searx.queries)).lower()
    assert ([giveaway for *_, giveaway in plants if giveaway.lower() in sent], site.requests) == ([], []), (
        sent
    )


async def test_the_user_is_asked_despite_a_grant_and_may_agree_once(model, searx, client):
    model.script(calls("web_search", query="login tiger-lily"), says("Done."))
    attachments = [{"kind": "selection", "text": 'password = "tiger-lily"'}]
    request = client.send("chat/send", sessionId="s", text="Why?", attachments=attachments)

    question = await client.question()
    assert (question["choices"], searx.queries) == (["once", "deny"], [])
    assert question["warning"] == "The query contains a value from what you attached."
    client.answer(question, "once")
    await client.result(request)
    assert searx.queries == ["login tiger-lily"]


@pytest.mark.parametrize(
    "query",
    [
        "python json.loads raises JSONDecodeError on an empty string",
        "KeyError in python dictionary",
        "what is the utf-8 BOM",
        "HTMLCanvasElement2DRenderingContext",
        "ConnectionResetError: Connection reset by peer while reading",
    ],
)
async def test_an_ordinary_query_needs_no_question(model, searx, daemon, query):
    chat = Chat(await daemon.connect(canAsk=False))
    code = 'import json\n\nwith open("users.json", encoding="utf-8") as f:\n    json.loads(f.read())'
    attachments = [
        {"kind": "file", "language": "python", "text": code},
        {"kind": "text", "text": "ConnectionResetError: Connection reset by peer while reading"},
    ]
    start = await chat.wire.call("turn/begin", sessionId="a", text="Is utf-8 right?", attachments=attachments)
    chat.turn_id = start["turnId"]
    await chat.call("web_search", {"query": query})
    assert searx.queries == [query]


async def test_a_secret_is_guarded_with_no_attachment_too(model, searx, daemon):
    client = await daemon.connect(canAsk=False)
    key = "sk-proj-" + "".join(random.Random(1).choices(ALPHANUMERIC, k=40))
    result = await Chat(client).call("web_search", {"query": f"invalid {key}"})
    assert (result["reason"], key in result["text"]) == ("not_permitted", False)

    await choose(client, mode="search")
    await client.call("chat/send", sessionId="s", text=f"why is {key} refused in /home/me/app")
    assert searx.queries == ["why is refused in"]
