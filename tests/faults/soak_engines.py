"""The soak's engines, site and model server.

A query's or a message's first word tells a server how to fail, and a result's title is its query.
"""

import gzip
import re
import socket
import ssl
import threading
from collections import deque

import trustme

from tests.faults.rig import MIB, embedder_table
from tests.support.daemon import FILE_KEYS
from tests.support.fake_model import DIES, FakeModel, calls, says
from tests.support.http_server import HANG_UP, LoopbackServer, Reply, drip, html_reply, json_reply, redirect
from tests.support.projects import DOCS
from tests.support.vendors import ALL_FAKES, KEY, FakeBrave, FakeSearxng, Page

NAMES = [fake.vendor or "searxng" for fake in ALL_FAKES]
KEYED = [fake.vendor for fake in ALL_FAKES if fake.kind == "api"]
KEYS = {f"SIDECAR_KEY_{name.upper()}": KEY for name in KEYED}

_GZIP = {"Content-Encoding": "gzip"}
_PROMISES_MORE = {"Content-Length": "9", "Connection": "close"}
_ENGINES_DOWN = {"results": [], "unresponsive_engines": [["google", "timeout"]]}
_BOMB = gzip.compress(bytes(32 * MIB))

# Each fault: the engines that can have it, its reply, and the reason that the client must be given.
FAULTS = {
    "crash": (NAMES, lambda engine: html_reply("Bad gateway", 502), "http_error"),
    "moved": (NAMES, lambda engine: redirect(f"{engine.url}/elsewhere"), "redirected"),
    "hangup": (NAMES, lambda engine: HANG_UP, "unreachable"),
    "cut": (NAMES, lambda engine: Reply(200, "{", _PROMISES_MORE), "unreachable"),
    "shape": (NAMES, lambda engine: json_reply({"other": []}), "bad_reply"),
    "garbled": (NAMES, lambda engine: Reply(200, b"not gzip", _GZIP), "bad_reply"),
    "bomb": (NAMES, lambda engine: Reply(200, _BOMB, _GZIP), "too_large"),
    "huge": (NAMES, lambda engine: Reply(200, bytes(3 * MIB)), "too_large"),
    "drip": (NAMES, lambda engine: drip(pause=0.25), "timeout"),
    "silent": (NAMES, lambda engine: None, "timeout"),
    "throttled": (NAMES, lambda engine: Reply(429, "", {"Retry-After": "0"}), "rate_limited"),
    "portal": (KEYED, lambda engine: html_reply("<h1>Sign in</h1>"), "bad_reply"),
    "refused": (KEYED, lambda engine: engine.bad_key(), "bad_key"),
    "spent": (["brave", "tavily", "exa", "jina"], lambda engine: engine.spent(), "out_of_credit"),
    "robot": (["duckduckgo"], lambda engine: engine.throttled(), "blocked"),
    "html": (["searxng"], lambda engine: html_reply("<h1>Forbidden</h1>", 403), "json_disabled"),
    "down": (["searxng"], lambda engine: json_reply(_ENGINES_DOWN), "engines_down"),
    "closed": (["closed"], None, "unreachable"),
    "untrusted": (["untrusted"], None, "tls"),
}  # fmt: skip


def _echo(query):
    return [Page(query, f"https://example.org/{n}", "Some words. " * 20) for n in range(5)]


def _start(stack, engine):
    engine.requests = deque(maxlen=0)
    return stack.enter_context(engine)


def _faulty(fake):
    engine = fake(_echo, per_second=10**6) if fake is FakeBrave else fake(_echo)
    behave = engine.respond

    def first_word(request):
        # A request that is cancelled between its head and its body has no fields.
        return engine.fields_of(request).get(engine.query_field, "").partition(" ")[0]

    def respond(request):
        fault = FAULTS.get(first_word(request))
        return fault[1](engine) if fault else behave(request)

    engine.respond = respond
    engine.hold(lambda request: first_word(request) == "silent")
    return engine


def _page(request):
    if request.path.endswith("-gone"):
        return html_reply("<h1>Not Found</h1>", 404)
    text = f"This is page {request.path[1:]}. " * 20
    return html_reply(f"<!doctype html><html><body><article><p>{text}</p></article></body></html>")


class _Model(FakeModel):
    """It searches for a message's mark, and then answers with that mark."""

    def respond(self, request):
        messages = request.json["messages"]
        asked = [message["content"] for message in messages if message["role"] == "user"][-1]
        manner, mark = re.findall(r"\b(fine|dies|busy|stalls) (c\d+x\d+)", asked)[-1]
        if manner == "busy":
            return json_reply({"error": {"message": "Overloaded"}}, 503)
        if messages[-1]["role"] != "tool":
            return calls("web_search", query=mark)
        ending = {"fine": "is done.", "dies": DIES, "stalls": threading.Event()}[manner]
        return says("The search ", f"for {mark} ", ending)(request)


def start_engines(stack, home, deadline):
    """Writes the config, and returns the address of a site with pages to fetch."""
    tables = [_start(stack, _faulty(fake)).toml(name) for fake, name in zip(ALL_FAKES, NAMES, strict=True)]
    site = _start(stack, LoopbackServer(_page)).url
    reader = FakeSearxng(lambda query: [Page(query, f"{site}/{query}-{end}") for end in ("a", "gone", "b")])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    closed = stack.enter_context(socket.socket())  # Bound, so that nobody else gets the port.
    closed.bind(("127.0.0.1", 0))
    (home.path / "docs").mkdir()
    (home.path / "docs/tea.md").write_text("# Tea\n\nSteep it for three minutes.\n")
    model = _start(stack, _Model())
    model.asides = deque(maxlen=0)
    home.configure(
        f'[search]\ndefault = "steady"\norder = ["searxng", "brave", "steady"]\ndeadline = {deadline}',
        "hedge_after = 0.2",
        *tables,
        _start(stack, FakeSearxng(_echo)).toml("steady"),
        _start(stack, reader).toml("reader"),
        _start(stack, FakeSearxng(ssl_context=context)).toml("untrusted"),
        f'[providers.closed]\nkind = "self_hosted"\nbase_url = "http://127.0.0.1:{closed.getsockname()[1]}"',
        '[providers.docs]\nkind = "folder"\npath = "docs"',
        model.toml(),
        FILE_KEYS,
        DOCS,
        embedder_table(),
    )
    return site
