import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters, types

from tests.support.daemon import SIDECAR
from tests.support.wire import PATIENCE

VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


class User:
    """Answers each form with the next of `replies`: a label, an MCP reply, or an async function for one."""

    def __init__(self):
        self.forms = []
        self.replies = []

    async def __call__(self, context, form):
        self.forms.append(form)
        reply = self.replies.pop(0)
        if callable(reply):
            reply = await reply()
        return types.ElicitResult(action="accept", content={"choice": reply}) if type(reply) is str else reply


@pytest.fixture
def user():
    return User()


@pytest.fixture(params=VERSIONS)
def mode(request):
    return request.param


@pytest.fixture
def open_host(home, mode, user):
    """The official client, on a real `sidecar mcp`. Its task group must end in the task that began it."""

    @asynccontextmanager
    async def open_host(cwd=home.path, **options):
        server = StdioServerParameters(command=SIDECAR[0], args=[*SIDECAR[1:], "mcp"], env=home.env, cwd=cwd)
        options = {"elicitation_callback": user, **options}
        async with asyncio.timeout(PATIENCE * 2), Client(server, mode=mode, **options) as host:
            assert host.protocol_version == VERSIONS[mode]
            yield host

    return open_host


@pytest.fixture
def grants(home):
    return lambda: json.loads(home.cli("permissions", "--json").stdout)["grants"]
