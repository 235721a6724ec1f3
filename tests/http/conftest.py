from urllib.parse import urlsplit

import httpx
import openai
import pytest

from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import FakeModel
from tests.support.vendors import Page
from tests.support.wire import PATIENCE

PAGES = [
    Page("Fares", "https://example.org/fares", "Bicycles are carried at no charge."),
    Page("The [new] ferry", "https://example.org/ship_(2026)", "The MV Sorrel has 240 seats."),
]


@pytest.fixture
def model(run, home, searx):
    searx.results = PAGES
    fake = run(FakeModel())
    home.add(fake.toml())
    return fake


@pytest.fixture
def allowed(home, model):
    home.add(ALLOW_SEARCH)


@pytest.fixture
async def token(client):
    return (await client.call("token/create", name="test"))["token"]


@pytest.fixture
async def address(client):
    return f"http://{urlsplit((await client.call('page/open'))['url']).netloc}"


@pytest.fixture
async def http(address, token):
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx.AsyncClient(
        base_url=address, headers=headers, trust_env=False, timeout=PATIENCE
    ) as http:
        yield http


@pytest.fixture
async def api(address, token):
    """OpenAI's own client, with its usual retries."""
    async with openai.AsyncOpenAI(base_url=f"{address}/v1", api_key=token, timeout=PATIENCE) as api:
        yield api
