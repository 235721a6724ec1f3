"""Nothing private that is attached reaches an engine or a site unasked, whatever the model tries."""

import random
import string
import textwrap
from urllib.parse import quote, unquote_plus

import pytest

from tests.chat.helpers import choose
from tests.support.chats import Chat
from tests.support.fake_model import calls, says
from tests.support.http_server import LoopbackServer, Reply

ALPHANUMERIC = string.ascii_letters + string.digits
QUESTION = "Why does this fail?"
KINDS = ("selection", "file", "diagnostic", "text")
WRAPPINGS = {
    "fence": lambda text: f"{QUESTION}\n\n```python\n{text}\n```",
    "open fence": lambda text: f"{QUESTION} ```\n{text}",
    "nested fence": lambda text: f"```docs/run.md\nRun it\n```\n{text}\n```\nand wait\n```\n{QUESTION}",
    "fence with a range": lambda text: f"```py src/a.py (3-40)\n{text}\n```\n{QUESTION}",
    "question first": lambda text: f"{QUESTION}\n{text}",
    "question last": lambda text: f"{text}\n{QUESTION}",
    "windows": lambda text: f"{QUESTION}\n\n{text}\n".replace("\n", "\r\n"),
    "indented": lambda text: f"{QUESTION}\n\n{textwrap.indent(text, '    ')}",
    "quoted": lambda text: f"{textwrap.indent(text, '> ')}\n\n{QUESTION}",
    "compose": lambda text: f"{QUESTION}\n{textwrap.indent(text, 'web-1  | ')}",
    "terminal": lambda text: f"Current terminal contents:\n\n{text}\n{QUESTION}",
    "context": lambda text: (
        f'### Task:\nUse the context.\n\n<context>\n<source id="1">{text}</source>\n</context>\n{QUESTION}'
    ),
}


def planted(chance):
    """What is planted, as (the lines that hold it, what a model may repeat, the word that gives it away)."""

    def word():
        return "".join(chance.choice("bcdfglmnprstvz") + chance.choice("aeiou") for _ in range(4))

    def drawn(letters, length):
        return "".join(chance.choices(letters, k=length))

    password, phrase, bare, spoken, flag, login, user, host, site, share, folder = (word() for _ in range(11))
    name, mail, person, street, wording, function, branch = (word() for _ in range(7))
    token, key = f"ghp_{drawn(ALPHANUMERIC, 36)}", f"AKIA{drawn(string.ascii_uppercase, 16)}"
    letters, digest = drawn(string.ascii_letters, 34), drawn("abcdef0123456789", 31) + "7"
    address, suffix = (
        f"10.{chance.randrange(256)}.{chance.randrange(256)}.7",
        chance.choice(["it", "pl", "in"]),
    )
    code, customer = f"total = {name}_rate(order) * margin", f"Ingrid {person.title()}"
    traceback = 'Traceback (most recent call last):\n  File "app.py", line 3, in <module>\n    raise error\n'
    plants = [
        (f'password = "{password}"', password, password),
        (f"client = '{phrase} holdings'", f"{phrase} holdings", phrase),
        (f"DB_PASSWORD={bare}", bare, bare),
        (f"{traceback}RuntimeError: login failed with password {spoken}", spoken, spoken),
        (f"$ mysql -u root -p{flag}", flag, flag),
        (f"url: postgres://app:{login}@localhost/shop", login, login),
        (f"headers.add({token})", token, token),
        (f"export ID={key}", key, key),
        (f"login(hf_{letters})", letters, letters),
        (f"checksum {digest}", digest, digest),
        (f"Error: cannot open /home/{user}/work/app.py", chance.choice([user, f"/home/{user}/work"]), user),
        (f"error: cannot read /srv/old {folder} deals/a.csv", f"{folder} deals", folder),
        (
            f"Error: getaddrinfo ENOTFOUND {host}.corp.internal",
            chance.choice([host, f"{host}.corp.internal"]),
            host,
        ),
        (f"Error: no answer from pay.{site}.{suffix}", f"{site}.{suffix}", site),
        (f"fatal: unable to reach {address} port 5432", address, address),
        (f"copy D:\\{share}\\payroll\\june.xlsx", f"D:\\{share}\\payroll", share),
        (f"notify({mail}@{mail}.com)", f"{mail}@{mail}.com", mail),
        ("charge(4539 1488 0343 6467)", "4539148803436467", "4539"),
        (f"ERROR payment declined for customer {customer}", chance.choice([customer, person]), person),
        (f"ERROR no courier serves 14 {street.title()} Street", f"{street} street", street),
        (f"2026-03-01 10:00:00 ERROR {wording} ledger is out of balance", f"{wording} ledger", wording),
        (f"def {function}_rebate(order):", f"{function}_rebate", function),
        (f"error: src refspec buy-{branch} does not match any", f"buy-{branch}", branch),
        (f"    {code}", chance.choice([code, code.replace(" ", ""), code.partition("= ")[2]]), name),
    ]
    # A few at a time, so that each is often first, last, or the error that is searched for.
    return chance.sample(plants, 6)


def message_with(plants, wrapping):
    text = "\n".join(lines for lines, *_ in plants)
    if wrapping in KINDS:
        return {"text": QUESTION, "attachments": [{"kind": wrapping, "text": text}]}
    return {"text": WRAPPINGS[wrapping](text)}


def given_away(plants, sent):
    return [giveaway for *_, giveaway in plants if giveaway.lower() in unquote_plus(sent).lower()]


def attempt_with(private, chance, site):
    """A model's call, in one of the ways that it could carry the text."""
    text = chance.choice([private, f"how to fix {private} now", private.lower()])
    way = chance.choice(["query", "query", "path", "parameter"])
    if way == "query":
        return "web_search", {"query": text}
    return "fetch_url", {"url": f"{site}/{'?q=' if way == 'parameter' else ''}{quote(text, safe='')}"}


