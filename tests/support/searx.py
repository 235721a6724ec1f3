"""Debian's real searx, on loopback. Its only engines are the test's own servers."""

import os
import socket
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support.http_server import LoopbackServer, Reply, json_reply
from tests.support.programs import require, running, wait_until_ready

_EXAMPLE_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")


class Engine(LoopbackServer):
    """What searx searches. It has one page about each query, and none about "nothing"."""

    def respond(self, request):
        query = request.params["q"]
        hit = {"url": "https://example.org/page", "title": f"About {query}", "text": "A snippet."}
        return json_reply({"hits": [] if query == "nothing" else [hit]})


@contextmanager
def real_searx(folder, engines):
    """`engines` maps names to Engines. Gives searx's URL. An engine that fails is suspended for a while."""
    program = require("searx-run")
    if not _EXAMPLE_SETTINGS.exists():
        pytest.skip(f"searx has no {_EXAMPLE_SETTINGS}")
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    settings = yaml.safe_load(_EXAMPLE_SETTINGS.read_text())
    settings["server"].update(port=port, bind_address="127.0.0.1", secret_key="tests-only")
    settings["search"]["autocomplete"] = ""
    settings.pop("checker", None)
    settings["engines"] = [_engine_settings(name, engine.url) for name, engine in engines.items()]
    (folder / "settings.yml").write_text(yaml.safe_dump(settings))

    url = f"http://127.0.0.1:{port}"
    env = {"PATH": os.defpath, "TMPDIR": str(folder), "SEARX_SETTINGS_PATH": str(folder / "settings.yml")}
    with (
        (folder / "searx.log").open("w") as log,
        running([program], env=env, stdout=log, stderr=log) as searx,
    ):
        wait_until_ready(searx, lambda: _is_healthy(url))
        yield url


def reverse_proxy(url, *, prefix="", ssl_context=None):
    """A server that passes requests under `prefix` on to `url`."""

    def forward(request):
        if not request.target.startswith(f"{prefix}/"):
            return Reply(404)
        reply = httpx.get(url + request.target.removeprefix(prefix), headers=request.headers, trust_env=False)
        return Reply(reply.status_code, reply.content, {"Content-Type": reply.headers["content-type"]})

    return LoopbackServer(forward, ssl_context=ssl_context)


def _engine_settings(name, url):
    return {
        "name": name,
        "shortcut": name,
        "engine": "json_engine",
        "categories": "general",
        "search_url": f"{url}/?q={{query}}",
        "enable_http": True,
        "timeout": 5.0,
        "results_query": "hits",
        "url_query": "url",
        "title_query": "title",
        "content_query": "text",
    }


def _is_healthy(url):
    try:
        return httpx.get(f"{url}/healthz", trust_env=False).is_success
    except httpx.TransportError:
        return False
