import pytest

from tests.support.fake_model import FakeModel
from tests.support.vendors import FakeSearxng

ALLOW = '[policy]\nrules = [{ action = "web.search", decision = "allow" }]\n'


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