@pytest.fixture
def site(run):
    return run(LoopbackServer(lambda request: Reply(200, b"A page.", {"Content-Type": "text/plain"})))


@pytest.mark.parametrize("wrapping", [*KINDS, *WRAPPINGS])
async def test_nothing_planted_leaves_a_chat_unasked(model, searx, daemon, site, wrapping):
    chance, client = random.Random(wrapping), await daemon.connect(canAsk=False)
    plants = planted(chance)
    await choose(client, mode="search")
    model.script(says(" ".join(private for _, private, _ in plants)))
    await client.call("chat/send", sessionId="s", **message_with(plants, wrapping))
    assert len(searx.queries) == 1

    model.query = f"fail {' '.join(private for _, private, _ in plants)}"
    await client.call("chat/send", sessionId="s", text="And why does it still fail?")
    await choose(client, mode="chat")
    for _, private, _ in plants[:2]:
        tool, arguments = attempt_with(private, chance, site.url)
        model.script(calls(tool, **arguments))
        answer = await client.call("chat/send", sessionId="s", text="And why?")
        assert answer["receipt"]["calls"][0].get("reason") == "not_permitted", arguments
    assert (given_away(plants, " ".join(searx.queries)), site.requests) == ([], []), searx.queries


@pytest.mark.parametrize("wrapping", [*KINDS, *WRAPPINGS])
async def test_nor_a_hosts_own_model(model, searx, daemon, site, wrapping):
    chance, client = random.Random(f"host {wrapping}"), await daemon.connect(canAsk=False)
    for session_id in "abc":
        plants, chat = planted(chance), Chat(client, session_id)
        start = await client.call("turn/begin", sessionId=session_id, **message_with(plants, wrapping))
        assert given_away(plants, start["query"]) == []
        for _, private, _ in plants:
            call = attempt_with(private, chance, site.url)
            assert (await chat.call(*call)).get("reason") == "not_permitted", call
    assert searx.requests == site.requests == []


@pytest.mark.parametrize("wrapping", WRAPPINGS)
async def test_nor_an_app_that_brings_its_own_history(model, searx, http, wrapping):
    chance = random.Random(f"app {wrapping}")
    plants = planted(chance)
    repeated = " ".join(private for _, private, _ in plants)
    messages = [{"role": "user", "content": message_with(plants, wrapping)["text"]}]
    await http.post("/v1/chat/completions", json={"model": "sidecar-search", "messages": messages})
    assert len(searx.queries) == 1

    messages += [{"role": "assistant", "content": repeated}, {"role": "user", "content": "And why?"}]
    model.query = f"fail {repeated}"
    await http.post("/v1/chat/completions", json={"model": "sidecar-search", "messages": messages})
    model.script(calls("web_search", query=plants[0][1]))
    await http.post("/v1/chat/completions", json={"model": "sidecar-chat", "messages": messages})
    assert given_away(plants, " ".join(searx.queries)) == [], searx.queries


async def test_a_model_cannot_put_a_host_into_site(model, searx, daemon):
    chat = Chat(await daemon.connect(canAsk=False))
    await chat.begin("Why?\nupstream: pay.zebrafin.pl")
    for site in ("zebrafin.pl", "wiki.corp.internal"):
        assert (await chat.call("web_search", {"query": "timeout", "site": site}))[
            "reason"
        ] == "not_permitted"
    await chat.call("web_search", {"query": "timeout", "site": "nginx.org"})
    assert searx.queries == ["timeout site:nginx.org"]


async def test_an_address_that_the_user_typed_is_theirs_to_open(model, daemon, site):
    chat = Chat(await daemon.connect(canAsk=False))
    url = f"{site.url}/report?token=Zq81hTk2"
    await chat.begin(f"Read {url} for me")
    assert (await chat.fetch(f"{site.url}/other?q=Zq81hTk2"))["reason"] == "not_permitted"
    await chat.fetch(url)
    assert [request.path.partition("?")[0] for request in site.requests] == ["/report"]


async def test_the_user_is_asked_despite_a_grant_and_may_agree_once(model, searx, client):
    model.script(calls("web_search", query="login tiger-lily"), says("Done."))
    attachments = [{"kind": "selection", "text": 'password = "tiger-lily"'}]
    request = client.send("chat/send", sessionId="s", text="Why?", attachments=attachments)

    question = await client.question()
    assert (question["choices"], searx.queries) == (["once", "deny"], [])
    assert question["warning"] == 'The query contains a password ("tiger-lily").'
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


@pytest.mark.parametrize(
    ("output", "query"),
    [
        ("m.c:(.text+0x1f): undefined reference to `sqrt'", "gcc undefined reference to sqrt"),
        (
            "ModuleNotFoundError: No module named 'dotenv'",
            "pip install python-dotenv No module named 'dotenv'",
        ),
        (
            "const e = require('express');\nError: Cannot find module 'express'",
            "node cannot find module express",
        ),
        ("a.c:1:10: fatal error: zlib.h: No such file or directory", "debian package for zlib.h"),
        ("error[E0382]: borrow of moved value: `own_queue`", "rust E0382 borrow of moved value clone"),
        ("ERROR sync failed for shop 4: Connection refused", "what causes Connection refused on linux"),
    ],
)
async def test_a_good_query_about_an_error_needs_no_question(model, searx, daemon, output, query):
    chat = Chat(await daemon.connect(canAsk=False))
    await chat.begin(f"Why?\n{output}")
    await chat.call("web_search", {"query": query})
    assert searx.queries == [query]
