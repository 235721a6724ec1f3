import pytest

from tests.support.fake_model import FakeModel
from tests.support.lsp import Editor
from tests.support.vendors import Page


@pytest.fixture
def start_editor(daemon):
    async def start(*window, **options):
        return await Editor(await daemon.dial()).initialize(*window, **options)

    return start


@pytest.fixture
def model(run, home, searx):
    searx.results = [Page("None", "https://example.org/none", "A function with no return gives None.")]
    fake = run(FakeModel())
    home.add(fake.toml())
    return fake
