from urllib.parse import urlsplit

import httpx
import pytest

from tests.support.fake_model import FakeModel
from tests.support.wire import PATIENCE

ALLOW_ALL = """[defaults]
sandbox = false
[policy]
rules = [{ action = "web.search", decision = "allow" }, { action = "net.fetch", decision = "allow" }]
"""


@pytest.fixture
def model(run, home, searx):
    """A scripted model, with an engine and every site allowed without asking."""
    fake = run(FakeModel())
    home.add(ALLOW_ALL, fake.toml(context=4096))
    return fake


@pytest.fixture
async def http(client):
    """The daemon's HTTP APIs, with a token."""
    token = (await client.call("token/create", name="test"))["token"]
    async with httpx.AsyncClient(
        base_url=f"http://{urlsplit((await client.call('page/open'))['url']).netloc}",
        headers={"Authorization": f"Bearer {token}"},
        trust_env=False,
        timeout=PATIENCE,
    ) as http:
        yield http
