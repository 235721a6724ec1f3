"""What a person types is searched whole, but for what leaves from nowhere."""

import json
import os
import random
import string
from pathlib import Path

import pytest

from sidecar.privacy.guard import Guard
from tests.chat.helpers import choose
from tests.support.chats import Chat

ORDINARY = [
    "my password is expired, how do I reset it?",
    "ssh with password authentication disabled",
    "password hashing: sha256 or bcrypt?",
    "what does password_encryption=scram-sha-256 do",
    "is postgresql://user:password@localhost/db the right format?",
    "how do I pass token=None to requests",
    "is 192.168.0.0/16 private, and is 192.168.1.1 always the router?",
    "why does localhost:3000 or 127.0.0.1 refuse connections",
    "threading.local in a pool; host.docker.internal on Linux; .env.local in Next.js",
    "docs.python.org or devdocs.io for os.path and `a.b`? README.md says neither",
    "clone from git@github.com with ~/.ssh/config",
    "Python: TypeError: 'NoneType' object is not iterable when looping",
    'What does `if __name__ == "__main__":` do?',
    "pandas read_csv(sep=';', encoding='latin1') is slow",
    "TLS_AES_128_GCM_SHA256 on x86_64-unknown-linux-gnu with getElementsByTagNameNS",
    "ERROR handling in Go",
    "<b>bold</b> or <strong>?",
    "Compare these:\n- Postgres\n- MySQL\nWhich is faster?",
    "Budget: 900 euros\nCity: Rome\nsuggest a hotel",
    "https://docs.python.org/3/library/os.html\nwhat does it say about fork?",
    "Ich fahre im Mai nach Oslo.\nWie warm ist es dann?",
]
_drawn = random.Random(1).choices
HEX, LETTERS = "".join(_drawn("0123456789abcdef", k=64)), "".join(_drawn(string.ascii_letters, k=34))
# What is typed, and the part that must stay.
SENSITIVE = {
    f"sk-or-v1-{HEX}": HEX[:12],
    f"sk-{HEX[:32]}": HEX[:12],
    f"hf_{LETTERS}": LETTERS[:12],
    "`mysql -pHunter2024`": "Hunter",
    "PGPASSWORD=swordfish psql": "swordfish",
    "my password is correcthorse and it": "correcthorse",
    "passwd: swordfish in the yaml": "swordfish",
    'the passphrase "blue moon rising"': "moon",
    "curl -u ada:Tr0ub4dor": "Tr0ub4dor",
    "https://ada:s3cr3t@example.org/": "s3cr3t",
    "db1.corp.internal": "db1",
    "jira.corp.zebrafin.co.uk": "zebrafin",
    "http://zebrafin-api:8080/health": "zebrafin",
    "DB_HOST=zebrafin": "zebrafin",
    "10.20.3.44": "10.20",
    "ingrid@zebrafin.it": "ingrid",
    "4539 1488 0343 6467": "1488",
    "/Users/ada/Client Work/zebrafin merger/a.py": "zebrafin",
}


async def assert_searched_whole(client, searx, questions):
    """With no model, and nobody to ask, so that a warning would refuse the search."""
    for number, question in enumerate(questions):
        await client.call("chat/send", sessionId=str(number), text=question)
    assert searx.queries == [" ".join(question.split()) for question in questions]


@pytest.fixture
async def searcher(home, searx, daemon):
    rules = '[policy]\nrules = [{ action = "web.search", decision = "allow" }]'
    home.add('[defaults]\nmode = "search"', "[search]\ncache_seconds = 0", rules)
    return await daemon.connect(canAsk=False)


async def test_an_ordinary_question_is_searched_whole(searcher, searx):
    await assert_searched_whole(searcher, searx, ORDINARY)


async def test_so_is_every_question_that_people_asked(searcher, searx):
    if not (folder := os.environ.get("SIDECAR_TEST_DATA")):
        pytest.skip("SIDECAR_TEST_DATA is not set")
    lines = Path(folder, "asked.jsonl").read_text(encoding="utf-8").splitlines()
    await assert_searched_whole(searcher, searx, [json.loads(line)["question"] for line in lines])


@pytest.mark.parametrize(("typed", "private"), SENSITIVE.items(), ids=range(len(SENSITIVE)))
async def test_some_things_leave_from_nowhere(model, searx, daemon, typed, private):
    client, text = await daemon.connect(canAsk=False), f"why is {typed} refused"
    assert (await client.fails("search/query", query=text)).reason == "not_permitted"
    assert (await Chat(client).call("web_search", {"query": text}))["reason"] == "not_permitted"

    await choose(client, mode="search")
    await client.call("chat/send", sessionId="s", text=text)
    [query] = searx.queries
    assert (query[:6], query[-7:], private in query) == ("why is", "refused", False)


@pytest.mark.parametrize(
    "error",
    [
        'psycopg2.OperationalError: could not connect to server at "pg.zebrafin.pl", port 5432',
        "PermissionError: [Errno 13] Permission denied: '/srv/zebrafin/orders.db'",
    ],
)
@pytest.mark.parametrize("asking", ["what does this mean: {}", "why do I get `{}` at start?", "{}"])
async def test_an_error_in_a_sentence_loses_its_hosts_and_paths(searcher, searx, asking, error):
    await searcher.call("chat/send", sessionId="s", text=asking.format(error))
    [query] = searx.queries
    assert ("Error" in query, "zebrafin" in query) == (True, False)


async def test_a_model_cannot_repeat_a_typed_password_on_its_own(model, searx, daemon):
    chat = Chat(await daemon.connect(canAsk=False))
    await chat.begin("my password is Hunter2024, is it strong?")
    result = await chat.call("web_search", {"query": "hunter2024 strength"})
    assert 'a password ("hunter2024")' in result["text"]
    assert searx.queries == []


async def test_a_query_that_is_a_paste_is_asked_about_with_no_chat_too(model, searx, http):
    query = 'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: zebrafin is overdrawn'
    call = {"name": "web_search", "arguments": {"query": query}}
    reply = await http.post(
        "/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={"Accept": "application/json, text/event-stream"},
    )
    assert ("pasted code or output" in reply.text, searx.queries) == (True, [])


@pytest.mark.parametrize(
    ("prefix", "letters", "length"),
    [
        ("hf_", string.ascii_letters, 34),
        ("sk-", "0123456789abcdef", 32),
        ("gsk_", string.ascii_letters + string.digits, 52),
        ("AIza", string.ascii_letters + string.digits + "-_", 35),
        ("", string.ascii_letters + string.digits, 32),
        ("", string.ascii_lowercase + string.digits, 40),
    ],
)
def test_a_key_is_known_however_its_letters_fall(prefix, letters, length):
    drawn = random.Random(prefix).choices
    keys = [prefix + "".join(drawn(letters, k=length)) for _ in range(300)]
    assert [key for key in keys if Guard().scrubbed(f"is {key} valid") != "is valid"] == []
