from importlib.util import find_spec

import pytest

from tests.chat.helpers import ALLOW
from tests.support.fake_model import FakeModel
from tests.support.vendors import FakeSearxng


@pytest.fixture
def searx(run, home):
    """A fake SearXNG that may be searched without asking."""
    fake = run(FakeSearxng())
    home.configure(fake.toml("home"), ALLOW)
    return fake


@pytest.fixture
def model(run, home, searx):
    fake = run(FakeModel())
    home.add(fake.toml(context=2048))
    return fake


@pytest.fixture(scope="session")
def local_extra():
    if not find_spec("llama_cpp"):
        pytest.skip("llama-cpp-python is not installed")
