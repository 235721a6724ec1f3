"""Where the fuzzer starts: well-formed input for each target."""

import json

from sidecar.protocol import methods
from sidecar.protocol.framing import frame
from tests.support.vendors import ALL_FAKES, KEY, Page

_FILTERS = {"recency": "day", "language": "zh-TW", "safeSearch": True, "includeDomains": ["a.test"]}
_PARAMS = {
    "initialize": {
        "rootUri": "file:///a",
        "workspaceFolders": [{"uri": "file:///b", "name": "b"}],
        "initializationOptions": {"token": "t", "canAsk": True},
    },
    "search/query": {"query": "q", "count": 3, "filters": _FILTERS, "draft": {"kind": "api"}, "_meta": {}},
    "session/update": {"sessionId": "s", "set": {"filters": []}, "unset": ["mode"], "ifRevision": 1},
    "provider/save": {"name": "n", "kind": "folder", "path": "/a", "unset": ["key"], "makeDefault": None},
    "tools/call": {"sessionId": "s", "name": "web_search", "arguments": {"query": "q"}, "maxChars": 9},
    "permission/set": {"action": "web.search", "origin": "https://a.test", "state": "ask"},
    "$/cancelRequest": {"id": 1},
}  # fmt: skip

_USER_FILES = [
    """# A comment.
[search]
default = "home"
order = ["home"]
deadline = 15.0

[providers.work]  # Beside a header.
kind = "api"
provider = "brave"
credential = "work"

# Above a header.
[providers.home]
kind = "self_hosted"
base_url = "https://b\u00fccher.test:8443/sub/search?q=x"
ca_file = "~/ca.pem"
""",
    """\ufeffproviders.docs = { kind = "folder", path = "docs" }\r
model = { base_url = "http://[::1]:80/v1", name = "m", context = 512 }\r
[defaults]\r
profile = "p"\r
filters = { language = "de" }\r
[profiles]\r
p = ["fetch_url"]\r
""",
    """[providers.a]
kind = "folder"
path = '''
a'''
[agents.a]
mode = "selected"
tools = ["web_search"]
[providers.b]
kind = "scrape"
provider = "duckduckgo"
[[policy.rules]]
action = "net.fetch"
host = "*.a.test"
decision = "allow"
""",
    'providers = { a = { kind = "folder", path = "a" } }\n[policy]\ntrusted = ["~/src"]',
    '[providers]\na.kind = "folder"\na.path = "a"\nb = { kind = "folder", path = "b" }\n',
]
_ORG_FILE = """[search]
kinds = ["api"]
base_url = "https://a.test"
[model]
origins = ["https://b.test"]
[policy]
rules = [{ action = "net.fetch", host = "[::1]", decision = "ask" }]
"""

_PAGES = [
    Page("A <strong>b</strong> &amp;", "https://www.b\u00fccher.test:443/a%20b?utm_x=1#/c", "C."),
    Page("F", "https://f.test/", "G", "2024-01-02T03:04+05:00"),
    Page("", "http://u@[::1]/", None, "Mon, 01 Jan 2024 00:00:00 GMT"),
    Page("D", "https://spam.test", "E", "Jan 2, 2024"),
]  # fmt: skip

_TEXTS = {
    "text": "a\x1b[31m\x1b]8;;u\x1b\\\x9b1m\x90p\x9c\u202e\u200d\U000e0041\r\n\u2028\t\u65e5",
    "md": '---\ntitle: "T"\n---\n# A {#a}\n\n`b` <int> [c](d) &#27;\n\n'
    '|e|f|\n|-|-|\n|g|h|\n\n```\ni\n```\n<h2>J</h2>',
    "html": '<title>T</title><nav>n</nav><main id="m"><h1><a name="a">A</a></h1><p>b<b>c</b><h2>D</h2><svg/>',
    "html_tags": "".join(map(chr, range(128))),
    "rst": "===\nT\n===\n\n.. _a:\n.. note:: b\n\nC\n----\n\n``d`` :ref:`~e <f>`_ **g**\n",
    "txt": "One. Two!\nThree\n\n" + "\u65e5\u672c\u3002 word " * 200,
    "answer": 'Dravik won 3-1. Use `a --b`.\nDravik won [1]. **No:** x[1] [3, 1] $[1]$ (Source 1).\n\n'
    '> - Use `a --b`.【1†L2】\n\n|a|b|\n|-|-|\n|Dravik|3-1|\n\n```\na --cd [1]\n```',
    "markdown": '# 🌊 *a* \\* &amp; [b][c] ![d](https://a.test/e) <i> https://a.test/(f). [1][2]\n\n[c]: http://g\n\n'
    '> 2. `h` $x^2$ \\(\\text{a}\\)\n>    ```py\n>    if 1: "s"\n>    ```\n\n|a|b|\n|-:|-|\n|\\||~~c~~|\n\n'
    '\\[\n\\begin{aligned}a&=\\frac12\\\\\\color{red}b\\end{aligned}\n\\]\n\n\tcode',
    "code_actions": "\0\0\3\0\1\1import a.b\r\nc = a.d('\U0001f600') # TypeError: e\r/* f */ G::h(`i`)\n",
    "folder_query": 'how\'s "a b" std::vector C++ \u65e5\u672c\u8a9e \u0e44\u0e17\u0e22 NEAR(a*) -b ^c',
}  # fmt: skip


def _replies(fake):
    replies = [fake.found(results, {fake.query_field: "q"}) for results in (_PAGES, [])]
    replies += [getattr(fake, way)() for way in ("bad_key", "spent", "throttled") if hasattr(fake, way)]
    return [
        *(f"{reply.status}\n1;w=1, 0\n{reply.body}" for reply in (*replies, fake.invalid(KEY))),
        f"302\nhttps://a.test/{KEY}\n",
        '200\n\n{"results": [], "unresponsive_engines": [["a", "timeout"]]}',
    ]


def seeds_of(target):
    messages = [
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": name, "params": _PARAMS.get(name, {"name": "n"})})
        for name in (*methods.REQUESTS, *methods.NOTIFICATIONS)
    ]
    seeds = {
        "framing": [frame(b"{}").decode() * 2, "Content-Type: a\ncontent-length:  3 \n\nabc"],
        "envelope": [*messages, '{"id": "a", "result": null}'],
        "config": [*_USER_FILES, _ORG_FILE],
        "config_edit": _USER_FILES,
        "attachment": [
            "Traceback (most recent call last):\n  File \"/a/b.py\"\n    f('x y')\nKeyError: 'id'",
            "a.c:1:9: error: expected ';' at db.corp.internal\n``` or ```sh\nTOKEN=abc123XYZ",
        ],
        **{fake.vendor or "searxng": _replies(fake()) for fake in ALL_FAKES},
        **{name: [text] for name, text in _TEXTS.items()},
    }
    return [seed.encode() for seed in seeds[target]]
