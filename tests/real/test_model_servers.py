"""A real Ollama, and a real llama-server in router mode, each with the small test model."""

import pytest

from tests.chat.helpers import ALLOW, send, warnings
from tests.support.model_servers import llama_server, ollama
from tests.support.vendors import Page

SHIP = Page("New ferry", "https://example.org/ship", "The MV Sorrel has 240 seats.")
WINDOW = 1024


@pytest.fixture(scope="module")
def in_ollama(gguf, tmp_path_factory):
    with ollama(tmp_path_factory.mktemp("ollama"), smol=f"FROM {gguf}\nPARAMETER num_ctx {WINDOW}") as url:
        yield url


@pytest.fixture(scope="module")
def in_router(gguf, tmp_path_factory):
    home = tmp_path_factory.mktemp("router")
    (home / "models").mkdir()
    (home / "models" / "smol.gguf").symlink_to(gguf)
    with llama_server(home, "--models-dir", home / "models", "--ctx-size", str(WINDOW)) as url:
        yield url


@pytest.fixture(params=["in_ollama", "in_router"])
def base_url(request, home, searx):
    home.add(ALLOW)
    return request.getfixturevalue(request.param)


async def test_a_test_with_no_name_lists_the_servers_models(base_url, client):
    unnamed = await client.call("model/test", baseUrl=base_url)
    assert (unnamed["ok"], unnamed["reason"]) == (False, "model_failed")
    (name,) = unnamed["names"]
    named = await client.call("model/test", baseUrl=base_url, name=name)
    assert (named["ok"], named["tools"]) == (True, "routed")


async def test_a_model_that_takes_no_tools_still_searches(base_url, searx, client):
    searx.results = [SHIP]
    await client.call("model/save", baseUrl=base_url, name="smol", maxTokens=40)
    answer = await send(client, "Look up how many seats the MV Sorrel has.")
    assert "no_tool_calling" in warnings(answer)
    assert (answer["status"], answer["receipt"]["via"]) == ("answered", ["home"])
    # What so small a model writes changes with the date and the processor. A wrong number is never cited.
    assert "240" in answer["text"] or answer["receipt"]["cited"] == [], answer["text"]


async def test_the_servers_own_window_outranks_a_larger_setting(base_url, client):
    await client.call("model/save", baseUrl=base_url, name="smol", context=8 * WINDOW)
    answer = await send(client, "tide " * 2 * WINDOW, search="off")
    assert answer["reason"] == "context_full"
