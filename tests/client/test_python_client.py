import asyncio
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sidecar.client
from sidecar.client import SidecarError, connect
from sidecar.protocol import methods
from sidecar.protocol.search import SearchParams
from sidecar.protocol.sessions import Settings, UpdateSessionParams
from sidecar.protocol.tools import CallToolParams

GUIDE = Path(__file__).parents[2] / "docs" / "clients.md"
SEARCH_CALL = CallToolParams(session_id="a", name="web_search", arguments={"query": "q"})


def test_the_public_names_are_these():
    assert sidecar.client.__all__ == ["Client", "SidecarError", "connect"]


@pytest.mark.parametrize("number", [0, 1], ids=["with the client", "with nothing"])
def test_the_guides_examples_run(searx, home, number):
    (script := home.path / "example.py").write_text(
        re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[number]
    )
    env = home.env | {"PATH": f"{Path(sys.executable).parent}:{home.env['PATH']}"}
    output = subprocess.check_output([sys.executable, script], input="y\n", text=True, env=env, timeout=60)
    assert "https://example.org/1" in output
    assert len(searx.requests) == 1


async def test_a_private_server_ends_with_its_block(searx, home):
    async with connect("private", env=home.env) as client:
        found = await client.call(methods.SEARCH_QUERY, SearchParams(query="q"))
    assert found.results[0].title == "Title 1"
    assert home.processes() == []


async def test_a_failure_is_one_exception_with_its_reason_and_outcomes(searx, daemon):
    searx.json_enabled = False
    async with connect(daemon.socket) as client:
        with pytest.raises(SidecarError) as raised:
            await client.call(methods.SEARCH_QUERY, SearchParams(query="q"))
    assert (raised.value.reason, raised.value.outcomes[0].http_status) == ("json_disabled", 403)


async def test_cancelling_the_wait_cancels_the_request(searx, daemon):
    searx.hold()
    async with connect(daemon.socket) as client:
        waiting = asyncio.create_task(client.call(methods.SEARCH_QUERY, SearchParams(query="q")))
        await searx.arrived()
        waiting.cancel()
        await searx.hung_up()
        assert (await client.call(methods.DAEMON_STATUS)).clients == 1


async def test_a_withdrawn_question_cancels_its_prompt(searx, daemon):
    asked, withdrawn = asyncio.Event(), asyncio.Event()

    async def ask(question):
        asked.set()
        try:
            await asyncio.Future()
        finally:
            withdrawn.set()

    async with connect(daemon.socket, ask=ask) as client:
        changes = asyncio.Queue()
        client.on(methods.SESSION_DID_CHANGE, changes.put_nowait)
        calling = asyncio.create_task(client.call(methods.TOOLS_CALL, SEARCH_CALL))
        await asked.wait()
        await client.call(
            methods.SESSION_UPDATE, UpdateSessionParams(session_id="a", set=Settings(search="off"))
        )
        assert (await calling).reason == "tool_unavailable"
        await withdrawn.wait()
        assert (await changes.get()).settings.search == "off"


async def test_a_lost_connection_is_an_error_and_not_a_hang(daemon):
    async with connect(daemon.socket) as client:
        await client.call(methods.DAEMON_STOP)
        await client.wait_closed()
        with pytest.raises(SidecarError, match="closed"):
            await client.call(methods.DAEMON_STATUS)
